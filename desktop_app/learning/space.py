"""The space that images are compared in, fitted to a catalog without looking at its tags."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from desktop_app.learning.arrays import TINY, Floats, Storable, Views, sample, shares, unit

DIMENSIONS = 256
WORDS = 512
WORD_SHARPNESS = 10.0
FITTED_ROWS = 5000


@dataclass(frozen=True)
class Projection:
    """One view's way from the encoder's output to unit vectors, and on to counts of words."""

    histogram: bool
    centre: Floats
    axes: Floats  # encoder's dimensions x DIMENSIONS
    words: Floats

    @classmethod
    def fit(cls, raw: Floats, histogram: bool) -> "Projection":
        raw = unit(raw[sample(len(raw), FITTED_ROWS)])
        # Shrunk, so that the only image of a catalog does not become the zero vector.
        centre = raw.sum(axis=0) / (len(raw) + 1)
        axes = _axes(raw - centre)
        return cls(histogram, centre, axes, spherical_means(unit((raw - centre) @ axes), WORDS))

    def project(self, raw: Floats) -> Floats:
        return unit((unit(raw) - self.centre) @ self.axes)

    def word_shares(self, projected: Floats) -> Floats:
        """Soft counts of visual words, summing to 1: the non-negative input that ONSE needs."""
        return shares(np.exp(WORD_SHARPNESS * (projected @ self.words.T - 1)))


@dataclass(frozen=True)
class Space(Storable):
    projections: dict[str, Projection]

    @classmethod
    def fit(cls, raw: Views, kinds: Mapping[str, str]) -> "Space":
        """`kinds` names each view an "embedding" or a "histogram" (given as square roots)."""
        return cls({name: Projection.fit(raw[name], kinds[name] == "histogram") for name in raw})

    def project(self, raw: Views) -> Views:
        return {name: self.projections[name].project(view) for name, view in raw.items()}

    def word_shares(self, views: Views) -> Floats:
        """Every view's words side by side, summing to 1."""
        parts = [self.projections[name].word_shares(views[name]) for name in sorted(views)]
        return np.hstack(parts) / len(parts)

    def word_count(self, views: Views) -> int:
        return sum(len(self.projections[name].words) for name in views)


def _axes(centred: Floats) -> Floats:
    """Principal axes, half whitened. Random ones make up for those a small sample lacks."""
    rows, size = centred.shape
    wanted = min(DIMENSIONS, size)
    # A randomised range finder: far quicker than decomposing the whole covariance.
    basis = np.random.default_rng(0).standard_normal((size, min(size, wanted + 64)), np.float32)
    floor = (centred**2).sum() / size * 1e-3 + TINY
    for _ in range(3):
        basis = np.linalg.qr(centred.T @ (centred @ basis) + floor * basis)[0]
    reduced = (centred @ basis).astype(np.float64)
    variances, turn = np.linalg.eigh(reduced.T @ reduced)
    variances, turn = variances[::-1][:wanted], turn[:, ::-1][:, :wanted]
    # The fewer the rows, the less their variances say.
    variances = variances.clip(min=0) + variances.mean() * 32 / max(rows, 1) + TINY
    return (basis @ turn * (variances / variances[0]) ** -0.25).astype(np.float32)


def spherical_means(rows: Floats, most: int, rounds: int = 5) -> Floats:
    """k-means by cosine."""
    means = rows[sample(len(rows), most)]
    for _ in range(rounds if len(rows) > most else 0):
        sums = means * 1e-3  # a mean that attracts no row stays where it is
        np.add.at(sums, (rows @ means.T).argmax(axis=1), rows)
        means = unit(sums)
    return means
