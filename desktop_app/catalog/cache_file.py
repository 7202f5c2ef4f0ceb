"""A SQLite file that can be rebuilt, and so starts again empty when it is found damaged."""

import secrets
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from sqlite_utils import Database

from desktop_app.catalog.sqlite_file import Damaged, SqliteFile, scalar

T = TypeVar("T")


class CacheFile:
    def __init__(self, path: Path, schema: str) -> None:
        self._path, self._schema = path, schema
        self._lock = threading.Lock()
        self._file: SqliteFile | None = None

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
        try:
            return run(self._open())
        except Damaged:
            self.close()
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)
            return run(self._open())

    def _open(self) -> SqliteFile:
        with self._lock:
            if self._file is None:
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with FileLock(f"{self._path}.lock"):
                    self._path.touch(mode=0o600)
                    self._file = SqliteFile(self._path, durable=False)
                    self._file.let_readers_and_writer_overlap()
                    if not scalar(self._file.writer, "PRAGMA user_version"):
                        with self._file.writing() as db:
                            db.executescript(self._schema)
                            db.execute(f"PRAGMA user_version = {1 + secrets.randbits(30)}")
            return self._file
