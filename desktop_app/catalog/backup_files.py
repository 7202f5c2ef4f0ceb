"""A backup is the catalog's SQLite file, whole, in one file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database

from desktop_app.files import replacing

SUFFIX = ".slidekin"


def write(db: Database, path: Path) -> None:
    with replacing(path) as draft, closing(sqlite3.connect(draft)) as copy:
        db.conn.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
