"""Measures a distance. It stays until the ruler is put away."""

import math

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPolygonF

from desktop_app.geometry import Point
from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.viewer.layer import INK, caption_rect, draw_caption, draw_handle, draw_line
from desktop_app.ui.viewer.scale_bar import distance_text
from desktop_app.ui.viewer.tool import Tool


class Ruler(Tool):
    hint = "Drag to measure. Esc puts the ruler away."

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._ends: list[Point] = []

    @property
    def reading(self) -> str:
        pixels = math.dist(*self._ends) if self._ends else 0
        return distance_text(pixels, self.canvas.mpp) if pixels else ""

    def abandon(self) -> None:
        self._ends = []

    def press(self, spot: QPointF) -> bool:
        if self.in_use:
            self._ends = [self.canvas.point_at(spot)] * 2
            self.canvas.update()
        return self.in_use

    def drag(self, spot: QPointF) -> None:
        if self._ends:
            self._ends[1] = self.canvas.point_at(spot)
            self.canvas.update()

    def paint(self, painter: QPainter) -> None:
        if not self.reading:
            return
        start, end = (self.canvas.view.to_screen(*point) for point in self._ends)
        draw_line(painter, QPolygonF([start, end]), INK)
        draw_handle(painter, start)
        draw_handle(painter, end)
        caption = caption_rect(painter, self.reading)
        caption.moveCenter((start + end) / 2 - QPointF(0, caption.height()))
        draw_caption(painter, caption, self.reading)
