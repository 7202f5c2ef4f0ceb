"""Which squares stand for a box or an outline: those like the tiles they are compared with."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from desktop_app.features.tiling import tile_side
from desktop_app.geometry import Outline, Rect
from desktop_app.library.jobs import Rects, evenly

# A square may be this much wider than the box that it stands for.
_OVERHANG = 1.25
_LESSON_LEVELS = range(4)


def box_squares(box: Rect, mpp: float | None, most: int = 4) -> Rects:
    """Squares of the largest tile size that fits. With no pixel size there is none to keep to."""
    side = min(box.width, box.height)
    if mpp:
        level = math.floor(math.log2(side * _OVERHANG / tile_side(0, mpp)))
        side = tile_side(level, mpp) if level >= 0 else side
    return evenly(_grid(box, side), most)


def lesson_squares(outline: Outline, mpp: float | None, each_level: int = 3) -> Rects:
    """A few squares inside the outline at each scale, so that its tag is learned at them all."""
    box, shape = Rect.around(outline), np.array(outline, np.float32)
    found = []
    for level in _LESSON_LEVELS:
        squares = evenly(_grid(box, tile_side(level, mpp)), 200).tolist()
        found.append(
            evenly(
                [s for s in map(Rect._make, squares) if holds(shape, s, (0.1, 0.5, 0.9))],
                each_level,
            )
        )
    squares = np.concatenate(found)
    return squares if len(squares) else box_squares(box, None)


def holds(outline: ArrayLike, rect: Rect, steps: Sequence[float] = (0.5,)) -> bool:
    """Whether the points at these shares across and down the rectangle are inside the outline."""
    import cv2

    shape = np.asarray(outline, np.float32)
    points = ((rect.x + rect.width * a, rect.y + rect.height * b) for a in steps for b in steps)
    return all(cv2.pointPolygonTest(shape, point, False) >= 0 for point in points)


def _grid(box: Rect, side: int) -> Rects:
    """Squares spread evenly over the box, each centred on its share of it."""

    def starts(origin: int, length: int) -> list[int]:
        count = min(max(1, int(length * _OVERHANG / side)), max(1, round(length / side)), 60)
        return [round(origin + (step + 0.5) * length / count - side / 2) for step in range(count)]

    xs, ys = starts(box.x, box.width), starts(box.y, box.height)
    return np.array([(x, y, side, side) for y in ys for x in xs], np.int32)
