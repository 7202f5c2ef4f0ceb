"""Online non-negative semantic embedding (Vanegas and González, 2013), with a stable step.

Images are rows here, so the paper's V ≈ ST reads `words ≈ tags @ basis`.
"""

from dataclasses import dataclass

import numpy as np

from desktop_app.learning.arrays import TINY, Flags, Floats, Ints, blocks, rearranged, shares

BATCH = 32
PRIOR_MASS = 0.05  # above zero, or a word absent from a tag's first batch would stay so for ever
FADE = 0.997  # for each example of a tag, so that early, ill-informed steps are forgotten
RIDGE = 0.05


@dataclass(frozen=True)
class Embedding:
    basis: Floats  # tags x words: how each tag looks
    mass: Floats  # for each tag, the faded weight of the examples seen

    @classmethod
    def blank(cls, tags: int, words: int) -> "Embedding":
        return cls(np.full((tags, words), 1 / words, np.float32), np.full(tags, PRIOR_MASS, "f4"))

    def keep(self, tags: Ints) -> "Embedding":
        """The given tags in the given order, with a blank one for each -1."""
        return Embedding(
            rearranged(self.basis, tags, 0, 1 / self.basis.shape[1]),
            rearranged(self.mass, tags, 0, PRIOR_MASS),
        )

    def learn(
        self, words: Floats, tags: Flags, only: Flags | None = None, epochs: int = 1
    ) -> "Embedding":
        """A step for each mini-batch of examples. Tags outside `only` are held as they are."""
        basis, mass = self.basis.copy(), self.mass.copy()
        random = np.random.default_rng(0)
        for _ in range(epochs):
            order = random.permutation(len(words))
            for batch in blocks(len(words), BATCH):
                rows = order[batch]
                present = np.flatnonzero(tags[rows].any(axis=0))
                weights, looks = shares(tags[rows][:, present]), basis[present]
                ratio = words[rows] / (weights @ looks + TINY)
                if only is not None:
                    weights *= only[present]
                seen = weights.sum(axis=0)
                kept = mass[present] * FADE**seen
                mass[present] = total = kept + seen
                # S += S * ((v / St - 1) tᵀ) / n, arranged so that it cannot round below zero.
                basis[present] = looks * ((weights.T @ ratio + kept[:, None]) / total[:, None])
        return Embedding(basis, mass)


def pseudo_inverse(basis: Floats, taught: Flags, ridge: float = RIDGE) -> Floats:
    """Equation 4, words x tags, with β given as a share of the mean diagonal of SᵀS.

    A tag that is not `taught` scores zero.
    """
    basis = basis * taught[:, None]
    gram = (basis @ basis.T).astype(np.float64)
    beta = ridge * np.trace(gram) / max(taught.sum(), 1) + TINY
    return basis.T @ np.linalg.inv(gram + beta * np.eye(len(gram))).astype(np.float32)


def tag_profiles(scores: Floats) -> Floats:
    """Tag scores sharpened into shares, whose inner product says how far two images agree."""
    return shares(scores.clip(min=0) ** 2)
