"""A tag as a chip, and the field in which tags are typed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from desktop_app.catalog.tags import NESTING, Tag, Vocabulary
from desktop_app.catalog.text import fold
from desktop_app.ui import theme
from desktop_app.ui.widgets.plain import icon_button, tooltip

_CROSS, _DOT, _EDGE = 20, 13, 10
_COMPLETIONS = 50


def readable(path: str) -> str:
    return path.replace(NESTING, " › ")


class Chip(QWidget):
    """`share` says how much of the selection has the tag, where not all of it does."""

    def __init__(self, tag: Tag, share: str, remove: Callable[[], object]) -> None:
        super().__init__()
        self.tag, self.share = tag, share
        self.text = readable(tag.path) + (f"  {share}" if share else "")
        self.setAccessibleName(self.text)
        self.setToolTip(tooltip(self.text))
        self.remove = icon_button("close", f"Remove {tag.name}", remove)
        self.remove.setParent(self)
        self.remove.setProperty("role", "tiny")
        self.remove.setIconSize(QSize(13, 13))
        self.remove.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = self._text_left() + metrics.horizontalAdvance(self.text) + _CROSS + 6
        return QSize(width, metrics.height() + 8)

    def resizeEvent(self, event: QEvent) -> None:
        self.remove.setGeometry(self.width() - _CROSS - 2, (self.height() - 18) // 2, 18, 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        radius = self.height() / 2
        room = QRect(self._text_left(), 0, self.width() - self._text_left() - _CROSS, self.height())
        text = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideLeft, room.width())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            if self.share:
                painter.setPen(QPen(theme.colour("faint"), 1, Qt.PenStyle.DashLine))
            else:
                painter.setBrush(theme.colour("selected"))
            box = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.drawRoundedRect(box, radius, radius)
            if self.tag.colour:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(self.tag.colour))
                painter.drawEllipse(QRectF(_EDGE, radius - 4, 8, 8))
            painter.setPen(theme.colour("text"))
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)

    def _text_left(self) -> int:
        return _EDGE + (_DOT if self.tag.colour else 0)


def completions(vocabulary: Vocabulary, typed: str) -> list[str]:
    """Paths that contain the text: first the tag of that name, then names that begin with it."""
    key = fold(typed)
    found = [(fold(tag.name), tag.path) for tag in vocabulary.values() if key in fold(tag.path)]
    found.sort(key=lambda each: (each[0] != key, not each[0].startswith(key), key not in each[0]))
    return [path for _, path in found[:_COMPLETIONS]]


class TagField(QLineEdit):
    """Enter applies the highlighted line: the best completion, or the text as a new tag.

    A completion is highlighted only if its name begins with the text, so that "adenoma" never
    quietly becomes "fibroadenoma".
    """

    entered = Signal(str)
    left = Signal()

    def __init__(self, vocabulary: Callable[[], Vocabulary]) -> None:
        super().__init__(placeholderText="Add a tag  (T)")
        self.setAccessibleName("Add a tag")
        self._vocabulary = vocabulary
        self._choices: list[str] = []
        self._lines = QStringListModel(self)
        self._completer = QCompleter(self._lines, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        popup = self._completer.popup()
        assert popup is not None
        self.popup = popup
        self.popup.clicked.connect(self._enter)
        self.textEdited.connect(self._offer)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
                event.accept()
                return True
            # With nothing typed, Ctrl+Z is meant for the last tag, not for this field.
            if not self.text() and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._enter()
        elif event.key() == Qt.Key.Key_Escape:
            self._finish()
        elif event.key() == Qt.Key.Key_Down and not self.popup.isVisible():
            self._offer(self.text(), even_if_blank=True)
        else:
            super().keyPressEvent(event)

    def _offer(self, text: str, even_if_blank: bool = False) -> None:
        typed = text.strip()
        if not typed and not even_if_blank:
            self.popup.hide()
            return
        paths, key = completions(self._vocabulary(), typed), fold(typed)
        self._choices, lines = list(paths), [readable(path) for path in paths]
        names = [fold(name) for path in paths[:1] for name in (path, path.split(NESTING)[-1])]
        if typed and key not in map(fold, paths):
            place = len(paths) if any(name.startswith(key) for name in names) else 0
            self._choices.insert(place, typed)
            lines.insert(place, f"New tag “{readable(typed)}”")
        self._lines.setStringList(lines)
        self._completer.complete()
        self.popup.setCurrentIndex(self._completer.completionModel().index(0, 0))

    def _enter(self) -> None:
        line = self.popup.currentIndex().row() if self.popup.isVisible() else -1
        text = self._choices[line] if line >= 0 else self.text().strip()
        self._finish()
        if text:
            self.entered.emit(text)

    def _finish(self) -> None:
        self.popup.hide()
        self.clear()
        self.left.emit()
