"""The ONSE paper as published: batch NSE, its own step schedule, and histogram intersection.

As in `onse`, images are rows: `words ≈ tags @ basis`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, product

import numpy as np

from desktop_app.learning.arrays import TINY, Flags, Floats, blocks, sample, shares
from desktop_app.learning.distances import manhattan
from desktop_app.learning.measures import retrieval, share_a_tag
from desktop_app.learning.onse import pseudo_inverse

# The paper clips at zero, where v / St is unbounded. This share of the mean count stands in.
FLOOR = 0.01
SETTLED = 1e-3
MOST_EPOCHS = 30


def divergence(words: Floats, tags: Floats, basis: Floats) -> float:
    """The generalised Kullback-Leibler divergence, for each image on average."""
    total = 0.0
    for rows in blocks(len(words), 256):
        seen, expected = words[rows], tags[rows] @ basis + TINY
        total += float((seen * np.log(seen / expected + TINY) - seen + expected).sum(dtype="f8"))
    return total / len(words)


def batch_passes(words: Floats, tags: Floats) -> Iterator[Floats]:
    """Batch NSE: the basis after each full multiplicative pass (Lee and Seung, 2000)."""
    basis = np.full((tags.shape[1], words.shape[1]), words[:256].mean(), np.float32)
    mass = tags.sum(axis=0)[:, None] + TINY
    while True:
        pull = np.zeros_like(basis)
        for rows in blocks(len(words), 256):
            pull += tags[rows].T @ (words[rows] / (tags[rows] @ basis + TINY))
        basis = basis * pull / mass
        yield basis


@dataclass(frozen=True)
class Schedule:
    """Algorithm 1's steps, γk = γ0 / (1 + γ0 λ k), and the ridge of the pseudo-inverse."""

    first_step: float
    decay: float
    ridge: float = 0.05
    batch: int = 16

    def epochs(self, counts: Floats, tags: Floats) -> Iterator[Floats]:
        """The basis after each epoch of equation 3 on raw counts, from a random start."""
        random = np.random.default_rng(0)
        level = float(counts[:256].mean() / tags[:256].sum(axis=1).mean())
        basis = level * random.uniform(0.5, 1.5, (tags.shape[1], counts.shape[1])).astype("f4")
        steps = (self.first_step / (1 + self.first_step * self.decay * k) for k in count(1))
        while True:
            order = random.permutation(len(counts))
            for batch in blocks(len(counts), self.batch):
                present = np.flatnonzero(tags[order[batch]].any(axis=0))
                some, looks = tags[order[batch]][:, present], basis[present]
                ascent = some.T @ (counts[order[batch]] / (some @ looks + TINY) - 1)
                basis[present] = np.maximum(looks + next(steps) * ascent, FLOOR * level)
            yield basis.copy()


def settle(bases: Iterator[Floats], words: Floats, tags: Floats) -> Floats:
    """The last basis before an epoch no longer improves the divergence."""
    best = next(bases)
    reached = divergence(words, tags, best)
    for _, basis in zip(range(MOST_EPOCHS), bases, strict=False):
        now = divergence(words, tags, basis)
        if not now < reached * (1 - SETTLED):
            break
        best, reached = basis, now
    return best


def intersection(first: Floats, second: Floats) -> Floats:
    """Histogram intersection, Σ min(a, b), of each row of one array with each of the other."""
    return (first.sum(axis=1)[:, None] + second.sum(axis=1) - manhattan(first, second)) / 2


def semantic_scores(queries: Floats, library: Floats, basis: Floats, ridge: float) -> Floats:
    """Section 3.4: project both sides into tag space, and rank by histogram intersection."""
    inverse = pseudo_inverse(basis, np.ones(len(basis), bool), ridge)
    return intersection(*(shares((rows @ inverse).clip(min=0)) for rows in (queries, library)))


def tune_schedule(counts: Floats, tags: Flags, folds: int = 3, most: int = 900) -> Schedule:
    """Section 4.3: the settings with the best MAP in cross-validation."""
    some = sample(len(counts), most)
    counts, tags = counts[some], tags[some]
    found: dict[Schedule, float] = {}
    for step, decay, fold in product(2.0 ** np.arange(-10, 1, 2), (2**-6, 2**-2), range(folds)):
        held = np.arange(len(counts)) % folds == fold
        words, taught = counts[~held], tags[~held].astype(np.float32)
        basis = settle(Schedule(float(step), decay).epochs(words, taught), words, taught)
        for ridge in (0.001, 0.01, 0.1):
            scores = semantic_scores(counts[held][::3], words, basis, ridge)
            quality = retrieval(scores, share_a_tag(tags[held][::3], tags[~held])).map
            schedule = Schedule(float(step), decay, ridge)
            found[schedule] = found.get(schedule, 0) + quality
    return max(found, key=found.__getitem__)
