import numpy as np
import pytest

from desktop_app.learning.ranking import agreement


def test_tagged_images_do_not_lose_to_guesses_at_the_same_tag():
    sure_or_nearly = np.array([[1], [0.99]], np.float32)
    labels, cosines = np.array([[1], [0]], np.int8), np.full(2, 0.8, np.float32)
    agreed = agreement(np.array([0.9], np.float32), sure_or_nearly, labels, cosines, np.ones(1))
    assert agreed[0] == pytest.approx(agreed[1], abs=0.002)


def test_an_unfamiliar_query_prefers_a_tagged_look_alike_to_something_unlike_it():
    unknown, labels = np.zeros((2, 1), np.float32), np.array([[1], [0]], np.int8)
    cosines = np.array([0.35, 0.1], np.float32)
    agreed = agreement(unknown[0], unknown, labels, cosines, np.ones(1))
    assert agreed[0] > agreed[1]
