"""The home page: a heading, and the grid or the reason why it is empty."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStackedLayout, QWidget

from desktop_app.catalog.filters import Order, Shelf
from desktop_app.ui import theme
from desktop_app.ui.browse.grid import Grid
from desktop_app.ui.tiles import Tiles
from desktop_app.ui.widgets.empty import EmptyPane
from desktop_app.ui.widgets.plain import (
    STRETCH,
    ElidedLabel,
    QuietChoice,
    column,
    frame,
    label,
    row,
    tooltip,
)

ORDERS = {
    Order.IMPORTED: "As imported",
    Order.LAST_IMPORTED: "Last imported first",
    Order.NAME: "By name",
    Order.CASE: "By case",
    Order.NEWEST_FILE: "Newest file first",
}
# The title, icon and explanation of each shelf.
SHELVES = {
    Shelf.ALL: ("All images", "image-multiple-outline", ""),
    Shelf.UNTAGGED: ("Untagged", "tag-off-outline", ""),
    Shelf.SLIDES: ("Slides", "microscope", ""),
    Shelf.MISSING: (
        "Missing",
        "link-variant-off",
        "Their tags are safe. Plug the drive in and press F5, or import the folder they moved to.",
    ),
    Shelf.UNREADABLE: (
        "Unreadable",
        "image-broken-variant",
        "Select a file to see the whole reason. Once it is mended, press F5.",
    ),
    Shelf.PARTLY_READ: (
        "Partly read",
        "alert-outline",
        "These can be used, but something in each could not be read. Select one to see what.",
    ),
    Shelf.LOOKS_CHANGED: (
        "Changed",
        "file-question-outline",
        "These files look different from when they were tagged. Select each to keep or clear its "
        "tags; until then nothing is learned from them.",
    ),
    Shelf.PRIVATE: ("Private", "lock-outline", "These stay out of results and exported pictures."),
    Shelf.REMOVED: (
        "Removed",
        "delete-outline",
        "Their files are untouched and their tags are kept. Right-click to restore them.",
    ),
}


class SearchField(QLineEdit):
    left = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="Search tags, cases, file names and notes")
        self.setAccessibleName("Search")
        self.setClearButtonEnabled(True)
        self.setMaximumWidth(520)
        self.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.setToolTip(
            tooltip(
                "Combine words with AND, OR, NOT and brackets.\n"
                "Begin a word with tag:, case:, name: or note: to look only there."
            )
        )

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() == Qt.Key.Key_Escape)
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.left.emit()
        else:
            super().keyPressEvent(event)


class BrowsePage(QWidget):
    def __init__(self, tiles: Tiles) -> None:
        super().__init__()
        self.grid = Grid(tiles)
        self.empty = EmptyPane()
        self.title = ElidedLabel(role="heading")
        self.count = label(role="muted")
        self.hint = label(role="muted", wrap=True)
        self.hint.setContentsMargins(14, 0, 14, 6)
        self.order = QuietChoice("Order", ORDERS.values())
        # For buttons that go with what is being shown.
        self.actions_row = row(spacing=2)
        parts = self.title, self.count, STRETCH, self.actions_row, self.order
        heading = row(*parts, margins=(14, 4, 10, 0), spacing=8)
        heading.addStrut(30)
        self.body = QStackedLayout()
        self.body.addWidget(self.grid)
        self.body.addWidget(self.empty)
        top = frame("canvas", column(heading, self.hint, spacing=2))
        layout = column(top, self.body, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.grid)
