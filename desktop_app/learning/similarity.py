"""How alike two images are: by their views, and by where they lie in the catalog's graph."""

from dataclasses import dataclass, field

import numpy as np

from desktop_app.learning.arrays import Floats, Storable, join, largest, unit
from desktop_app.vectors import Views

SAME_IMAGE = 0.995  # the cosine that an image keeps with itself through 8-bit storage
NEIGHBOURS = 10
EDGE_POWER = 4
COORDINATES = 96
REACH = 0.99  # the chance that a walk along the graph takes another step
PLACING_SHARPNESS = 20.0


def _nothing() -> Floats:
    return np.zeros((0, 0), np.float32)


@dataclass(frozen=True)
class Graph:
    """A sample of the catalog, tagged or not, placed so that chains of neighbours lie together.

    The inner product of two places approximates (I - REACH * W)⁻¹, which is what spreading
    tags along the normalised neighbour graph W would compute (Zhou and others, 2004).
    """

    weights: dict[str, float] = field(default_factory=dict)
    anchors: Floats = field(default_factory=_nothing)
    places: Floats = field(default_factory=_nothing)

    @classmethod
    def fit(cls, views: Views, weights: dict[str, float]) -> "Graph":
        from scipy.linalg import eigh

        anchors = join(views, weights)
        size = len(anchors)
        cosines = anchors @ anchors.T
        np.fill_diagonal(cosines, -1)
        rows, nearest = np.arange(size)[:, None], largest(cosines, NEIGHBOURS)
        edges = np.zeros_like(cosines)
        edges[rows, nearest] = cosines[rows, nearest].clip(min=0.01) ** EDGE_POWER
        edges += edges.T
        scale = edges.sum(axis=1) ** -0.5
        smoothest = [size - min(COORDINATES, size // 4), size - 1]
        values, vectors = eigh(edges * scale * scale[:, None], subset_by_index=smoothest)
        return cls(weights, anchors, unit(vectors / np.sqrt(1 - REACH * values)))

    def place(self, views: Views) -> Floats:
        pulls = np.exp(PLACING_SHARPNESS * (join(views, self.weights) @ self.anchors.T))
        return unit(pulls @ self.places)


@dataclass(frozen=True)
class Similarity(Storable):
    """The interrelation paper's s(i, j), with squared distances, plus a share for the graph."""

    weights: dict[str, float]  # of the views, summing to 1
    sharpness: float = 1.5
    spread: float = 0.0
    graph: Graph = field(default_factory=Graph)

    def points(self, views: Views) -> Floats:
        """The rows that `between` compares: the joined views, then the place in the graph."""
        vectors = join(views, self.weights)
        return np.hstack([vectors, self.graph.place(views)]) if self.spread else vectors

    def vectors(self, points: Floats) -> Floats:
        return points[:, : -self.graph.places.shape[1]] if self.spread else points

    def cosines(self, first: Floats, second: Floats) -> Floats:
        return self.vectors(first) @ self.vectors(second).T

    def between(self, first: Floats, second: Floats, cosines: Floats | None = None) -> Floats:
        """Cosines already at hand may be passed in, and are overwritten."""
        alike = self.cosines(first, second) if cosines is None else cosines
        alike -= 1
        alike *= self.sharpness
        np.exp(alike, out=alike)
        if self.spread:
            size = self.graph.places.shape[1]
            alike += self.spread * (first[:, -size:] @ second[:, -size:].T - alike)
        return alike
