"""Rolling backups, each one file with everything the user said, and restoring one."""

import glob
import os
import shutil
import zlib
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from desktop_app.catalog import backup_files
from desktop_app.catalog.backup_files import SUFFIX
from desktop_app.catalog.opening import FILE_NAME, refuse_if_newer, refuse_network_share
from desktop_app.catalog.schema import migrations
from desktop_app.catalog.sqlite_file import Damaged, SqliteFile, scalar
from desktop_app.errors import SlidekinError
from desktop_app.files import replacing
from desktop_app.library.library import Library

EVERY = timedelta(hours=1)
LATEST_KEPT, DAYS_KEPT, MONTHS_KEPT = 5, 7, 6
_STAMP = "%Y%m%d-%H%M%S"


class Backup(NamedTuple):
    made: datetime
    path: Path


def folder(library: Library) -> Path:
    return Path(library.catalog.setting("backup_folder") or library.folder / "backups")


def set_folder(library: Library, path: Path) -> Path:
    """Backups go there from now on. Makes the first, and returns it."""
    backup = _write(library, path.absolute())
    library.catalog.set_setting("backup_folder", str(path.absolute()))
    return backup


def back_up(library: Library) -> Path:
    return _write(library, folder(library))


def back_up_if_due(library: Library) -> Path | None:
    """Due when something was said since the last backup, and that is an hour old."""
    last = library.catalog.setting("last_backup", {"edits": 0, "at": datetime.min.isoformat()})
    age = abs(datetime.now() - datetime.fromisoformat(last["at"]))
    return back_up(library) if last["edits"] != _edits(library) and age >= EVERY else None


def kept(catalog: Path, place: Path) -> list[Backup]:
    """The rolling backups of a catalog folder, latest first. It need not be able to open."""
    found, prefix = [], _prefix(catalog)
    for path in place.glob(f"{glob.escape(prefix)}{'[0-9]' * 8}-{'[0-9]' * 6}{SUFFIX}"):
        with suppress(ValueError):
            found.append(Backup(datetime.strptime(path.stem.removeprefix(prefix), _STAMP), path))
    return sorted(found, reverse=True)


def restore(backup: Path, destination: Path) -> None:
    """Makes a new catalog of a backup. It never replaces one, but sets a damaged one aside."""
    path = destination / FILE_NAME
    if path.exists() and _is_sound(path):
        raise SlidekinError(f"{destination} holds a catalog already. Restore into a new folder.")
    if not backup.is_file():
        raise SlidekinError(f"There is no file {backup}.")
    refuse_network_share(destination)
    destination.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as draft:
        shutil.copyfile(backup, draft)
        if not _is_sound(draft):
            raise SlidekinError(f"{backup} is damaged, or is not a Slidekin backup.")
        with closing(SqliteFile(draft, durable=True)) as file, file.writing() as db:
            refuse_if_newer(db, backup)
            # That folder belongs to the old computer, or to the catalog that is still in use.
            db.execute("DELETE FROM settings WHERE name IN ('backup_folder', 'last_backup')")
        # Its log goes with it, or SQLite would play that into the restored file.
        for old in destination.glob(f"{FILE_NAME}*"):
            old.rename(old.with_name(f"damaged-{datetime.now():%Y%m%d-%H%M%S}-{old.name}"))


def _is_sound(path: Path) -> bool:
    try:
        with closing(SqliteFile(path, durable=True)) as file, file.reading() as db:
            return bool(migrations.applied(db)) and scalar(db, "PRAGMA integrity_check") == "ok"
    except Damaged:
        return False


def _edits(library: Library) -> int:
    revisions = library.catalog.revisions()
    return sum(number for subject, number in revisions.items() if subject.name != "SETTINGS")


def _prefix(catalog: Path) -> str:
    """Several catalogs may share a folder, and each thins out only its own backups."""
    return f"{catalog.name}-{zlib.crc32(os.fsencode(catalog)):08x}-"


def _write(library: Library, destination: Path) -> Path:
    now, edits = datetime.now(), _edits(library)
    path = destination / f"{_prefix(library.folder)}{now:{_STAMP}}{SUFFIX}"
    with library.catalog.reading() as db:
        backup_files.write(db, path)
    library.catalog.set_setting("last_backup", {"edits": edits, "at": now.isoformat()})
    # Those that seem to come from the future, by a clock that was wrong, are left alone.
    _thin_out(sorted(each for each in kept(library.folder, destination) if each.made <= now))
    return path


def _thin_out(oldest_first: list[Backup]) -> None:
    spared = set(oldest_first[-LATEST_KEPT:])
    for period, count in ("%Y%m%d", DAYS_KEPT), ("%Y%m", MONTHS_KEPT):
        last_of_each = {each.made.strftime(period): each for each in oldest_first}
        spared.update(list(last_of_each.values())[-count:])
    for each in set(oldest_first) - spared:
        each.path.unlink(missing_ok=True)
