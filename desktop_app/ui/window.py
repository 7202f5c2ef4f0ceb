"""The frame of the window, and the few services that every controller uses."""

import json
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QMimeData, QSettings, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from desktop_app.library.library import Library
from desktop_app.ui.commands import Commands
from desktop_app.ui.previews import Previews
from desktop_app.ui.sidebar import Sidebar
from desktop_app.ui.state import State
from desktop_app.ui.status_bar import StatusBar
from desktop_app.ui.tasks import Tasks
from desktop_app.ui.tiles import Tiles
from desktop_app.ui.viewer.viewer import Viewer
from desktop_app.ui.watch import CatalogWatch
from desktop_app.ui.widgets.banners import Banners
from desktop_app.ui.widgets.plain import column, frame, row
from desktop_app.ui.widgets.splitter import Splitter


def user_settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Slidekin", "window")


class Window(QMainWindow):
    page_changed = Signal()
    dropped = Signal(QMimeData)
    # The last moment to save, and to stop threads of one's own.
    closing = Signal()
    catalog_wanted = Signal(object)  # The Path of its folder.

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library = library
        self.settings = user_settings()
        self.tasks = Tasks(self)
        self.state = State(self)
        self.commands = Commands(self)
        self.watch = CatalogWatch(library, self.tasks, self.state)
        self.previews = Previews(library, self.tasks, self.state)
        self.tiles = Tiles(self.state, self.previews)

        self.sidebar = Sidebar()
        self.banners = Banners()
        self.pages = QStackedWidget()
        self.viewer = Viewer()
        self.status = StatusBar(self.tasks)
        self.panes = Splitter(Qt.Orientation.Vertical, [280, 0])
        self.columns = Splitter(Qt.Orientation.Horizontal, [220, 0, 370])
        self.toolbar_commands, self.toolbar_search, self.toolbar_view = row(), row(), row()
        self._without_panes: set[QWidget] = set()
        self._lay_out()

        state = self.state
        for signal in (
            state.selection_changed,
            state.filter_changed,
            state.query_changed,
            state.opened_changed,
            state.summary_changed,
            state.changed,
            self.page_changed,
            self.tasks.jobs_changed,
        ):
            signal.connect(self.commands.refresh)
        self.sidebar.menu_wanted.connect(self.commands.pop_up)

    def edit(
        self,
        operation: Callable[..., object],
        *arguments: object,
        done: Callable[[Any], object] | None = None,
    ) -> None:
        """Run `operation(library, *arguments)` behind, and tell every view what it changed."""
        self.watch.edit(lambda: operation(self.library, *arguments), done)

    def add_page(self, page: QWidget, *, panes: bool = True) -> None:
        """The first page added is home. `panes` keeps Tags and Similar beside it."""
        self.pages.addWidget(page)
        if not panes:
            self._without_panes.add(page)

    @property
    def page(self) -> QWidget:
        page = self.pages.currentWidget()
        assert page is not None
        return page

    def show_page(self, page: QWidget) -> None:
        self.panes.setVisible(page not in self._without_panes)
        if page is not self.page:
            self.pages.setCurrentWidget(page)
            self.sidebar.mark(page if page is not self.viewer else self.sidebar.marked)
            page.setFocus()
            self.page_changed.emit()

    def go_home(self) -> None:
        home = self.pages.widget(0)
        assert home is not None
        self.show_page(home)

    def finish(self) -> None:
        """Call once every controller has added its commands and panes."""
        self.commands.fill_menu_bar(self.menuBar())
        for command in self.commands:
            if command.toolbar:
                self.toolbar_commands.addWidget(self.commands.button(command.id, with_text=True))
        self.commands.refresh()
        self.resize(1360, 820)
        if self.settings.contains("layout/sizes"):
            self.restoreGeometry(self.settings.value("layout/window"))
            self.columns.wanted, self.panes.wanted = json.loads(
                str(self.settings.value("layout/sizes"))
            )
        elif self.screen().availableSize().height() < 900:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def remember_layout(self) -> None:
        self.settings.setValue("layout/window", self.saveGeometry())
        self.settings.setValue("layout/sizes", json.dumps([self.columns.wanted, self.panes.wanted]))
        self.settings.sync()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        if data.hasImage() or any(url.isLocalFile() for url in data.urls()):
            self._take_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self._take_as_copy(event)
        self.dropped.emit(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closing.emit()
        self.remember_layout()
        self.viewer.clear()
        event.accept()

    def _take_as_copy(self, event: QDropEvent) -> None:
        # After a move, the file manager would delete the original.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _lay_out(self) -> None:
        self.setAcceptDrops(True)
        self.setStatusBar(self.status)
        bar = row(
            self.toolbar_commands,
            self.toolbar_search,
            self.toolbar_view,
            margins=(8, 4, 8, 6),
            spacing=20,
        )
        bar.setStretch(1, 1)
        self.toolbar_commands.setSpacing(2)
        centre = column(self.banners, self.pages, spacing=0)
        centre.setStretch(1, 1)
        for place, part in enumerate((self.sidebar, frame("canvas", centre), self.panes)):
            self.columns.addWidget(part)
            self.columns.setStretchFactor(place, place == 1)
        self.sidebar.setMinimumWidth(150)
        self.panes.setMinimumWidth(310)
        whole = column(frame("toolbar", bar), self.columns, spacing=0)
        whole.setStretch(1, 1)
        self.setCentralWidget(frame("", whole))
