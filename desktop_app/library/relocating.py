"""Noticing, from the files that were recognised, that a whole folder has moved.

The rest of the folder then follows: its rules, and the files that were edited or lost meanwhile.
"""

import os
from collections import Counter
from functools import cache
from pathlib import Path

from sqlite_utils import Database

from desktop_app.catalog import locations
from desktop_app.library import sources

# For each old and new directory, how many files went from one to the other under the same name.
Moves = Counter[tuple[Path, Path]]


def moved_folders(moves: Moves) -> Moves:
    """The outermost folders that are gone, and where their files went."""
    gone, folders = cache(is_gone), Moves()
    for (old, new), count in moves.items():
        if gone(old):
            while old.name and old.name == new.name and gone(old.parent):
                old, new = old.parent, new.parent
            folders[old, new] += count
    return folders


def follow(db: Database, folders: Moves) -> bool:
    """Returns whether any folder has inherited rules."""
    inherited = False
    for (old, new), moved in folders.most_common():
        left = locations.read(db, *locations.at_or_below(old))
        if len(left) > moved:
            continue
        for location in left:
            path = new / location.file.path.relative_to(old)
            if not locations.at(db, path):
                db.execute("DELETE FROM locations WHERE id = ?", [location.id])
                id = locations.place(db, location.item, location.file._replace(path=path))
                locations.set_present(db, [id], False)
        # The old folder stays watched: a drive may well come back under its old letter.
        watched, ruled = sources.read(db), sources.with_rules(db)
        for source in [source for source in ruled if source.is_relative_to(old)]:
            path = new / source.relative_to(old)
            if sources.holding(watched, path) and not sources.holding(ruled, path):
                sources.save(db, path, ruled[source])
                inherited = True
    return inherited


def is_gone(folder: Path) -> bool:
    """An unplugged drive leaves its mount point behind, empty."""
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except NotADirectoryError:
        return False
    except OSError:
        return True
