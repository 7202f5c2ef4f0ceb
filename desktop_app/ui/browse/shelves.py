"""Fills the sidebar with shelves, folders, cases, albums and tags, each with its count."""

from PySide6.QtCore import QObject

from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.library.browsing import Summary
from desktop_app.ui.browse.browser import Browser
from desktop_app.ui.browse.page import SHELVES
from desktop_app.ui.sidebar import Entry
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.window import Window

_ALWAYS_SHOWN = (Shelf.ALL, Shelf.UNTAGGED)
_FEW = 8


class Shelves(QObject):
    def __init__(self, window: Window, browser: Browser) -> None:
        super().__init__(window)
        self._sidebar, self._state, self._browser = window.sidebar, window.state, browser
        window.state.summary_changed.connect(self._fill)
        window.state.hide_names_changed.connect(self._fill)

    def _fill(self) -> None:
        summary, filter = self._state.summary, self._state.filter
        if summary is None:
            return
        shelves = [
            self._entry(Filter(shelf), title, summary.shelves[shelf], icon=icon)
            for shelf, (title, icon, _) in SHELVES.items()
            if shelf in _ALWAYS_SHOWN or summary.shelves[shelf] or shelf is filter.shelf
        ]
        cases = [
            self._entry(Filter(case=id), self._state.case_name(id, name), size)
            for id, name, size in (sorted if self._state.hide_names else list)(summary.cases)
        ]
        albums = [
            self._entry(Filter(album=id), name, size, context="album")
            for id, name, size in summary.albums
        ]
        folders = self._folders(summary)
        groups = [
            Entry("folders", "Folders", children=folders, starts_open=len(folders) <= _FEW),
            Entry("cases", "Cases", len(cases), children=cases),
            Entry("albums", "Albums", children=albums, starts_open=True),
            Entry("tags", "Tags", children=self._tags(summary), starts_open=True),
        ]
        self._sidebar.set_section(10, shelves)
        self._sidebar.set_section(40, [group for group in groups if group.children])
        tag_gone = filter.tag and filter.tag not in summary.vocabulary
        if tag_gone or filter.album not in (None, *(album.id for album in summary.albums)):
            self._browser.show(Filter())

    def _folders(self, summary: Summary) -> list[Entry]:
        hidden = self._state.hide_names
        roots: list[Entry] = []
        entries = {}
        for number, (path, name, parent, size) in enumerate(summary.folders, 1):
            title = f"Folder {number}" if hidden else name
            entries[path] = entry = self._entry(Filter(folder=path), title, size, context="folder")
            entry.tip = "" if hidden else str(path)
            (entries[parent].children if parent else roots).append(entry)
        return roots

    def _tags(self, summary: Summary) -> list[Entry]:
        roots: list[Entry] = []
        entries = {}
        for tag in summary.vocabulary.values():
            count = summary.tag_counts[tag.id]
            entries[tag.id] = entry = self._entry(
                Filter(tag=tag.id), tag.name, count, context="tag"
            )
            entry.colour, entry.starts_open = tag.colour, True
            entry.shortcut = str(tag.favourite or "")
            entry.quiet = tag.filter_only
            entry.tip = readable(tag.path) + ("\nFilter only: not learned" * tag.filter_only)
            (entries[tag.parent].children if tag.parent else roots).append(entry)
        return roots

    def _entry(
        self, scope: Filter, title: str, count: int, *, icon: str = "", context: str = ""
    ) -> Entry:
        return Entry(
            scope, title, count, icon, context=context, choose=lambda: self._browser.show(scope)
        )
