"""The catalog's record of the picture in the viewer, from when its pixels are on screen."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from desktop_app.catalog.changes import Change
from desktop_app.catalog.items import Item
from desktop_app.library import browsing
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.window import Window


class OnView(QObject):
    # Another picture is on screen, or none, or this one's record changed.
    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.item: Item | None = None
        self._record: Item | None = None
        self._reader = Reloader(window.tasks, self._plan, self._take)
        window.state.opened_changed.connect(self._follow_opened)
        window.state.changed.connect(self._follow_change)
        window.viewer.canvas.changed.connect(self._settle)

    def is_open(self) -> bool:
        return self.item is not None

    def _follow_opened(self) -> None:
        self._settle()
        self._reader.now()

    def _follow_change(self, change: Change) -> None:
        if change & Change.ITEMS:
            self._reader.soon()

    def _plan(self) -> Callable[[], Item] | None:
        spot = self._window.state.opened
        return (lambda: browsing.item(self._window.library, spot.item)) if spot else None

    def _take(self, item: Item) -> None:
        self._record = item
        self._settle()

    def _settle(self) -> None:
        record, spot, canvas = self._record, self._window.state.opened, self._window.viewer.canvas
        shown = record and spot and (record.id, record.path) == (spot.item, canvas.path)
        item = record if shown and canvas.bounds else None
        if item != self.item:
            self.item = item
            self.changed.emit()
            self._window.commands.refresh()
