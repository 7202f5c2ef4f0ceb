"""A captioned box: what is being searched for, or where a result lies."""

from PySide6.QtGui import QColor, QPainter, QPolygonF

from desktop_app.geometry import Rect
from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.viewer.layer import Layer, draw_line, draw_name


class Marker(Layer):
    def __init__(self, canvas: Canvas, colour: QColor, caption: str) -> None:
        super().__init__(canvas)
        self._colour, self._caption = colour, caption
        self.rect: Rect | None = None

    def mark(self, rect: Rect | None) -> None:
        self.rect = rect
        self.canvas.update()

    def reset(self) -> None:
        self.rect = None

    def outlines(self, rect: Rect) -> bool:
        return rect == self.rect

    def paint(self, painter: QPainter) -> None:
        above = self.canvas.layers[self.canvas.layers.index(self) + 1 :]
        if self.rect and not any(layer.outlines(self.rect) for layer in above):
            shown = self.canvas.view.screen_rect(self.rect)
            draw_line(painter, QPolygonF(shown), self._colour)
            draw_name(painter, shown.topLeft(), self._caption, self._colour)
