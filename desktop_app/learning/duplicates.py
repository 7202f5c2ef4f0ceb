"""Pairs of images that are nearly the same: copies scaled, trimmed or saved again."""

import numpy as np

from desktop_app.learning.arrays import Floats, Ints, count, join
from desktop_app.learning.neighbours import nearest_neighbours
from desktop_app.progress import Report, silent
from desktop_app.vectors import Views

NEARLY_THE_SAME = 0.87
# Enough to link a set of copies, without listing every pair of a thousand blank fields.
PAIRS_FOR_EACH = 3


def near_duplicates(views: Views, report: Report = silent) -> tuple[Ints, Floats]:
    """Pairs of row positions, the earlier one first, and their similarity. Closest first."""
    if count(views) < 2:
        return np.zeros((0, 2), np.int64), np.zeros(0, np.float32)
    vectors = join(views, dict.fromkeys(views, 1 / len(views)))
    found, cosines = nearest_neighbours(vectors, PAIRS_FOR_EACH, report)
    rows, ranks = np.nonzero(cosines >= NEARLY_THE_SAME)
    pairs = np.sort(np.column_stack([rows, found[rows, ranks]]), axis=1)
    pairs, firsts = np.unique(pairs, axis=0, return_index=True)
    similarities = cosines[rows, ranks][firsts].clip(max=1)
    order = np.argsort(-similarities, kind="stable")
    return pairs[order], similarities[order]
