"""The file of everything the user said, and the one path by which it changes."""

import json
import sqlite3
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from desktop_app.catalog.changes import Change
from desktop_app.catalog.journal import Edit, Journal, Overtaken
from desktop_app.catalog.opening import open_up_to_date
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.errors import SlidekinError

UNDO_DEPTH = 200
GONE = "That has just been deleted, perhaps in another window."

Revisions = dict[Change, int]


class Catalog:
    def __init__(self, folder: Path) -> None:
        self._file = open_up_to_date(folder)
        self.reading = self._file.reading
        self._journal = Journal(self._file.writer)
        self._history_lock = threading.RLock()
        self._done: deque[Edit] = deque(maxlen=UNDO_DEPTH)
        self._undone: deque[Edit] = deque()

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def writing(self, change: Change) -> Iterator[Database]:
        """A write that the user did not make and cannot undo, such as a scan's."""
        with self._file.writing() as db:
            before = db.conn.total_changes
            yield db
            if db.conn.total_changes != before:
                _announce(db, change)

    def edit(self, label: str, write: Callable[[Database], object]) -> Change:
        """Runs `write` as one transaction and one step of undo. It is on disk on return."""
        with self._history_lock:
            try:
                edit = self._record(label, write)
            except sqlite3.IntegrityError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
                    raise SlidekinError(GONE) from error
                raise
            if edit.change:
                self._done.append(edit)
                self._undone.clear()
            return edit.change

    def undo(self) -> Change:
        return self._step(self._done, self._undone)

    def redo(self) -> Change:
        return self._step(self._undone, self._done)

    @property
    def undo_label(self) -> str | None:
        return self._done[-1].label if self._done else None

    @property
    def redo_label(self) -> str | None:
        return self._undone[-1].label if self._undone else None

    def revisions(self) -> Revisions:
        """How often each subject has changed, in any process."""
        with self.reading() as db:
            counted = dict(db.execute("SELECT subject, number FROM revisions").fetchall())
        return {subject: counted.get(subject.name, 0) for subject in Change}

    def setting(self, name: str, default: Any = None) -> Any:
        with self.reading() as db:
            text = scalar(db, "SELECT value FROM settings WHERE name = ?", [name])
        return default if text is None else json.loads(text)

    def set_setting(self, name: str, value: Any) -> None:
        with self.writing(Change.SETTINGS) as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])

    def _step(self, source: deque[Edit], destination: deque[Edit]) -> Change:
        with self._history_lock:
            if not source:
                return Change.NOTHING
            try:
                opposite = self._record(source[-1].label, source[-1].reverse)
            except Overtaken:
                source.pop()
                raise
            source.pop()
            destination.append(opposite)
            return opposite.change

    def _record(self, label: str, write: Callable[[Database], object]) -> Edit:
        edit = Edit(label)
        with self._file.writing() as db, self._journal.recording(edit):
            write(db)
            _announce(db, edit.change)
        return edit


def _announce(db: Database, change: Change) -> None:
    db.conn.executemany(
        "INSERT INTO revisions VALUES (?, 1) ON CONFLICT DO UPDATE SET number = number + 1",
        [(subject.name,) for subject in change],
    )
