import numpy as np
import pytest

from desktop_app.learning.ranking import Neighbourhood, agreement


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


def test_a_near_neighbour_beats_a_surer_guess_but_distant_rows_keep_their_order():
    scores, cosines = np.array([0.6, 0.9, 0.3]), np.array([0.6, 0.1, 0.2])
    favoured = Neighbourhood(edge=0.3, pull=3).favoured(scores, cosines, appearance=0.1)
    assert 1 > favoured[0] > favoured[1] > favoured[2]
    assert Neighbourhood().favoured(scores, cosines, 0.1) == pytest.approx(scores)
