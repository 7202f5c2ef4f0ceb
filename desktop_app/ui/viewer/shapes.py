"""A region as the viewer draws it, and what dragging does to its outline."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath, QPolygonF

from desktop_app.geometry import Point, Rect
from desktop_app.rings import rings_of

_FINEST_PIXELS = 3


@dataclass
class Shape:
    id: int
    outline: list[Point]
    caption: str = ""
    colour: str | None = None

    def __post_init__(self) -> None:
        self.rect = Rect.around(self.outline)
        self.top = min(self.outline, key=lambda point: point[::-1])
        # The edge, then any holes.
        self.rings = [np.array(ring) for ring in rings_of(self.outline)]
        self._lines: dict[int, list[QPolygonF]] = {}

    def lines(self, zoom: float) -> list[QPolygonF]:
        """The rings, closed, less the corners that are too close together to see at that zoom."""
        step = 2 ** max(math.floor(math.log2(_FINEST_PIXELS / zoom)), 0)
        if step not in self._lines:
            self._lines[step] = [_closed(_thinned(ring, step)) for ring in self.rings]
        return self._lines[step]

    def contains(self, point: Point, zoom: float) -> bool:
        spot, rule = QPointF(*point), Qt.FillRule.OddEvenFill
        if not QRectF(*self.rect).contains(spot):
            return False
        return sum(line.containsPoint(spot, rule) for line in self.lines(zoom)) % 2 == 1


def untangled(outline: list[Point]) -> list[Point]:
    """The largest loop of an outline that crosses itself, which other programs would refuse."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    path.addPolygon(_closed(outline))
    loops = [
        [(spot.x(), spot.y()) for spot in loop.toList()[:-1]]
        for loop in path.simplified().toSubpathPolygons()
    ]
    return max(loops, key=lambda loop: Rect.around(loop).area, default=[])


def shifted(outline: list[Point], by: Point, bounds: Rect) -> list[Point]:
    """Moved as far as it can go without leaving `bounds`."""
    rect = Rect.around(outline)
    across = min(max(round(by[0]), -max(rect.x, 0)), max(bounds.right - rect.right, 0))
    down = min(max(round(by[1]), -max(rect.y, 0)), max(bounds.bottom - rect.bottom, 0))
    return [(x + across, y + down) for x, y in outline]


def with_corner(outline: list[Point], corner: int, at: Point) -> list[Point]:
    """A rectangle stays a rectangle."""
    xs, ys = (set(values) for values in zip(*outline, strict=True))
    if len(outline) == 4 and len(xs) == len(ys) == 2:
        return Rect.around([outline[corner - 2], at]).corners
    return [*outline[:corner], at, *outline[corner + 1 :]]


def _closed(ring: list[Point]) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in (*ring, ring[0])])


def _thinned(ring: NDArray[np.float64], step: int) -> list[Point]:
    cells = ring // step
    moved_on = np.r_[True, (cells[1:] != cells[:-1]).any(axis=1)]
    return ring[moved_on].tolist()
