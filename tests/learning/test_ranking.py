import numpy as np
import pytest

from desktop_app.learning.ranking import agreement


def test_tagged_images_do_not_lose_to_guesses_at_the_same_tag():
    sure_or_nearly = np.array([[1], [0.99]], np.float32)
    labels, cosines = np.array([[1], [0]], np.int8), np.full(2, 0.8, np.float32)
    agreed = agreement(np.array([0.9], np.float32), sure_or_nearly, labels, cosines, np.ones(1))
    assert agreed[0] == pytest.approx(agreed[1], abs=0.002)
