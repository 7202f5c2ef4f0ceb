"""A button that shows the key that does the same."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from desktop_app.ui import theme
from desktop_app.ui.widgets.plain import tooltip

_PADDING = 6


class KeyHint(QAbstractButton):
    def __init__(self, key: str, words: str, clicked: Callable[[], object], tip: str = "") -> None:
        super().__init__()
        self.key, self.words, self.primary = key, words, False
        self.setAccessibleName(tip or words)
        self.setToolTip(tooltip(tip))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: clicked())

    def say(self, words: str) -> None:
        self.words = words
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = self._cap_width() + metrics.horizontalAdvance(self.words) + 3 * _PADDING + 4
        return QSize(width, metrics.height() + 12)

    def minimumSizeHint(self) -> QSize:
        return QSize(self._cap_width() + 2 * _PADDING, self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        filled = self.primary and self.isEnabled()
        ink = theme.colour("on_accent" if filled else "text" if self.isEnabled() else "faint")
        cap = QRect(_PADDING, 5, self._cap_width(), self.height() - 10)
        room = self.rect().adjusted(cap.right() + _PADDING, 0, 0, 0)
        words = self.fontMetrics().elidedText(self.words, Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if filled or (self.underMouse() and self.isEnabled()):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour("accent" if filled else "hover"))
                painter.drawRoundedRect(self.rect(), 6, 6)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(ink if filled else theme.colour("faint"))
            painter.drawRoundedRect(QRectF(cap).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
            painter.setPen(ink)
            painter.drawText(
                room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, words
            )
            painter.setFont(theme.small_font())
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self.key)

    def _cap_width(self) -> int:
        return self.fontMetrics().horizontalAdvance(self.key) + 8
