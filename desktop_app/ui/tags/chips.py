"""A tag as a chip, and the field in which tags are typed."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from desktop_app.catalog.tags import NESTING, Tag, Vocabulary
from desktop_app.catalog.text import fold, natural
from desktop_app.ui import theme
from desktop_app.ui.widgets.plain import icon_button, tooltip

_CROSS, _DOT, _EDGE = 20, 13, 10
_COMPLETIONS, _LINES_SHOWN = 50, 8
_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter


def readable(path: str) -> str:
    return path.replace(NESTING, " › ")


def by_name(tags: Iterable[Tag]) -> dict[str, Tag]:
    """For a list in which typing the start of a tag's own name goes to it."""
    titled = {}
    for tag in sorted(tags, key=lambda tag: natural(tag.name)):
        above = tag.path.rpartition(NESTING)[0]
        titled[f"{tag.name}  (in {readable(above)})" if above else tag.name] = tag
    return titled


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
    found.sort(key=lambda each: (fold(each[1]) != key, each[0] != key, not each[0].startswith(key)))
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
        # Drawn over the window. A popup would take the keyboard, and return it too late.
        self.offers = QListWidget(self)
        self.offers.setAccessibleName("Completions")
        self.offers.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.offers.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.offers.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.offers.setFocusProxy(self)
        self.offers.hide()
        self.offers.clicked.connect(self._enter)
        self.textEdited.connect(lambda text: self._offer() if text.strip() else self.offers.hide())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.key() in (Qt.Key.Key_Escape, *_ENTER):
                event.accept()
                return True
            # With nothing typed, Ctrl+Z is meant for the last tag, not for this field.
            if not self.text() and event.matches(QKeySequence.StandardKey.Undo):
                return False
        completing = event.type() == QEvent.Type.KeyPress and self.offers.isVisible()
        if completing and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Tab:
            self.setText(self._chosen())
            self._offer()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER:
            self._enter()
        elif event.key() == Qt.Key.Key_Escape:
            self._finish()
        elif event.key() not in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            super().keyPressEvent(event)
        elif self.offers.isVisible():
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self.offers.setCurrentRow((self.offers.currentRow() + step) % self.offers.count())
        else:
            self._offer()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.offers.hide()

    def _offer(self) -> None:
        typed, offers = self.text().strip(), self.offers
        paths, key = completions(self._vocabulary(), typed), fold(typed)
        lines = [(readable(path), path) for path in paths]
        names = [fold(path.split(NESTING)[-1]) for path in paths]
        # A nested tag's own name means that tag, where no other has it.
        if typed and key not in map(fold, paths) and names.count(key) != 1:
            fits = paths and (names[0].startswith(key) or fold(paths[0]).startswith(key))
            lines.insert(len(lines) if fits else 0, (f"New tag “{readable(typed)}”", typed))
        offers.clear()
        for text, path in lines:
            QListWidgetItem(text, offers).setData(Qt.ItemDataRole.UserRole, path)
        offers.setCurrentRow(0)
        offers.setParent(self.window())
        height = min(len(lines), _LINES_SHOWN) * offers.sizeHintForRow(0) + 2 * offers.frameWidth()
        corner = self.mapTo(self.window(), QPoint(0, self.height() + 2))
        offers.setGeometry(QRect(corner, QSize(self.width(), height)))
        offers.setVisible(bool(lines))
        offers.raise_()

    def _chosen(self) -> str:
        if self.offers.isVisible():
            return self.offers.currentItem().data(Qt.ItemDataRole.UserRole)
        return self.text().strip()

    def _enter(self) -> None:
        text = self._chosen()
        self._finish()
        if text:
            self.entered.emit(text)

    def _finish(self) -> None:
        self.offers.hide()
        self.clear()
        self.left.emit()
