"""Whether an image is enough like the tagged ones for a chance to mean anything."""

from dataclasses import dataclass, field

import numpy as np

from desktop_app.learning.arrays import TINY, Floats

FEWEST_UNTAGGED = 50
# How many times more remote than its nearest example an image is, and the trust left to it.
TOO_REMOTE = ((1.0, 1.25, 2.0), (1.0, 0.35, 0.0))


@dataclass(frozen=True)
class Familiarity:
    """A rising curve from the cosine of the nearest example to the trust that chances deserve."""

    cosines: Floats = field(default_factory=lambda: np.array([0.1, 0.15], np.float32))
    trusts: Floats = field(default_factory=lambda: np.array([0, 1], np.float32))

    @classmethod
    def fit(cls, held_out: Floats, untagged: Floats) -> "Familiarity":
        """From the nearest example's cosine, for held-out examples and for untagged images.

        If the tags cover the catalog, the two are spread alike. Any excess of untagged images at
        low cosines shows things that have no tag yet, and at those cosines trust falls in step.
        """
        lowest = float(np.clip(np.quantile(held_out, 0.02), 0.05, 0.5))
        cosines = np.linspace(0.7 * lowest, 1, 60, dtype=np.float32)
        trusts = np.interp(cosines, (0.7 * lowest, lowest), (0, 1))
        if len(untagged) >= FEWEST_UNTAGGED:
            trusts *= _covered(held_out, untagged, cosines)
        return cls(cosines, trusts.astype(np.float32))

    def trust(self, nearest: Floats, beyond: Floats) -> Floats:
        near = np.interp(nearest, self.cosines, self.trusts)
        return (near * np.interp(beyond, *TOO_REMOTE)).astype(np.float32)


def _covered(held_out: Floats, untagged: Floats, cosines: Floats) -> Floats:
    """The share of untagged images at each cosine that the examples can account for."""
    # The upper half is taken to hold no strangers. Few examples get the benefit of the doubt.
    middle = np.median(held_out)
    overall = 2 * np.mean(untagged > middle) * (1 + len(held_out) ** -0.5)
    width = untagged.std() * 0.4 + TINY

    def density(values: Floats) -> Floats:
        return np.exp(-0.5 * ((cosines[:, None] - values) / width) ** 2).mean(axis=1) + TINY

    shares = np.where(cosines > middle, 1, overall * density(held_out) / density(untagged))
    return np.maximum.accumulate(shares.clip(max=1))
