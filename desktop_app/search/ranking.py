"""The second stage of a search: scoring candidates exactly, and making a page of the best."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.geometry import Rect
from desktop_app.learning.arrays import Floats, largest
from desktop_app.learning.model import Model
from desktop_app.learning.model import Rows as Described
from desktop_app.learning.steering import steer, steering_probe
from desktop_app.search.index import Subject
from desktop_app.search.knowledge import Knowledge
from desktop_app.search.shortlist import Probe
from desktop_app.search.table import Table
from desktop_app.vectors import Views

# Rows that look alike, and for each likely tag a share as many again that also show it.
SHORTLIST, _TAG_SHARE = 220, 1 / 4
_SAFE_DEPTH, _DEEPER = 0.7, 5
_LIKELY_TAGS, _LIKELY = 3, 0.15
_EVERYWHERE = np.array([[0, 0, 2**62, 2**62]])

# A table, and which of its runs to search.
Pool = tuple[Table, NDArray[np.bool_]]


class Hit(NamedTuple):
    item: int
    # None for the whole item.
    rect: Rect | None
    score: float


@dataclass(frozen=True)
class Wish:
    liked: Described
    disliked: Described
    method: str = "best"
    appearance: float | None = None

    def scores(self, model: Model, candidates: Described) -> Floats:
        if len(self.liked) == 1 and not len(self.disliked):
            return model.score(self.liked, candidates, self.method, self.appearance)
        return steer(model, self.liked, self.disliked, candidates, self.method, self.appearance)

    def probes(self, model: Model, most: int) -> list[Probe]:
        looks = steering_probe(model, self.liked.views, self.disliked.views)
        chances = model.chances(self.liked).mean(axis=0) * (self.method != "visual")
        likely = [column for column in largest(chances, _LIKELY_TAGS) if chances[column] > _LIKELY]
        tags = [_sum_of_directions(looks, model.tag_probe(column)) for column in likely]
        return [Probe(looks, most), *(Probe(tag, math.ceil(most * _TAG_SHARE)) for tag in tags)]


class Ranking(NamedTuple):
    """Best first. A whole item's rectangle has no area."""

    items: NDArray[np.int64]
    rects: NDArray[np.int64]
    scores: Floats

    def take(self, positions: NDArray[np.int64]) -> "Ranking":
        return Ranking(self.items[positions], self.rects[positions], self.scores[positions])

    def sorted(self) -> "Ranking":
        return self.take(np.argsort(-self.scores, kind="stable"))


def rank(
    known: Knowledge, subject: Subject, pools: Sequence[Pool], wish: Wish, top: int
) -> Ranking:
    """At least the `top` best, or every row if that is 0."""
    model, first = known.model(subject), max(SHORTLIST, 3 * top) if top else 0
    probes = cache(partial(wish.probes, model))
    for most in first, _DEEPER * first:
        found = [(t, known.candidates(t, runs, partial(probes, most), most)) for t, runs in pools]
        candidates = joined([known.described(subject, table, rows) for table, rows in found])
        scores = wish.scores(model, candidates) if len(candidates) else np.zeros(0, np.float32)
        if len(candidates) == sum(table.count(runs) for table, runs in pools):
            break
        # If some of the best only just made the short list, better ones may have missed it.
        probe = probes(most)[0].views
        looks = np.sum([candidates.views[name] @ probe[name][0] for name in probe], axis=0)
        if np.sum(looks > looks[largest(scores, top)].min(initial=np.inf)) < _SAFE_DEPTH * most:
            break
    items = np.concatenate([table.items[table.run_of(rows)] for table, rows in found])
    rects = np.concatenate([table.rects(rows) for table, rows in found])
    return Ranking(items, rects, scores).sorted()


def merged(first: Ranking, second: Ranking) -> Ranking:
    columns: list[Any] = [np.concatenate([first[at], second[at]]) for at in range(len(first))]
    return Ranking(*columns).sorted()


def with_images_reordered(mixed: Ranking, images: Ranking) -> Ranking:
    """Tiles and images meet in few views. Their places stay, but all views decide which image."""
    places = np.flatnonzero(mixed.rects[:, 2] == 0)
    filled, unfilled = places[: len(images.items)], places[len(images.items) :]
    items = mixed.items.copy()
    items[filled] = images.items[: len(filled)]
    return mixed._replace(items=items).take(np.delete(np.arange(len(items)), unfilled))


def page(ranking: Ranking, cases: NDArray[np.int64], top: int, per_case: int = 0) -> list[Hit]:
    """Of overlapping hits, the best. An item with no case is a case of its own. 0 is no limit."""
    groups = np.where(cases[ranking.items] > 0, cases[ranking.items], -ranking.items)
    hits: list[Hit] = []
    shown: Counter[int] = Counter()
    taken: dict[int, NDArray[np.int64]] = {}
    for place, group in enumerate(groups.tolist()):
        if per_case and shown[group] == per_case:
            continue
        item, rect = int(ranking.items[place]), Rect(*ranking.rects[place].tolist())
        edges = np.array([[rect.x, rect.y, rect.right, rect.bottom]]) if rect.area else _EVERYWHERE
        if (others := taken.get(item)) is not None:
            if ((others[:, :2] < edges[:, 2:]) & (edges[:, :2] < others[:, 2:])).all(axis=1).any():
                continue
            edges = np.vstack([others, edges])
        taken[item] = edges
        shown[group] += 1
        hits.append(Hit(item, rect if rect.area else None, float(ranking.scores[place])))
        if len(hits) == top:
            break
    return hits


def joined(parts: Sequence[Described]) -> Described:
    """In the views that they all have."""
    if len(parts) == 1:
        return parts[0]
    shared = [name for name in parts[0].views if all(name in part.views for part in parts)]
    return Described(
        {name: np.concatenate([part.views[name] for part in parts]) for name in shared},
        np.concatenate([part.profiles for part in parts]),
        np.concatenate([part.labels for part in parts]),
    )


def _sum_of_directions(first: Views, second: Views) -> Views:
    lengths = [np.linalg.norm(np.hstack(list(probe.values()))) + 1e-12 for probe in (first, second)]
    return {name: first[name] / lengths[0] + second[name] / lengths[1] for name in first}
