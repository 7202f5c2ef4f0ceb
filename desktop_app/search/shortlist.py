"""The first stage of a search: the rows of a table that best match some linear probes."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.learning.arrays import Floats, blocks, largest
from desktop_app.search import sieve
from desktop_app.search.table import Rows, Table
from desktop_app.vectors import Views

_ROWS_AT_ONCE = 1024
# The lists' scores are rough, so this many times as many rows are checked exactly.
_SPARE = 2


def shortlist(
    table: Table, segments: list[sieve.Segment], runs: NDArray[np.bool_], probes: Views, each: int
) -> Rows:
    """For each probe, the best rows of the given runs; all together, in order, without repeats."""
    allowed = runs if len(runs) == len(table) else np.repeat(runs, table.sizes)
    if segments and np.count_nonzero(allowed) > sieve.SIEVED_FROM:
        sifted, covered = (
            sieve.sift(table, segments, allowed, probes, _SPARE * each),
            segments[-1].end,
        )
        rows = np.append(
            np.unique(sifted[sifted >= 0]), covered + np.flatnonzero(allowed[covered:])
        )
    else:
        rows = np.flatnonzero(allowed)
    return best_rows(table, rows, probes, each)


def best_rows(table: Table, rows: Rows, probes: Views, each: int) -> Rows:
    if len(rows) <= each:
        return rows
    scores = np.hstack(
        [_products(table, rows[b], probes) for b in blocks(len(rows), _ROWS_AT_ONCE)]
    )
    return np.unique(rows[largest(scores, each)])


def _products(table: Table, rows: Rows, probes: Views) -> Floats:
    views = table.views(rows)
    return np.sum([probe @ views[name].T for name, probe in probes.items()], axis=0)
