"""Pictures to pass judgement on. They always fit, so none is ever scrolled out of sight."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QMargins, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QLineEdit, QToolTip, QWidget

from desktop_app.library import browsing
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.ui import theme
from desktop_app.ui.tiles import PADDING, typical_aspect
from desktop_app.ui.widgets.plain import tooltip
from desktop_app.ui.window import Window

# Less time on screen than this is a key pressed twice, not a look.
GLANCE_SECONDS = 0.3
_MARGIN = 8
# Few pictures are drawn larger, and one more row is let in if this much of it is short.
_MOST_GROWTH, _SQUEEZE = 1.8, 0.3


class Stamp(NamedTuple):
    icon: str
    colour: str
    text: str = ""
    # Whether the picture fades, as one that is out.
    fades: bool = True


def shape_of(library: Library, spots: Sequence[Spot]) -> float:
    """The height over the width that suits them. It reads the catalog, so call it behind."""
    if any(spot.rect for spot in spots):
        return 1.0
    return typical_aspect(browsing.items(library, [spot.item for spot in spots]).values())


class Board(QWidget):
    """The cursor follows the pointer and the arrow keys, so one key answers for a picture."""

    clicked = Signal(int)
    # A drag went on from the picture that was clicked to this one.
    swept = Signal(int)
    number_pressed = Signal(int)
    resized = Signal()

    def __init__(self, window: Window, name: str, tile_width: int, caption_lines: int = 0) -> None:
        super().__init__()
        self._tiles, self._previews, self._state = window.tiles, window.previews, window.state
        self.tile_width, self.aspect, self._caption_lines = tile_width, 1.0, caption_lines
        self.spots: Sequence[Spot] = ()
        self.captions: Sequence[Sequence[str]] = ()
        self.stamps: dict[Spot, Stamp] = {}
        self.position = 0
        self._pointer: QPoint | None = None
        self._drawn: dict[Spot, float] = {}
        self._in_viewer: list[Spot] = []
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._tiles.changed.connect(self.update)
        self._state.opened_changed.connect(self._follow_opened)

    @property
    def capacity(self) -> int:
        height = self._tiles.height(self.tile_width, self.aspect, 0) + self._caption_room()
        columns = (self.width() - 2 * _MARGIN) // self.tile_width
        return max(1, columns) * max(1, int(self.height() / height + _SQUEEZE))

    @property
    def current(self) -> Spot:
        return self.spots[self.position]

    def show_spots(self, spots: Sequence[Spot], *, afresh: bool) -> None:
        self.spots = spots
        self._drawn = {} if afresh else {s: self._drawn[s] for s in spots if s in self._drawn}
        pointed = self._position_at(self._pointer) if self._pointer else None
        position = pointed if pointed is not None else 0 if afresh else self.position
        self._move_to(position)

    def is_seen(self, spot: Spot) -> bool:
        return time.monotonic() - self._drawn.get(spot, float("inf")) >= GLANCE_SECONDS

    def look(self) -> None:
        self._in_viewer = list(self.spots)
        self._state.open(self.current, self._in_viewer)

    def step_on(self) -> None:
        """After an answer by key. A pointer that rests on a picture keeps the cursor there."""
        self._move_to(self.position + (self._pointer is None))

    def cell_rect(self, position: int) -> QRect:
        return _cell(position, *self._cells())

    def paintEvent(self, event: QPaintEvent) -> None:
        cells = self._cells()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("canvas"))
            # Backwards, as the thumbnails asked for last are loaded first.
            for position in reversed(range(len(self.spots))):
                if event.region().intersects(cell := _cell(position, *cells)):
                    self._paint_cell(painter, position, cell)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = self._position_at(event.position().toPoint())
        self._pointer = None if position is None else event.position().toPoint()
        if self._pointer and not isinstance(QApplication.focusWidget(), QLineEdit):
            self.setFocus()
        if position is not None and position != self.position:
            self._move_to(position)
            if event.buttons() & Qt.MouseButton.LeftButton:
                self.swept.emit(position)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self._position_at(event.position().toPoint())
        if position is None:
            return
        self._pointer = event.position().toPoint()
        self._move_to(position)
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(position)
        elif event.button() == Qt.MouseButton.RightButton:
            self.look()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        columns, key = self._cells()[0], Qt.Key
        steps: dict[int, int] = {
            key.Key_Left: -1,
            key.Key_Right: 1,
            key.Key_Up: -columns,
            key.Key_Down: columns,
            key.Key_Home: -len(self.spots),
            key.Key_End: len(self.spots),
        }
        if event.key() in steps:
            self._pointer = None
            self._move_to(self.position + steps[event.key()])
        elif key.Key_1 <= event.key() <= key.Key_9 and not event.isAutoRepeat():
            self.number_pressed.emit(event.key() - key.Key_0)
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().event(event)
        position = self._position_at(event.pos())
        text = "" if position is None else self._tiles.describe(self.spots[position])
        QToolTip.showText(event.globalPos(), tooltip(text), self, self.cell_rect(position or 0))
        return True

    def _follow_opened(self) -> None:
        """The Similar pane beside the viewer would otherwise answer some earlier click."""
        if self._state.opened and self._state.opened_among is self._in_viewer:
            self._state.find(self._state.opened)

    def _move_to(self, position: int) -> None:
        self.position = max(0, min(position, len(self.spots) - 1))
        if self.spots:
            place = f"{self.position + 1} of {len(self.spots)}"
            self.setAccessibleDescription(f"{place}: {self._tiles.describe(self.current)}")
        self.update()

    def _position_at(self, point: QPoint) -> int | None:
        columns, size = self._cells()
        row, column = point.y() // size.height(), (point.x() - _MARGIN) // size.width()
        position = row * columns + column
        return position if 0 <= column < columns and 0 <= position < len(self.spots) else None

    def _caption_room(self) -> int:
        return self._caption_lines * self.fontMetrics().height()

    def _cells(self) -> tuple[int, QSize]:
        """The number of columns, and the size of a cell, that make the pictures largest."""
        count, room = max(len(self.spots), 1), self.width() - 2 * _MARGIN
        frame = 2 * PADDING + self._caption_room()

        def picture_width(columns: int) -> float:
            tallest = self.height() // math.ceil(count / columns) - frame
            return min(room // columns - 2 * PADDING, tallest / self.aspect, widest)

        widest = _MOST_GROWTH * self.tile_width
        columns = max(range(count, 0, -1), key=picture_width)
        width = max(int(picture_width(columns)), 1)
        return columns, QSize(width + 2 * PADDING, int(width * self.aspect) + frame)

    def _paint_cell(self, painter: QPainter, position: int, cell: QRect) -> None:
        spot = self.spots[position]
        cell.setHeight(cell.height() - self._caption_room())
        picture = self._tiles.paint(painter, cell, spot)
        if self._has_picture(spot, cell):
            self._drawn.setdefault(spot, time.monotonic())
        if stamp := self.stamps.get(spot):
            _paint_stamp(painter, picture, stamp)
        if position == self.position:
            painter.setPen(QPen(theme.colour("accent" if self.hasFocus() else "line"), 2.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(picture).adjusted(-3, -3, 3, 3), 6, 6)
        metrics = painter.fontMetrics()
        line = QRect(picture.left(), cell.bottom() - 1, 0, metrics.height())
        line.setRight(cell.right() - PADDING)
        for number, text in enumerate(self.captions[position] if self.captions else ()):
            painter.setPen(theme.colour("muted" if number else "text"))
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line, Qt.TextFlag.TextSingleLine, text)
            line.translate(0, line.height())

    def _has_picture(self, spot: Spot, cell: QRect) -> bool:
        item, box = self._previews.item(spot.item), (cell - QMargins(*[PADDING] * 4)).size()
        if item is None:
            return False
        pixmap = self._previews.pixmap(item, spot.rect, box * self.devicePixelRatio())
        return pixmap is not None and not pixmap.isNull()


def _cell(position: int, columns: int, size: QSize) -> QRect:
    row, column = divmod(position, columns)
    return QRect(QPoint(_MARGIN + column * size.width(), row * size.height()), size)


def _paint_stamp(painter: QPainter, picture: QRect, stamp: Stamp) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    if stamp.fades:
        veil = QColor(theme.colour("canvas"))
        veil.setAlphaF(0.55)
        painter.fillRect(picture, veil)
    metrics, side = painter.fontMetrics(), 22
    text = metrics.elidedText(stamp.text, Qt.TextElideMode.ElideRight, picture.width() - side - 14)
    width = side + (metrics.horizontalAdvance(text) + 7 if text else 0)
    pill = QRect(picture.left() + 4, picture.bottom() - side - 3, width, side)
    painter.setBrush(QColor(stamp.colour))
    painter.drawRoundedRect(pill, side / 2, side / 2)
    icon = QRect(pill.left() + 3, pill.top() + 3, side - 6, side - 6)
    theme.icon(stamp.icon, "on_picture").paint(painter, icon)
    painter.setPen(theme.colour("on_picture"))
    painter.drawText(pill.adjusted(side, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
