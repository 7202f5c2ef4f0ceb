"""Making items searchable. Results are saved as they come, so work resumes where it stopped."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_app.catalog import items, locations, marks, tags
from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.catalog.items import Item
from desktop_app.catalog.roster import (
    FINE,
    INSPECTED,
    MISSING,
    REMOVED,
    SLIDE,
    UNREADABLE,
    tiling_of,
)
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.vector_cache import WHOLE, Batch, Depth
from desktop_app.errors import SlidekinError, Unreadable
from desktop_app.features import devices
from desktop_app.imaging.thumbnails import looks_different
from desktop_app.library import browsing, encoders, jobs
from desktop_app.library.jobs import Inspection
from desktop_app.library.library import Encoding, Library
from desktop_app.library.workers import Workers
from desktop_app.progress import Report, silent

TILES_A_JOB = 64
_SAVE_EVERY_SECONDS = 0.4
# For estimates, until this computer has been timed.
_USUAL_TILES_A_CORE_SECOND = 40
_BYTES_A_TILE = 1300

Ids = NDArray[np.int64]


class Backlog(NamedTuple):
    """The items that lack a vector as a whole, their coarse tiles, and the fine ones asked for."""

    whole: Ids
    coarse: Ids
    fine: Ids


class Estimate(NamedTuple):
    tiles: int
    seconds: float
    bytes: int


def backlog(library: Library, *, unreadable_too: bool = False) -> Backlog:
    roster, vectors = library.roster(), library.encoding().vectors
    readable = roster.without(MISSING | REMOVED | UNREADABLE)
    indexed = roster.having(INSPECTED)
    indexed[indexed] = np.isin(roster.content[indexed], vectors.with_whole_vector(), True)
    whole = (roster.without(MISSING | REMOVED) if unreadable_too else readable) & ~indexed

    def lacking(flag: int, depth: Depth) -> Ids:
        ids = np.flatnonzero(readable & indexed & roster.having(flag))
        return ids[~np.isin(roster.tiling[ids], vectors.with_pass(depth))]

    return Backlog(np.flatnonzero(whole), lacking(SLIDE, Depth.COARSE), lacking(FINE, Depth.FINE))


def index(
    library: Library,
    report: Report = silent,
    *,
    fine: bool = False,
    first: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Whole items, then slides coarsely and, if `fine`, the items that `ask_for_detail` named.

    Of those, the item `first` goes first.
    Unreadable files are tried again each time. What fails is noted on its item.
    """
    due = backlog(library, unreadable_too=True)
    if not (len(due.whole) or len(due.coarse) or (fine and len(due.fine))):
        return
    encoding = encoders.ready(library, report)
    if scheduler:
        from desktop_app.library.cluster import Cluster

        workers: Workers = Cluster(scheduler, encoding.card)
    else:
        workers = Workers(devices.worker_count(encoding.card))
    with closing(workers):
        run = _Run(library, encoding, workers, report)
        run.wholes(backlog(library, unreadable_too=True).whole)
        run.tiles(backlog(library).coarse, Depth.COARSE)
        if fine:
            due = backlog(library)
            run.tiles(due.fine[due.fine == first], Depth.FINE)
            run.tiles(backlog(library).fine, Depth.FINE)


def ask_for_detail(library: Library, ids: Iterable[int], wanted: bool = True) -> Change:
    """Puts slides or photos in line for the fine pass, or takes them out of it."""
    with library.catalog.writing(Change.ITEMS) as db:
        items.assign(db, ids, "fine", wanted)
    return Change.ITEMS


def slides_in(library: Library, paths: Sequence[Path]) -> Ids:
    """With no paths, in the whole catalog."""
    return _shelf_in(library, Shelf.SLIDES, paths)


