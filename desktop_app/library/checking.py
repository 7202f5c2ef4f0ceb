"""Two queues to work through: tags that the model doubts, and images that are nearly the same."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sqlite_utils import Database

from desktop_app.catalog import items, marks, regions
from desktop_app.catalog.changes import Change
from desktop_app.catalog.items import Item
from desktop_app.catalog.marks import Target
from desktop_app.catalog.roster import MISSING, PRIVATE, REMOVED, SLIDE
from desktop_app.catalog.text import EACH, each
from desktop_app.learning.arrays import blocks
from desktop_app.learning.doubts import Doubt, doubted_tags
from desktop_app.learning.duplicates import near_duplicates
from desktop_app.library import curating, training
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.progress import Report, silent

DOUBTED_BELOW = 0.5
# More than this many images are compared in stretches, in the order that they were imported.
COMPARED_AT_ONCE = 100_000
# Copies whose proportions differ by more were cropped or turned, so no outline carries over.
SAME_SHAPE = 0.1


class Doubted(NamedTuple):
    spot: Spot
    target: Target
    tag: int
    # Of the tag, judged by the other tagged images alone.
    chance: float
    # A tag that fits better.
    rather: int | None


class Pair(NamedTuple):
    # The one that was imported earlier.
    first: int
    second: int
    similarity: float


def doubts(
    library: Library, report: Report = silent, below: float = DOUBTED_BELOW
) -> list[Doubted]:
    """Most doubted first. A tag that the user has confirmed is never among them."""
    training.train(library, report)
    if not (known := training.current(library)):
        return []
    lessons, tuning = known.lessons, known.model("images").tuning
    found = doubted_tags(known.index.space, lessons.examples, tuning, report)
    rows = lessons.examples.keys.searchsorted([doubt.key for doubt in found])
    # A region is learned from as several squares, and is judged by them all.
    squares: dict[tuple[Target, int], list[Doubt]] = defaultdict(list)
    owners = lessons.items[rows].tolist(), lessons.regions[rows].tolist()
    for doubt, item, region in zip(found, *owners, strict=True):
        squares[Target(item, region or None), doubt.tag_id].append(doubt)
    with library.catalog.reading() as db:
        outlined = regions.read_regions(db, {target.item for target, _ in squares if target.region})
    rects = {region.id: region.rect for region in outlined}
    queue = [
        Doubted(
            Spot(target.item, rects.get(target.region or 0)), target, tag, chance, own[0].rather
        )
        for (target, tag), own in squares.items()
        if (chance := fmean(doubt.chance for doubt in own)) < below
    ]
    return open_doubts(library, sorted(queue, key=lambda doubted: doubted.chance))


def open_doubts(library: Library, queue: Sequence[Doubted]) -> list[Doubted]:
    """Those whose tag is still on, and has not been confirmed."""
    sql = f"""
        SELECT item_id, region_id, tag_id FROM taggings JOIN items ON items.id = item_id
        WHERE item_id IN {EACH} AND origin != 'confirmed' AND NOT private AND NOT removed
    """
    with library.catalog.reading() as db:
        standing = set(db.execute(sql, [each({doubted.target.item for doubted in queue})]))
    return [doubted for doubted in queue if (*doubted.target, doubted.tag) in standing]


def keep_tags(library: Library, doubted: Sequence[Doubted]) -> Change:
    """The user has looked at these again and stands by them, so they are doubted no more."""

    def write(db: Database) -> None:
        for one in doubted:
            marks.put(db, [one.target], one.tag, "confirmed")

    return library.catalog.edit("Keep tag" if len(doubted) == 1 else "Keep tags", write)


def replace_tag(library: Library, target: Target, wrong: int, right: int) -> Change:
    def write(db: Database) -> None:
        marks.put(db, [target], wrong, "rejected")
        marks.put(db, [target], right, "confirmed")

    return library.catalog.edit("Replace tag", write)


def duplicates(library: Library, report: Report = silent) -> list[Pair]:
    """Closest first. Slides are left out: serial sections look alike, and are not copies."""
    if not (known := training.current(library)):
        return []
    wholes = known.index.wholes
    rows = wholes.rows_of(known.runs(wholes, known.roster.without(PRIVATE | REMOVED | SLIDE)))
    pairs: list[Pair] = []
    for block in blocks(len(rows), COMPARED_AT_ONCE):
        places, similarities = near_duplicates(wholes.views(rows[block]), report)
        ids = np.sort(wholes.items[rows[block]][places], axis=1)
        pairs += map(Pair, *ids.T.tolist(), similarities.tolist())
    return open_pairs(library, sorted(pairs, key=lambda pair: -pair.similarity))


def open_pairs(library: Library, queue: Sequence[Pair]) -> list[Pair]:
    """Those of which neither has gone, and that the user has not chosen to keep."""
    present = library.roster().without(PRIVATE | REMOVED | MISSING)
    with library.catalog.reading() as db:
        kept = set(db.execute("SELECT first_id, second_id FROM kept_pairs"))
    return [p for p in queue if present[p.first] and present[p.second] and p[:2] not in kept]


def keep_both(library: Library, pair: Pair) -> Change:
    sql = "INSERT OR IGNORE INTO kept_pairs (first_id, second_id) VALUES (?, ?)"
    return library.catalog.edit("Keep both", lambda db: db.execute(sql, pair[:2]))


def keep_one(library: Library, kept: int, copy: int) -> Change:
    """The copy goes to the Removed shelf, and hands on all that the user has said of it."""

    def write(db: Database) -> None:
        both = items.read_items(db, [kept, copy])
        heir, giver = both[kept], both[copy]
        if giver.note not in heir.note:
            curating.put_note(db, kept, f"{heir.note}\n{giver.note}".strip())
        _hand_on_geometry(db, giver, heir)
        for sql in (
            """INSERT OR IGNORE INTO marks (item_id, tag_id, origin)
               SELECT ?1, tag_id, origin FROM marks WHERE item_id = ?2 AND region_id IS NULL""",
            """INSERT OR IGNORE INTO album_items (album_id, item_id, position)
               SELECT album_id, ?1, position FROM album_items WHERE item_id = ?2""",
            """UPDATE items SET case_id = (SELECT case_id FROM items WHERE id = ?2)
               WHERE id = ?1 AND case_id IS NULL""",
        ):
            db.execute(sql, [kept, copy])
        items.assign(db, [copy], "removed", True)

    return library.catalog.edit("Remove duplicate", write)


def _hand_on_geometry(db: Database, giver: Item, heir: Item) -> None:
    """Regions and a typed pixel size, scaled from one picture's size to the other's."""
    if not (giver.width and giver.height and heir.width and heir.height):
        return
    across, down = heir.width / giver.width, heir.height / giver.height
    if abs(across / down - 1) > SAME_SHAPE:
        return
    if giver.mpp and giver.mpp_is_typed and not heir.mpp:
        items.assign(db, [heir.id], "typed_mpp", giver.mpp / across)
    sql = """
        INSERT OR IGNORE INTO marks (item_id, region_id, tag_id, origin)
        SELECT ?, ?, tag_id, origin FROM marks WHERE region_id = ?
    """
    for region in regions.read_regions(db, [giver.id]):
        outline = [(x * across, y * down) for x, y in region.outline]
        db.execute(sql, [heir.id, regions.ensure(db, heir.id, outline), region.id])
