"""The upper right pane: what is selected, its tags, what is suggested for it, and its note."""

from PySide6.QtCore import QSizeF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea

from desktop_app.ui.state import State
from desktop_app.ui.tags.chips import TagField
from desktop_app.ui.widgets.flow import Flow
from desktop_app.ui.widgets.plain import STRETCH, ElidedLabel, column, frame, label, row, tooltip

_MOST_NOTE_LINES = 5


class NoteField(QPlainTextEdit):
    left = Signal()
    escaped = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="Write a note", tabChangesFocus=True)
        self.setAccessibleName("Note")
        self.document().setDocumentMargin(2)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit(QSizeF(0, 1))

    def _fit(self, size: QSizeF) -> None:
        """A plain text document gives its height in lines."""
        lines = min(max(round(size.height()), 1), _MOST_NOTE_LINES)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 18)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.left.emit()


class TagsPane(QScrollArea):
    def __init__(self, state: State) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(150)
        self.name = ElidedLabel(role="heading")
        self.facts = ElidedLabel(role="muted")
        self.buttons = row(spacing=0)
        self.trouble = label(role="warning", wrap=True)
        self.answers = Flow()
        self.field = TagField(lambda: state.vocabulary)
        self.chips = Flow()
        self.note = NoteField()
        self.rejections = Flow()
        self.rejections.setToolTip(tooltip("Click to let it be suggested again"))
        self.suggested = column(spacing=6)
        heading = row(column(self.name, self.facts, spacing=0), self.buttons)
        heading.setStretch(0, 1)
        # The field comes first, as a large selection has chips enough to fill the pane.
        parts = heading, self.trouble, self.answers, self.field, self.chips, self.note
        below = self.suggested, self.rejections
        layout = column(*parts, 2, *below, STRETCH, margins=(14, 10, 14, 8), spacing=7)
        self.setWidget(frame("", layout))
