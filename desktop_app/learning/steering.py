"""A search from several examples, steered by "more like this" and "less like this"."""

import numpy as np

from desktop_app.learning import ranking
from desktop_app.learning.arrays import Floats, count, unit
from desktop_app.learning.model import Model, Rows
from desktop_app.vectors import Views, stacked

RIDGE = 0.05
LESS = -0.25  # the score that a result marked "less" is pulled to; "more" is pulled to 1


def steer(
    model: Model,
    liked: Rows,
    disliked: Rows,
    candidates: Rows,
    method: str = "best",
    appearance: float | None = None,
) -> Floats:
    """The scores for the liked rows' mean, corrected by a small kernel model of the marks."""
    if len(liked) == 1 and not len(disliked):
        return model.score(liked, candidates, method, appearance)
    query = _mean_query(model, liked)
    marked = Rows(
        model.visual_views(stacked([liked.views, disliked.views])),
        np.vstack([liked.profiles, disliked.profiles]),
        np.vstack([liked.labels, disliked.labels]),
    )
    misses = _targets(len(liked), len(disliked)) - model.score(query, marked, method, appearance)
    marks = model.vectors(marked.views)
    probes = model.visual_probe(marked.views)
    cosines = np.sum([candidates.views[name] @ probes[name].T for name in probes], axis=0)
    scores = model.score(query, candidates, method, appearance)
    scores += _alike(cosines) @ _solve(_alike(marks @ marks.T), misses)
    return scores


def steering_probe(model: Model, liked: Views, disliked: Views) -> Views:
    """One row, whose inner products with stored rows roughly follow `steer`."""
    marked = model.visual_views(stacked([liked, disliked]))
    marks = model.vectors(marked)
    weights = _solve(
        marks @ marks.T + 0.5 * np.eye(len(marks)), _targets(*map(count, (liked, disliked)))
    )
    return model.visual_probe({name: weights[None] @ view for name, view in marked.items()})


def _mean_query(model: Model, liked: Rows) -> Rows:
    profiles, tags = liked.profiles.copy(), len(model.tag_ids)
    profiles[:, :tags] = ranking.beliefs(profiles[:, :tags], liked.labels)
    return Rows(
        {name: unit(view.mean(axis=0, keepdims=True)) for name, view in liked.views.items()},
        profiles.mean(axis=0, keepdims=True),
        np.zeros((1, tags), np.int8),
    )


def _targets(more: int, less: int) -> Floats:
    return np.repeat(np.array([1, LESS], np.float32), [more, less])


def _alike(cosines: Floats) -> Floats:
    return np.exp(cosines - 1)


def _solve(system: Floats, targets: Floats) -> Floats:
    return np.linalg.solve(system + RIDGE * np.eye(len(system)), targets).astype(np.float32)
