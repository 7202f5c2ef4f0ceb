"""One SQLite file, shared safely by many threads and by other processes."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_app.errors import SlidekinError

_LOCK_WAIT_SECONDS = 60
_DAMAGE = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB
_NOT_WRITABLE = "cannot be written to. Check its permissions, or copy it to a folder you own"
_ADVICE = {
    sqlite3.SQLITE_FULL: "could not be saved, because the disk is full. Free some space",
    sqlite3.SQLITE_IOERR: "could not be read or saved. Check that its disk is there and not full",
    sqlite3.SQLITE_READONLY: _NOT_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: _NOT_WRITABLE,
    sqlite3.SQLITE_BUSY: "is held by another program. Close that program and try again",
}


class Damaged(SlidekinError):
    """A file's contents are not what Slidekin wrote."""

    @classmethod
    def at(cls, path: Path) -> "Damaged":
        return cls(
            f"{path} is damaged or lost. Restore a backup, in the File menu or with the command "
            f"restore. Unless you chose a folder, backups are in {path.parent / 'backups'}."
        )


class SqliteFile:
    """A pool of readers, which never wait, and one writer."""

    def __init__(self, path: Path, *, durable: bool) -> None:
        self.path = path
        self._durable = durable
        self._readers: list[Database] = []
        self._write_lock = threading.RLock()
        self._closed = False
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
        with self._plain_errors():
            self.writer = self._connect()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """A connection that sees one moment of the file throughout."""
        with self._plain_errors():
            try:
                db = self._readers.pop()
            except IndexError:
                db = self._connect()
            try:
                with db.atomic():
                    yield db
            finally:
                if self._closed:
                    db.close()
                else:
                    self._readers.append(db)

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """One transaction. It takes the lock at once: a deferred one fails rather than waits."""
        with self._write_lock, self._plain_errors():
            self.writer.execute("BEGIN IMMEDIATE")
            try:
                yield self.writer
                self.writer.commit()
            except BaseException:
                self.writer.rollback()
                raise

    def let_readers_and_writer_overlap(self) -> None:
        with self._write_lock, self._plain_errors():
            self.writer.enable_wal()

    def close(self) -> None:
        with self._write_lock:
            self._closed = True
            with suppress(IndexError):
                while True:
                    self._readers.pop().close()
            self.writer.close()

    def _connect(self) -> Database:
        # In this mode a file that has been deleted is not made again, empty.
        address = f"file:{quote(os.fsencode(self.path), safe='')}?mode=rw"
        connection = sqlite3.connect(
            address,
            timeout=_LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA trusted_schema = OFF")
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
        except sqlite3.Error:
            connection.close()
            raise
        return Database(connection, execute_plugins=False)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE or str(error).startswith("no such table"):
                raise Damaged.at(self.path) from error
            if code in _ADVICE:
                raise SlidekinError(f"{self.path} {_ADVICE[code]}.") from error
            raise


def scalar(db: Database, sql: str, values: Sequence[Any] = ()) -> Any:
    """The first column of the first row, or None."""
    row = db.execute(sql, values).fetchone()
    return row[0] if row else None


def integers(db: Database, sql: str, values: Sequence[Any] = (), width: int = 1) -> NDArray[Any]:
    """A query's rows of `width` whole numbers, as one array for each column.

    SQLite joins them into text, so a million rows make no Python objects and do not hold the GIL.
    """
    names = [f"c{column}" for column in range(width)]
    joined = ", ".join(f"group_concat({name}, ' ')" for name in names)
    texts = db.execute(f"WITH q({', '.join(names)}) AS ({sql}) SELECT {joined} FROM q", values)
    return np.array([np.fromstring(text or "", np.int64, sep=" ") for text in texts.fetchone()])
