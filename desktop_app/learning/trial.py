"""Held-out scores of tagged examples, which tuning and checking are built on."""

import numpy as np

from desktop_app.learning import onse
from desktop_app.learning.arrays import (
    Flags,
    Floats,
    join,
)
from desktop_app.learning.examples import Examples
from desktop_app.learning.folds import Groups, seen_elsewhere
from desktop_app.learning.interrelation import Exact
from desktop_app.learning.ranking import specificity
from desktop_app.learning.similarity import Similarity
from desktop_app.learning.space import Space


class Trial:
    """Tagged examples, each scored as if its group had never been tagged."""

    def __init__(self, examples: Examples, groups: Groups) -> None:
        self.examples, self.groups = examples, groups
        self.tags = examples.labels > 0
        self.specific = specificity(self.tags)
        known = seen_elsewhere(self.tags, groups.ids)
        # A tag with no example left could not have been suggested, so it is no miss.
        self.judged: Flags = known & (examples.truthful & (known & self.tags).any(axis=1))[:, None]

    def kernel_scores(self, similarity: Similarity, ridge: float) -> tuple[Floats, Floats]:
        """The scores with no label bias, and what a bias of 1 adds to them."""
        points = similarity.points(self.examples.views)
        return Exact(similarity.between(points, points), ridge).held_out(self.tags, self.groups.ids)

    def onse_profiles(self, space: Space) -> Floats:
        words = space.word_shares(self.examples.views)
        scores = np.zeros(self.tags.shape, np.float32)
        blank = onse.Embedding.blank(self.tags.shape[1], words.shape[1])
        for held in self.groups.folds(self.tags, 4 if len(words) > 500 else 16):
            basis = blank.learn(words[~held], self.tags[~held]).basis
            taught = self.tags[~held].sum(axis=0) > 0
            scores[held] = words[held] @ onse.pseudo_inverse(basis, taught)
        return onse.tag_profiles(scores)

    def cosines(self, weights: dict[str, float]) -> Floats:
        """Between all examples, with -inf within a group."""
        vectors = join(self.examples.views, weights)
        cosines = vectors @ vectors.T
        cosines[self.groups.ids[:, None] == self.groups.ids] = -np.inf
        return cosines

    def errors(self, scores: Floats) -> Floats:
        """Each group's squared error, once the scores are stretched to fit as well as they can."""
        scores = scores.clip(0, 1)[self.judged]
        powers = np.stack([scores, scores**2, scores**3], axis=1).astype(np.float64)
        truth = self.tags[self.judged]
        fitted = powers @ np.linalg.lstsq(powers.T @ powers, truth @ powers)[0]
        groups = self.groups.ids[np.nonzero(self.judged)[0]]
        return np.bincount(groups, (fitted - truth) ** 2).astype(np.float32)
