"""The two papers' measures of retrieval and of annotation."""

from dataclasses import dataclass

import numpy as np

from desktop_app.learning.arrays import TINY, Flags, Floats, largest

PAGE = 10
ANNOTATIONS = 5


@dataclass(frozen=True)
class Retrieval:
    map: float
    p_at_10: float


@dataclass(frozen=True)
class Annotation:
    precision: float
    recall: float
    f1: float
    recalled_tags: int


def share_a_tag(queries: Flags, candidates: Flags) -> Flags:
    """Queries x candidates: which results are relevant."""
    return queries.astype(np.float32) @ candidates.astype(np.float32).T > 0


def precisions(scores: Floats, relevant: Flags) -> tuple[Floats, Floats]:
    """Each query's average precision and first-page precision. A score of -inf is left out."""
    allowed = np.isfinite(scores)
    hits = np.take_along_axis(relevant & allowed, np.argsort(-scores, axis=1), axis=1)
    found = hits.cumsum(axis=1, dtype=np.float32)
    ranks = np.arange(1, hits.shape[1] + 1, dtype=np.float32)
    average = (hits * found / ranks).sum(axis=1) / np.maximum(found[:, -1], 1)
    page = hits[:, :PAGE].sum(axis=1) / allowed.sum(axis=1).clip(1, PAGE)
    return average, page.astype(np.float32)


def retrieval(scores: Floats, relevant: Flags) -> Retrieval:
    average, page = precisions(scores, relevant)
    return Retrieval(float(average.mean()), float(page.mean()))


def top_tags(scores: Floats, most: int = ANNOTATIONS) -> Flags:
    given = np.zeros(scores.shape, bool)
    np.put_along_axis(given, largest(scores, most), True, axis=1)
    return given


def tags_to_give(truth: Flags) -> int:
    """The papers give each image five, which is too many where images have one or two."""
    return int(np.clip(np.ceil(truth.sum(axis=1).mean() - 0.25), 1, ANNOTATIONS))


def tag_rates(given: Flags, truth: Flags) -> tuple[Floats, Floats]:
    """The precision and recall of each tag that occurs."""
    occurs = truth.any(axis=0)
    given, truth = given[:, occurs], truth[:, occurs]
    right = (given & truth).sum(axis=0)
    return right / np.maximum(given.sum(axis=0), 1), right / truth.sum(axis=0)


def annotation(given: Flags, truth: Flags) -> Annotation:
    """Precision and recall averaged over tags, and F1 from those two means."""
    precisions, recalls = tag_rates(given, truth)
    precision, recall = float(precisions.mean()), float(recalls.mean())
    f1 = 2 * precision * recall / (precision + recall + TINY)
    return Annotation(precision, recall, f1, int(np.count_nonzero(recalls)))
