"""FAISS inverted lists over a large table's rows, left on disk and read as a search reaches them.

They come in segments, each a file named for the rows that it covers. Only the last one grows.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.files import replacing
from desktop_app.learning.arrays import Floats, largest, sample
from desktop_app.progress import Report
from desktop_app.search.table import Rows, Table
from desktop_app.vectors import Views

# A smaller table, or a shorter tail of new rows, is quicker to read through.
SIEVED_FROM, LONGEST_TAIL = 12_000, 2_000
SEGMENT_ROWS = 1 << 21
_ROWS_AT_ONCE = 1 << 14
_MOST_LISTS, _ROWS_A_LIST = 1024, 200
_DIMENSIONS_A_BYTE = 8
# How many permitted rows a probe looks at, at least, and what share of the lists.
_ROWS_LOOKED_AT, _LISTS_LOOKED_AT = 12_000, 1 / 64


class Segment(NamedTuple):
    start: int
    end: int
    path: Path
    lists: Any


def segments(table: Table) -> list[Segment]:
    """Those that cover the table from its first row on, with no gap."""
    found: list[Segment] = []
    for start, end, path in sorted(_files(table), key=lambda file: (file[0], -file[1])):
        follows = start == (found[-1].end if found else 0) and end <= len(table)
        if follows and (lists := _mapped(path)) and lists.ntotal == end - start:
            found.append(Segment(start, end, path, lists))
    return found


def sift(
    table: Table,
    parts: list[Segment],
    allowed: NDArray[np.bool_],
    probes: Sequence[tuple[Views, int]],
) -> list[Rows]:
    """For each probe, roughly the best allowed rows, up to its number."""
    import faiss

    faiss.omp_set_num_threads(1)
    share = np.count_nonzero(allowed) / len(allowed)
    looked_at = max(_LISTS_LOOKED_AT, _ROWS_LOOKED_AT / parts[-1].end) / share
    bits = np.packbits(allowed, bitorder="little")
    selector = faiss.IDSelectorBitmap(bits)
    settings = faiss.SearchParametersIVF(
        sel=selector, nprobe=int(parts[0].lists.nlist * min(1, looked_at)) + 1
    )
    found = []
    for views, wanted in probes:
        query = _joined(table, views, power=-1)
        answers = [part.lists.search(query, wanted, params=settings) for part in parts]
        scores, rows = (np.hstack(column)[0] for column in zip(*answers, strict=True))
        best = rows[largest(scores, wanted)]
        found.append(best[best >= 0])
    return found


def extend(table: Table, report: Report) -> None:
    """Takes the table's new rows into the lists, if there are enough to be worth it."""
    if len(table) < SIEVED_FROM:
        return
    parts = segments(table)
    done = parts[-1].end if parts else 0
    if len(table) - done <= LONGEST_TAIL:
        return
    import faiss

    report("Speeding up search", done, len(table))
    lists = (
        faiss.deserialize_index(np.fromfile(parts[-1].path, np.uint8)) if parts else _trained(table)
    )
    while done < len(table):
        if lists.ntotal >= SEGMENT_ROWS:
            lists.reset()
        start = done - lists.ntotal
        end = min(len(table), start + SEGMENT_ROWS)
        for first in range(done, end, _ROWS_AT_ONCE):
            rows = np.arange(first, min(end, first + _ROWS_AT_ONCE))
            lists.add_with_ids(_joined(table, table.views(rows)), rows)
            report("Speeding up search", int(rows[-1]), len(table))
        with replacing(table.stem.with_name(f"{table.stem.name}-{start}-{end}.lists")) as draft:
            faiss.serialize_index(lists).tofile(draft)
        done = end
    _mapped.cache_clear()
    kept = {part.path for part in segments(table)}
    for _, end, path in _files(table):
        if path not in kept and end <= len(table):
            with suppress(OSError):  # Windows keeps a file that some process has mapped.
                path.unlink()


def _trained(table: Table) -> Any:
    import faiss

    count = min(_MOST_LISTS, len(table) // _ROWS_A_LIST)
    vectors = _joined(table, table.views(sample(len(table), max(40 * count, 10_000))))
    code_bytes = vectors.shape[1] // _DIMENSIONS_A_BYTE
    lists = faiss.index_factory(
        vectors.shape[1], f"IVF{count},PQ{code_bytes}np", faiss.METRIC_INNER_PRODUCT
    )
    lists.cp.niter = lists.pq.cp.niter = 8
    lists.pq.cp.min_points_per_centroid, lists.pq.cp.max_points_per_centroid = 1, 40
    lists.train(vectors)
    return lists


def _joined(table: Table, views: Views, power: int = 1) -> Floats:
    """Views side by side, the narrow ones scaled down. Probes undo that, with a power of -1."""
    total = sum(table.widths.values())
    joined = np.hstack(
        [views[name] * (width / total) ** (power / 2) for name, width in table.widths.items()]
    )
    # Each byte of a code takes dimensions from all over, which shares out the strong first ones.
    joined = np.pad(joined, ((0, 0), (0, -total % _DIMENSIONS_A_BYTE)))
    dealt = joined.reshape(len(joined), _DIMENSIONS_A_BYTE, -1).transpose(0, 2, 1)
    return np.ascontiguousarray(dealt, np.float32).reshape(len(joined), -1)


def _files(table: Table) -> Iterator[tuple[int, int, Path]]:
    for path in table.stem.parent.glob(f"{table.stem.name}-*-*.lists"):
        _, start, end = path.stem.split("-")
        yield int(start), int(end), path


@lru_cache(maxsize=256)
def _mapped(path: Path) -> Any:
    """None if it is damaged. FAISS gets no path, as on Windows it can open only ASCII ones."""
    import faiss

    try:
        mapping = np.memmap(path, np.uint8, "r")
        lists = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(mapping), mapping.size))
    except (OSError, ValueError, RuntimeError):
        return None
    lists.referenced_objects = [mapping]
    return lists
