import numpy as np
import pytest
from scipy.fft import dctn
from scipy.spatial.distance import cdist

from desktop_app.errors import SlidekinError
from desktop_app.features.cards import find_card
from desktop_app.features.dct import FREQUENCIES, fit_vocabulary, patch_descriptors
from desktop_app.features.encoder import load_encoder
from desktop_app.features.fetching import is_ready, needs_download
from tests.features.samples import waves

DCT = find_card("dct")


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    path = tmp_path_factory.mktemp("dct") / "words.npy"
    fit_vocabulary(DCT, map(waves, range(3)), path)
    return path


def test_descriptors_are_the_21_lowest_frequencies_of_each_channel():
    picture = waves(1)
    descriptors = patch_descriptors(picture).reshape(55, 55, 3, 21)
    spectrum = dctn(picture[8:16, 20:28] - 128.0, axes=(0, 1), norm="ortho")
    assert sorted(FREQUENCIES) == [(y, x) for y in range(8) for x in range(8) if x + y < 6]
    expected = np.array([spectrum[frequency] for frequency in FREQUENCIES]).T
    assert descriptors[2, 5] == pytest.approx(expected, abs=0.01)


def test_words_are_the_roots_of_the_shares_of_nearest_patches(vocabulary):
    card = DCT.with_vocabulary(vocabulary)
    views = load_encoder(card).encode([waves(5)], whole=True)
    nearest = cdist(patch_descriptors(waves(5)), np.load(vocabulary)).argmin(axis=1)
    assert views.keys() == card.views.keys() == card.tile_views.keys()
    assert views["words"][0] ** 2 == pytest.approx(
        np.bincount(nearest, None, 500) / 55**2, abs=7e-4
    )


def test_k_means_fits_better_than_patches_drawn_at_random(vocabulary):
    patches = np.vstack([patch_descriptors(waves(number)) for number in range(3)])
    drawn = np.random.default_rng(1).permutation(patches)[:500]
    fitted, chance = (cdist(patches, w).min(axis=1).mean() for w in (np.load(vocabulary), drawn))
    assert fitted < 0.9 * chance


def test_the_key_follows_the_vocabulary_and_not_its_place(vocabulary, tmp_path):
    again = fit_vocabulary(DCT, map(waves, range(3)), tmp_path / "again.npy")
    other = fit_vocabulary(DCT, [waves(4)], tmp_path / "other.npy")
    assert DCT.with_vocabulary(vocabulary).key == again.key != other.key
    assert DCT.needs_vocabulary and not again.needs_vocabulary
    assert is_ready(DCT) and not needs_download(DCT)


def test_a_vocabulary_from_one_blank_picture_still_tells_later_ones_apart(tmp_path):
    card = fit_vocabulary(DCT, [np.full((1, 1, 3), 255, np.uint8)], tmp_path / "words.npy")
    pictures = [waves(1), np.roll(waves(1), 2, axis=0), waves(1) // 3]
    first, moved, dark = load_encoder(card).encode(pictures, whole=False)["words"]
    assert first @ moved > 0.9 > 0.3 > first @ dark


def test_a_missing_vocabulary_is_explained(tmp_path):
    with pytest.raises(SlidekinError, match="at least one readable image"):
        fit_vocabulary(DCT, [], tmp_path / "words.npy")
    with pytest.raises(SlidekinError, match="Cannot read the vocabulary"):
        DCT.with_vocabulary(tmp_path / "words.npy")
    with pytest.raises(SlidekinError, match="no vocabulary yet"):
        load_encoder(DCT)
