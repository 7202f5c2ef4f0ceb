"""A value for each tile of one slide."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.errors import SlidekinError
from desktop_app.learning.model import Rows as Described
from desktop_app.library import finding, indexing, training
from desktop_app.library.describing import describe
from desktop_app.library.finding import Query
from desktop_app.library.library import Library
from desktop_app.search.knowledge import Knowledge

# Finer than this shows nothing more on a screen.
_MOST_TILES = 60_000


class Heat(NamedTuple):
    rects: NDArray[np.int64]
    values: NDArray[np.float32]


def resemblance(library: Library, item: int, query: Query) -> Heat:
    """The search's own scores, for the item's tiles of the size nearest the query's."""
    known = _knowledge(library)
    liked = [describe(library, known, example) for example in (*query.examples, *query.more)]
    disliked = [describe(library, known, spot) for spot in query.less]
    mpp, box = known.roster.mpp[item], getattr(query.examples[0], "rect", None)
    side = min(box.width, box.height) if box else 1
    rects, tiles = _tiles(
        library, known, item, liked[0].microns / mpp if liked[0].microns and mpp else side
    )
    model = known.model("tiles")
    return Heat(
        rects, finding.wish_for(library, model, query, liked, disliked).scores(model, tiles)
    )


def likelihood(library: Library, item: int, tag: int) -> Heat:
    """The chance of the tag, for the item's finest tiles."""
    known = _knowledge(library)
    rects, tiles = _tiles(library, known, item, 1)
    model = known.model("tiles")
    examples = training.examples_for("tiles", known.lessons, known.index, known.roster)
    column = model.tag_ids == tag
    if not (examples.labels[:, column] > 0).any():
        raise SlidekinError(
            "Tag a region or an image with this tag first, to learn what it looks like."
        )
    return Heat(rects, model.chances(tiles)[:, column][:, 0])


def _knowledge(library: Library) -> Knowledge:
    if known := training.current(library):
        return known
    raise SlidekinError("Nothing has been indexed yet.")


def _tiles(
    library: Library, known: Knowledge, item: int, side: float
) -> tuple[NDArray[np.int64], Described]:
    table = known.index.tiles
    runs = known.runs(table, np.arange(len(known.roster)) == item)
    if not runs.any():
        raise SlidekinError("This picture has no indexed tiles yet. Index it in detail first.")
    sides, of_run = np.unique(table.runs["side"][runs], return_inverse=True)
    counts = np.bincount(of_run, table.sizes[runs])
    unfit = counts > _MOST_TILES
    # Scales are indexed from coarse to fine, so only the finest can be under way, with holes in it.
    unfit[0] |= item in indexing.backlog(library).fine
    nearest = sides[np.argmin(np.abs(np.log(sides / side)) + 100 * unfit)]
    rows = table.rows_of(runs & (table.runs["side"] == nearest))
    return table.rects(rows), known.described("tiles", table, rows)
