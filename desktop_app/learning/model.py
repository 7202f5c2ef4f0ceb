"""What was learned from the tags, and the rankings and suggestions that follow from it."""

from dataclasses import dataclass

import numpy as np

from desktop_app.learning import onse
from desktop_app.learning.arrays import (
    Floats,
    Ints,
    Labels,
    Storable,
    Views,
    count,
    join,
    largest,
    take,
)
from desktop_app.learning.examples import Examples
from desktop_app.learning.space import Space
from desktop_app.learning.tuning import Tuning
from desktop_app.progress import Report, silent

METHODS = ("best", "visual", "onse", "interrelation")


@dataclass(frozen=True)
class Rows:
    views: Views
    profiles: Floats
    labels: Labels


@dataclass(frozen=True)
class Suggestion:
    tag_id: int
    chance: float
    shown: bool
    evidence: tuple[int, ...]


@dataclass(frozen=True)
class Model(Storable):
    space: Space
    tuning: Tuning
    weights: dict[str, float]
    tag_ids: Ints
    keys: Ints
    views: Views
    labels: Labels
    inverse: Floats
    dual: Floats
    complete: bool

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
        weights = tuning.weights(space, examples.views)
        examples = examples.take(examples.tagged)
        words = _words(space, examples.views)
        tags = examples.labels > 0
        basis = onse.Embedding.blank(tags.shape[1], words.shape[1]).learn(words, tags).basis
        x = join(examples.views, weights)
        dual = np.linalg.solve(np.exp(2 * (x @ x.T - 1)) + 0.1 * np.eye(len(x)), tags)
        return cls(
            space,
            tuning,
            weights,
            examples.tag_ids,
            examples.keys,
            examples.views,
            examples.labels,
            onse.pseudo_inverse(basis),
            dual.astype("f4"),
            not quick,
        )

    def profiles(self, views: Views) -> Floats:
        words = _words(self.space, {name: views[name] for name in self.views})
        kernel = np.exp(2 * (self._cosines(views, self.views) - 1))
        return np.hstack([(kernel @ self.dual).clip(0, 1), onse.tag_profiles(words @ self.inverse)])

    def chances(self, rows: Rows) -> Floats:
        guess = rows.profiles[:, : len(self.tag_ids)]
        return np.where(rows.labels == 0, guess, rows.labels > 0)

    def score(
        self, query: Rows, candidates: Rows, method: str = "best", appearance: float | None = None
    ) -> Floats:
        looks = self._cosines(query.views, candidates.views)[0]
        if method == "visual" or not len(self.keys):
            return looks
        if method == "onse":
            m = len(self.tag_ids)
            return candidates.profiles[:, m:] @ query.profiles[0, m:]
        share = self.tuning.appearance if appearance is None else appearance
        return share * looks + (1 - share) * np.minimum(
            self.chances(candidates) @ self.chances(query)[0], 1
        )

    def suggest(self, query: Rows) -> list[Suggestion]:
        chances, looks = self.chances(query)[0], self._cosines(query.views, self.views)[0]
        near = largest(looks, 20)
        return [
            Suggestion(
                int(self.tag_ids[t]),
                float(chances[t]),
                bool(chances[t] > 0.4),
                tuple(self.keys[near[self.labels[near, t] > 0]].tolist()),
            )
            for t in np.argsort(-chances)
            if not query.labels[0, t]
        ]

    def visual_probe(self, views: Views) -> Views:
        return {name: views[name] * weight for name, weight in self.weights.items()}

    def tag_probe(self, column: int) -> Views:
        views = take(self.views, self.labels[:, column] > 0)
        return self.visual_probe(
            {n: v.sum(0, keepdims=True) / max(count(views), 1) for n, v in views.items()}
        )

    def _cosines(self, first: Views, second: Views) -> Floats:
        return sum(probe @ second[name].T for name, probe in self.visual_probe(first).items())


def _words(space: Space, views: Views) -> Floats:
    return np.hstack([space.projections[n].word_shares(v) for n, v in views.items()]) / len(views)
