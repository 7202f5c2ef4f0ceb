"""Making and ordering albums."""

import numpy as np
from PySide6.QtCore import QObject

from desktop_app.library import albums
from desktop_app.ui.browse.browser import Browser
from desktop_app.ui.commands import Command
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window
from desktop_app.wording import counted


class Albums(QObject):
    def __init__(self, window: Window, browser: Browser) -> None:
        super().__init__(window)
        self._window, self._state, self._browser = window, window.state, browser
        self._last_name = ""
        state, menu, on_items = window.state, "Edit/Album", ("item",)

        def in_album() -> bool:
            return state.filter.album is not None

        def members_selected() -> bool:
            return in_album() and len(state.selection) > 0 and window.page is browser.page

        window.commands.add(
            Command(
                "album.add",
                "Add to album…",
                self._add,
                menu,
                40,
                "Ctrl+B",
                enabled=lambda: len(state.selection) > 0,
                contexts=on_items,
            ),
            Command(
                "album.earlier",
                "Move earlier in the album",
                lambda: self._move(-1),
                menu,
                40,
                "Ctrl+[",
                enabled=members_selected,
                contexts=on_items,
            ),
            Command(
                "album.later",
                "Move later in the album",
                lambda: self._move(1),
                menu,
                40,
                "Ctrl+]",
                enabled=members_selected,
                contexts=on_items,
            ),
            Command(
                "album.take_out",
                "Take out of the album",
                self._take_out,
                menu,
                40,
                "Del",
                enabled=members_selected,
                contexts=on_items,
                within=browser.grid,
            ),
            Command(
                "album.rename",
                "Rename the album…",
                self._rename,
                menu,
                40,
                enabled=in_album,
                contexts=("album",),
            ),
            Command(
                "album.delete",
                "Delete the album",
                lambda: window.edit(albums.delete, state.filter.album),
                menu,
                40,
                enabled=in_album,
                contexts=("album",),
            ),
        )

    def _add(self) -> None:
        ids, summary = self._state.selection, self._state.summary

        def add(name: str) -> None:
            self._last_name = name
            self._window.edit(albums.add, name, ids)

        dialogs.ask_text(
            self._window,
            f"Add {counted(len(ids), 'image')} to an album",
            "Add",
            add,
            text=self._last_name,
            hint="A new name makes a new album. Albums keep their order, and are not learned from.",
            choices=[album.name for album in summary.albums] if summary else [],
        )

    def _move(self, by: int) -> None:
        ids, moving = self._browser.grid.ids, self._state.selection
        chosen = np.isin(ids, moving)
        others, place = ids[~chosen], max(int(chosen.argmax()) + by, 0)
        before = int(others[place]) if place < len(others) else None
        self._window.edit(albums.move, self._state.filter.album, moving, before)

    def _take_out(self) -> None:
        ids = self._state.selection
        self._browser.step_past_selection()
        self._window.edit(albums.take_out, self._state.filter.album, ids)

    def _rename(self) -> None:
        album, summary = self._state.filter.album, self._state.summary
        names = {each.id: each.name for each in summary.albums} if summary else {}
        dialogs.ask_text(
            self._window,
            "Rename the album",
            "Rename",
            lambda name: self._window.edit(albums.rename, album, name),
            text=names.get(album or 0, ""),
        )
