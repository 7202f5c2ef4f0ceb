"""Where items' files are, or were last seen."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sqlite_utils import Database

from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import EACH, each, fold, natural


class File(NamedTuple):
    path: Path
    size: int
    mtime_ns: int


class Location(NamedTuple):
    id: int
    item: int
    file: File
    present: bool


def directories_below(folder: Path) -> tuple[str, list[Any]]:
    """A condition on `directories`: the folder itself and all within it."""
    path = os.fsencode(folder)
    inside = path.rstrip(os.fsencode(os.sep)) + os.fsencode(os.sep)
    after = inside[:-1] + bytes([inside[-1] + 1])
    return "(path = ? OR (path >= ? AND path < ?))", [path, inside, after]


def at_or_below(path: Path) -> tuple[str, list[Any]]:
    """A condition on `locations`: that file, or every file within that folder."""
    below, values = directories_below(path)
    return (
        f"""(directory_id IN (SELECT id FROM directories WHERE {below})
        OR (directory_id = (SELECT id FROM directories WHERE path = ?) AND name = ?))""",
        [*values, os.fsencode(path.parent), os.fsencode(path.name)],
    )


def read(db: Database, where: str, values: list[Any]) -> list[Location]:
    return list(each_where(db, where, values))


def each_where(db: Database, where: str, values: list[Any]) -> Iterator[Location]:
    rows = db.execute(
        f"""
        SELECT locations.id, item_id, path, name, size, mtime_ns, present
        FROM locations JOIN directories ON directories.id = directory_id WHERE {where}
        """,
        values,
    )
    return (
        Location(id, item, File(Path(os.fsdecode(path), os.fsdecode(name)), size, mtime), present)
        for id, item, path, name, size, mtime, present in rows
    )


def at(db: Database, path: Path) -> Location | None:
    found = read(db, "path = ? AND name = ?", [os.fsencode(path.parent), os.fsencode(path.name)])
    return found[0] if found else None


def place(db: Database, item: int, file: File) -> int:
    """Records that the item is in that file, whichever item was there before."""
    parent, name = os.fsencode(file.path.parent), file.path.name
    directory = (
        scalar(db, "SELECT id FROM directories WHERE path = ?", [parent])
        or db.execute("INSERT INTO directories (path) VALUES (?)", [parent]).lastrowid
    )
    return scalar(
        db,
        """
        INSERT INTO locations (item_id, directory_id, name, key, sort_key, size, mtime_ns)
        VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (directory_id, name) DO UPDATE SET
        item_id = excluded.item_id, size = excluded.size, mtime_ns = excluded.mtime_ns, present = 1
        RETURNING id
        """,
        [item, directory, os.fsencode(name), fold(name), natural(name), file.size, file.mtime_ns],
    )


def set_present(db: Database, ids: Iterable[int], present: bool) -> None:
    wanted = each(ids)
    db.execute(f"UPDATE locations SET present = ? WHERE id IN {EACH}", [present, wanted])
    rows = db.execute(f"SELECT item_id FROM locations WHERE id IN {EACH}", [wanted])
    settle_missing(db, [item for (item,) in rows])


def settle_missing(db: Database, items: Iterable[int]) -> None:
    db.execute(
        f"""
        UPDATE items SET missing = NOT missing WHERE id IN {EACH}
        AND missing = EXISTS (SELECT 1 FROM locations WHERE item_id = items.id AND present)
        """,
        [each(items)],
    )


def new_content() -> int:
    """Random, so that a cache can never mistake another catalog's, or a backup's, picture."""
    return 1 + secrets.randbits(62)


def directories_of(db: Database, path: Path) -> dict[Path, int]:
    """The directories at and below a folder, or the one that holds a file, with their ids."""
    where, values = directories_below(path)
    if at(db, path) or os.path.isfile(path):  # noqa: PTH113 (Path raises where access is denied)
        where, values = "path = ?", [os.fsencode(path.parent)]
    rows = db.execute(f"SELECT path, id FROM directories WHERE {where}", values)
    return {Path(os.fsdecode(directory)): id for directory, id in rows}


def stats_in(db: Database, directory: int) -> dict[str, tuple[int, int]]:
    """The size and time of each file that was there: the cheapest way to see that none changed."""
    sql = "SELECT name, size, mtime_ns FROM locations WHERE directory_id = ? AND present"
    codec = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
    return {
        name.decode(*codec): (size, mtime) for name, size, mtime in db.execute(sql, [directory])
    }


def in_directory(db: Database, directory: int | None, name: str | None) -> list[Location]:
    """Every location in the directory, or only the one with that name."""
    if name is None:
        return read(db, "directory_id = ?", [directory])
    return read(db, "directory_id = ? AND name = ?", [directory, os.fsencode(name)])
