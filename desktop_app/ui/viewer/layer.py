"""What is drawn over the picture, and may answer the mouse and keys before panning does."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QApplication

from desktop_app.geometry import Rect

if TYPE_CHECKING:
    from desktop_app.ui.viewer.canvas import Canvas

# Overlays lie on tissue, not on the window, so their colours are the same in both themes.
PLATE = QColor(24, 26, 30, 205)
INK = QColor("white")
MARGIN = 12
_REACH = 8
_WIDEST_NAME = 240


class Layer(QObject):
    """Later layers lie on top. Those that return True have used the event."""

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self.canvas = canvas
        canvas.layers.append(self)

    def paint(self, painter: QPainter) -> None: ...

    def reset(self) -> None:
        """The picture is going away."""

    def outlines(self, rect: Rect) -> bool:
        """Whether this layer draws something at exactly that place."""
        return False

    def press(self, spot: QPointF) -> bool:
        """Taking a press brings the drags and the release that follow it."""
        return False

    def drag(self, spot: QPointF) -> None: ...

    def release(self, spot: QPointF) -> None: ...

    def hover(self, spot: QPointF) -> None: ...

    def click(self, spot: QPointF) -> bool:
        """A press that no layer took, and that did not become a pan."""
        return False

    def double_click(self, spot: QPointF) -> bool:
        return False

    def key(self, event: QKeyEvent) -> bool:
        return False


def is_drag(start: QPointF, end: QPointF) -> bool:
    """Whether the mouse went further than a hand shakes in a click."""
    return (end - start).manhattanLength() >= QApplication.startDragDistance() / 2


def is_near(first: QPointF, second: QPointF) -> bool:
    return (first - second).manhattanLength() <= _REACH


def draw_plate(painter: QPainter, rect: QRectF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(PLATE)
    painter.drawRoundedRect(rect, 4, 4)
    painter.setPen(INK)


def caption_rect(painter: QPainter, text: str) -> QRectF:
    metrics = painter.fontMetrics()
    return QRectF(0, 0, metrics.horizontalAdvance(text) + 14, metrics.height() + 6)


def draw_caption(painter: QPainter, rect: QRectF, text: str) -> None:
    draw_plate(painter, rect)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)


def draw_line(painter: QPainter, line: QPolygonF, colour: QColor, width: float = 2) -> None:
    """A line with a dark edge, so that it shows on glass and on the darkest stain."""
    for pen in (QPen(QColor(0, 0, 0, 150), width + 2), QPen(colour, width)):
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.drawPolyline(line)


def draw_handle(painter: QPainter, spot: QPointF) -> None:
    painter.setPen(QPen(PLATE, 1.5))
    painter.setBrush(INK)
    painter.drawEllipse(spot, 4, 4)


def draw_name(painter: QPainter, above: QPointF, text: str, colour: QColor) -> None:
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _WIDEST_NAME)
    rect = caption_rect(painter, text)
    rect.moveBottomLeft(above - QPointF(2, 6))
    draw_plate(painter, rect)
    painter.setPen(colour if colour.lightness() > 120 else INK)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
