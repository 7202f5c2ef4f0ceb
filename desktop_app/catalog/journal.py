"""Undo for any edit: triggers note each row that the edit changes, and undo puts them back."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from sqlite_utils import Database

from desktop_app.catalog.changes import Change

# Everything that a user can say, and what saying it changes.
_SUBJECTS = {
    "sources": Change.ITEMS,
    "cases": Change.ITEMS,
    "items": Change.ITEMS,
    "tags": Change.TAGS,
    "regions": Change.REGIONS,
    "marks": Change.MARKS,
    "notes": Change.NOTES,
    "albums": Change.ALBUMS,
    "album_items": Change.ALBUMS,
}
# The rest of an item describes its file, which undo cannot change back.
_EDITABLE_IN_ITEMS = ["id", "case_id", "typed_mpp", "looks_changed", "private", "removed"]

# The SQL that reverses one row's change, and its values.
Reversal = tuple[str, tuple[Any, ...]]


@dataclass
class Edit:
    label: str
    change: Change = Change.NOTHING
    reversals: list[Reversal] = field(default_factory=list)

    def reverse(self, db: Database) -> None:
        for sql, values in reversed(self.reversals):
            # Another program may have built on this row since; then it stays.
            with suppress(sqlite3.IntegrityError):
                db.conn.execute(sql, values)


class Journal:
    """Watches one connection, through temporary triggers that never reach the file."""

    def __init__(self, db: Database) -> None:
        self._edit: Edit | None = None
        db.conn.create_function("note_reversal", -1, self._note)
        for table in _SUBJECTS:
            if table == "items":
                self._watch_updates(db, table, _EDITABLE_IN_ITEMS)
                continue
            columns = list(db.table(table).columns_dict)
            restore = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
            self._watch(db, table, "INSERT", f"DELETE FROM {table} WHERE id = ?", ["NEW.id"])
            self._watch(db, table, "DELETE", restore, [f"OLD.{column}" for column in columns])
            self._watch_updates(db, table, columns)

    @contextmanager
    def recording(self, edit: Edit) -> Iterator[None]:
        self._edit = edit
        try:
            yield
        finally:
            self._edit = None

    def _watch_updates(self, db: Database, table: str, columns: list[str]) -> None:
        for column in columns[1:]:
            self._watch(
                db,
                table,
                f"UPDATE OF {column}",
                f"UPDATE {table} SET {column} = ? WHERE id = ?",
                [f"OLD.{column}", "OLD.id"],
                when=f"OLD.{column} IS NOT NEW.{column}",
            )

    @staticmethod
    def _watch(
        db: Database, table: str, event: str, sql: str, values: list[str], when: str = "1"
    ) -> None:
        db.execute(f"""
            CREATE TEMP TRIGGER "{table} {event}" AFTER {event} ON {table} WHEN {when}
            BEGIN SELECT note_reversal('{table}', '{sql}', {", ".join(values)}); END
        """)

    def _note(self, table: str, sql: str, *values: Any) -> None:
        if self._edit is not None:
            self._edit.change |= _SUBJECTS[table]
            self._edit.reversals.append((sql, values))
