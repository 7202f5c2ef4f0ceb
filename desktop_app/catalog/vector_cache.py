"""One encoder's own output, in 8 bits. Everything else that search uses is derived from it."""

import json
import zlib
from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_app.catalog.cache_file import CacheFile
from desktop_app.catalog.sqlite_file import Damaged, integers
from desktop_app.catalog.text import EACH, each
from desktop_app.vectors import Views, from_bytes, to_bytes

# A batch's `side` is its tiles' side in pixels, or one of these.
WHOLE, REGION = 0, -1

_SCHEMA = """
    CREATE TABLE batches (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        item INTEGER NOT NULL,
        content INTEGER NOT NULL,
        side INTEGER NOT NULL,
        part INTEGER NOT NULL,
        count INTEGER NOT NULL,
        data BLOB NOT NULL
    );
    CREATE UNIQUE INDEX batches_by_place ON batches (side, content, part, count);
    CREATE TABLE passes (
        tiling INTEGER NOT NULL, depth INTEGER NOT NULL, PRIMARY KEY (depth, tiling)
    ) WITHOUT ROWID;
"""


class Depth(IntEnum):
    COARSE = 1
    FINE = 2


class Batch(NamedTuple):
    item: int
    content: int
    side: int
    # Which run of a scale's tiles this is, or the checksum of a region's outline.
    part: int
    # x, y, width and height for each vector.
    rects: NDArray[np.int32]
    views: Views


class VectorCache(CacheFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path, _SCHEMA)

    def put(self, batches: Iterable[Batch], finished: Sequence[tuple[int, Depth]] = ()) -> None:
        """Stores vectors, and with them which of the roster's tilings are now complete."""
        rows = [(*batch[:4], len(batch.rects), _pack(batch)) for batch in batches]

        def write(db: Database) -> None:
            db.conn.executemany("INSERT OR IGNORE INTO batches VALUES (NULL,?,?,?,?,?,?)", rows)
            db.conn.executemany("INSERT OR IGNORE INTO passes VALUES (?, ?)", finished)

        self.write(write)

    def get(self, ids: Iterable[int]) -> dict[int, Batch]:
        sql = f"SELECT id, item, content, side, part, data FROM batches WHERE id IN {EACH}"
        wanted = [each(ids)]
        return self.read(
            lambda db: {
                id: Batch(item, content, side, part, *_unpack(data))
                for id, item, content, side, part, data in db.execute(sql, wanted)
            }
        )

    def listing(self, after: int = 0) -> NDArray[np.int64]:
        """Columns of id, side and count, for whole images and tiles, oldest first."""
        sql = "SELECT id, side, count FROM batches WHERE id > ? AND +side >= 0"
        return self.read(lambda db: integers(db, sql, [after], width=3))

    def parts(self, side: int, content: int) -> dict[int, int]:
        """Each stored part's batch id."""
        sql = "SELECT part, id FROM batches WHERE side = ? AND content = ?"
        return self.read(lambda db: dict(db.execute(sql, [side, content]).fetchall()))

    def with_whole_vector(self) -> NDArray[np.int64]:
        sql = "SELECT content FROM batches WHERE side = ?"
        return self.read(lambda db: integers(db, sql, [WHOLE])[0])

    def with_pass(self, depth: Depth) -> NDArray[np.int64]:
        sql = "SELECT tiling FROM passes WHERE depth >= ?"
        return self.read(lambda db: integers(db, sql, [depth])[0])


def _pack(batch: Batch) -> bytes:
    widths = {name: view.shape[1] for name, view in batch.views.items()}
    parts = [json.dumps([len(batch.rects), widths]).encode(), b"\n"]
    parts.append(batch.rects.astype("<i4").tobytes())
    for view in batch.views.values():
        codes, scales = to_bytes(view)
        parts += [scales.astype("<f4").tobytes(), codes.tobytes()]
    # Codes never repeat in runs, so searching for repeats would only cost time.
    packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    return packer.compress(b"".join(parts)) + packer.flush()


def _unpack(data: bytes) -> tuple[NDArray[np.int32], Views]:
    try:
        header, _, body = zlib.decompress(data).partition(b"\n")
    except zlib.error as error:
        raise Damaged("The stored vectors are damaged.") from error
    count, widths = json.loads(header)
    rects = np.frombuffer(body, "<i4", count * 4).reshape(count, 4)
    views, offset = {}, rects.nbytes
    for name, width in widths.items():
        scales = np.frombuffer(body, "<f4", count, offset)
        codes = np.frombuffer(body, np.int8, count * width, offset + scales.nbytes)
        views[name] = from_bytes(codes.reshape(count, width), scales)
        offset += scales.nbytes + codes.nbytes
    return rects, views
