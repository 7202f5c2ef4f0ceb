"""Making items searchable. Results are saved as they come, so work resumes where it stopped."""

from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from desktop_app.catalog import items
from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.catalog.roster import (
    FINE,
    INSPECTED,
    MISSING,
    REMOVED,
    SLIDE,
    UNREADABLE,
)
from desktop_app.catalog.vector_cache import Depth
from desktop_app.errors import Unreadable
from desktop_app.features import devices, fetching
from desktop_app.library import browsing, encoders, jobs
from desktop_app.library.library import Library
from desktop_app.library.passes import Ids, Passes, pace_setting, parts_left
from desktop_app.library.workers import Workers
from desktop_app.progress import Report, silent

# For estimates, until this computer has been timed.
_USUAL_TILES_A_CORE_SECOND = 40
_BYTES_A_TILE = 1300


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
    scheduler: str | None = None,
) -> None:
    """Whole items, then slides coarsely and, if `fine`, the items that `ask_for_detail` named.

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
        run = Passes(library, encoding, workers, report)
        run.wholes(backlog(library, unreadable_too=True).whole)
        run.tiles(backlog(library).coarse, Depth.COARSE)
        if fine:
            run.tiles(backlog(library).fine, Depth.FINE)


def index_detail(library: Library, report: Report = silent, first: int | None = None) -> None:
    """The fine pass alone, beginning with the item `first`. Other work that is due stays due."""
    encoding, due = library.encoding(), backlog(library).fine
    fetching.prepare(encoding.card, report)
    with closing(Workers(devices.worker_count(encoding.card))) as workers:
        run = Passes(library, encoding, workers, report)
        run.tiles(due[due == first], Depth.FINE)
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
                parts = parts_left(encoding, item, jobs.plan(item.path, item.mpp, fine=True))
                counts.append(sum(len(part.rects) for part in parts))
        tiles += round(len(alike) * sum(counts) / max(len(counts), 1))
    usual = _USUAL_TILES_A_CORE_SECOND * devices.worker_count(encoding.card)
    rate = library.catalog.setting(pace_setting(encoding.card), usual)
    return Estimate(tiles, tiles / rate, tiles * _BYTES_A_TILE)
