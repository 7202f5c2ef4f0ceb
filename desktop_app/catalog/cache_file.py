"""A SQLite file that can be rebuilt, and so starts again empty when it is damaged or deleted."""

import secrets
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from sqlite_utils import Database

from desktop_app.catalog.sqlite_file import Damaged, SqliteFile, scalar
from desktop_app.errors import SlidekinError

T = TypeVar("T")


class CacheFile:
    def __init__(self, path: Path, schema: str) -> None:
        self._path, self._schema = path, schema
        self._lock = threading.RLock()
        self._file: SqliteFile | None = None
        self._inode: int | None = None

    def read(self, query: Callable[[Database], T]) -> T:
        def run(file: SqliteFile) -> T:
            with file.reading() as db:
                return query(db)

        return self._mending(run)

    def write(self, update: Callable[[Database], T]) -> T:
        def run(file: SqliteFile) -> T:
            with file.writing() as db:
                return update(db)

        return self._mending(run)

    def identity(self) -> int:
        """Differs after each fresh start, so that what was derived from the old file is dropped."""
        return self.read(lambda db: scalar(db, "PRAGMA user_version"))

    def close(self) -> None:
        with self._lock:
            if self._file:
                self._file.close()
            self._file = None

    def _mending(self, run: Callable[[SqliteFile], T]) -> T:
        file = self._current()
        try:
            return run(file)
        except (SlidekinError, sqlite3.Error) as error:
            with self._lock:
                # Otherwise the file was deleted, or another thread or process has replaced it.
                if self._file is file and self._inode_now() == self._inode:
                    if not isinstance(error, Damaged):
                        raise
                    self.close()
                    self._path.unlink(missing_ok=True)
            return run(self._current())

    def _current(self) -> SqliteFile:
        with self._lock:
            if self._file and self._inode_now() == self._inode:
                return self._file
            self.close()
            for folder in self._path.parent.parent, self._path.parent:
                folder.mkdir(mode=0o700, exist_ok=True)
            with FileLock(f"{self._path}.lock", mode=0o600):
                try:
                    self._file = self._open()
                except Damaged:
                    self._path.unlink()
                    self._file = self._open()
                self._inode = self._inode_now()
            return self._file

    def _open(self) -> SqliteFile:
        if not self._path.exists():
            for suffix in "-wal", "-shm":
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        file = SqliteFile(self._path, durable=False)
        try:
            file.let_readers_and_writer_overlap()
            with file.reading() as db:
                is_new = not scalar(db, "PRAGMA user_version")
            if is_new:
                with file.writing() as db:
                    db.executescript(self._schema)
                    db.execute(f"PRAGMA user_version = {1 + secrets.randbits(30)}")
        except BaseException:
            file.close()
            raise
        return file

    def _inode_now(self) -> int | None:
        try:
            return self._path.stat().st_ino
        except FileNotFoundError:
            return None
