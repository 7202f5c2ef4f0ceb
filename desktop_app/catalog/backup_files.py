"""A backup is the catalog's SQLite file, whole, in one file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database

from desktop_app.errors import SlidekinError
from desktop_app.files import replacing

SUFFIX = ".slidekin"


def write(db: Database, path: Path) -> None:
    """A damaged catalog is refused, or its copies would push the sound backups out."""
    refusal = f"Cannot back up to {path.parent}"
    try:
        with replacing(path) as draft, closing(sqlite3.connect(draft)) as copy:
            db.conn.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise SlidekinError(f"{refusal}: the catalog is damaged. Restore a backup.")
    except OSError as error:
        raise SlidekinError(f"{refusal}: {error.strerror}.") from error
    except sqlite3.Error as error:
        raise SlidekinError(f"{refusal}: {error}.") from error
