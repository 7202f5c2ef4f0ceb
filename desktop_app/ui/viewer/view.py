"""Which part of a picture is on screen."""

import math
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from desktop_app.geometry import Point, Rect


@dataclass(frozen=True)
class View:
    """Picture point (`x`, `y`) is at the middle of a `width` x `height` widget."""

    x: float = 0
    y: float = 0
    # Widget pixels for each picture pixel.
    zoom: float = 1
    width: int = 1
    height: int = 1

    def to_screen(self, x: float, y: float) -> QPointF:
        return QPointF(
            (x - self.x) * self.zoom + self.width // 2, (y - self.y) * self.zoom + self.height // 2
        )

    def to_picture(self, spot: QPointF) -> Point:
        return (
            (spot.x() - self.width // 2) / self.zoom + self.x,
            (spot.y() - self.height // 2) / self.zoom + self.y,
        )

    def screen_rect(self, rect: Rect) -> QRectF:
        return QRectF(self.to_screen(rect.x, rect.y), self.to_screen(rect.right, rect.bottom))

    @property
    def transform(self) -> QTransform:
        origin = self.to_screen(0, 0)
        return QTransform(self.zoom, 0, 0, self.zoom, origin.x(), origin.y())

    @property
    def rect(self) -> Rect:
        """What is in view, which may reach beyond the picture."""
        width, height = self.width / self.zoom, self.height / self.zoom
        left, top = math.floor(self.x - width / 2), math.floor(self.y - height / 2)
        return Rect(left, top, math.ceil(width) + 1, math.ceil(height) + 1)

    def framing(self, rect: Rect, share: float) -> "View":
        """The view in which `rect` takes up `share` of the widget."""
        zoom = share * min(self.width / max(rect.width, 1), self.height / max(rect.height, 1))
        return replace(self, x=rect.x + rect.width / 2, y=rect.y + rect.height / 2, zoom=zoom)

    def panned(self, by: QPointF) -> "View":
        return replace(self, x=self.x + by.x() / self.zoom, y=self.y + by.y() / self.zoom)

    def zoomed(self, zoom: float, anchor: QPointF | None = None) -> "View":
        """Whatever is under `anchor` stays there."""
        x, y = (self.x, self.y) if anchor is None else self.to_picture(anchor)
        shrink = self.zoom / zoom
        return replace(self, x=x + (self.x - x) * shrink, y=y + (self.y - y) * shrink, zoom=zoom)

    def towards(self, other: "View", share: float) -> "View":
        # Blending the span, not the zoom, holds the anchor of a zoom still all the way.
        span = (1 - share) / self.zoom + share / other.zoom
        x, y = self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share
        return replace(other, x=x, y=y, zoom=1 / span)
