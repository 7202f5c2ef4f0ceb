"""Files of one size and time, as from an archive or a memory card, can swap names unnoticed.

Their directory's own time shows when that may have happened, and only then are they read again.
"""

import os
from contextlib import closing, suppress
from pathlib import Path

from desktop_app.catalog import locations
from desktop_app.catalog.cache_file import CacheFile
from desktop_app.catalog.changes import Change
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import EACH, each
from desktop_app.library import identity
from desktop_app.library.library import Library
from desktop_app.progress import Report

_SCHEMA = "CREATE TABLE times (path BLOB PRIMARY KEY, mtime_ns INTEGER NOT NULL);"
_ALIKE = """
    directory_id = ?1 AND present AND (size, mtime_ns) IN (
        SELECT size, mtime_ns FROM locations WHERE directory_id = ?1
        GROUP BY size, mtime_ns HAVING count(*) > 1
    )
"""


def check(library: Library, roots: list[Path], report: Report) -> None:
    """Forgets the time of each file that has other contents now, so that a scan looks at it."""
    with library.catalog.reading() as db:
        known = {d: id for root in roots for d, id in locations.directories_of(db, root).items()}
    with closing(CacheFile(library.cache / "directories.sqlite", _SCHEMA)) as times:
        before = times.read(lambda db: dict(db.execute("SELECT * FROM times").fetchall()))
        changed = []
        for directory, id in known.items():
            with suppress(OSError):
                path, time = os.fsencode(directory), directory.stat().st_mtime_ns
                if before.get(path) != time:
                    changed.append((path, time))
                    if path in before:
                        _check_directory(library, id, report)
        if changed:
            times.write(lambda db: db.conn.executemany("REPLACE INTO times VALUES (?, ?)", changed))


def _check_directory(library: Library, directory: int, report: Report) -> None:
    swapped = []
    with library.catalog.reading() as db:
        for id, item, file, _ in locations.read(db, _ALIKE, [directory]):
            report("Looking for images", 0, 0)
            known = scalar(db, "SELECT fingerprint FROM items WHERE id = ?", [item])
            if identity.file_at(file.path) == file and identity.fingerprint(file) != known:
                swapped.append(id)
    if swapped:
        with library.catalog.writing(Change.ITEMS) as db:
            db.execute(f"UPDATE locations SET mtime_ns = 0 WHERE id IN {EACH}", [each(swapped)])
