"""What was learned from the tags, and the rankings and suggestions that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from desktop_app.learning import onse, ranking
from desktop_app.learning.arrays import (
    Flags,
    Floats,
    Ints,
    Labels,
    Storable,
    blocks,
    count,
    join,
    largest,
    locate,
    shares,
)
from desktop_app.learning.examples import Examples
from desktop_app.learning.kernel import Kernel
from desktop_app.learning.memory import Memory
from desktop_app.learning.similarity import SAME_IMAGE
from desktop_app.learning.space import Space
from desktop_app.learning.tuning import Tuning
from desktop_app.progress import Report, silent
from desktop_app.vectors import Views, taken

METHODS = ("best", "visual", "onse", "interrelation")
SHOWN_CHANCE = 0.4
EVIDENCE_AMONG = 20
# With no more examples than this, solving everything is as quick as an edit needs.
ALWAYS_SOLVED = 200


@dataclass(frozen=True)
class Rows:
    views: Views
    profiles: Floats  # from `Model.profiles`
    labels: Labels  # the rows' own tags and rejections, in the order of `Model.tag_ids`

    def __len__(self) -> int:
        return len(self.profiles)

    def take(self, rows: Any) -> "Rows":
        return Rows(taken(self.views, rows), self.profiles[rows], self.labels[rows])


@dataclass(frozen=True)
class Suggestion:
    tag_id: int
    chance: float
    shown: bool
    evidence: tuple[int, ...]  # keys of the like examples that have the tag, nearest first


@dataclass(frozen=True)
class Model(Storable):
    space: Space
    tuning: Tuning
    memory: Memory
    to_tags: Floats  # ONSE's pseudo-inverse
    kernel: Kernel
    complete: bool  # False while the kernel's weights lag behind the tags

    @classmethod
    def learn(
        cls,
        space: Space,
        examples: Examples,
        tuning: Tuning,
        previous: "Model | None" = None,
        report: Report = silent,
        quick: bool = False,
    ) -> "Model":
        """ONSE goes on from `previous`. If `quick`, the kernel is only patched locally."""
        if previous and not previous._fits(space, examples.views):
            previous = None
        memory = Memory.learn(space, examples, previous.memory if previous else None, report)
        to_tags = onse.pseudo_inverse(memory.embedding.basis, memory.counts > 0)
        if quick and previous and previous.kernel.solved.any() and len(examples) > ALWAYS_SOLVED:
            columns = locate(examples.tag_ids, previous.tag_ids)
            kernel = previous.kernel.relabelled(space, examples, previous.tuning, columns)
            return cls(space, previous.tuning, memory, to_tags, kernel, complete=False)
        tuning = tuning.for_views(space, examples.views)
        kernel = Kernel.solve(space, examples, tuning, report)
        return cls(space, tuning, memory, to_tags, kernel, complete=True)

    @property
    def tag_ids(self) -> Ints:
        return self.memory.tag_ids

    def visual_views(self, views: Views) -> Views:
        """Those of the views that this model looks at."""
        return {name: views[name] for name in self._weights}

    def vectors(self, views: Views) -> Floats:
        """One vector a row, whose inner products are the visual scores."""
        return join(views, self._weights)

    def profiles(self, views: Views) -> Floats:
        """For each row and tag: the chance, then the kernel's score, then ONSE's share."""
        profiles = np.zeros((count(views), 3 * len(self.tag_ids)), np.float32)
        if self._examples.any():
            for block in blocks(len(profiles), 512):
                kernel, shared, trust = self._opinions(taken(views, block))
                profiles[block] = np.hstack([self._chances(kernel, shared, trust), kernel, shared])
        return profiles

    def chances(self, rows: Rows) -> Floats:
        """The calibrated chance of each tag: 1 for a row's own, 0 for one that it rejects."""
        return np.where(rows.labels == 0, self._part(rows, "best"), rows.labels > 0)

    def tag_scores(self, rows: Rows, method: str = "best") -> Floats:
        """Each method's order of the tags for each row, whatever tags the row has."""
        if method == "visual":
            return self._neighbours_vote(rows.views)
        scores = self._part(rows, method)
        return ranking.suggestion_worth(scores, self._counts) if method == "best" else scores

    def score(
        self, query: Rows, candidates: Rows, method: str = "best", appearance: float | None = None
    ) -> Floats:
        """`appearance` runs from 0, same tags, to 1, looks alike. None is the tuned blend."""
        probe = self.visual_probe(query.views)
        cosines = np.sum([candidates.views[name] @ probe[name][0] for name in probe], axis=0)
        if method == "visual" or not self._examples.any():
            return cosines
        if method == "best":
            ours = ranking.beliefs(self._part(query, method), query.labels)[0]
            agreed = ranking.agreement(
                ours, self._part(candidates, method), candidates.labels, cosines, self._specific
            )
            default = self.tuning.appearance
        else:
            agreed, default = self._shares(candidates, method) @ self._shares(query, method)[0], 0
        scores = ranking.blend(agreed, cosines, default if appearance is None else appearance)
        if method == "best" and appearance is None and not (query.labels > 0).any():
            return self.tuning.neighbourhood.favoured(scores, cosines, default)
        return scores

    def suggest(self, query: Rows) -> list[Suggestion]:
        """Every tag that has examples and that the query has neither got nor rejected."""
        if not self._examples.any():
            return []
        cosines = self._landmark_cosines(query.views)[0]
        own = query.labels[0] > 0
        chances = self._part(query, "best")[0]
        if own.any():
            chances = self._further_chances(query, cosines) * self._compatibility(own)
            cosines[cosines > SAME_IMAGE] = -np.inf
        open_ = (query.labels[0] == 0) & (self._counts > 0)
        chances = np.where(open_, chances, 0)
        worth = np.where(open_, ranking.suggestion_worth(chances[None], self._counts)[0], -np.inf)
        near = largest(np.where(self._examples, cosines, -np.inf), EVIDENCE_AMONG)
        near = near[cosines[near] > 0]
        suggestions = []
        for column in ranking.suggestion_order(chances, worth)[: open_.sum()]:
            alike = near[self.kernel.tags[near, column]]
            chance = float(chances[column])
            suggestions.append(
                Suggestion(
                    int(self.tag_ids[column]),
                    chance,
                    shown=chance >= SHOWN_CHANCE and len(alike) > 0,
                    evidence=tuple(self.kernel.keys[alike].tolist()),
                )
            )
        return suggestions

    def visual_probe(self, views: Views) -> Views:
        """Summed over the views, its inner products with stored rows are the visual scores."""
        return {name: views[name] * weight for name, weight in self._weights.items()}

    def tag_probe(self, column: int) -> Views:
        """One row, whose inner product is largest with the rows likeliest to have the tag."""
        vectors = self.tuning.similarity.vectors(self.kernel.points)
        direction = self.kernel.precision @ vectors[self.kernel.tags[:, column]].sum(axis=0)
        probe, start = {}, 0
        for name, weight in self.tuning.similarity.weights.items():
            size = self.space.width(name)
            part = direction[start : start + size] if weight else np.zeros(size, np.float32)
            probe[name], start = part[None] * weight**0.5, start + size * bool(weight)
        return probe

    @property
    def _weights(self) -> dict[str, float]:
        return self.tuning.looks

    @cached_property
    def _counts(self) -> Ints:
        return self.memory.counts

    @cached_property
    def _examples(self) -> Flags:
        """The kernel's landmarks that have a tag."""
        return self.kernel.tags.sum(axis=1) > 0

    @cached_property
    def _specific(self) -> Floats:
        return ranking.specificity(self.kernel.tags[self._examples])

    def _fits(self, space: Space, views: Views) -> bool:
        return self._weights.keys() == views.keys() and all(
            np.array_equal(self.space.projections[name].words, space.projections[name].words)
            for name in views
        )

    def _part(self, rows: Rows, method: str) -> Floats:
        start = ("best", "interrelation", "onse").index(method) * len(self.tag_ids)
        return rows.profiles[:, start : start + len(self.tag_ids)]

    def _shares(self, rows: Rows, method: str) -> Floats:
        part = self._part(rows, method)
        return part if method == "onse" else onse.tag_profiles(part)

    def _opinions(self, views: Views) -> tuple[Floats, Floats, Floats]:
        """The kernel's scores, ONSE's shares, and how far the chances can be trusted."""
        words = self.space.word_shares(self.visual_views(views))
        shared = onse.tag_profiles(words @ self.to_tags)
        similarity = self.tuning.similarity
        points = similarity.points(views)
        cosines = similarity.cosines(points, self.kernel.points)
        trust = self._trust(views, np.where(self._examples, cosines, -1))
        scores = similarity.between(points, self.kernel.points, cosines) @ self.kernel.weights
        return np.where(self.kernel.solved & (self._counts > 0), scores, shared), shared, trust

    def _trust(self, views: Views, cosines: Floats) -> Floats:
        closest = cosines.argmax(axis=1)
        remoteness = self.space.remoteness(self.visual_views(views))
        beyond = remoteness / self.kernel.remoteness[closest].clip(min=1)
        return self.tuning.familiarity.trust(cosines[np.arange(len(cosines)), closest], beyond)

    def _chances(self, kernel: Floats, shared: Floats, trust: Floats) -> Floats:
        return self.tuning.calibration.chances(kernel, shared, self._specific) * np.outer(
            trust, self._counts > 0
        )

    def _further_chances(self, query: Rows, cosines: Floats) -> Floats:
        """A tagged image taught the model that it lacks all other tags, so it is left out again."""
        kernel, closest = self._part(query, "interrelation"), int(cosines.argmax())
        if cosines[closest] > SAME_IMAGE:
            kernel = kernel - self.kernel.own_pull(closest, cosines, self.tuning)
        others = np.where(self._examples & (cosines <= SAME_IMAGE), cosines, -1)
        trust = self._trust(query.views, others[None])
        return self._chances(kernel, self._part(query, "onse"), trust)[0]

    def _compatibility(self, own: Flags) -> Floats:
        """Below 1 for tags that go with the given ones less often than chance would have it."""
        tags = self.kernel.tags[self._examples]
        together = np.stack([tags[having].sum(axis=0) for having in tags[:, own].T])
        expected = np.outer(tags[:, own].sum(axis=0), tags.mean(axis=0))
        return ((together + 1) / (expected + 1)).min(axis=0).clip(max=1).astype(np.float32)

    def _neighbours_vote(self, views: Views) -> Floats:
        votes = shares(np.exp(20 * self._landmark_cosines(views)[:, self._examples]))
        return votes @ self.kernel.tags[self._examples].astype(np.float32)

    def _landmark_cosines(self, views: Views) -> Floats:
        similarity = self.tuning.similarity
        return join(views, similarity.weights) @ similarity.vectors(self.kernel.points).T
