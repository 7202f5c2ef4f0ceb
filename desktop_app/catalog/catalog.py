"""The file of everything the user said, and the one path by which it changes."""

import json
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from desktop_app.catalog.changes import Change
from desktop_app.catalog.journal import Edit, Journal
from desktop_app.catalog.opening import open_up_to_date
from desktop_app.catalog.sqlite_file import scalar

UNDO_DEPTH = 200

Revisions = dict[Change, int]


class Catalog:
    def __init__(self, folder: Path) -> None:
        self._file = open_up_to_date(folder)
        self.reading = self._file.reading
        self._journal = Journal(self._file.writer)
        self._history_lock = threading.RLock()
        self._done: deque[Edit] = deque(maxlen=UNDO_DEPTH)
        self._undone: deque[Edit] = deque()
        self._seen = self.revisions()

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def writing(self, change: Change) -> Iterator[Database]:
        """A write that the user did not make and cannot undo, such as a scan's."""
        with self._file.writing() as db:
            before = db.conn.total_changes
            yield db
            if db.conn.total_changes != before:
                self._announce(db, change)

    def edit(self, label: str, write: Callable[[Database], object]) -> Change:
        """Runs `write` as one transaction and one step of undo. It is on disk on return."""
        with self._history_lock:
            edit = self._record(label, write)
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

    def changes_elsewhere(self) -> Change:
        """What other programs have changed since the last call."""
        now, change = self.revisions(), Change.NOTHING
        for subject, number in now.items():
            if number > self._seen[subject]:
                self._seen[subject] = number
                change |= subject
        return change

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
            opposite = self._record(source[-1].label, source[-1].reverse)
            source.pop()
            destination.append(opposite)
            return opposite.change

    def _record(self, label: str, write: Callable[[Database], object]) -> Edit:
        edit = Edit(label)
        with self._file.writing() as db, self._journal.recording(edit):
            write(db)
            self._announce(db, edit.change)
        return edit

    def _announce(self, db: Database, change: Change) -> None:
        for subject in change:
            number = 1 + (
                scalar(db, "SELECT number FROM revisions WHERE subject = ?", [subject.name]) or 0
            )
            db.execute("REPLACE INTO revisions VALUES (?, ?)", [subject.name, number])
            if self._seen[subject] == number - 1:
                self._seen[subject] = number