def problems_in(library: Library, paths: Sequence[Path]) -> list[str]:
    """A line for each file that could not be read, or only in part."""
    return [
        f"{location}: {item.problem or item.warning}"
        for shelf in (Shelf.UNREADABLE, Shelf.PARTLY_READ)
        for item in browsing.each_item(library, _shelf_in(library, shelf, paths))
        for location in item.locations
    ]


def _shelf_in(library: Library, shelf: Shelf, paths: Sequence[Path]) -> Ids:
    folders: Sequence[Path | None] = paths or [None]
    return np.unique(
        np.concatenate([browsing.item_ids(library, Filter(shelf, folder=f)) for f in folders])
    )


def estimate_detail(library: Library, ids: Iterable[int]) -> Estimate:
    """What the fine pass has left to do on these items, judged by a few of them."""
    roster, encoding = library.roster(), library.encoding()
    wanted = np.fromiter(ids, np.int64)
    wanted = wanted[roster.without(MISSING | REMOVED | UNREADABLE)[wanted]]
    wanted = wanted[~np.isin(roster.tiling[wanted], encoding.vectors.with_pass(Depth.FINE))]
    tiles = 0
    for kind in roster.having(SLIDE), roster.without(SLIDE):
        alike = wanted[kind[wanted]]
        counts = []
        for item in browsing.each_item(library, np.random.default_rng(0).permutation(alike)[:6]):
            with suppress(Unreadable):
                parts = _parts_left(encoding, item, jobs.plan(item.path, item.mpp, fine=True))
                counts.append(sum(len(part.rects) for part in parts))
        tiles += round(len(alike) * sum(counts) / max(len(counts), 1))
    usual = _USUAL_TILES_A_CORE_SECOND * devices.worker_count(encoding.card)
    rate = library.catalog.setting(f"tiles a second, {encoding.card.key}", usual)
    return Estimate(tiles, tiles / rate, tiles * _BYTES_A_TILE)


class _Part(NamedTuple):
    item: Item
    number: int
    rects: jobs.Rects


def _parts_left(encoding: Encoding, item: Item, scales: list[jobs.Rects]) -> Iterator[_Part]:
    for rects in scales:
        stored = encoding.vectors.parts(int(rects[0, 2]), item.content)
        for number, start in enumerate(range(0, len(rects), TILES_A_JOB)):
            if number not in stored:
                yield _Part(item, number, rects[start : start + TILES_A_JOB])


