"""Ordered sets of items for teaching. Nothing learns from them. Each call is one step of undo."""

from collections.abc import Iterable

from sqlite_utils import Database

from desktop_app.catalog.changes import Change
from desktop_app.catalog.text import EACH, each, fold, tidy
from desktop_app.errors import SlidekinError
from desktop_app.library.library import Library


def add(library: Library, name: str, items: Iterable[int]) -> Change:
    """Appends to the album of that name, which is made if need be."""

    def write(db: Database) -> None:
        album = _named(db, name) or db.table("albums").insert({"name": tidy(name)}).last_pk
        _arrange(db, album, [*_members(db, album), *map(int, items)])

    return library.catalog.edit("Add to album", write)


def move(library: Library, album: int, items: Iterable[int], before: int | None) -> Change:
    """Puts the items just before the item `before`, or at the end."""

    def write(db: Database) -> None:
        moving, members = dict.fromkeys(map(int, items)), _members(db, album)
        cut = members.index(before) if before in members else len(members)
        ahead = [item for item in members[:cut] if item not in moving]
        _arrange(db, album, [*ahead, *moving, *members[cut:]])

    return library.catalog.edit("Reorder album", write)


def take_out(library: Library, album: int, items: Iterable[int]) -> Change:
    sql = f"DELETE FROM album_items WHERE album_id = ? AND item_id IN {EACH}"
    return library.catalog.edit(
        "Remove from album", lambda db: db.execute(sql, [album, each(items)])
    )


def rename(library: Library, album: int, name: str) -> Change:
    def write(db: Database) -> None:
        if _named(db, name) not in (None, album):
            raise SlidekinError("Another album has that name.")
        db.execute("UPDATE albums SET name = ? WHERE id = ?", [tidy(name), album])

    return library.catalog.edit("Rename album", write)


def delete(library: Library, album: int) -> Change:
    def write(db: Database) -> None:
        db.execute("DELETE FROM album_items WHERE album_id = ?", [album])
        db.execute("DELETE FROM albums WHERE id = ?", [album])

    return library.catalog.edit("Delete album", write)


def _named(db: Database, name: str) -> int | None:
    if not tidy(name):
        raise SlidekinError("An album needs a name.")
    ids = {fold(known): id for id, known in db.execute("SELECT id, name FROM albums")}
    return ids.get(fold(name))


def _members(db: Database, album: int | None) -> list[int]:
    sql = "SELECT item_id FROM album_items WHERE album_id = ? ORDER BY position"
    return [item for (item,) in db.execute(sql, [album])]


def _arrange(db: Database, album: int | None, items: list[int]) -> None:
    """An item that is named twice takes its first place."""
    db.conn.executemany(
        """
        INSERT INTO album_items (album_id, item_id, position) VALUES (?1, ?2, ?3)
        ON CONFLICT DO UPDATE SET position = ?3
        """,
        [(album, item, position) for position, item in enumerate(dict.fromkeys(items))],
    )
