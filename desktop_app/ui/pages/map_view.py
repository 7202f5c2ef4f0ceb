"""The map itself: a dot for each image, pictures of some, zooming, and the lasso."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from desktop_app.library.mapping import GONE, UNTAGGED, Map
from desktop_app.library.pictures import Spot
from desktop_app.ui import theme
from desktop_app.ui.pages.map_geometry import Points, inside, place_pictures
from desktop_app.ui.state import NO_IDS, Ids
from desktop_app.ui.tiles import PADDING, typical_aspect
from desktop_app.ui.window import Window

_MARGIN = 34
_REACH = 14
_PICTURE_SIDE = 48
_CARD_WIDTH = 190
_MOST_ZOOM = 60
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class MapView(QWidget):
    picked = Signal(object)  # The ids to select.
    opened = Signal(int)

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._tiles, self._previews = window.tiles, window.previews
        self._map: Map | None = None
        self.items: Ids = NO_IDS
        self._places: Points = np.zeros((0, 2))
        self._groups: Ids = NO_IDS
        self._colours: dict[int, QColor] = {}
        self._selected = np.zeros(0, bool)
        self._with_pictures = True
        self._pictured: dict[tuple, dict[int, Points]] = {}
        self._dotted: dict[tuple, QPixmap] = {}
        self._zoom, self._centre = 1.0, np.full(2, 0.5)
        self.hovered: int | None = None
        self._lasso: list[QPointF] = []
        self._dragged_from = QPointF()
        self.setAccessibleName("Map of the collection")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._tiles.changed.connect(self.update)

    def show_map(self, drawn: Map, groups: Ids, colours: dict[int, QColor]) -> None:
        here = groups != GONE
        if drawn is not self._map or not np.array_equal(drawn.items[here], self.items):
            self._pictured, self.hovered = {}, None
        if drawn is not self._map:
            self.fit()
        # The layout is square and its content seldom is, so it is stretched to fill the view.
        places = drawn.places - drawn.places.min(axis=0)
        extent = places.max(axis=0)
        places = np.divide(places, extent, out=np.full(places.shape, 0.5), where=extent > 0)
        self._map, self._colours = drawn, colours
        self.items, self._places, self._groups = drawn.items[here], places[here], groups[here]
        self.select(NO_IDS)

    def select(self, ids: Ids) -> None:
        self._selected, self._dotted = np.isin(self.items, ids), {}
        self.update()

    def show_pictures(self, shown: bool) -> None:
        self._with_pictures = shown
        self.update()

    def fit(self) -> None:
        self._zoom, self._centre = 1.0, np.full(2, 0.5)
        self.update()

    def points(self) -> Points:
        """Where each item is on screen."""
        return (self._places - self._centre) * self._scale() + self._size() / 2

    def paintEvent(self, event: QPaintEvent) -> None:
        points = self.points()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._dots(points))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, offset in self._pictures(points).items():
                middle = QPointF(*points[row] + offset).toPoint()
                painter.setPen(theme.colour("faint"))
                painter.drawLine(QPointF(*points[row]).toPoint(), middle)
                self._paint_picture(painter, row, middle)
            if self._lasso:
                tint = QColor(theme.colour("accent"))
                painter.setPen(QPen(tint, 1.5))
                tint.setAlphaF(0.15)
                painter.setBrush(tint)
                painter.drawPolygon(QPolygonF(self._lasso), Qt.FillRule.WindingFill)
            elif self.hovered is not None:
                self._paint_card(painter, self.hovered, QPointF(*points[self.hovered]).toPoint())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()
        if event.button() == Qt.MouseButton.LeftButton:
            self._lasso = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._lasso:
            self._lasso.append(event.position())
        elif event.buttons():
            self._pan(_xy(self._dragged_from - event.position()))
            self._dragged_from = event.position()
        else:
            self.hovered = self._row_at(event.position())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._lasso:
            return
        outline = np.array([_xy(point) for point in (*self._lasso, event.position())])
        self._lasso, self.hovered = [], None
        if np.ptp(outline, axis=0).max() > QApplication.startDragDistance():
            chosen = inside(self.points(), outline)
        else:
            chosen = np.arange(len(self.items)) == self._row_at(event.position())
        if event.modifiers() & Qt.KeyboardModifier.AltModifier:
            chosen = self._selected & ~chosen
        elif event.modifiers() & _ADDING:
            chosen |= self._selected
        self.picked.emit(self.items[chosen])
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event.position())) is not None:
            self.opened.emit(int(self.items[row]))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_by(1.25 ** (event.angleDelta().y() / 120), _xy(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, step = Qt.Key, 60
        moves: dict[int, tuple[int, int]] = {
            key.Key_Left: (-step, 0),
            key.Key_Right: (step, 0),
            key.Key_Up: (0, -step),
            key.Key_Down: (0, step),
        }
        zooms: dict[int, float] = {key.Key_Plus: 1.4, key.Key_Equal: 1.4, key.Key_Minus: 1 / 1.4}
        if event.key() in moves:
            self._pan(np.array(moves[event.key()], float))
        elif event.key() in zooms:
            self._zoom_by(zooms[event.key()], self._size() / 2)
        elif event.key() == key.Key_Home:
            self.fit()
        elif event.key() == key.Key_Space:
            self.picked.emit(self.items[self._in_view(self.points())])
        else:
            event.ignore()

    def _size(self) -> Points:
        return np.array([self.width(), self.height()], float)

    def _scale(self) -> Points:
        return np.maximum(self._size() - 2 * _MARGIN, 1) * self._zoom

    def _in_view(self, points: Points) -> NDArray[np.bool_]:
        return np.logical_and(*((points >= 0) & (points < self._size())).T)

    def _pan(self, pixels: Points) -> None:
        self._centre = (self._centre + pixels / self._scale()).clip(0, 1)
        self.update()

    def _zoom_by(self, factor: float, about: Points) -> None:
        before = self._zoom
        self._zoom = min(max(before * factor, 1), _MOST_ZOOM)
        self._pan((about - self._size() / 2) * (self._zoom / before - 1))
        if self._zoom == 1:
            self.fit()

    def _row_at(self, position: QPointF) -> int | None:
        points = self.points()
        for row, offset in self._pictures(points).items():
            if np.abs(points[row] + offset - _xy(position)).max() <= _PICTURE_SIDE / 2:
                return row
        gaps = np.abs(points - _xy(position)).max(axis=1)
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= _REACH else None

    def _pictures(self, points: Points) -> dict[int, Points]:
        """They hold still under a small pan, and are chosen anew after a large one."""
        if not self._with_pictures:
            return {}
        view = (*self._scale(), *np.round(3 * self._zoom * (self._centre - 0.5)))
        if view not in self._pictured:
            self._pictured = {view: place_pictures(points, self._size(), _PICTURE_SIDE)}
        return self._pictured[view]

    def _dots(self, points: Points) -> QPixmap:
        """Kept, as drawing thousands at each move of the mouse cuts the corners off a lasso."""
        ratio, canvas = self.devicePixelRatio(), theme.colour("canvas")
        view = (*self._size(), self._zoom, *self._centre, ratio, canvas.name())
        if view not in self._dotted:
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(canvas)
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(points) < 6000)
                self._paint_dots(painter, points)
            self._dotted = {view: pixmap}
        return self._dotted[view]

    def _paint_dots(self, painter: QPainter, points: Points) -> None:
        def dots(which: NDArray[np.bool_], colour: QColor, size: float) -> None:
            painter.setPen(QPen(colour, size, c=Qt.PenCapStyle.RoundCap))
            x, y = points[which & in_view].T
            painter.drawPointsNp(np.ascontiguousarray(x), np.ascontiguousarray(y))  # type: ignore[arg-type]

        in_view = self._in_view(points)
        size = float(np.clip(250 / np.sqrt(max(in_view.sum(), 1)), 3, 10))
        # Beside a selection the rest fades, so that it is plain what a tag would go on.
        painter.setOpacity(0.4 if self._selected.sum() > 1 else 1)
        for group in sorted(self._colours):
            dots((self._groups == group) & ~self._selected, self._colours[group], size)
        painter.setOpacity(1)
        dots(self._selected, theme.colour("text"), size + 3)
        for group in sorted(self._colours):
            dots((self._groups == group) & self._selected, self._colours[group], size)

    def _paint_picture(self, painter: QPainter, row: int, at: QPoint) -> None:
        cell = QRect(QPoint(), QSize(*[_PICTURE_SIDE + 2 * PADDING] * 2))
        cell.moveCenter(at)
        box = QRectF(self._tiles.paint(painter, cell, Spot(int(self.items[row])), badge=None))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        group = int(self._groups[row])
        edge = theme.colour("canvas") if group == UNTAGGED else self._colours[group]
        painter.setPen(QPen(edge, 2.5))
        painter.drawRoundedRect(box, 4, 4)
        if self._selected[row]:
            painter.setPen(QPen(theme.colour("text"), 2))
            painter.drawRoundedRect(box.adjusted(-2, -2, 2, 2), 6, 6)

    def _paint_card(self, painter: QPainter, row: int, at: QPoint) -> None:
        captions, gap = self._tiles.full_captions(), _PICTURE_SIDE // 2 + 6
        item = self._previews.item(int(self.items[row]))
        aspect = typical_aspect([item] if item else [])
        card = QRect(0, 0, _CARD_WIDTH, self._tiles.height(_CARD_WIDTH, aspect, captions))
        fits_right = at.x() + gap + card.width() < self.width()
        card.moveLeft(at.x() + gap if fits_right else at.x() - gap - card.width())
        card.moveTop(max(0, min(at.y() - card.height() // 2, self.height() - card.height())))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.colour("accent"), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(at, 7, 7)
        painter.setPen(theme.colour("line"))
        painter.setBrush(theme.colour("field"))
        painter.drawRoundedRect(card, 8, 8)
        self._tiles.paint(painter, card, Spot(int(self.items[row])), captions=captions)


def _xy(point: QPointF) -> Points:
    return np.array([point.x(), point.y()])
