"""A region as the viewer draws it, and what dragging does to its outline."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPolygonF

from desktop_app.geometry import Point, Rect


@dataclass
class Shape:
    id: int
    outline: list[Point]
    caption: str = ""
    colour: str | None = None
    rect: Rect = field(init=False)
    # Closed, in pixels of the picture.
    polygon: QPolygonF = field(init=False)

    def __post_init__(self) -> None:
        self.rect = Rect.around(self.outline)
        self.polygon = QPolygonF([QPointF(x, y) for x, y in (*self.outline, self.outline[0])])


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
