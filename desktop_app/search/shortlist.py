"""The first stage of a search: the rows of a table that best match some linear probes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.learning.arrays import blocks, largest
from desktop_app.search import sieve
from desktop_app.search.table import Rows, Table
from desktop_app.vectors import Views, stacked

_ROWS_AT_ONCE = 1024
# The lists' scores are rough, so this many times as many rows are checked exactly.
_SPARE = 2


class Probe(NamedTuple):
    # One row, whose inner products with a table's rows are their scores.
    views: Views
    wanted: int


def shortlist(
    table: Table, segments: list[sieve.Segment], runs: NDArray[np.bool_], probes: Sequence[Probe]
) -> Rows:
    """For each probe, the best rows of the given runs; all together, in order, without repeats."""
    allowed = runs if len(runs) == len(table) else np.repeat(runs, table.sizes)
    if segments and np.count_nonzero(allowed) > sieve.SIEVED_FROM:
        spares = [(probe.views, _SPARE * probe.wanted) for probe in probes]
        sifted, covered = _united(sieve.sift(table, segments, allowed, spares)), segments[-1].end
        rows = np.append(sifted, covered + np.flatnonzero(allowed[covered:]))
    else:
        rows = np.flatnonzero(allowed)
    return best_rows(table, rows, probes)


def best_rows(table: Table, rows: Rows, probes: Sequence[Probe]) -> Rows:
    if len(rows) <= max(probe.wanted for probe in probes):
        return rows
    views = stacked([probe.views for probe in probes])
    scores = np.hstack([table.products(rows[b], views) for b in blocks(len(rows), _ROWS_AT_ONCE)])
    return _united([rows[largest(s, p.wanted)] for s, p in zip(scores, probes, strict=True)])


def _united(parts: Sequence[Rows]) -> Rows:
    """Several times quicker than `np.unique`, which hashes."""
    rows = np.sort(np.concatenate(parts))
    return rows[np.diff(rows, prepend=-1) > 0]
