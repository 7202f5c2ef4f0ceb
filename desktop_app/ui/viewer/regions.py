"""Draws the regions. A click selects one, which can then be dragged whole or by a corner."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor, QPainter

from desktop_app.geometry import Point, Rect
from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.viewer.layer import (
    INK,
    Layer,
    draw_handle,
    draw_line,
    draw_name,
    is_drag,
    is_near,
)
from desktop_app.ui.viewer.shapes import Shape, shifted, with_corner
from desktop_app.ui.viewer.tool import REGION_COLOUR

_LEAST_PIXELS = 2
_MOST_HANDLES = 40
_MOST_CAPTIONS = 40
_LEAST_CAPTIONED_PIXELS = 24
# Qt strokes wide lines slowly, so with more corners than this in view they become hairlines.
_MOST_WIDE_CORNERS = 600


class Regions(Layer):
    picked = Signal(object)  # A region's id, or None.
    reshaped = Signal(int, object)  # A region's id and its new outline.

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.shapes: dict[int, Shape] = {}
        self._ids, self._rects = np.zeros(0, int), np.zeros((0, 4), int)
        self._selected: int | None = None
        # The shape as it was, where it was taken hold of, and by which corner.
        self._held: tuple[Shape, Point, int | None] | None = None

    @property
    def selected(self) -> Shape | None:
        return None if self._selected is None else self.shapes.get(self._selected)

    def show(self, shapes: list[Shape]) -> None:
        self.shapes = {shape.id: shape for shape in shapes}
        self._ids = np.array([shape.id for shape in shapes], int)
        self._rects = np.array([shape.rect for shape in shapes], int).reshape(-1, 4)
        self.canvas.update()

    def select(self, region: int | None) -> None:
        self._selected = region
        self.canvas.update()

    def reset(self) -> None:
        self._selected = self._held = None
        self.show([])

    def outlines(self, rect: Rect) -> bool:
        return any(shape.rect == rect for shape in self.shapes.values())

    def click(self, spot: QPointF) -> bool:
        if (region := self._region_at(spot)) != self._selected:
            self.select(region)
            self.picked.emit(region)
        return True

    def press(self, spot: QPointF) -> bool:
        shape = self.selected
        if shape is None:
            return False
        corner = next((n for n, at in enumerate(self._handles(shape)) if is_near(at, spot)), None)
        shown = self.canvas.view.screen_rect(shape.rect)
        # Inside a region that fills the screen, a drag is meant as a pan.
        fits = shown.width() < self.canvas.width() and shown.height() < self.canvas.height()
        if corner is None and not (fits and self._region_at(spot) == shape.id):
            return False
        self._held = shape, self.canvas.view.to_picture(spot), corner
        return True

    def drag(self, spot: QPointF) -> None:
        if self._held is None or self.canvas.bounds is None or self.selected is None:
            return
        shape, start, corner = self._held
        view = self.canvas.view
        if not is_drag(view.to_screen(*start), spot):
            outline = shape.outline
        elif corner is None:
            x, y = view.to_picture(spot)
            outline = shifted(shape.outline, (x - start[0], y - start[1]), self.canvas.bounds)
        else:
            outline = with_corner(shape.outline, corner, self.canvas.point_at(spot))
        if (moved := replace(shape, outline=outline)).rect.area:
            self.shapes[shape.id] = moved
            self.canvas.update()

    def release(self, spot: QPointF) -> None:
        self.drag(spot)
        held, self._held = self._held, None
        if held and (shape := self.selected) and shape.outline != held[0].outline:
            self.reshaped.emit(shape.id, shape.outline)

    def paint(self, painter: QPainter) -> None:
        view, selected = self.canvas.view, self.selected
        shapes, transform = self._in_view(), view.transform
        lines = [(it, transform.map(line)) for it in shapes for line in it.lines(view.zoom)]
        wide = sum(line.size() + 4 for _, line in lines) <= _MOST_WIDE_CORNERS
        for shape, line in lines:
            if wide:
                draw_line(painter, line, _colour(shape), 3 if shape is selected else 1.5)
            else:
                painter.setPen(INK if shape is selected else _colour(shape))
                painter.drawPolyline(line)
        large = [it for it in shapes if it.rect.width * view.zoom >= _LEAST_CAPTIONED_PIXELS]
        named = [it for it in large if it.caption and it is not selected][:_MOST_CAPTIONS]
        for shape in [*named, selected] if selected else named:
            top = view.to_screen(*shape.top)
            draw_name(painter, top, shape.caption or "No tag yet", _colour(shape))
        for handle in self._handles(selected) if selected else ():
            draw_handle(painter, handle)

    def _in_view(self) -> list[Shape]:
        seen, (x, y, width, height) = self.canvas.view.rect, self._rects.T
        overlapping = (
            (x < seen.right) & (x + width > seen.x) & (y < seen.bottom) & (y + height > seen.y)
        )
        visible = overlapping & (np.maximum(width, height) * self.canvas.view.zoom >= _LEAST_PIXELS)
        # The selected one may have been dragged since the rectangles were taken.
        visible |= self._ids == self._selected
        return [self.shapes[id] for id in self._ids[visible].tolist()]

    def _handles(self, shape: Shape) -> list[QPointF]:
        if len(shape.outline) > _MOST_HANDLES or len(shape.rings) > 1:
            return []
        return [self.canvas.view.to_screen(*point) for point in shape.outline]

    def _region_at(self, spot: QPointF) -> int | None:
        """The smallest, so that one inside another can be reached."""
        point = self.canvas.view.to_picture(spot)
        around = [
            shape for shape in self._in_view() if shape.contains(point, self.canvas.view.zoom)
        ]
        return min(around, key=lambda shape: shape.rect.area).id if around else None


def _colour(shape: Shape) -> QColor:
    return QColor(shape.colour) if shape.colour else REGION_COLOUR
