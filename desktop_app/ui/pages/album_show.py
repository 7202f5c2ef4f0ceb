"""An album on the whole screen, for teaching: no names, and no tags until they are asked for."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog

from desktop_app.catalog.filters import Filter
from desktop_app.catalog.items import Item
from desktop_app.library import browsing
from desktop_app.library.library import Library
from desktop_app.ui.browse.browser import Browser
from desktop_app.ui.commands import Command
from desktop_app.ui.pages.key_hint import KeyHint
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.viewer.scale_bar import ScaleBar
from desktop_app.ui.widgets.plain import ElidedLabel, column, frame, label, row
from desktop_app.ui.window import Window


def showable(library: Library, album: int | None) -> list[Item]:
    items = browsing.each_item(library, browsing.item_ids(library, Filter(album=album)))
    return [item for item in items if item.status == "ok" and not item.private]


class Screen(QDialog):
    def __init__(self, window: Window, items: list[Item]) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self._state, self._items, self.position = window.state, items, 0
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Slidekin")
        self.canvas = Canvas()
        ScaleBar(self.canvas)
        self.place, self.tags = label(role="muted"), ElidedLabel(role="title")
        self.tags.setAlignment(Qt.AlignmentFlag.AlignCenter)
        hints = []
        for cap, words, keys, run in (
            ("←", "Back", "Left PgUp Backspace", partial(self._step, -1)),
            ("→", "Next", "Right PgDown Space", partial(self._step, 1)),
            ("T", "Tags", "T", self._toggle_tags),
            ("Esc", "Leave", "Esc F9", self.reject),
        ):
            hints.append(KeyHint(cap, words, run))
            for key in keys.split():
                QShortcut(QKeySequence(key), self).activated.connect(run)
        bar = row(self.place, self.tags, *hints, margins=(14, 4, 8, 4))
        bar.setStretch(1, 1)
        layout = column(self.canvas, frame("canvas", bar), spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.finished.connect(self.canvas.clear)
        window.closing.connect(self.reject)
        self._show()

    def _step(self, by: int) -> None:
        if 0 <= self.position + by < len(self._items):
            self.position += by
            self._show()

    def _show(self) -> None:
        item = self._items[self.position]
        self.canvas.show_picture(item.path, item.mpp, None)
        self.place.setText(f"{self.position + 1} of {len(self._items)}")
        self.tags.clear()

    def _toggle_tags(self) -> None:
        known, item = self._state.vocabulary, self._items[self.position]
        names = ", ".join(readable(known[tag].path) for tag in item.tags if tag in known)
        self.tags.setText("" if self.tags.text() else names or "No tags")


class AlbumShow(QObject):
    def __init__(self, window: Window, browser: Browser) -> None:
        super().__init__(window)
        self._window = window
        window.commands.add(
            Command(
                "album.show",
                "Show the album full screen",
                self._read,
                "View",
                70,
                "F9",
                "presentation-play",
                enabled=lambda: window.state.filter.album is not None,
                contexts=("album",),
            )
        )
        button = window.commands.button("album.show", text="Full screen")
        browser.page.actions_row.addWidget(button)
        button.hide()
        window.state.filter_changed.connect(
            lambda: button.setVisible(window.state.filter.album is not None)
        )

    def _read(self) -> None:
        window = self._window
        work = partial(showable, window.library, window.state.filter.album)
        window.tasks.query(work, self._begin, key=self)

    def _begin(self, items: list[Item]) -> None:
        if items:
            screen = Screen(self._window, items)
            screen.setModal(True)
            screen.showFullScreen()
        else:
            self._window.status.say("Nothing to show. Private and missing images are left out.")
