"""Drags out a rectangle."""

from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor, QPainter, QPolygonF

from desktop_app.geometry import Point, Rect
from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.viewer.layer import caption_rect, draw_caption, draw_line, is_drag
from desktop_app.ui.viewer.scale_bar import distance_text
from desktop_app.ui.viewer.tool import Tool


class BoxTool(Tool):
    drawn = Signal(object)  # A Rect.

    def __init__(self, canvas: Canvas, colour: QColor, hint: str) -> None:
        super().__init__(canvas)
        self.hint, self._colour = hint, colour
        self._corners: list[Point] = []

    def abandon(self) -> None:
        self._corners = []

    def press(self, spot: QPointF) -> bool:
        if self.in_use:
            self._corners = [self.canvas.point_at(spot)] * 2
        return self.in_use

    def drag(self, spot: QPointF) -> None:
        if self._corners:
            self._corners[1] = self.canvas.point_at(spot)
            self.canvas.update()

    def release(self, spot: QPointF) -> None:
        self.drag(spot)
        corners, self._corners = self._corners, []
        if not corners or not is_drag(self.canvas.view.to_screen(*corners[0]), spot):
            return
        if (box := Rect.around(corners)).area:
            self.canvas.use(None)
            self.drawn.emit(box)

    def paint(self, painter: QPainter) -> None:
        if not self._corners:
            return
        box, mpp = Rect.around(self._corners), self.canvas.mpp
        shown = self.canvas.view.screen_rect(box)
        draw_line(painter, QPolygonF(shown), self._colour)
        text = f"{distance_text(box.width, mpp)} × {distance_text(box.height, mpp)}"
        caption = caption_rect(painter, text).translated(shown.bottomLeft() + QPointF(0, 5))
        draw_caption(painter, caption, text)
