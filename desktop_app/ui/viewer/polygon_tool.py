"""Outlines a region corner by corner, or freehand with the button held."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPolygonF

from desktop_app.geometry import Point, Rect
from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.viewer.layer import draw_handle, draw_line, is_near
from desktop_app.ui.viewer.shapes import untangled
from desktop_app.ui.viewer.tool import REGION_COLOUR, Tool


class PolygonTool(Tool):
    hint = "Click each corner, or drag to trace. Enter finishes."
    drawn = Signal(object)  # A list of points.

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._points: list[Point] = []
        self._pointer: QPointF | None = None
        self._before_stroke = 0

    def abandon(self) -> None:
        self._points, self._pointer = [], None

    def press(self, spot: QPointF) -> bool:
        if not self.in_use:
            return False
        self._before_stroke = len(self._points)
        self.drag(spot)
        return True

    def drag(self, spot: QPointF) -> None:
        if self.in_use and not self._is_at(-1, spot):
            self._points.append(self.canvas.point_at(spot))
        self.hover(spot)

    def release(self, spot: QPointF) -> None:
        if len(self._points) > 3 and self._is_at(0, spot):
            self._points.pop()
            self._finish()
        elif self._before_stroke == 0 and len(self._points) > 3:
            self._finish()

    def hover(self, spot: QPointF) -> None:
        if self._points:
            self._pointer = spot
            self.canvas.update()

    def double_click(self, spot: QPointF) -> bool:
        in_use = self.in_use
        self._finish()
        return in_use

    def key(self, event: QKeyEvent) -> bool:
        if self.in_use and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
        elif self.in_use and event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            del self._points[-1:]
            self.canvas.update()
        else:
            return super().key(event)
        return True

    def paint(self, painter: QPainter) -> None:
        if self._points:
            spots = [self.canvas.view.to_screen(*point) for point in self._points]
            draw_line(painter, QPolygonF([*spots, self._pointer or spots[-1]]), REGION_COLOUR)
            draw_handle(painter, spots[0])

    def _is_at(self, place: int, spot: QPointF) -> bool:
        view = self.canvas.view
        return bool(self._points) and is_near(view.to_screen(*self._points[place]), spot)

    def _finish(self) -> None:
        points = untangled(self._points) if self._points else []
        if len(points) >= 3 and Rect.around(points).area:
            self.canvas.use(None)
            self.drawn.emit(points)
