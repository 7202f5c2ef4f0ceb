"""Writing a pyramidal slide, in Aperio's layout, a tile at a time."""

import hashlib
import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from desktop_app.files import replacing
from desktop_app.imaging.picture import Pixels

GLASS = (243, 243, 243)

_STEP = 4
_COARSEST_SIDE = 2048
_QUALITY = 85
_REMEMBERED_PIXELS = 200_000_000

TileAt = Callable[[int, int], Pixels | None]


def write_slide(
    path: Path, width: int, height: int, mpp: float | None, tile_at: TileAt, side: int = 224
) -> None:
    """Write the slide whose square at (column, row) is `tile_at(column, row)`, or glass for None.

    Tiles are asked for in row order, and are `side` pixels square: a multiple of 16.
    """
    import tifffile

    with ExitStack() as stack:
        draft = stack.enter_context(replacing(path))
        sizes = [(width, height)]
        while max(sizes[-1]) > _COARSEST_SIDE:
            sizes.append((max(1, sizes[-1][0] // _STEP), max(1, sizes[-1][1] // _STEP)))
        coarser: list[_CoarseLevel] = []
        for size in reversed(sizes[1:]):
            spool = stack.enter_context(tempfile.TemporaryFile(dir=path.parent))
            coarser.insert(0, _CoarseLevel(size, side, spool, coarser[0] if coarser else None))
        tiles = [_finest_tiles(sizes[0], side, tile_at, coarser[0] if coarser else None)]
        tiles += [level.tiles() for level in coarser]
        description = f"Aperio Image Library\n{width}x{height} ({side}x{side}) JPEG/RGB"
        with tifffile.TiffWriter(draft, bigtiff=True) as tiff:
            for (across, down), encoded in zip(sizes, tiles, strict=True):
                tiff.write(
                    encoded,
                    shape=(down, across, 3),
                    dtype=np.uint8,
                    tile=(side, side),
                    compression="jpeg",
                    photometric="ycbcr",
                    subsampling=(2, 2),
                    description=description + (f"|MPP = {mpp}" if mpp else ""),
                    metadata=None,
                )


class _CoarseLevel:
    """Gathers one row of tiles at a time from the finer level, and spools them to disk."""

    def __init__(
        self, size: tuple[int, int], side: int, spool: IO[bytes], coarser: "_CoarseLevel | None"
    ) -> None:
        self._columns, self._rows = (math.ceil(length / side) for length in size)
        self._side, self._spool, self._coarser = side, spool, coarser
        self._band = np.full((side, (self._columns + 1) * side, 3), GLASS, np.uint8)
        self._row = 0
        self._lengths: list[int] = []

    def add(self, column: int, row: int, shrunk: Pixels) -> None:
        """Take the finer level's next tile."""
        if row // _STEP > self._row:
            self._flush()
        part = self._side // _STEP
        x, y = column * part, row % _STEP * part
        self._band[y : y + part, x : x + part] = shrunk

    def tiles(self) -> Iterator[bytes]:
        self._flush()
        self._spool.seek(0)
        for length in self._lengths:
            yield self._spool.read(length)

    def _flush(self) -> None:
        for column in range(self._columns if self._row < self._rows else 0):
            encoded, shrunk = _encode(self._band[:, column * self._side :][:, : self._side])
            self._lengths.append(self._spool.write(encoded))
            if self._coarser:
                self._coarser.add(column, self._row, shrunk)
        self._row += 1


def _finest_tiles(
    size: tuple[int, int], side: int, tile_at: TileAt, coarser: _CoarseLevel | None
) -> Iterator[bytes]:
    glass = _encode(np.full((side, side, 3), GLASS, np.uint8))
    # Large slides are laid out from a few thousand tiles, and hashing is quicker than encoding.
    known: dict[bytes, tuple[bytes, Pixels]] = {}
    for row, column in np.ndindex(math.ceil(size[1] / side), math.ceil(size[0] / side)):
        tile = tile_at(column, row)
        if tile is None:
            encoded, shrunk = glass
        elif tile.shape != (side, side, 3):
            raise ValueError(f"a tile must be {side} x {side} x 3, not {tile.shape}")
        else:
            key = hashlib.sha1(np.ascontiguousarray(tile).data, usedforsecurity=False).digest()
            encoded, shrunk = known.get(key) or _encode(tile)
            if len(known) * side**2 < _REMEMBERED_PIXELS:
                known[key] = encoded, shrunk
        if coarser:
            coarser.add(column, row, shrunk)
        yield encoded


def _encode(tile: Pixels) -> tuple[bytes, Pixels]:
    """The tile as JPEG, and shrunk for the next level."""
    import imagecodecs

    encoded = imagecodecs.jpeg8_encode(np.ascontiguousarray(tile), _QUALITY, subsampling=(2, 2))
    return bytes(encoded), np.asarray(Image.fromarray(tile).reduce(_STEP))
