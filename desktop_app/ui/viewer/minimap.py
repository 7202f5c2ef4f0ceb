"""The whole picture in a corner, with the part in view marked. A click or drag goes there."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from desktop_app.ui.viewer.layer import MARGIN, Layer, draw_line, draw_plate

_LONGEST = 168
_LEAST_MARK = 6
_MARK = QColor("#ff8a3d")


class Minimap(Layer):
    @property
    def area(self) -> QRectF:
        """Empty while the whole picture is in view."""
        canvas, bounds = self.canvas, self.canvas.bounds
        if bounds is None or canvas.view.rect.intersection(bounds) == bounds:
            return QRectF()
        side = min(_LONGEST, canvas.width() / 4, canvas.height() / 3)
        size = QSizeF(bounds.width, bounds.height)
        size.scale(side, side, Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF(canvas.width() - MARGIN - size.width(), MARGIN), size)

    def paint(self, painter: QPainter) -> None:
        area, pyramid = self.area, self.canvas.loader.pyramid
        overview = self.canvas.loader.cached(pyramid.top) if pyramid else None
        if area.isEmpty() or pyramid is None or overview is None:
            return
        draw_plate(painter, area.adjusted(-2, -2, 2, 2))
        painter.drawImage(area, overview.image)
        scale = area.width() / pyramid.bounds.width
        seen = self.canvas.view.rect.intersection(pyramid.bounds)
        width, height = (max(side * scale, _LEAST_MARK) for side in seen[2:])
        mark = QRectF(0, 0, width, height)
        middle = QPointF(seen.x + seen.width / 2, seen.y + seen.height / 2)
        mark.moveCenter(area.topLeft() + middle * scale)
        draw_line(painter, QPolygonF(mark), _MARK, 1.5)

    def press(self, spot: QPointF) -> bool:
        if not self.area.contains(spot):
            return False
        self.drag(spot)
        return True

    def drag(self, spot: QPointF) -> None:
        area, bounds = self.area, self.canvas.bounds
        if bounds and not area.isEmpty():
            middle = (spot - area.topLeft()) * (bounds.width / area.width())
            self.canvas.go(replace(self.canvas.target, x=middle.x(), y=middle.y()))

    def double_click(self, spot: QPointF) -> bool:
        return self.area.contains(spot)
