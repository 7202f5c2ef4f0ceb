"""Undo for any edit: triggers note each row that the edit changes, and undo puts them back.

A scan or another program may have written since. What it wrote is never reversed: a row is only
put back while it still is as the edit left it, and only deleted while nothing is built on it.
"""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from sqlite_utils import Database

from desktop_app.catalog import tags
from desktop_app.catalog.changes import Change
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.errors import SlidekinError

# Everything that a user can say, and what saying it changes.
_SUBJECTS = {
    "sources": Change.ITEMS,
    "cases": Change.ITEMS,
    "items": Change.ITEMS,
    "tags": Change.TAGS,
    "regions": Change.REGIONS,
    "marks": Change.MARKS,
    "notes": Change.NOTES,
    "kept_pairs": Change.NOTES,
    "albums": Change.ALBUMS,
    "album_items": Change.ALBUMS,
}
# Their rows are never deleted. The rest of an item describes its file, which undo cannot change.
_LASTING = {"items", "cases"}
# Columns that change together, for the tables in which not every column changes by itself.
_GROUPS = {
    "items": [["case_id"], ["typed_mpp"], ["looks_changed"], ["private"], ["removed"]],
    "tags": [["parent_id", "name", "key"], ["colour"], ["filter_only"], ["favourite"]],
    "notes": [["text", "key"]],
}

# The SQL that reverses one row's change, and its values.
Reversal = tuple[str, tuple[Any, ...]]


class Overtaken(SlidekinError):
    """An edit that can no longer be reversed."""


@dataclass
class Edit:
    label: str
    change: Change = Change.NOTHING
    reversals: list[Reversal] = field(default_factory=list)

    def reverse(self, db: Database) -> None:
        # Tags that have since taken a name that is needed back. They join the tag that returns.
        rivals = []
        for sql, values in reversed(self.reversals):
            if sql.startswith(("INSERT INTO tags", "UPDATE tags SET parent_id")):
                tag, parent, name, key = values[:4]
                if rival := tags.set_aside(db, parent, key, for_tag=tag):
                    rivals.append((rival, parent, name))
            with suppress(sqlite3.IntegrityError):
                db.conn.execute(sql, values)
        for rival, parent, name in rivals:
            tags.place(db, rival, parent, name)
        # A tag that is nested in itself cannot be reached from the root.
        if Change.TAGS in self.change and (
            len(tags.read_vocabulary(db)) < scalar(db, "SELECT count(*) FROM tags")
        ):
            raise Overtaken(
                "Those tags have been rearranged in another window, so this step stays."
            )


class Journal:
    """Watches one connection, through temporary triggers that never reach the file."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._edit: Edit | None = None
        db.conn.create_function("note_reversal", -1, self._note)
        for table in _SUBJECTS:
            columns = list(db.table(table).columns_dict)
            for group in _GROUPS.get(table) or [[column] for column in columns[1:]]:
                self._watch_updates(table, group)
            if table not in _LASTING:
                delete = f"DELETE FROM {table} WHERE {' AND '.join(f'{c} IS ?' for c in columns)}"
                insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
                self._watch(table, "INSERT", delete, [f"NEW.{column}" for column in columns])
                self._watch(table, "DELETE", insert, [f"OLD.{column}" for column in columns])

    @contextmanager
    def recording(self, edit: Edit) -> Iterator[None]:
        self._edit = edit
        try:
            yield
        finally:
            self._edit = None

    def _watch_updates(self, table: str, columns: list[str]) -> None:
        old, new = ([f"{row}.{column}" for column in columns] for row in ("OLD", "NEW"))
        assignments = ", ".join(f"{column} = ?{n}" for n, column in enumerate(columns, 2))
        unchanged = " AND ".join(f"{column} IS ?" for column in columns)
        self._watch(
            table,
            f"UPDATE OF {', '.join(columns)}",
            f"UPDATE {table} SET {assignments} WHERE id = ?1 AND {unchanged}",
            ["OLD.id", *old, *new],
            when=f"({', '.join(old)}) IS NOT ({', '.join(new)})",
        )

    def _watch(self, table: str, event: str, sql: str, values: list[str], when: str = "1") -> None:
        self._db.execute(f"""
            CREATE TEMP TRIGGER "{table} {event}" AFTER {event} ON {table} WHEN {when}
            BEGIN SELECT note_reversal('{table}', '{sql}', {", ".join(values)}); END
        """)

    def _note(self, table: str, sql: str, *values: Any) -> None:
        if self._edit is not None:
            self._edit.change |= _SUBJECTS[table]
            # Interned, since a bulk edit notes one statement a million times.
            self._edit.reversals.append((sys.intern(sql), values))
