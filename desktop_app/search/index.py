"""Every stored vector, projected into one space. New vectors are appended; nothing is rebuilt."""

import json
import secrets
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from desktop_app.catalog.vector_cache import WHOLE, VectorCache
from desktop_app.files import replacing
from desktop_app.learning.arrays import sample
from desktop_app.learning.space import Space
from desktop_app.progress import Report, silent
from desktop_app.search import arrays_file
from desktop_app.search.table import Table, row_type
from desktop_app.vectors import stacked, taken

# Whole images are compared in every view. Tiles have fewer, so they have a model of their own.
Subject = Literal["images", "tiles"]

# Names the published index. Raise its number when a space or model saved by the last release would
# mean something else: the index is then made again from the stored vectors.
_POINTER = "current-1"

SAMPLE_ROWS = 10_000
# Beyond this many rows, more of them teach the space nothing new.
SETTLED_ROWS = 200_000
_ROWS_AT_ONCE = 4096
_STAGE = "Organising the index"


@dataclass(frozen=True, eq=False)
class Index:
    # One for each fitting of the space. Whatever depends on the space is kept in it.
    folder: Path
    space: Space
    wholes: Table
    tiles: Table
    # The vector cache that this was made from, and the last of its batches that is in.
    source: int
    last_batch: int
    fitted_on: tuple[int, ...]

    @classmethod
    def fit(
        cls,
        root: Path,
        vectors: VectorCache,
        views: Mapping[str, str],
        tile_views: Mapping[str, str],
        report: Report = silent,
    ) -> "Index | None":
        """Nobody else sees it until it is published. None if there are no vectors."""
        source, (ids, sides, counts) = vectors.identity(), vectors.listing()
        if not (whole := sides == WHOLE).any():
            return None
        report(_STAGE, 0, int(counts.sum()))
        chosen = [_sampled(ids[kind], counts[kind]) for kind in (whole, ~whole)]
        raw = stacked([batch.views for batch in vectors.get(np.concatenate(chosen)).values()])
        if vectors.identity() != source:
            return None  # They were found damaged, and wait to be made again.
        space = Space.fit(raw, views)
        widths = {name: view.shape[1] for name, view in space.project(taken(raw, [0])).items()}
        folder = root / f"index-{secrets.token_hex(4)}"
        folder.mkdir(mode=0o700)
        arrays_file.save(folder / "space.npz", space.to_arrays())
        wholes = Table.open(folder / "wholes", row_type(widths), 0)
        tiles = Table.open(folder / "tiles", row_type({n: widths[n] for n in tile_views}), 0)
        fitted_on = int(whole.sum()), int(counts[~whole].sum())
        try:
            return cls(folder, space, wholes, tiles, source, 0, fitted_on).caught_up(
                vectors, report
            )
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    @classmethod
    def published(cls, root: Path) -> "Index | None":
        """None if there is none, or it is damaged."""
        if (folder := published_folder(root)) is None:
            return None
        space = arrays_file.load(folder / "space.npz", Space.from_arrays)
        return cls._open(folder, space) if space else None

    def publish(self) -> None:
        if not (self.folder / "space.npz").exists():
            return  # Another process has replaced it already.
        root = self.folder.parent
        with replacing(root / _POINTER) as draft:
            draft.write_text(self.folder.name, "ascii")
        for other in root.glob("index-*"):
            # A younger one may be another process's, still in the making.
            if other != self.folder and not _younger(other, self.folder):
                shutil.rmtree(other, ignore_errors=True)

    @property
    def tables(self) -> tuple[Table, Table]:
        return self.wholes, self.tiles

    def table(self, subject: Subject) -> Table:
        return self.wholes if subject == "images" else self.tiles

    def is_sound(self, vectors: VectorCache) -> bool:
        """Whether it is the published one, and was made from these vectors."""
        return (
            self.source == vectors.identity()
            and self.folder == published_folder(self.folder.parent)
            and (self.folder / "space.npz").exists()
        )

    @property
    def outgrown(self) -> bool:
        """Whether images or tiles have doubled since the space was fitted."""
        return any(
            then < SETTLED_ROWS and now > then and now >= 2 * then
            for then, now in zip(self.fitted_on, (len(self.wholes), len(self.tiles)), strict=True)
        )

    def caught_up(self, vectors: VectorCache, report: Report = silent) -> "Index":
        index, (ids, _, counts) = self, vectors.listing(after=self.last_batch)
        done = counts.cumsum()
        for chunk in np.split(ids, np.flatnonzero(np.diff(done // _ROWS_AT_ONCE)) + 1):
            if len(chunk):
                report(_STAGE, int(done[ids.searchsorted(chunk[0])]), int(done[-1]))
                with FileLock(self.folder / "lock"):
                    # Another thread or process may have appended these already.
                    index = self._open(self.folder, self.space) or index
                    index = index._appended(vectors, chunk[chunk > index.last_batch])
        return index

    def _appended(self, vectors: VectorCache, ids: NDArray[np.int64]) -> "Index":
        batches = sorted(vectors.get(ids).items())
        tables = []
        for table, whole in (self.wholes, True), (self.tiles, False):
            if new := [(id, batch) for id, batch in batches if (batch.side == WHOLE) == whole]:
                table = table.extended(
                    [(id, b.item, b.content, b.side, len(b.rects)) for id, b in new],
                    np.concatenate([batch.rects for _, batch in new]),
                    self.space.project(stacked([batch.views for _, batch in new])),
                )
            tables.append(table)
        last = int(ids.max(initial=self.last_batch))
        state = {
            "source": self.source,
            "last_batch": last,
            "fitted_on": self.fitted_on,
            "tables": [[table.widths, len(table.runs)] for table in tables],
        }
        with replacing(self.folder / "state.json") as draft:
            draft.write_text(json.dumps(state), "ascii")
        return replace(self, wholes=tables[0], tiles=tables[1], last_batch=last)

    @classmethod
    def _open(cls, folder: Path, space: Space) -> "Index | None":
        try:
            state = json.loads((folder / "state.json").read_bytes())
            wholes, tiles = (
                Table.open(folder / name, row_type(widths), runs)
                for name, (widths, runs) in zip(("wholes", "tiles"), state["tables"], strict=True)
            )
        except (OSError, ValueError, OverflowError):
            return None
        if max(t.runs["batch"][-1:].max(initial=0) for t in (wholes, tiles)) != state["last_batch"]:
            return None
        fitted_on = tuple(state["fitted_on"])
        return cls(folder, space, wholes, tiles, state["source"], state["last_batch"], fitted_on)


def published_folder(root: Path) -> Path | None:
    try:
        return root / (root / _POINTER).read_text("ascii")
    except (OSError, ValueError):
        return None


def _sampled(ids: NDArray[np.int64], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Batches that hold about half of the sample's rows between them."""
    return ids[sample(len(ids), len(ids) * SAMPLE_ROWS // 2 // max(counts.sum(), 1))]


def _younger(folder: Path, than: Path) -> bool:
    try:
        return (folder / "space.npz").stat().st_mtime > (than / "space.npz").stat().st_mtime
    except OSError:
        return False
