"""Widgets in which users' text stays text: never markup, and never a mnemonic (H&E)."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from desktop_app.ui import theme

STRETCH = None
Part = QWidget | QLayout | int | None  # A number is a gap in pixels.
Margins = int | tuple[int, int, int, int]


def tooltip(text: str) -> str:
    """`text` as a tooltip, which Qt would otherwise read as markup if it looked like any."""
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>' if text else ""


def no_mnemonic(text: str) -> str:
    """`text` for a button, action or menu."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """`role` is "title", "heading", "muted", "small", "small muted" or "warning"."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


class ElidedLabel(QLabel):
    """One line that gives up its middle rather than widen its pane."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, room.width()
        )
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment() | Qt.TextFlag.TextSingleLine, text)


class QuietChoice(QComboBox):
    """A drop-down that is no wider than what it now says."""

    def __init__(self, name: str, choices: Iterable[str]) -> None:
        super().__init__()
        self.addItems(list(choices))
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.setProperty("role", "quiet")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.view().setMinimumWidth(super().sizeHint().width())
        self.currentIndexChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self.currentText()) + 38
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


def button(text: str, clicked: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(no_mnemonic(text), autoDefault=False, default=primary)
    widget.setProperty("role", "primary" if primary else "")
    widget.clicked.connect(lambda: clicked())
    return widget


def link(text: str, clicked: Callable[[], object]) -> QToolButton:
    """A quiet button of text alone."""
    widget = QToolButton()
    widget.setText(no_mnemonic(text))
    widget.setProperty("role", "link")
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.clicked.connect(lambda: clicked())
    return widget


def icon_button(icon: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(theme.icon(icon))
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(name))
    widget.clicked.connect(lambda: clicked())
    return widget


def slider(name: str, steps: int) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setMaximum(steps)
    widget.setPageStep(1)
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(name))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def reserve_scroll_bar(view: QAbstractScrollArea) -> None:
    """Keeps its room, so that tiles do not shift when it comes, but shows it only when of use."""
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = view.verticalScrollBar()
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda least, most: bar.setEnabled(most > least))


def frame(role: str, layout: QLayout | None = None) -> QFrame:
    """`role` is "canvas", "bar", "banner", "card", "rule", or empty for no look of its own."""
    widget = QFrame()
    widget.setProperty("role", role)
    if layout is not None:
        widget.setLayout(layout)
    return widget


def row(*parts: Part, margins: Margins = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, spacing)


def column(*parts: Part, margins: Margins = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing)


def refill(box: QBoxLayout, widgets: Iterable[QWidget]) -> None:
    """Delete the widgets in `box`, and put these in their place."""
    while taken := box.takeAt(0):
        if old := taken.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        box.addWidget(widget)


def _filled(box: QBoxLayout, parts: tuple[Part, ...], margins: Margins, spacing: int) -> QBoxLayout:
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
