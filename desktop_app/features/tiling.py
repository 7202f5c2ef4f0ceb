"""The ladder of scales, and the squares that cover tissue at each.

Level k has tiles of 112 * 2**k microns, so that scans at 20x and at 40x match. With no pixel
size, it has tiles of 224 * 2**k pixels.
"""

import math

import numpy as np
from numpy.typing import NDArray

from desktop_app.features.tissue import TissueMask

TILE_MICRONS = 112
TILE_PIXELS = 224

# A tile with fewer pixels would be enlarged more than about twice for the encoder.
_SMALLEST_SIDE = 100
_LEAST_TISSUE = 0.25
# At the end of a row, a strip narrower than this share of a tile gets no tile of its own.
_NARROWEST_STRIP = 0.2


def tile_side(level: int, mpp: float | None) -> int:
    """In pixels of the full-resolution picture."""
    return max(1, round((TILE_MICRONS / mpp if mpp else TILE_PIXELS) * 2**level))


def levels(width: int, height: int, mpp: float | None) -> range:
    """The levels that suit a picture, finest first. A very small picture has none."""
    first = 0
    while tile_side(first, mpp) < _SMALLEST_SIDE:
        first += 1
    stop = first
    while tile_side(stop, mpp) <= min(width, height):
        stop += 1
    return range(first, stop)


def tiles(mask: TissueMask, side: int) -> NDArray[np.int32]:
    """Rows of x, y, width and height: the squares that hold tissue, in reading order."""
    if side > min(mask.width, mask.height):
        return np.empty((0, 4), np.int32)
    xs, ys = _starts(mask.width, side), _starts(mask.height, side)
    rows, columns = mask.cells.shape
    across = _means(mask.cells.T, xs * columns / mask.width, side * columns / mask.width)
    shares = _means(across.T, ys * rows / mask.height, side * rows / mask.height)
    # A needle biopsy fills little of any large tile, and must still be found.
    least = min(_LEAST_TISSUE, shares.max() / 2)
    row, column = np.nonzero((shares >= least) & (shares > 0))
    sides = np.full(len(row), side)
    return np.column_stack([xs[column], ys[row], sides, sides]).astype(np.int32)


def _starts(length: int, side: int) -> NDArray[np.int64]:
    count = math.ceil(length / side - _NARROWEST_STRIP)
    return np.minimum(np.arange(count) * side, length - side)


def _means(values: NDArray, starts: NDArray, span: float) -> NDArray[np.float64]:
    """The mean of the rows from each start over `span`, both of which may be fractions of a row."""
    before = np.cumsum(values, axis=0, dtype=np.float64) - values

    def up_to(position: NDArray) -> NDArray[np.float64]:
        whole = np.minimum(position.astype(int), len(values) - 1)
        return before[whole] + (position - whole)[:, None] * values[whole]

    return (up_to(starts + span) - up_to(starts)) / span
