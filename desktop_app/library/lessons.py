"""From what the user said to the examples that the models learn from."""

import zlib
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_app.catalog import regions, tags
from desktop_app.catalog.items import Item
from desktop_app.catalog.regions import Region
from desktop_app.catalog.roster import LOOKS_CHANGED, PRIVATE, REMOVED, Roster
from desktop_app.catalog.sqlite_file import integers
from desktop_app.catalog.vector_cache import REGION, Batch
from desktop_app.errors import Unreadable
from desktop_app.learning.arrays import Labels, locate
from desktop_app.learning.examples import Examples
from desktop_app.library import browsing, jobs, sampling
from desktop_app.library.library import Encoding, Library
from desktop_app.progress import Report
from desktop_app.search.index import Index
from desktop_app.search.knowledge import Lessons, live_runs
from desktop_app.vectors import stacked, taken

# An example's key is its batch's id for a whole item; a region's squares get keys below zero.
_SQUARES_A_REGION = 64
_UNTAUGHT = LOOKS_CHANGED | PRIVATE | REMOVED

Ints = NDArray[np.int64]


def gather(library: Library, encoding: Encoding, index: Index, roster: Roster) -> Lessons:
    """Regions that `encode_regions` has not reached yet are left out."""
    with library.catalog.reading() as db:
        vocabulary = tags.read_vocabulary(db)
        item, region, tag, rejected, bulk = _marks(db, vocabulary, roster)
        outlined = regions.read_regions(db, np.unique(item[region > 0]))

    spoken_of = np.zeros(len(roster), bool)
    spoken_of[item[region == 0]] = True
    wholes = index.wholes
    rows = np.flatnonzero(live_runs(wholes, roster) & spoken_of.take(wholes.items, mode="clip"))
    keys, views = [wholes.runs["batch"][rows]], [wholes.views(rows)]
    owners, rects = [np.stack([wholes.items[rows], 0 * rows])], [wholes.rects(rows)]
    marked = set(region[region > 0].tolist())
    stored = _stored(encoding, [r for r in outlined if r.id in marked], roster)
    batches = encoding.vectors.get(stored.values())
    for (owner, id), batch_id in stored.items():
        batch = batches[batch_id]
        keys.append(-batch_id * _SQUARES_A_REGION - np.arange(len(batch.rects)))
        views.append(index.space.project(batch.views))
        owners.append(np.repeat([[owner], [id]], len(batch.rects), axis=1))
        rects.append(batch.rects.astype(np.int64))
    order = np.argsort(np.concatenate(keys))
    items, region_ids = np.hstack(owners)[:, order]

    # A target is an item's id, or a region's id negated.
    targets, of_mark = np.unique(np.where(region > 0, -region, item), return_inverse=True)
    tag_ids, column = np.unique(tag, return_inverse=True)
    labels = np.zeros((len(targets), len(tag_ids)), np.int8)
    labels[of_mark, column] = np.where(rejected, -1, 1)
    trusted = np.ones(labels.shape, bool)
    trusted[of_mark, column] = bulk == 0
    imply_parents(labels, tag_ids, vocabulary)
    of_example = targets.searchsorted(np.where(region_ids > 0, -region_ids, items))

    cases = np.where(roster.case[items] > 0, roster.case[items], -1)
    # Regions of one picture are as alike as fields of one case, and must be held out together.
    alone = (cases < 0) & np.isin(items, items[region_ids > 0])
    cases[alone] = roster.case.max() + items[alone]
    examples = Examples(
        np.concatenate(keys)[order],
        taken(stacked(views), order) if stored else views[0],
        tag_ids,
        labels[of_example],
        trusted[of_example],
        cases,
    )
    return Lessons(examples, items, region_ids, np.concatenate(rects)[order])


def imply_parents(labels: Labels, tag_ids: Ints, vocabulary: tags.Vocabulary) -> None:
    """An image of `colon::adenoma` must not teach that it is no image of `colon`."""
    columns = {tag: column for column, tag in enumerate(tag_ids.tolist())}
    for tag, column in columns.items():
        while tag in vocabulary and (tag := vocabulary[tag].parent):
            if tag in columns:
                labels[labels[:, column] > 0, columns[tag]] = 1


def labels_of(
    applied: list[int], rejected: list[int], tag_ids: Ints, vocabulary: tags.Vocabulary
) -> Labels:
    labels = np.zeros((1, len(tag_ids)), np.int8)
    for ids, verdict in (rejected, -1), (applied, 1):
        columns = locate(np.array(ids, np.int64), tag_ids)
        labels[0, columns[columns >= 0]] = verdict
    imply_parents(labels, tag_ids, vocabulary)
    return labels


def encode_regions(library: Library, encoding: Encoding, report: Report) -> None:
    """Makes the vectors of tagged regions that are new or have moved."""
    roster = library.roster()
    with library.catalog.reading() as db:
        ids = integers(db, "SELECT DISTINCT item_id FROM marks WHERE region_id IS NOT NULL")[0]
        ids = ids[roster.without(_UNTAUGHT).take(ids, mode="clip")]
        outlined = [r for r in regions.read_regions(db, ids) if r.tags or r.rejected]
    stored = _stored(encoding, outlined, roster)
    due = [region for region in outlined if (region.item, region.id) not in stored]
    owners: dict[int, Item] = browsing.items(library, {region.item for region in due})
    for done, region in enumerate(due):
        report("Reading regions", done, len(due))
        item = owners[region.item]
        squares = sampling.lesson_squares(region.outline, item.mpp)
        with suppress(Unreadable):
            rects, views = jobs.encode(item.path, squares, encoding.card, whole=True)
            if len(rects):
                checksum = _checksum(region, roster)
                encoding.vectors.put([Batch(item.id, item.content, REGION, checksum, rects, views)])


def _marks(db: Database, vocabulary: tags.Vocabulary, roster: Roster) -> Ints:
    columns = "item_id, ifnull(region_id, 0), tag_id, origin = 'rejected', origin = 'bulk'"
    marks = integers(db, f"SELECT {columns} FROM marks", width=5)
    marks = marks[:, marks[0] < len(roster)]
    learnable = [tag.id for tag in vocabulary.values() if not tag.filter_only]
    return marks[:, roster.without(_UNTAUGHT)[marks[0]] & np.isin(marks[2], learnable)]


def _stored(
    encoding: Encoding, outlined: list[Region], roster: Roster
) -> dict[tuple[int, int], int]:
    """The batch of each region that has one, by its item and id."""
    parts = {
        item: encoding.vectors.parts(REGION, int(roster.content[item]))
        for item in {region.item for region in outlined}
    }
    found = {(r.item, r.id): parts[r.item].get(_checksum(r, roster)) for r in outlined}
    return {owner: batch for owner, batch in found.items() if batch}


def _checksum(region: Region, roster: Roster) -> int:
    shape = np.array([*region.outline, (region.id, roster.mpp[region.item])], np.float64)
    return zlib.crc32(shape.tobytes())
