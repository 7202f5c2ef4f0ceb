"""Synthetic catalogs: each kind of image has a look, each case a tint, and each image noise."""

from dataclasses import dataclass

import numpy as np

from desktop_app.learning.examples import Examples
from desktop_app.learning.model import Model, Rows
from desktop_app.learning.space import Space
from desktop_app.learning.tuning import tune
from desktop_app.vectors import taken

KINDS = {"texture": "embedding", "object": "embedding", "colour": "histogram"}
WIDTHS = {"texture": 48, "object": 40, "colour": 12}
FIRST_TAG, FIRST_KEY = 100, 5000


def raw_views(kinds, cases=None, *, noise=1.0, tint=0.0, seed=0, silent=()):
    """Views in `silent` say nothing about the kind."""
    fixed, random = np.random.default_rng(42), np.random.default_rng(seed)
    views = {}
    for name, width in WIDTHS.items():
        looks, tints = fixed.normal(size=(20, width)), fixed.normal(size=(200, width))
        view = (
            6
            + looks[kinds] * (name not in silent)
            + noise * random.normal(size=(len(kinds), width))
        )
        views[name] = (view if cases is None else view + tint * tints[cases]).astype(np.float32)
    return views


@dataclass
class World:
    kinds: np.ndarray
    cases: np.ndarray
    space: Space
    views: dict

    @classmethod
    def make(cls, size=300, kinds=4, cases=0, **options):
        kind = np.arange(size) % kinds
        case = np.arange(size) % (kinds * cases) if cases else np.full(size, -1)
        raw = raw_views(kind, case if cases else None, **options)
        space = Space.fit(raw, KINDS)
        return cls(kind, case, space, space.project(raw))

    def labels(self, rows=slice(None)):
        """The true tags of the given rows, and nothing for the others."""
        labels = np.zeros((len(self.kinds), self.kinds.max() + 1), np.int8)
        rows = np.arange(len(self.kinds))[rows]
        labels[rows, self.kinds[rows]] = 1
        return labels

    def examples(self, labels):
        rows = np.flatnonzero(labels.any(axis=1))
        tag_ids, trusted = FIRST_TAG + np.arange(labels.shape[1]), np.ones(labels[rows].shape, bool)
        return Examples(
            FIRST_KEY + rows,
            taken(self.views, rows),
            tag_ids,
            labels[rows],
            trusted,
            self.cases[rows],
        )

    def model(self, labels):
        examples = self.examples(labels)
        return Model.learn(self.space, examples, tune(self.space, examples, self.views))

    def queries(self, model, kinds, cases=None, **options):
        return described(
            model, self.space.project_query(raw_views(kinds, cases, seed=1, **options))
        )


def described(model, views, labels=None):
    profiles = model.profiles(views)
    nothing = np.zeros((len(profiles), len(model.tag_ids)), np.int8)
    return Rows(views, profiles, nothing if labels is None else labels)


def all_scores(model, queries, candidates, *how):
    return np.stack(
        [model.score(queries.take([row]), candidates, *how) for row in range(len(queries))]
    )
