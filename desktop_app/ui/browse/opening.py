"""Opens things in the viewer, steps through the grid there, and comes back."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from desktop_app.catalog.changes import Change
from desktop_app.catalog.items import Item
from desktop_app.library import browsing
from desktop_app.library.pictures import Spot
from desktop_app.ui.browse.browser import Browser
from desktop_app.ui.commands import Command
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.widgets.plain import STRETCH, ElidedLabel, row
from desktop_app.ui.window import Window


class Opening(QObject):
    def __init__(self, window: Window, browser: Browser) -> None:
        super().__init__(window)
        self._window, self._state, self._browser = window, window.state, browser
        self._came_from: QWidget = browser.page
        self._item: Item | None = None
        self._showing: tuple | None = None
        self._reader = Reloader(window.tasks, self._plan, self._show)
        self._name = ElidedLabel(role="heading")
        self._add_commands()
        window.add_page(window.viewer)
        back = window.commands.button("view.back", text="Back")
        previous, following = map(window.commands.button, ("view.previous", "view.next"))
        heading = row(back, previous, following, 6, self._name, STRETCH, spacing=0)
        window.viewer.heading.addLayout(heading)
        browser.grid.picked.connect(self._follow_pick)
        self._state.opened_changed.connect(self._follow_opened)
        self._state.changed.connect(self._follow_change)
        self._state.hide_names_changed.connect(self._follow_hide_names)
        window.page_changed.connect(self._follow_page)

    def _add_commands(self) -> None:
        window, state, browser = self._window, self._state, self._browser
        grid = browser.grid

        window.commands.add(
            Command(
                "view.open",
                "Open",
                lambda: state.open(state.current),
                "View",
                10,
                "Return | Enter",
                enabled=lambda: state.current is not None and state.opened is None,
                contexts=("item",),
                within=grid,
            ),
            Command(
                "view.back",
                "Back to the thumbnails",
                lambda: state.open(None) if state.opened else window.go_home(),
                "View",
                10,
                "Esc",
                "view-grid-outline",
                enabled=lambda: window.page is not browser.page and window.sidebar.isVisible(),
            ),
            Command(
                "view.previous",
                "Previous image",
                lambda: self._step(-1),
                "View",
                10,
                "PgUp",
                "chevron-left",
                enabled=lambda: self._can_step(-1),
            ),
            Command(
                "view.next",
                "Next image",
                lambda: self._step(1),
                "View",
                10,
                "PgDown",
                "chevron-right",
                enabled=lambda: self._can_step(1),
            ),
        )

    def _can_step(self, by: int) -> bool:
        opened, among, grid = self._state.opened, self._state.opened_among, self._browser.grid
        if opened and opened in among:
            return 0 <= among.index(opened) + by < len(among)
        from_grid = opened is not None and self._came_from is self._browser.page
        return from_grid and grid.position >= 0 and 0 <= grid.position + by < len(grid.ids)

    def _step(self, by: int) -> None:
        opened, among, grid = self._state.opened, self._state.opened_among, self._browser.grid
        if opened and opened in among:
            self._state.open(among[among.index(opened) + by], among)
        else:
            grid.pick(grid.position + by)

    def _follow_pick(self) -> None:
        if self._state.opened:
            self._state.open(self._state.current)

    def _follow_opened(self) -> None:
        window, state = self._window, self._state
        self._showing = None
        self._reader.now()
        if state.opened:
            if window.page is not window.viewer:
                self._came_from = window.page
            window.show_page(window.viewer)
            return
        window.viewer.clear()
        if state.current and state.current.rect:
            state.select(Spot(state.current.item))
        if window.page is window.viewer:
            window.show_page(self._came_from)

    def _follow_page(self) -> None:
        if self._state.opened and self._window.page is not self._window.viewer:
            self._state.open(None)

    def _follow_change(self, change: Change) -> None:
        if change & Change.ITEMS:
            self._reader.soon()

    def _follow_hide_names(self) -> None:
        if self._item and self._state.opened:
            self._show(self._item)

    def _plan(self) -> Callable[[], Item] | None:
        spot = self._state.opened
        return (lambda: browsing.item(self._window.library, spot.item)) if spot else None

    def _show(self, item: Item) -> None:
        state, spot = self._state, self._state.opened
        assert spot is not None
        self._item = item
        self._name.setText(state.name_of(item))
        if item.private and state.hide_names:
            state.open(None)
            self._window.status.say("Private images are not shown while names are hidden.")
        elif (showing := (item.path, item.content, item.mpp, item.missing)) != self._showing:
            self._showing = showing
            self._window.viewer.show_picture(item.path, item.mpp, spot.rect)
