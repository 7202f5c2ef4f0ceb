"""Fills the grid from the filter, and turns what is picked in it into the selection and query."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer

from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter, Order, Shelf
from desktop_app.errors import SlidekinError
from desktop_app.library import browsing, listing
from desktop_app.library.listing import Listing, tag_sought
from desktop_app.library.pictures import Spot
from desktop_app.ui.browse.page import ORDERS, SHELVES, BrowsePage, SearchField
from desktop_app.ui.commands import Command
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.tiles import typical_aspect
from desktop_app.ui.widgets.plain import STRETCH, row, slider
from desktop_app.ui.window import Window

TILE_WIDTHS = (64, 88, 112, 140, 176, 216, 264, 330)
_TYPING_MS = 150
# A larger selection is for tagging, not for searching with.
_EXAMPLES_UNASKED = 8
_SHAPE_SAMPLE = 25
_AMONG_HINT = "Ctrl-click the strays, then press T to tag the rest. Ctrl+M goes back to the map."
_ALBUM_HINT = "Ctrl+[ and Ctrl+] move the selection, and Del takes it out of the album."


def scope_of(filter: Filter) -> Filter:
    """The sidebar entry that a filter lies within."""
    return replace(filter, text="", order=Order.IMPORTED)


class Browser(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self.page = BrowsePage(window.tiles)
        self.grid = self.page.grid
        self.search = SearchField()
        self.size = slider("Thumbnail size", len(TILE_WIDTHS) - 1)
        self._listing, self._aspect = Listing(Filter()), 1.0
        self._afresh = True
        self._guessing = self._reveal_guesses = False
        self._reader = Reloader(window.tasks, self._plan, self._show, self._refuse, pool="listing")
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        window.add_page(self.page)
        self._fill_toolbar()
        self._connect()
        self._add_commands()
        self._follow_filter()

    def show(self, scope: Filter) -> None:
        """Show a shelf, tag, folder, case or album, keeping the search and the order."""
        filter = self._state.filter
        self._state.set_filter(replace(scope, text=filter.text, order=filter.order))

    def step_past_selection(self) -> None:
        """For an edit that takes the selection out of the grid."""
        ids = self.grid.ids
        others = np.flatnonzero(~np.isin(ids, self._state.selection))
        if len(others):
            following = min(int(np.searchsorted(others, self.grid.position)), len(others) - 1)
            self.grid.pick(int(others[following]))
        else:
            self.grid.clearSelection()

    def _fill_toolbar(self) -> None:
        window = self._window
        self.size.setFixedWidth(96)
        self.size.setValue(int(str(window.settings.value("layout/tile size", 3))))
        search = row(STRETCH, self.search, STRETCH)
        search.setStretch(1, 20)
        window.toolbar_search.addLayout(search)
        window.toolbar_view.addWidget(self.size)
        window.toolbar_view.addSpacing(10)

    def _connect(self) -> None:
        window, state, grid = self._window, self._state, self.grid
        grid.picked.connect(self._take_pick)
        grid.opened.connect(lambda: window.commands.run("view.open"))
        grid.menu_wanted.connect(lambda at: window.commands.pop_up("item", at))
        grid.zoomed.connect(self._resize_by)
        grid.typed.connect(lambda: window.status.say("To type a tag, press T first."))
        self.size.valueChanged.connect(self._shape_tiles)
        self.page.order.activated.connect(lambda place: self._sort(list(ORDERS)[place]))
        self.search.textChanged.connect(lambda: self._typing.start())
        self.search.left.connect(self._leave_search)
        self._typing.timeout.connect(self._apply_search)
        state.filter_changed.connect(self._follow_filter)
        state.selection_changed.connect(self._follow_selection)
        state.changed.connect(self._follow_change)
        state.edited.connect(self._reader.hurry)
        state.summary_changed.connect(self._describe)
        state.hide_names_changed.connect(self._follow_hide_names)
        window.page_changed.connect(self._follow_page)
        window.closing.connect(
            lambda: window.settings.setValue("layout/tile size", self.size.value())
        )

    def _add_commands(self) -> None:
        def at_home() -> bool:
            return self._window.page is self.page

        def sorter(order: Order) -> Command:
            return Command(
                f"view.order.{order.name}",
                ORDERS[order],
                lambda: self._sort(order),
                "View/Sort",
                30,
                checked=lambda: self._state.filter.order is order,
            )

        grid = self.grid
        self._window.commands.add(
            Command(
                "edit.all", "Select all", grid.selectAll, "Edit", 20, "Ctrl+A", enabled=at_home
            ),
            Command(
                "edit.none",
                "Select none",
                grid.clearSelection,
                "Edit",
                20,
                "Ctrl+Shift+A",
                enabled=at_home,
            ),
            Command("find.search", "Search", self._enter_search, "Find", 10, "Ctrl+F"),
            Command(
                "view.larger",
                "Larger thumbnails",
                lambda: self._resize_by(1),
                "View",
                30,
                "Ctrl++ | Ctrl+=",
                enabled=at_home,
            ),
            Command(
                "view.smaller",
                "Smaller thumbnails",
                lambda: self._resize_by(-1),
                "View",
                30,
                "Ctrl+-",
                enabled=at_home,
            ),
            *map(sorter, ORDERS),
            Command(
                "find.probable",
                "Also show untagged images that probably have this tag",
                self._toggle_guessing,
                "Find",
                10,
                "Ctrl+P",
                "auto-fix",
                enabled=self._can_guess,
                checked=lambda: self._guessing,
            ),
        )
        self._guess_button = self._window.commands.button("find.probable", text="Probable")
        self.page.actions_row.addWidget(self._guess_button)

    def _plan(self) -> Callable[[], tuple[Listing, float]]:
        library, state = self._window.library, self._state
        if self._afresh:
            read = partial(listing.read, library, state.filter, self._guessing)
        else:
            read = partial(listing.read_again, library, self._listing, state.selection)

        def with_shape() -> tuple[Listing, float]:
            found = read()
            first = browsing.items(library, found.ids[:_SHAPE_SAMPLE])
            return found, typical_aspect(first.values())

        return with_shape

    def _show(self, found: tuple[Listing, float]) -> None:
        shown, self._aspect = found
        moved, afresh = shown.filter != self._listing.filter, self._afresh
        self._listing, self._afresh = shown, False
        self.grid.show_ids(shown.ids, shown.unconfirmed)
        self._shape_tiles()
        if moved:
            self.grid.scrollToTop()
        self._follow_selection()
        if afresh and self._window.page is self.page:
            self.grid.reveal_current()
            # What cannot be seen must not be tagged.
            if len(self.grid.selection) != len(self._state.selection):
                self._select_as_grid()
        if self._reveal_guesses and len(shown.guesses):
            self.grid.scroll_to(len(shown.ids) - len(shown.guesses))
        self._reveal_guesses = False
        self._explain_emptiness()

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, SlidekinError):
            self._window.tasks.fail(error)
            return
        self._show((Listing(self._state.filter), self._aspect))
        self.page.empty.say("That search cannot be made", str(error))

    def _take_pick(self) -> None:
        self._select_as_grid()
        if 0 < len(self._state.selection) <= _EXAMPLES_UNASKED:
            self._state.find(*map(Spot, self._state.selection.tolist()))

    def _select_as_grid(self) -> None:
        ids, current = self.grid.selection, self.grid.current
        if current is None or current not in ids:
            current = int(ids[0]) if len(ids) else None
        self._state.select(Spot(current) if current else None, ids)

    def _follow_selection(self) -> None:
        state, grid = self._state, self.grid
        if not np.array_equal(grid.selection, state.selection):
            grid.select(state.selection, state.current.item if state.current else None)
            if self._window.page is self.page:
                grid.reveal_current()
        self._describe()

    def _follow_filter(self) -> None:
        filter = self._state.filter
        if filter.text != self.search.text():
            self.search.setText(filter.text)
        self.page.order.setCurrentText(ORDERS[filter.order])
        self._afresh = True
        self._reader.now()
        typing = self.search.hasFocus()
        self._window.go_home()
        self._follow_page()
        if typing:
            self.search.setFocus()

    def _follow_change(self, change: Change) -> None:
        if change != Change.SETTINGS:
            self._reader.soon()

    def _follow_page(self) -> None:
        if self._window.page is self.page:
            self._window.sidebar.mark(scope_of(self._state.filter))
            self.grid.reveal_current()
        self.size.setEnabled(self._window.page is self.page)

    def _follow_hide_names(self) -> None:
        if self._state.hide_names:
            self.search.clear()  # It may well be a name.
        self._shape_tiles()
        self._describe()

    def _enter_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _leave_search(self) -> None:
        self._apply_search()
        self._window.page.setFocus()

    def _apply_search(self) -> None:
        if self.search.text() != self._state.filter.text:
            self._state.set_filter(replace(self._state.filter, text=self.search.text()))

    def _can_guess(self) -> bool:
        return tag_sought(self._state.filter, self._state.vocabulary) is not None

    def _toggle_guessing(self) -> None:
        self._guessing = self._reveal_guesses = not self._guessing
        self._follow_filter()

    def _sort(self, order: Order) -> None:
        self._state.set_filter(replace(self._state.filter, order=order))

    def _resize_by(self, steps: int) -> None:
        self.size.setValue(self.size.value() + steps)

    def _shape_tiles(self) -> None:
        self.grid.set_tile_shape(TILE_WIDTHS[self.size.value()], self._aspect)

    def _describe(self) -> None:
        filter, selected = self._listing.filter, len(self.grid.selection)
        count = f"{self._listing.matches:,}" + (" found" if filter.text.strip() else "")
        if self._guessing and self._can_guess():
            count += f" · {len(self._listing.unconfirmed):,} probable"
        self._guess_button.setVisible(self._can_guess())
        self.page.title.setText(self._title(filter))
        self.page.count.setText(count + (f" · {selected:,} selected" if selected > 1 else ""))
        hint = _AMONG_HINT if filter.among else _ALBUM_HINT if filter.album else ""
        self.page.hint.setText(hint or SHELVES[filter.shelf][2])
        self.page.hint.setVisible(bool(self.page.hint.text()))
        self.page.order.setVisible(filter.album is None)

    def _title(self, filter: Filter) -> str:
        state, summary = self._state, self._state.summary
        if filter.tag in state.vocabulary:
            return readable(state.vocabulary[filter.tag].path)
        if filter.folder:
            return "Folder" if state.hide_names else filter.folder.name or str(filter.folder)
        if filter.case and summary:
            name = next((case.name for case in summary.cases if case.id == filter.case), "")
            return state.case_name(filter.case, name)
        if filter.album and summary:
            return next((album.name for album in summary.albums if album.id == filter.album), "")
        return "From the map" if filter.among else SHELVES[filter.shelf][0]

    def _explain_emptiness(self) -> None:
        filter, page = self._listing.filter, self.page
        had_focus = self.grid.hasFocus()
        page.body.setCurrentWidget(self.grid if len(self.grid.ids) else page.empty)
        if had_focus:
            self.grid.setFocus()
        if filter.text.strip():
            wider = "" if scope_of(filter) == Filter() else ", or choose All images on the left"
            page.empty.say("Nothing matches", f"Try fewer words{wider}.")
        elif filter.shelf is Shelf.UNTAGGED:
            page.empty.say("Everything is tagged", "Newly imported images will appear here.")
        elif filter.tag:
            page.empty.say("Nothing has this tag", "Select images and press T to tag them.")
        elif filter.album:
            page.empty.say("This album is empty", "Right-click images and choose Add to album.")
        else:
            page.empty.say("Nothing here", "Choose something else on the left, or import a folder.")
