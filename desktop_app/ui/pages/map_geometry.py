"""Which of the map's dots a lasso holds, and where there is room for pictures among them."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

_DIRECTIONS = np.array([(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)])
# In pictures' sides: from a dot to its picture's middle, and between two pictures' middles.
_OFFSET, _APART = 0.9, 1.5
_STEP = 6


def inside(points: Points, outline: Points) -> NDArray[np.bool_]:
    """By the winding number, so that going round twice selects no less than going round once."""
    (x, y), winding = points.T, np.zeros(len(points), np.int64)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, -1, axis=0), strict=True):
        side = (x1 - x0) * (y - y0) - (x - x0) * (y1 - y0)
        winding += (y0 <= y) & (y < y1) & (side > 0)
        winding -= (y1 <= y) & (y < y0) & (side < 0)
    return winding != 0


def place_pictures(points: Points, size: Points, side: int) -> dict[int, Points]:
    """For one dot of each crowd, the offset at which its picture hides the fewest others."""
    rows = np.flatnonzero(((points >= 0) & (points < size)).all(axis=1))
    density = np.zeros((size // _STEP + 1).astype(int))
    np.add.at(density, tuple((points[rows] // _STEP).astype(int).T), 1)
    _, firsts, crowds = np.unique(points[rows] // side, True, return_counts=True, axis=0)
    offsets: dict[int, Points] = {}
    taken = np.zeros((0, 2))
    for row in rows[firsts[np.argsort(-crowds, kind="stable")]].tolist():
        middles = points[row] + _DIRECTIONS * _OFFSET * side
        free = (np.abs(middles[:, None] - taken).max(axis=2) >= _APART * side).all(axis=1)
        middles = middles[free & ((middles > side / 2) & (middles < size - side / 2)).all(axis=1)]
        corners = ((middles - side / 2) // _STEP).astype(int).tolist()
        span = side // _STEP + 1
        hidden = [density[x : x + span, y : y + span].sum() for x, y in corners]
        # Where pictures are thick already, another must hide nothing.
        if len(middles) >= len(_DIRECTIONS) // 2 or (hidden and min(hidden) == 0):
            best = middles[np.argmin(hidden)]
            offsets[row], taken = best - points[row], np.vstack([taken, best])
    return offsets
