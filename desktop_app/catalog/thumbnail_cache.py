"""Thumbnails as JPEG, by content."""

from collections.abc import Iterable
from pathlib import Path

from desktop_app.catalog.cache_file import CacheFile
from desktop_app.catalog.sqlite_file import scalar

_SCHEMA = "CREATE TABLE thumbnails (content INTEGER NOT NULL UNIQUE, jpeg BLOB NOT NULL);"


class ThumbnailCache(CacheFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path, _SCHEMA)

    def get(self, content: int) -> bytes | None:
        sql = "SELECT jpeg FROM thumbnails WHERE content = ?"
        return self.read(lambda db: scalar(db, sql, [content]))

    def put(self, thumbnails: Iterable[tuple[int, bytes]]) -> None:
        rows = list(thumbnails)
        sql = "REPLACE INTO thumbnails VALUES (?, ?)"
        self.write(lambda db: db.conn.executemany(sql, rows))
