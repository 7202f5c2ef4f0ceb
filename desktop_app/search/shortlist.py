"""The first stage of a search: the rows of a table that best match a linear probe."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.learning.arrays import blocks, largest
from desktop_app.search.table import Rows, Table
from desktop_app.vectors import Views

_ROWS_AT_ONCE = 2048


def shortlist(table: Table, runs: NDArray[np.bool_], probes: Views, each: int) -> Rows:
    """For each probe, the best rows of the given runs; all together, in order, without repeats."""
    rows = table.rows_of(runs)
    scores = np.hstack(
        [_products(table, rows[b], probes) for b in blocks(len(rows), _ROWS_AT_ONCE)]
    )
    return np.unique(rows[largest(scores, each)])


def _products(table: Table, rows: Rows, probes: Views) -> NDArray[np.float32]:
    views = table.views(rows)
    return np.sum([probe @ views[name].T for name, probe in probes.items()], axis=0)
