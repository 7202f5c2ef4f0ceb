"""Projected vectors in 8 bits, in files that only ever grow and are read by mapping them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from desktop_app.geometry import Rect
from desktop_app.vectors import Views, from_bytes, to_bytes

# A run is the rows of one stored batch: a whole image, or some tiles of one size from one item.
RUN = np.dtype(
    [("batch", "<i8"), ("item", "<i8"), ("content", "<i8"), ("side", "<i8"), ("end", "<i8")]
)

Rows = NDArray[np.int64]


def row_type(widths: Mapping[str, int]) -> np.dtype[Any]:
    views = [
        (name, [("scale", "<f4"), ("codes", "i1", (width,))]) for name, width in widths.items()
    ]
    return np.dtype([("corner", "<i4", (2,)), *views])


@dataclass(frozen=True, eq=False)
class Table:
    """The first runs and rows of a pair of files. Others may append, but these never change."""

    stem: Path
    runs: NDArray[Any]
    rows: NDArray[Any]

    @classmethod
    def open(cls, stem: Path, dtype: np.dtype[Any], run_count: int) -> "Table":
        runs = _mapped(stem.with_suffix(".runs"), RUN, run_count)
        rows = _mapped(stem.with_suffix(".rows"), dtype, int(runs["end"][-1]) if run_count else 0)
        # Reading every row would take too long, but a few show a file that was overwritten.
        some = rows[np.linspace(0, len(rows) - 1, min(len(rows), 8), dtype=int)]
        scales = np.array([some[name]["scale"] for name in dtype.names[1:]])  # type: ignore[index]
        if not ((scales > 0) & (scales < 1e3)).all():
            raise ValueError("The rows are damaged.")
        return cls(stem, runs, rows)

    def extended(
        self, runs: Sequence[tuple[int, ...]], rects: NDArray[Any], views: Views
    ) -> "Table":
        """Each run is its batch, item, content, side and number of rows."""
        new_runs, new_rows = np.array(runs, RUN), np.zeros(len(rects), self.rows.dtype)
        new_runs["end"] = len(self) + new_runs["end"].cumsum()
        new_rows["corner"] = rects[:, :2]
        for name in self.widths:
            new_rows[name]["codes"], new_rows[name]["scale"] = to_bytes(views[name])
        _write_at(self.stem.with_suffix(".rows"), self.rows.nbytes, new_rows)
        _write_at(self.stem.with_suffix(".runs"), self.runs.nbytes, new_runs)
        return Table.open(self.stem, self.rows.dtype, len(self.runs) + len(runs))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def widths(self) -> dict[str, int]:
        """Of each view."""
        return {name: self.rows[name]["codes"].shape[1] for name in self.rows.dtype.names[1:]}  # type: ignore[index]

    @cached_property
    def items(self) -> Rows:
        """Of each run."""
        return np.array(self.runs["item"])

    @cached_property
    def ends(self) -> Rows:
        return np.array(self.runs["end"])

    @cached_property
    def sizes(self) -> Rows:
        return np.diff(self.ends, prepend=0)

    def count(self, runs: NDArray[np.bool_]) -> int:
        return int(np.count_nonzero(runs) if len(runs) == len(self) else self.sizes @ runs)

    def run_of(self, rows: Rows) -> Rows:
        return rows if len(self.runs) == len(self) else self.ends.searchsorted(rows, "right")

    def rows_of(self, runs: NDArray[np.bool_]) -> Rows:
        chosen = np.flatnonzero(runs)
        if len(self.runs) == len(self):
            return chosen
        sizes = self.sizes[chosen]
        return np.arange(sizes.sum()) + np.repeat(self.ends[chosen] - sizes.cumsum(), sizes)

    def views(self, rows: Rows, names: Iterable[str] = ()) -> Views:
        """Every view, unless some are named."""
        picked = self.rows.take(rows)
        return {
            name: from_bytes(picked[name]["codes"], picked[name]["scale"])
            for name in names or self.widths
        }

    def products(self, rows: Rows, probes: Views) -> NDArray[np.float32]:
        """For each probe and row, their inner products summed over the views."""
        picked = self.rows.take(rows)
        parts = [
            probe @ picked[name]["codes"].astype(np.float32).T * picked[name]["scale"]
            for name, probe in probes.items()
        ]
        return np.sum(parts, axis=0)

    def rects(self, rows: Rows) -> NDArray[np.int64]:
        sides = self.runs["side"][self.run_of(rows)]
        return np.column_stack([self.rows["corner"][rows], sides, sides])

    def rect(self, row: int) -> Rect | None:
        """None for a whole image."""
        rect = Rect(*self.rects(np.array([row]))[0].tolist())
        return rect if rect.area else None


def _mapped(path: Path, dtype: np.dtype[Any], count: int) -> NDArray[Any]:
    if count and not 0 < count * dtype.itemsize <= path.stat().st_size:
        raise ValueError("The file is too short.")
    return np.asarray(np.memmap(path, dtype, "r", shape=count)) if count else np.zeros(0, dtype)


def _write_at(path: Path, offset: int, records: NDArray[Any]) -> None:
    """Over whatever a crash left there. The file is never cut short: others may have it mapped."""
    path.touch(mode=0o600)
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(records.tobytes())
        file.flush()
        os.fsync(file.fileno())