@dataclass
class _Run:
    library: Library
    encoding: Encoding
    workers: Workers
    report: Report

    def wholes(self, ids: Ids) -> None:
        card = self.encoding.card
        tasks = ((i, (i.path, i.mpp, card)) for i in browsing.each_item(self.library, ids))
        unsaved: list[tuple[Item, Inspection | Unreadable]] = []
        done, saved_at = 0, time.monotonic()
        try:
            for ready in self.workers.map(jobs.inspect, tasks, queued_each=8):
                unsaved += ready
                done += len(ready)
                if unsaved and time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                    saving, unsaved, saved_at = unsaved, [], time.monotonic()
                    self._save_wholes(saving)
                self.report("Indexing", done - len(unsaved), len(ids))
        finally:
            self._save_wholes(unsaved)

    def tiles(self, ids: Ids, depth: Depth) -> None:
        """Enough items at a time to keep every worker busy, but no archive's worth of plans."""
        at_once = 8 * self.workers.count
        stage = "Indexing slides" if depth == Depth.COARSE else "Indexing in detail"
        for start in range(0, len(ids), at_once):
            group = list(browsing.each_item(self.library, ids[start : start + at_once]))
            which = f" ({start + 1:,}–{start + len(group):,} of {len(ids):,})"
            self._tile(group, depth, stage + which if len(ids) > at_once else stage)

    def _tile(self, group: list[Item], depth: Depth, stage: str) -> None:
        card, vectors = self.encoding.card, self.encoding.vectors
        parts: list[_Part] = []
        failed: dict[int, Unreadable] = {}
        plans = ((item, (item.path, item.mpp, depth == Depth.FINE)) for item in group)
        for planned in self.workers.map(jobs.plan, plans):
            self.report(stage, 0, 0)
            for item, scales in planned:
                if isinstance(scales, Unreadable):
                    failed[item.id] = scales
                else:
                    parts += _parts_left(self.encoding, item, scales)

        damaged: Counter[int] = Counter()
        done, total, began = 0, sum(len(part.rects) for part in parts), time.monotonic()
        tasks = ((p, (p.item.path, p.rects, card)) for p in parts if p.item.id not in failed)
        for ready in self.workers.map(jobs.encode, tasks):
            for (item, number, rects), result in ready:
                done += len(rects)
                if isinstance(result, Unreadable):
                    failed[item.id] = result
                    continue
                damaged[item.id] += len(rects) - len(result[0])
                if len(result[0]):
                    vectors.put([Batch(item.id, item.content, int(rects[0, 2]), number, *result)])
            self.report(stage, done, total)
        vectors.put([], [(tiling_of(i.content, i.mpp), depth) for i in group if i.id not in failed])
        if total > 20 * TILES_A_JOB and not failed:
            rate = total / (time.monotonic() - began)
            self.library.catalog.set_setting(f"tiles a second, {card.key}", rate)
        with self.library.catalog.writing(Change.ITEMS) as db:
            for item in group:
                if item.id in failed:
                    _note_failure(db, item, "warning", failed[item.id])
                elif count := damaged[item.id]:
                    warning = f"{count:,} of its tiles cannot be read. The rest is indexed."
                    items.assign(db, [item.id], "warning", warning)

    def _save_wholes(self, results: list[tuple[Item, Inspection | Unreadable]]) -> None:
        good = [(item, found) for item, found in results if isinstance(found, Inspection)]
        origin = np.zeros((1, 4), np.int32)
        self.library.thumbnails.put((item.content, found.thumbnail) for item, found in good)
        self.encoding.vectors.put(
            Batch(i.id, i.content, WHOLE, 0, origin, f.views) for i, f in good
        )
        with self.library.catalog.writing(Change.ITEMS | Change.MARKS | Change.TAGS) as db:
            for item, found in results:
                if isinstance(found, Inspection):
                    _describe(db, item, found)
                else:
                    _note_failure(db, item, "problem", found)


def _describe(db: Database, item: Item, found: Inspection) -> None:
    items.assign(db, [item.id], "problem", None)
    sql = "SELECT look FROM items WHERE id = ? AND content = ? AND NOT inspected"
    if not (before := db.execute(sql, [item.id, item.content]).fetchone()):
        return
    # Cameras reuse names, so what was said of the old picture may not hold for this one.
    spoken_of = item.case or scalar(db, "SELECT 1 FROM marks WHERE item_id = ?", [item.id])
    replaced = bool(spoken_of and before[0] and looks_different(before[0], found.look))
    warning = found.warning
    for keyword in found.keywords:
        try:
            tag = tags.ensure(db, tags.NESTING.join(keyword).replace("|", "/"))
            marks.put_unless_decided(db, [item.id], tag)
        except SlidekinError as error:
            warning = f"One of its keywords was left out. {error}"
    db.execute(
        """
        UPDATE items SET inspected = 1, kind = ?, width = ?, height = ?, file_mpp = ?, look = ?,
        warning = ?, looks_changed = looks_changed OR ? WHERE id = ?
        """,
        [found.kind, found.width, found.height, found.mpp, found.look, warning, replaced, item.id],
    )


def _note_failure(db: Database, item: Item, column: str, error: Unreadable) -> None:
    """A file on a drive that has just been unplugged is missing, not damaged."""
    if os.path.exists(item.path):  # noqa: PTH110 (Path.exists raises where access is denied)
        items.assign(db, [item.id], column, str(error))
    elif location := locations.at(db, item.path):
        locations.set_present(db, [location.id], False)
