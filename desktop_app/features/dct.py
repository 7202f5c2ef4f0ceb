"""The bag of features of Vanegas and González: counts of the kinds of 8 x 8 patch in a picture."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from desktop_app.errors import SlidekinError
from desktop_app.features.cards import Card
from desktop_app.features.squares import to_square
from desktop_app.features.store import weights_path
from desktop_app.files import replacing
from desktop_app.imaging.picture import Pixels

Floats = NDArray[np.float32]

PATCH = 8
STRIDE = 4
# The 21 lowest frequencies of each channel: the first six diagonals of the DCT's square.
FREQUENCIES = [(down, total - down) for total in range(6) for down in range(total + 1)]
WORDS = 500
SAMPLE_PATCHES = 30_000
ROUNDS = 12


def _basis() -> Floats:
    steps = np.arange(PATCH)
    waves = np.cos(np.pi * np.outer(steps, steps + 0.5) / PATCH)
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    patterns = [np.outer(waves[down], waves[across]).ravel() for down, across in FREQUENCIES]
    return np.array(patterns, np.float32).T


_BASIS = _basis()


def patch_descriptors(square: Pixels) -> Floats:
    """A row for each patch: the coefficients of red, then green, then blue."""
    windows = sliding_window_view(square, (PATCH, PATCH), axis=(0, 1))[::STRIDE, ::STRIDE]
    planes = windows.astype(np.float32, order="C").reshape(-1, PATCH * PATCH)
    # Centring changes no distance, and keeps the sums small enough for single precision.
    return ((planes - 128) @ _BASIS).reshape(-1, 3 * len(FREQUENCIES))


def nearest_words(descriptors: Floats, words: Floats) -> NDArray[np.intp]:
    closeness = descriptors @ words.T
    closeness -= (words**2).sum(axis=1) / 2
    return closeness.argmax(axis=1)


def fit_vocabulary(card: Card, pictures: Iterable[Pixels], path: Path) -> Card:
    """Choose the words by k-means, save them at `path`, and return the card that uses them."""
    rng = np.random.default_rng(0)
    sample = _sample_patches((to_square(picture, card.side) for picture in pictures), rng)
    # Blank glass is one patch many times over, and deserves only one word.
    distinct = np.unique(sample, axis=0)
    words = rng.permutation(distinct)[:WORDS]
    # Pictures too plain to supply every word must still leave words for later ones to differ by.
    noise = rng.normal(0, 20, (WORDS - len(words), words.shape[1]))
    noise[:, :: len(FREQUENCIES)] = rng.uniform(-128, 127, (len(noise), 3)) * PATCH
    words = np.vstack([words, noise]).astype(np.float32)
    for _ in range(ROUNDS):
        nearest = nearest_words(sample, words)
        counts = np.bincount(nearest, minlength=WORDS)
        sums = np.stack([np.bincount(nearest, column, WORDS) for column in sample.T], axis=1)
        words[counts > 0] = sums[counts > 0] / counts[counts > 0, None]
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        np.save(file, words)
    return card.with_vocabulary(path)


def _sample_patches(squares: Iterable[Pixels], rng: np.random.Generator) -> Floats:
    """An equal share from every picture, in bounded memory however many there are."""
    shares: list[Floats] = []
    share = SAMPLE_PATCHES
    for square in squares:
        shares.append(rng.permutation(patch_descriptors(square))[:share].copy())
        if share > 1 and sum(map(len, shares)) > 2 * SAMPLE_PATCHES:
            share = max(1, SAMPLE_PATCHES // len(shares))
            shares = [patches[:share].copy() for patches in shares]
    if not shares:
        raise SlidekinError("The DCT encoder needs at least one readable image to start from.")
    return rng.permutation(np.concatenate(shares))[:SAMPLE_PATCHES]


class BagOfFeatures:
    def __init__(self, card: Card) -> None:
        if card.needs_vocabulary:
            raise SlidekinError("The DCT encoder has no vocabulary yet. Import some images first.")
        try:
            self._words = np.load(weights_path(card))
        except (OSError, ValueError, EOFError) as error:
            raise SlidekinError(f"Cannot read the vocabulary {weights_path(card)}.") from error

    def describe(self, squares: Pixels, whole: bool) -> dict[str, Floats]:
        counts = [
            np.bincount(nearest_words(patch_descriptors(square), self._words), minlength=WORDS)
            for square in squares
        ]
        return {"words": np.sqrt(counts, dtype=np.float32)[:, None]}
