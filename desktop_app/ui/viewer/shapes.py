"""A region as the viewer draws it, and what dragging does to its outline."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath, QPolygonF

from desktop_app.geometry import Point, Rect
from desktop_app.rings import rings_of


@dataclass
class Shape:
    id: int
    outline: list[Point]
    caption: str = ""
    colour: str | None = None
    rect: Rect = field(init=False)
    # The edge, then any holes: closed, and in pixels of the picture.
    rings: list[QPolygonF] = field(init=False)

    def __post_init__(self) -> None:
        self.rect = Rect.around(self.outline)
        self.rings = [_closed(ring) for ring in rings_of(self.outline)]

    def contains(self, point: Point) -> bool:
        spot = QPointF(*point)
        return sum(it.containsPoint(spot, Qt.FillRule.OddEvenFill) for it in self.rings) % 2 == 1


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
