"""Files' keywords as tags. Each is offered to an item once, so a tag that was removed stays so."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database

from desktop_app.catalog import items, locations, marks, tags
from desktop_app.catalog.cache_file import CacheFile
from desktop_app.catalog.changes import Change
from desktop_app.catalog.locations import Location
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import fold
from desktop_app.errors import SlidekinError
from desktop_app.imaging.companions import sidecar_names
from desktop_app.imaging.walking import Folder
from desktop_app.library.library import Library
from desktop_app.progress import Report

_SCHEMA = """
    CREATE TABLE sidecars (folder BLOB, name BLOB, size, mtime_ns, PRIMARY KEY (folder, name));
"""
_ITS_SIDECAR_FAILED = "warning LIKE '%.xmp%'"
_INDEXED = "present AND (SELECT inspected FROM items WHERE id = item_id)"
_AT_ONCE = 200


def take(db: Database, item: int, keywords: Iterable[Sequence[str]]) -> str | None:
    """Returns a warning if one is no fit name for a tag."""
    before = _offered(db, item)
    offered, warning = set(before), None
    for keyword in keywords:
        path = tags.NESTING.join(keyword).replace("|", "/")
        if fold(path) not in before:
            try:
                marks.put_unless_decided(db, [item], tags.ensure(db, path))
                offered.add(fold(path))
            except SlidekinError as error:
                warning = f"One of its keywords was left out. {error}"
    if offered != before:
        _note_offered(db, item, offered)
    return warning


def inherit(db: Database, original: int, copy: int) -> None:
    if offered := _offered(db, original):
        _note_offered(db, copy, offered)


def follow_sidecars(library: Library, folders: list[Folder], report: Report) -> None:
    """Reads the sidecars that are new or changed since the last scan, or could not be read."""
    with library.catalog.reading() as db:
        failed = f"item_id IN (SELECT id FROM items WHERE {_ITS_SIDECAR_FAILED})"
        due = locations.read(db, f"{failed} AND {_INDEXED}", [])
    with closing(CacheFile(library.cache / "sidecars.sqlite", _SCHEMA)) as seen:
        rows = []
        for folder in folders:
            if changed := _changed(seen, folder):
                due += _described_by(library, folder, changed)
                key = os.fsencode(folder.path)
                rows += [(key, os.fsencode(name), *folder.sidecars[name]) for name in changed]
        for start in range(0, len(due), _AT_ONCE):
            report("Reading keywords", start, len(due))
            _read_again(library, due[start : start + _AT_ONCE])
        if rows:
            seen.write(
                lambda db: db.conn.executemany("REPLACE INTO sidecars VALUES (?,?,?,?)", rows)
            )


# In the catalog and not a cache, or deleting the cache would bring removed tags back.
def _offered(db: Database, item: int) -> set[str]:
    sql = "SELECT value FROM settings WHERE name = ?"
    return set(json.loads(scalar(db, sql, [f"keywords of {item}"]) or "[]"))


def _note_offered(db: Database, item: int, paths: set[str]) -> None:
    values = [f"keywords of {item}", json.dumps(sorted(paths))]
    db.execute("REPLACE INTO settings VALUES (?, ?)", values)


def _changed(seen: CacheFile, folder: Folder) -> set[str]:
    sql = "SELECT name, size, mtime_ns FROM sidecars WHERE folder = ?"
    rows = seen.read(lambda db: db.execute(sql, [os.fsencode(folder.path)]).fetchall())
    before = {os.fsdecode(name): (size, mtime) for name, size, mtime in rows}
    return {name for name, status in folder.sidecars.items() if before.get(name) != status}


def _described_by(library: Library, folder: Folder, sidecars: set[str]) -> list[Location]:
    """Of those that are indexed. Indexing reads the others' keywords."""
    wanted = {name.casefold() for name in sidecars}
    with library.catalog.reading() as db:
        here = locations.read(db, f"path = ? AND {_INDEXED}", [os.fsencode(Path(folder.path))])
    return [at for at in here if wanted.intersection(sidecar_names(at.file.path.name.casefold()))]


def _read_again(library: Library, files: list[Location]) -> None:
    from desktop_app.imaging.keywords import Keyword, read_keywords

    found: list[tuple[int, list[Keyword], str | None]] = []
    for at in files:
        try:
            found.append((at.item, read_keywords(at.file.path), None))
        except SlidekinError as error:
            found.append((at.item, [], str(error)))
    with library.catalog.writing(Change.ITEMS | Change.MARKS | Change.TAGS) as db:
        for item, keywords, failure in found:
            if warning := take(db, item, keywords) or failure:
                items.assign(db, [item], "warning", warning)
            else:
                sql = f"UPDATE items SET warning = NULL WHERE id = ? AND {_ITS_SIDECAR_FAILED}"
                db.execute(sql, [item])
