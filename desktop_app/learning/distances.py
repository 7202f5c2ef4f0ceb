"""The interrelation paper's similarity as published, with a distance for each kind of feature."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from desktop_app.learning.arrays import TINY, Floats, sample
from desktop_app.vectors import Views

Distance = Callable[[Floats, Floats], Floats]

SIGMA = 0.34


def euclidean(first: Floats, second: Floats) -> Floats:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.sqrt(squares.clip(min=0))


def manhattan(first: Floats, second: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return cdist(first, second, "cityblock").astype(np.float32)


def chi_squared(first: Floats, second: Floats) -> Floats:
    """Σ (a - b)² / (a + b), by way of Σ (a + b) - 4 Σ ab / (a + b), which skips empty bins."""
    inverses = np.ascontiguousarray(1 / (second.T + np.float32(TINY)))
    overlaps = np.empty((len(first), len(second)), np.float32)
    for overlap, row in zip(overlaps, first, strict=True):
        filled = np.flatnonzero(row)
        terms = inverses[filled]
        terms += 1 / row[filled, None]
        np.reciprocal(terms, out=terms).sum(axis=0, out=overlap)
    return (first.sum(axis=1)[:, None] + second.sum(axis=1) - 4 * overlaps).clip(min=0)


@dataclass(frozen=True)
class MeanDistance:
    """Equation 3: s = exp(-mean of the distances / σ), each distance scaled to at most about 1."""

    distances: Mapping[str, Distance]
    scales: Mapping[str, float]

    @classmethod
    def fit(cls, features: Views, distances: Mapping[str, Distance]) -> "MeanDistance":
        scales = {}
        for name, distance in distances.items():
            some = features[name][sample(len(features[name]), 500)]
            scales[name] = float(distance(some, some).max()) + TINY
        return cls(distances, scales)

    def between(self, first: Views, second: Views, sigma: float = SIGMA) -> Floats:
        scaled = [
            distance(first[name], second[name]) / self.scales[name]
            for name, distance in self.distances.items()
        ]
        return np.exp(-np.mean(scaled, axis=0) / sigma)
