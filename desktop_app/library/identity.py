"""Which item a file is: a new one, a moved one, a copy, or an edited one."""

import filecmp
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from desktop_app.catalog import locations, regions
from desktop_app.catalog.locations import File, Location
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import EACH, each

_SAMPLES, _SAMPLE_BYTES = 8, 32 * 1024
_READ_WHOLE = _SAMPLES * _SAMPLE_BYTES


@dataclass(frozen=True)
class Sighting:
    file: File
    fingerprint: bytes
    # The item that has these very bytes, if any, and its locations that hold no file now.
    item: int | None = None
    vacated: tuple[int, ...] = ()


def fingerprint(file: File) -> bytes:
    """Of a small file's whole contents, and of samples spread over a large one's."""
    digest = hashlib.sha256(str(file.size).encode())
    try:
        with file.path.open("rb", buffering=0) as stream:
            if file.size <= _READ_WHOLE:
                digest.update(stream.read() or os.fsencode(file.path))
            else:
                for sample in range(_SAMPLES):
                    stream.seek(sample * (file.size - _SAMPLE_BYTES) // (_SAMPLES - 1))
                    digest.update(stream.read(_SAMPLE_BYTES))
    except OSError:
        digest.update(os.fsencode(file.path))  # Indexing will say why it cannot be read.
    return digest.digest()[:16]


def recognise(db: Database, file: File, fingerprint: bytes) -> Sighting:
    """Reads files, so it is done before the write that records what it found."""
    twins = db.execute("SELECT id, kind FROM items WHERE fingerprint = ?", [fingerprint]).fetchall()
    here = locations.at(db, file.path) if twins else None
    for item, kind in sorted(twins, key=lambda twin: not (here and twin[0] == here.item)):
        known = locations.read(db, "item_id = ?", [item])
        others = {other: _as_it_is(other) for other in known if other != here}
        copy = next((now for other, now in others.items() if now == other.file), None)
        if here and here.item == item:
            # A sample can miss a small edit to a photo. Slides are not edited, and cost minutes.
            same = _equal(file, copy) if copy else kind == "slide" or file.size <= _READ_WHOLE
        else:
            # A file overwritten with a copy of another is an edit: its own tags stay with it.
            same = not copy or (not here and _equal(file, copy))
        if same:
            vacated = () if copy else tuple(other.id for other, now in others.items() if not now)
            return Sighting(file, fingerprint, item, vacated)
    return Sighting(file, fingerprint)


def record(db: Database, sighting: Sighting) -> tuple[int, bool]:
    """The file's item, and whether the file is a newcomer rather than moved or edited."""
    here = locations.at(db, sighting.file.path)
    shared = here and scalar(
        db, "SELECT 1 FROM locations WHERE item_id = ? AND id != ?", [here.item, here.id]
    )
    fresh = {"fingerprint": sighting.fingerprint, "content": locations.new_content()}
    if item := sighting.item:
        if here and here.item != item and not shared:
            path = here.file.path
            gone = here.file._replace(path=path.with_stem(f"{path.stem} (replaced {here.item})"))
            locations.set_present(db, [locations.place(db, here.item, gone)], False)
    elif not here:
        sql = "INSERT INTO items (fingerprint, content) VALUES (:fingerprint, :content)"
        item = db.execute(sql, fresh).lastrowid or 0
    else:
        item = _part_from(db, here.item) if shared else here.item
        db.table("items").update(item, {**fresh, "inspected": False, "problem": None})
    locations.place(db, item, sighting.file)
    if sighting.item or here:
        db.execute(f"DELETE FROM locations WHERE id IN {EACH}", [each(sighting.vacated)])
        locations.settle_missing(db, [item, here.item] if here else [item])
    return item, not here and not sighting.vacated


def file_at(path: Path) -> File | None:
    try:
        stat = path.stat()
    except OSError:
        return None
    return File(path, stat.st_size, stat.st_mtime_ns)


def _as_it_is(location: Location) -> File | None:
    return file_at(location.file.path) if location.present else None


def _equal(file: File, other: File) -> bool:
    try:
        return file.size <= _READ_WHOLE or filecmp.cmp(file.path, other.path, shallow=False)
    except OSError:
        return False


def _part_from(db: Database, item: int) -> int:
    """A new item with all that was said about this one, for a copy that has changed."""
    said = "fingerprint, content, look, fine, typed_mpp, case_id, looks_changed, private, removed"
    sql = f"INSERT INTO items ({said}) SELECT {said} FROM items WHERE id = ?"
    new = db.execute(sql, [item]).lastrowid or 0
    db.execute("INSERT INTO notes SELECT ?, text, key FROM notes WHERE id = ?", [new, item])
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
