"""Looking through the catalog."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_app.catalog import filters, tags
from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter, Order, Shelf
from desktop_app.catalog.items import Item, read_items
from desktop_app.catalog.sqlite_file import integers, scalar
from desktop_app.catalog.text import EACH, each, natural, tidy
from desktop_app.library.library import Library

_PAGE = 5000


class Group(NamedTuple):
    id: int
    name: str
    size: int


@dataclass(slots=True)
class Folder:
    # Text, as an archive may have a folder for each of 50,000 cases, and a Path is slow to make.
    location: str
    # Of the items in it and in the folders below it.
    size: int = 0
    children: list["Folder"] = field(default_factory=list)

    @property
    def path(self) -> Path:
        return Path(self.location)

    @property
    def name(self) -> str:
        return tidy(self.path.name or self.location)


@dataclass(frozen=True)
class Summary:
    shelves: dict[Shelf, int]
    vocabulary: tags.Vocabulary
    # Items with the tag, or with one nested in it, on the whole or on a region.
    tag_counts: dict[int, int]
    # The imported folders, each holding its own.
    folders: list[Folder]
    cases: list[Group]
    albums: list[Group]
    items_revision: int


def item_ids(library: Library, filter: Filter) -> NDArray[np.int64]:
    with library.catalog.reading() as db:
        return filters.matching(db, filter)


def tagged(library: Library, name: str) -> NDArray[np.int64]:
    """The items with the tag of that name or path, or with one nested in it."""
    found = [item_ids(library, Filter(tag=tag)) for tag in tags.called(vocabulary(library), name)]
    return np.unique(np.concatenate([np.zeros(0, np.int64), *found]))


def item_mask(library: Library, filter: Filter, length: int) -> NDArray[np.bool_]:
    """By item id. The last one is kept, since click after click is limited by the same filter."""
    return _mask(library, filter, length, tuple(library.catalog.revisions().values()))


@lru_cache(maxsize=1)
def _mask(library: Library, filter: Filter, length: int, _: object) -> NDArray[np.bool_]:
    ids, mask = item_ids(library, replace(filter, order=Order.IMPORTED)), np.zeros(length, bool)
    mask[ids[ids < length]] = True
    return mask


def items(library: Library, ids: Iterable[int]) -> dict[int, Item]:
    with library.catalog.reading() as db:
        return read_items(db, ids)


def item(library: Library, id: int) -> Item:
    return items(library, [id])[int(id)]


def each_item(library: Library, ids: Sequence[int] | NDArray[np.int64]) -> Iterator[Item]:
    """In the order given, holding a page at a time in memory."""
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        yield from map(items(library, page).__getitem__, page)


def vocabulary(library: Library) -> tags.Vocabulary:
    with library.catalog.reading() as db:
        return tags.read_vocabulary(db)


def tags_on(library: Library, ids: NDArray[np.int64]) -> dict[int, int]:
    """For each tag on any of these items as a whole, how many of them have it."""
    among, values = (f"item_id IN {EACH}", [each(ids)]) if len(ids) <= _PAGE else ("1", [])
    sql = f"SELECT item_id, tag_id FROM taggings WHERE {among} AND +region_id IS NULL"
    with library.catalog.reading() as db:
        tagged, found = integers(db, sql, values, width=2)
    found, counts = np.unique(found[np.isin(tagged, ids)], return_counts=True)
    return dict(zip(found.tolist(), counts.tolist(), strict=True))


def summary(library: Library, before: Summary | None = None) -> Summary:
    """Folders and cases are the slow part, and are taken from `before` if no item has changed."""
    revision = library.catalog.revisions()[Change.ITEMS]
    kept = before if before and before.items_revision == revision else None
    counts = ", ".join(f"count(*) FILTER (WHERE {shelf.value})" for shelf in Shelf)
    with library.catalog.reading() as db:
        words = tags.read_vocabulary(db)
        albums = db.execute("""
            SELECT id, name, (
                SELECT count(*) FROM album_items JOIN items ON items.id = item_id
                WHERE album_id = albums.id AND NOT removed
            ) FROM albums
        """)
        return Summary(
            dict(zip(Shelf, db.execute(f"SELECT {counts} FROM items").fetchone(), strict=True)),
            words,
            _tag_counts(db, words),
            kept.folders if kept else _folders(db),
            kept.cases if kept else _cases(db),
            _by_name(albums),
            revision,
        )


def _cases(db: Database) -> list[Group]:
    sql = """
        SELECT cases.id, name, count(*) FROM cases JOIN items ON case_id = cases.id
        WHERE NOT removed GROUP BY cases.id
    """
    return _by_name(db.execute(sql))


def _by_name(rows: Iterable[tuple[int, str, int]]) -> list[Group]:
    return sorted((Group(*row) for row in rows), key=lambda group: natural(group.name))


def _tag_counts(db: Database, words: tags.Vocabulary) -> dict[int, int]:
    kept = np.ones(1 + (scalar(db, "SELECT max(id) FROM items") or 0), bool)
    kept[integers(db, "SELECT id FROM items WHERE removed")[0]] = False
    tagged: dict[int | None, list[NDArray[np.int64]]] = {}
    counts = {}
    for tag in reversed(words.values()):
        own = integers(db, "SELECT item_id FROM taggings WHERE tag_id = ?", [tag.id])[0]
        family = np.sort(np.concatenate([own[kept[own]], *tagged.pop(tag.id, [])]))
        family = family[np.diff(family, prepend=0) > 0]
        counts[tag.id] = len(family)
        tagged.setdefault(tag.parent, []).append(family)
    return counts


def _folders(db: Database) -> list[Folder]:
    sources = {os.fsdecode(path) for (path,) in db.execute("SELECT path FROM sources")}
    prefixes = tuple(source.rstrip(os.sep) + os.sep for source in sources)
    top = Folder("")
    lines: dict[str, list[Folder]] = {}

    def line_to(location: str) -> list[Folder]:
        """From the top down to this folder, making those that are new."""
        if location not in lines:
            parent = os.path.dirname(location)  # noqa: PTH120
            nested = parent != location and location.startswith(prefixes)
            above = line_to(parent) if nested else [top]
            lines[location] = [*above, Folder(location)]
            above[-1].children.append(lines[location][-1])
        return lines[location]

    for path, count in db.execute("""
        SELECT path, (
            SELECT count(DISTINCT item_id) FROM locations JOIN items ON items.id = item_id
            WHERE directory_id = directories.id AND NOT removed AND (present OR missing)
        ) AS size FROM directories WHERE size
    """):
        for folder in line_to(os.fsdecode(path)):
            folder.size += count
    for folder in (top, *(line[-1] for line in lines.values())):
        folder.children.sort(key=lambda child: natural(child.location.rpartition(os.sep)[2]))
    return top.children
