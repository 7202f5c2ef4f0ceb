"""Opening a catalog folder: refusing what is unsafe, and upgrading what is old."""

from pathlib import Path

import psutil
from filelock import FileLock
from sqlite_utils import Database

from desktop_app.catalog import backup_files
from desktop_app.catalog.schema import migrations
from desktop_app.catalog.sqlite_file import Damaged, SqliteFile
from desktop_app.errors import SlidekinError

FILE_NAME = "catalog.sqlite"

_NETWORK_SYSTEMS = {"nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs"}
_NETWORK_SYSTEMS |= {"fuse.sshfs", "fuse.gvfsd-fuse", "fuse.rclone", "fuse.glusterfs"}
_NETWORK_SYSTEMS |= {"afs", "ceph", "lustre", "gpfs", "beegfs"}


def open_up_to_date(folder: Path) -> SqliteFile:
    refuse_network_share(folder)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = SqliteFile(folder / FILE_NAME, durable=True)
    try:
        with file.reading() as db:
            refuse_if_newer(db, folder)
            # A file that was emptied must not pass for a new catalog, and push its backups out.
            was_used = db.table_names() or any(folder.glob(f"backups/*{backup_files.SUFFIX}"))
            if was_used and not migrations.applied(db):
                raise Damaged.at(file.path)
            behind = migrations.pending(db)
        if behind:
            with FileLock(folder / "upgrade.lock"):
                _upgrade(file, folder)
        file.let_readers_and_writer_overlap()
    except BaseException:
        file.close()
        raise
    return file


def refuse_if_newer(db: Database, path: Path) -> None:
    known = {migration.name for migration in migrations.pending(Database(memory=True))}
    if any(migration.name not in known for migration in migrations.applied(db)):
        raise SlidekinError(f"{path} was saved by a newer Slidekin. Update Slidekin to open it.")


def refuse_network_share(folder: Path) -> None:
    if _on_network_share(folder):
        raise SlidekinError(
            f"{folder} is on a network share, where SQLite cannot keep a catalog safe. "
            "Keep the catalog on this computer; the images can stay on the share."
        )


def _on_network_share(folder: Path) -> bool:
    path = folder.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint)]
    if not mounts:
        return path.drive.startswith("\\\\")
    # Of two at one point, such as an automounter and its share, the later is on top.
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    return mount.fstype in _NETWORK_SYSTEMS or "remote" in mount.opts.split(",")


def _upgrade(file: SqliteFile, folder: Path) -> None:
    with file.reading() as db:
        names = [migration.name for migration in migrations.pending(db)]
        if names and migrations.applied(db):
            backup_files.write(db, folder / "backups" / f"before-{names[0]}{backup_files.SUFFIX}")
    file.let_readers_and_writer_overlap()
    for following in [*names[1:], None]:
        with file.writing() as db:
            migrations.apply(db, stop_before=following)
