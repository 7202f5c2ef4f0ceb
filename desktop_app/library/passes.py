"""The passes of indexing: handing jobs to workers, and saving what they bring back."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_app.catalog import items, locations
from desktop_app.catalog.changes import Change
from desktop_app.catalog.items import Item
from desktop_app.catalog.roster import tiling_of
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.vector_cache import WHOLE, Batch, Depth
from desktop_app.errors import Unreadable
from desktop_app.features import devices
from desktop_app.features.cards import Card
from desktop_app.imaging.thumbnails import looks_different
from desktop_app.library import browsing, file_keywords, jobs
from desktop_app.library.jobs import Inspection
from desktop_app.library.library import Encoding, Library
from desktop_app.library.workers import Workers
from desktop_app.progress import Report

TILES_A_JOB = 64
_SAVE_EVERY_SECONDS = 0.4

Ids = NDArray[np.int64]
# By item id.
Failures = dict[int, Unreadable]


class Part(NamedTuple):
    item: Item
    number: int
    rects: jobs.Rects


def pace_setting(card: Card) -> str:
    """Names the setting that holds the tiles a second last seen with this encoder."""
    return f"tiles a second, {card.key}"


def parts_left(encoding: Encoding, item: Item, scales: list[jobs.Rects]) -> Iterator[Part]:
    for rects in scales:
        stored = encoding.vectors.parts(int(rects[0, 2]), item.content)
        for number, start in enumerate(range(0, len(rects), TILES_A_JOB)):
            if number not in stored:
                yield Part(item, number, rects[start : start + TILES_A_JOB])


@dataclass
class Passes:
    library: Library
    encoding: Encoding
    workers: Workers
    report: Report

    def wholes(self, ids: Ids) -> None:
        unsaved: list[tuple[Item, Inspection | Unreadable]] = []
        done, saved_at = 0, time.monotonic()
        items = browsing.each_item(self.library, ids)
        try:
            for ready in self._inspect(items, devices.batch_size(self.encoding.card)):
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
        stage = "Indexing slide tiles" if depth == Depth.COARSE else "Indexing in detail"
        before = planned = 0
        for start in range(0, len(ids), at_once):
            group = list(browsing.each_item(self.library, ids[start : start + at_once]))
            failed: Failures = {}
            parts = self._plan(group, depth, failed, partial(self.report, stage, before, planned))
            tiles = sum(len(part.rects) for part in parts)
            # The items still to be planned are taken to be like those so far.
            planned = (before + tiles) * len(ids) // (start + len(group))
            for done in self._tile(group, parts, depth, failed):
                self.report(stage, before + done, planned)
            before += tiles

    def _inspect(
        self, items: Iterator[Item], at_once: int
    ) -> Iterator[list[tuple[Item, Inspection | Unreadable]]]:
        groups = iter(lambda: list(islice(items, at_once)), [])
        tasks = (
            (group, ([(i.path, i.mpp) for i in group], self.encoding.card)) for group in groups
        )
        suspects: list[Item] = []
        for ready in self.workers.map(jobs.inspect, tasks, queued_each=8):
            results: list[tuple[Item, Inspection | Unreadable]] = []
            for group, found in ready:
                if not isinstance(found, Unreadable):
                    results += zip(group, found, strict=True)
                elif len(group) == 1:
                    results.append((group[0], found))
                else:
                    suspects += group
            yield results
        if suspects:
            yield from self._inspect(iter(suspects), at_once=1)

    def _plan(
        self, group: list[Item], depth: Depth, failed: Failures, heartbeat: Callable[[], None]
    ) -> list[Part]:
        parts: list[Part] = []
        plans = ((item, (item.path, item.mpp, depth == Depth.FINE)) for item in group)
        for planned in self.workers.map(jobs.plan, plans):
            heartbeat()
            for item, scales in planned:
                if isinstance(scales, Unreadable):
                    failed[item.id] = scales
                else:
                    parts += parts_left(self.encoding, item, scales)
        return parts

    def _tile(
        self, group: list[Item], parts: list[Part], depth: Depth, failed: Failures
    ) -> Iterator[int]:
        """Yields the number of tiles done, several times a second."""
        card, vectors = self.encoding.card, self.encoding.vectors
        damaged: Counter[int] = Counter()
        done, began = 0, time.monotonic()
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
            yield done
        vectors.put([], [(tiling_of(i.content, i.mpp), depth) for i in group if i.id not in failed])
        if done > 20 * TILES_A_JOB and not failed:
            rate = done / (time.monotonic() - began)
            self.library.catalog.set_setting(pace_setting(card), rate)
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
    warning = file_keywords.take(db, item.id, found.keywords) or found.warning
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
