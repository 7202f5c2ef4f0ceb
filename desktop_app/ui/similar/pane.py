"""The lower right pane: the query, how it is steered, and its results."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QStackedLayout, QWidget

from desktop_app.library.finding import Scope
from desktop_app.ui.similar.results import Results
from desktop_app.ui.state import State
from desktop_app.ui.tiles import Tiles
from desktop_app.ui.widgets.plain import (
    STRETCH,
    QuietChoice,
    column,
    frame,
    icon_button,
    label,
    row,
    slider,
)

SCOPES: dict[Scope, str] = {
    "all": "All cases",
    "other-cases": "Other cases",
    "same-case": "Same case",
}
APPEARANCE_STEPS = 10
EXAMPLE_SIDE = 28


class SimilarPane(QWidget):
    def __init__(self, state: State, tiles: Tiles) -> None:
        super().__init__()
        self.setMinimumHeight(180)
        self.title = label("Similar", "heading")
        self.examples = row(spacing=3)
        self.scope = QuietChoice("Where to search", SCOPES.values())
        self.history = row(spacing=0)

        self.automatic = QCheckBox("Automatic")
        self.appearance = slider("From same tags to looks alike", APPEARANCE_STEPS)
        self.appearance.setValue(APPEARANCE_STEPS // 2)
        self.within = QCheckBox("Only among the images in the grid")
        ends = label("Same tags", "small muted"), label("Looks alike", "small muted")
        balance = row(ends[0], self.appearance, ends[1], 4, self.automatic)
        self.options = frame("", column(balance, self.within, margins=(14, 2, 12, 6), spacing=4))
        self.options.hide()
        self.options_button = icon_button(
            "tune-variant",
            "Search options",
            lambda: self.options.setVisible(self.options.isHidden()),
        )
        self.options_button.setCheckable(True)

        self.marks = row(spacing=3)
        self.marks_bar = frame("", row(self.marks, STRETCH, margins=(11, 0, 10, 2)))
        self.coverage = label(role="small muted", wrap=True)
        self.coverage.setContentsMargins(14, 0, 14, 4)
        self.results = Results(state, tiles)
        self.hint = label(role="muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.hint.setContentsMargins(14, 2, 14, 0)
        self.body = QStackedLayout()
        self.body.addWidget(self.hint)
        self.body.addWidget(self.results)

        tools = self.scope, self.options_button, self.history
        heading = row(
            self.title, 6, self.examples, STRETCH, *tools, margins=(14, 6, 6, 2), spacing=0
        )
        heading.addStrut(EXAMPLE_SIDE)
        layout = column(heading, self.options, self.marks_bar, self.coverage, self.body, spacing=0)
        layout.setStretchFactor(self.body, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.results)
