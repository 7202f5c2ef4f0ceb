"""Which item a file is: a new one, a moved one, a copy, or an edited one."""

import filecmp
import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path

from sqlite_utils import Database

from desktop_app.catalog import locations, regions
from desktop_app.catalog.locations import File, Location
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import EACH, each
from desktop_app.library import file_keywords

_SAMPLES, _SAMPLE_BYTES = 8, 32 * 1024
_READ_WHOLE = _SAMPLES * _SAMPLE_BYTES
# Begins the fingerprint of a file that could not be read.
_UNREAD = b"\0" * 8
# A .mrxs file is only a preview. These, in its folder, tell one slide from another.
_MRXS_PARTS = "slidedat.ini", "index.dat"


@dataclass(frozen=True)
class Sighting:
    file: File
    fingerprint: bytes
    # What the catalog has at this path.
    here: Location | None
    # The item that has these very bytes, if any, and the locations that it has left.
    item: int | None = None
    vacated: tuple[Location, ...] = ()

    @property
    def concerns(self) -> set[bytes | int]:
        """Once a sighting is recorded, those that share any of these are out of date."""
        return {self.fingerprint, *filter(None, [self.item, self.here and self.here.item])}


def fingerprint(file: File) -> bytes:
    """Of a small file's whole contents, and of samples spread over a large one's."""
    digest = hashlib.sha256()
    try:
        for path, size, _ in (file, *_parts(file.path)):
            digest.update(str(size).encode())
            with path.open("rb", buffering=0) as stream:
                if size <= _READ_WHOLE:
                    # Empty files are no copies of each other.
                    digest.update(stream.read() or os.fsencode(path))
                    continue
                for sample in range(_SAMPLES):
                    stream.seek(sample * (size - _SAMPLE_BYTES) // (_SAMPLES - 1))
                    digest.update(stream.read(_SAMPLE_BYTES))
    except OSError:
        # Indexing will say why it cannot be read.
        return _UNREAD + hashlib.sha256(os.fsencode(file.path)).digest()[:8]
    return digest.digest()[:16]


def recognise(db: Database, file: File, fingerprint: bytes) -> Sighting:
    """Reads files, so it is done before the write that records what it found."""
    stranger = Sighting(file, fingerprint, locations.at(db, file.path))
    here = stranger.here
    for item, kind in _twins(db, stranger):
        copy = _intact_copy(db, item, here)
        if here and here.item == item:
            # A sample can miss a small edit to a photo. Slides are not edited, and cost minutes.
            same = _equal(file, copy) if copy else kind == "slide" or file.size <= _READ_WHOLE
        elif copy and here and here.present and not _has_others(db, here, "present"):
            # An item's only file, overwritten with a copy of another, is edited: its tags stay.
            same = bool(_vacated(db, item, stranger, only_alike=True)) and _equal(file, copy)
        else:
            same = not copy or _equal(file, copy)
        if same:
            vacated = _vacated(db, item, stranger, only_alike=bool(copy))
            return replace(stranger, item=item, vacated=vacated)
    return stranger


def record(db: Database, sighting: Sighting) -> int:
    """Returns the file's item."""
    file, here, item = sighting.file, sighting.here, sighting.item
    fresh = {"fingerprint": sighting.fingerprint, "content": locations.new_content()}
    if not item and here and _is_an_edit(db, here):
        item = _part_from(db, here.item) if _has_others(db, here) else here.item
        db.table("items").update(item, {**fresh, "inspected": False, "problem": None})
    elif not item:
        sql = "INSERT INTO items (fingerprint, content) VALUES (:fingerprint, :content)"
        item = db.execute(sql, fresh).lastrowid or 0
    if here and here.item != item and not _has_others(db, here):
        _displace(db, here)
    # With no time, a file that could not be read is looked at again by the next scan.
    unread = sighting.fingerprint.startswith(_UNREAD)
    locations.place(db, item, file._replace(mtime_ns=0) if unread else file)
    if sighting.item or here:
        vacated = each(location.id for location in sighting.vacated)
        db.execute(f"DELETE FROM locations WHERE id IN {EACH}", [vacated])
        locations.settle_missing(db, [item, here.item] if here else [item])
    return item


def file_at(path: Path) -> File | None:
    try:
        stat = path.stat()
    except OSError:
        return None
    return File(path, stat.st_size, stat.st_mtime_ns)


def _parts(path: Path) -> list[File]:
    if path.suffix.lower() != ".mrxs":
        return []
    parts = [part for part in path.with_suffix("").iterdir() if part.name.lower() in _MRXS_PARTS]
    found = list(filter(None, map(file_at, sorted(parts))))
    if len(found) < len(_MRXS_PARTS):
        raise FileNotFoundError(path)
    return found


def _twins(db: Database, sighting: Sighting) -> list[tuple[int, str]]:
    """Those with that fingerprint, likeliest first: large files may differ between samples."""
    file, here = sighting.file, sighting.here
    return db.execute(
        """
        SELECT id, kind FROM items WHERE fingerprint = ? ORDER BY id IS ? DESC,
        (SELECT max(2 * (mtime_ns = ?) + (name = ?)) FROM locations WHERE item_id = items.id) DESC,
        missing
        """,
        [sighting.fingerprint, here and here.item, file.mtime_ns, os.fsencode(file.path.name)],
    ).fetchall()


def _intact_copy(db: Database, item: int, here: Location | None) -> File | None:
    others = locations.each_where(
        db, "item_id = ? AND locations.id IS NOT ? AND present", [item, _id(here)]
    )
    return next((other.file for other in others if file_at(other.file.path) == other.file), None)


def _vacated(db: Database, item: int, new: Sighting, *, only_alike: bool) -> tuple[Location, ...]:
    """Renaming keeps a file's time. That tells which of several copies has moved, and whether a
    file that has changed was edited or has made way for another."""
    time = new.file.mtime_ns
    where = "item_id = ? AND locations.id IS NOT ? AND (NOT ? OR (mtime_ns = ? AND NOT present))"
    return tuple(
        other
        for other in locations.read(db, where, [item, _id(new.here), only_alike, time])
        for now in [file_at(other.file.path)]
        if not (now and other.present) or (now != other.file and other.file.mtime_ns == time)
    )


def _id(location: Location | None) -> int | None:
    return location.id if location else None


def _equal(file: File, other: File) -> bool:
    try:
        return (
            file.size <= _READ_WHOLE
            or file.path.samefile(other.path)
            or filecmp.cmp(file.path, other.path, shallow=False)
        )
    except OSError:
        return False


def _has_others(db: Database, here: Location, where: str = "1") -> bool:
    sql = f"SELECT 1 FROM locations WHERE item_id = ? AND id != ? AND {where}"
    return bool(scalar(db, sql, [here.item, here.id]))


def _is_an_edit(db: Database, here: Location) -> bool:
    """Not where the old file had gone, and its item lives on elsewhere or was removed."""
    sql = "SELECT missing AND NOT removed FROM items WHERE id = ?"
    return here.present or bool(scalar(db, sql, [here.item]))


def _displace(db: Database, here: Location) -> None:
    """The item has lost its only path to another, and is missing until its own bytes turn up."""
    path = here.file.path
    gone = here.file._replace(path=path.with_stem(f"{path.stem} (replaced {here.item})"))
    locations.set_present(db, [locations.place(db, here.item, gone)], False)
    # It never gave a picture: it was the other item's file, seen while half copied.
    db.execute(
        """
        UPDATE items SET removed = 1 WHERE id = ?1 AND problem IS NOT NULL AND look IS NULL
        AND NOT EXISTS (SELECT 1 FROM marks WHERE item_id = ?1)
        """,
        [here.item],
    )


def _part_from(db: Database, item: int) -> int:
    """A new item with all that was said about this one, for a copy that has changed."""
    said = "fingerprint, content, look, fine, typed_mpp, case_id, looks_changed, private, removed"
    sql = f"INSERT INTO items ({said}) SELECT {said} FROM items WHERE id = ?"
    new = db.execute(sql, [item]).lastrowid or 0
    db.execute("INSERT INTO notes SELECT ?, text, key FROM notes WHERE id = ?", [new, item])
    file_keywords.inherit(db, item, new)
    copies = {r.id: regions.ensure(db, new, r.outline) for r in regions.read_regions(db, [item])}
    for old_region, new_region in [(None, None), *copies.items()]:
        db.execute(
            """
            INSERT OR IGNORE INTO marks (item_id, region_id, tag_id, origin)
            SELECT ?, ?, tag_id, origin FROM marks WHERE item_id = ? AND region_id IS ?
            """,
            [new, new_region, item, old_region],
        )
    return new
