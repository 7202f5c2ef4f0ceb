"""The space that images are compared in, fitted to a catalog without looking at its tags."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from desktop_app.learning.arrays import TINY, Floats, Storable, sample, shares, unit
from desktop_app.vectors import Views

DIMENSIONS = 256
WHITENING = 0.3  # the power of its variance that each axis is divided by; 1/2 would whiten fully
WORDS = 512
WORD_SHARPNESS = 10.0
FITTED_ROWS = 5000
# Scaling to unit length would forget how far out an image lies, so the last coordinate records
# it, in radii that hold 95% of the catalog, scaled down until it hardly counts in a cosine.
REMOTENESS_SCALE = 0.02
MOST_REMOTE = 5.0
# The remoteness at which colours begin to be doubted, and at which they are ignored.
FOREIGN_COLOUR = (1.05, 1.4)


@dataclass(frozen=True)
class Projection:
    """One view's way from the encoder's output to unit vectors, and on to counts of words."""

    centre: Floats
    axes: Floats  # encoder's dimensions x DIMENSIONS - 1
    words: Floats
    radius: float

    @classmethod
    def fit(cls, raw: Floats) -> "Projection":
        raw = unit(raw)
        # Shrunk, so that the only image of a catalog does not become the zero vector.
        centre = raw.sum(axis=0) / (len(raw) + 1)
        axes = _axes(raw - centre)
        reduced = (raw - centre) @ axes
        # Axes flatter the few rows that they were fitted to, so a small catalog gets leeway.
        lengths = np.linalg.norm(reduced, axis=1)
        radius = float(np.quantile(lengths, 0.95)) * (1 + 30 / len(raw)) + TINY
        return cls(centre, axes, spherical_means(_placed(reduced, radius), WORDS), radius)

    def project(self, raw: Floats) -> Floats:
        return _placed((unit(raw) - self.centre) @ self.axes, self.radius)

    def word_shares(self, projected: Floats, sharpness: float = WORD_SHARPNESS) -> Floats:
        """Soft counts of visual words, summing to 1: the non-negative input that ONSE needs."""
        return shares(np.exp(sharpness * (projected @ self.words.T)))


@dataclass(frozen=True)
class Space(Storable):
    projections: dict[str, Projection]
    colour: str  # the name of the colour view, or nothing
    usual_colours: Views  # for a view with the same rows, the mean colour of each of its words

    @classmethod
    def fit(cls, raw: Views, kinds: Mapping[str, str]) -> "Space":
        """`kinds` names each view an "embedding" or a "histogram", the narrowest being colour.

        Views may differ in their number of rows. Those that do not must describe the same images.
        """
        some = {name: view[sample(len(view), FITTED_ROWS)] for name, view in raw.items()}
        projections = {name: Projection.fit(view) for name, view in some.items()}
        histograms = [name for name in raw if kinds[name] == "histogram" and len(raw) > 1]
        colour = min(histograms, key=lambda name: raw[name].shape[1], default="")
        usual = {}
        for name, projection in projections.items():
            if colour not in ("", name) and len(raw[name]) == len(raw[colour]):
                words = projection.word_shares(projection.project(some[name]), 2 * WORD_SHARPNESS)
                usual[name] = shares(words.T) @ projections[colour].project(some[colour])
        return cls(projections, colour, usual)

    def project(self, raw: Views) -> Views:
        return {name: self.projections[name].project(view) for name, view in raw.items()}

    def project_query(self, raw: Views) -> Views:
        """For images from outside the catalog, which may come from another lab.

        Colours unlike the catalog's would mislead, so they give way to those usual for the content.
        """
        views = self.project(raw)
        guesses = [
            self.projections[name].word_shares(views[name], 2 * WORD_SHARPNESS) @ usual
            for name, usual in self.usual_colours.items()
            if name in views
        ]
        if guesses and self.colour in views:
            own = views[self.colour]
            doubt = np.interp(own[:, -1:] / REMOTENESS_SCALE, FOREIGN_COLOUR, (0, 1))
            own[:, :-1] = unit(own + doubt * (unit(np.mean(guesses, axis=0)) - own))[:, :-1]
        return views

    def has_foreign_colours(self, raw: Views) -> bool:
        """Of one row."""
        colours = self.project({name: raw[name] for name in raw.keys() & {self.colour}})
        return bool(colours) and bool(self.remoteness(colours)[0] >= FOREIGN_COLOUR[1])

    def typicality(self, raw: Views) -> float:
        """How near one row comes to the catalog's visual words, colour aside."""
        views = self.project(raw)
        return sum(
            float((self.projections[n].words @ views[n][0]).max()) for n in self._content(views)
        )

    def remoteness(self, views: Views) -> Floats:
        """How far out each row lies. It is below 1 for at least 95% of the catalog."""
        return np.mean([view[:, -1] for view in views.values()], axis=0) / REMOTENESS_SCALE

    def word_shares(self, views: Views) -> Floats:
        """The words of every view but colour, side by side, summing to 1."""
        parts = [self.projections[name].word_shares(views[name]) for name in self._content(views)]
        return shares(np.hstack(parts))

    def width(self, name: str) -> int:
        return self.projections[name].words.shape[1]

    def word_count(self, views: Views) -> int:
        return sum(len(self.projections[name].words) for name in self._content(views))

    def _content(self, views: Views) -> list[str]:
        return sorted(views.keys() - {self.colour})


def _placed(reduced: Floats, radius: float) -> Floats:
    remoteness = (np.linalg.norm(reduced, axis=1, keepdims=True) / radius).clip(max=MOST_REMOTE)
    return unit(np.hstack([unit(reduced), REMOTENESS_SCALE * remoteness]))


def _axes(centred: Floats) -> Floats:
    """Principal axes, partly whitened. Random ones make up for those a small sample lacks."""
    rows, size = centred.shape
    wanted = min(DIMENSIONS - 1, size)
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
    return (basis @ turn * (variances / variances[0]) ** -WHITENING).astype(np.float32)


def spherical_means(rows: Floats, most: int, rounds: int = 5) -> Floats:
    """k-means by cosine."""
    means = rows[sample(len(rows), most)]
    for _ in range(rounds if len(rows) > most else 0):
        sums = means * 1e-3  # a mean that attracts no row stays where it is
        np.add.at(sums, (rows @ means.T).argmax(axis=1), rows)
        means = unit(sums)
    return means
