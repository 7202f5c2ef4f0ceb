"""The collection laid out on a plane, with images that look alike close together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.catalog import tags
from desktop_app.catalog.sqlite_file import integers
from desktop_app.catalog.text import EACH, each
from desktop_app.learning.arrays import sample
from desktop_app.learning.layout import layout
from desktop_app.library import training
from desktop_app.library.library import Library
from desktop_app.progress import Report, silent

MOST_IMAGES = 20_000
UNTAGGED, OTHER_TAG, GONE = -1, -2, -3


class Map(NamedTuple):
    items: NDArray[np.int64]
    # An x and a y between 0 and 1 for each.
    places: NDArray[np.float32]
    # How many images there were to choose from.
    out_of: int


class Colouring(NamedTuple):
    # The tags that get a colour, in the vocabulary's order.
    tags: list[int]
    # For each item a position among them, or UNTAGGED, OTHER_TAG or GONE.
    groups: NDArray[np.int64]


def draw(library: Library, report: Report = silent) -> Map:
    """Of a large catalog, an even sample. Private images are left out."""
    if not (known := training.current(library)):
        return Map(np.zeros(0, np.int64), np.zeros((0, 2), np.float32), 0)
    wholes = known.index.wholes
    every = wholes.rows_of(known.runs(wholes, known.roster.findable))
    rows = every[sample(len(every), MOST_IMAGES)]
    places = layout(known.model("images").vectors(wholes.views(rows)), report)
    return Map(wholes.items[rows], places, len(every))


def colouring(library: Library, items: NDArray[np.int64], colours: int) -> Colouring:
    """By the commonest tags. An item with several of them takes the rarest, which says most."""
    with library.catalog.reading() as db:
        vocabulary = tags.read_vocabulary(db)
        sql = f"SELECT DISTINCT item_id, tag_id FROM taggings WHERE item_id IN {EACH}"
        item, tag = integers(db, sql, [each(items)], width=2)
    counts = np.bincount(tag, minlength=max(vocabulary, default=0) + 1)
    telling = [t.id for t in vocabulary.values() if counts[t.id] and not t.filter_only]
    commonest = sorted(telling, key=lambda id: -counts[id])[:colours]
    shown_by = np.where(np.isin(items, item), 0, UNTAGGED)
    for id in commonest:
        shown_by[np.isin(items, item[tag == id])] = id
    chosen = [id for id in telling if id in commonest and (shown_by == id).any()]
    groups = np.where(shown_by == 0, OTHER_TAG, UNTAGGED)
    for place, id in enumerate(chosen):
        groups[shown_by == id] = place
    groups[~library.roster().findable[items]] = GONE
    return Colouring(chosen, groups)
