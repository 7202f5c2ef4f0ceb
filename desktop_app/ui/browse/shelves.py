"""Fills the sidebar with shelves, folders, cases, albums and tags, each with its count."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import QObject

from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.catalog.tags import Tag
from desktop_app.library.browsing import Folder, Group, Summary
from desktop_app.ui.browse.browser import Browser
from desktop_app.ui.browse.page import SHELVES
from desktop_app.ui.sidebar import Entry, Lazy, in_runs
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.window import Window

_ALWAYS_SHOWN = (Shelf.ALL, Shelf.UNTAGGED)
_FEW, _TAGS_SHOWN_OPEN = 8, 100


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
        cases = self._cases(summary.cases)
        albums = [
            self._entry(Filter(album=id), name, size, context="album")
            for id, name, size in summary.albums
        ]
        folders = self._folders(None, summary.folders)
        groups = [
            Entry("folders", "Folders", children=folders, starts_open=len(summary.folders) <= _FEW),
            Entry("cases", "Cases", len(summary.cases), children=cases),
            Entry("albums", "Albums", children=albums, starts_open=True),
            Entry("tags", "Tags", children=self._tags(summary), starts_open=True),
        ]
        self._sidebar.set_section(10, shelves)
        self._sidebar.set_section(40, [group for group in groups if group.children])
        tag_gone = filter.tag and filter.tag not in summary.vocabulary
        if tag_gone or filter.album not in (None, *(album.id for album in summary.albums)):
            self._browser.show(Filter())

    def _cases(self, cases: list[Group]) -> Lazy:
        def make(place: int) -> Entry:
            id, name, size = shown[place]
            return self._entry(Filter(case=id), self._state.case_name(id, name), size)

        shown = sorted(cases) if self._state.hide_names else cases
        return in_runs("cases", len(cases), make)

    def _folders(self, parent: str | None, folders: list[Folder]) -> Lazy:
        def make(place: int) -> Entry:
            folder, hidden = folders[place], self._state.hide_names
            title = f"Folder {place + 1}" if hidden else folder.name
            entry = self._entry(Filter(folder=folder.path), title, folder.size, context="folder")
            entry.tip = "" if hidden else folder.location
            entry.children = self._folders(folder.location, folder.children)
            return entry

        return in_runs(parent, len(folders), make)

    def _tags(self, summary: Summary) -> Lazy:
        nested: dict[int | None, list[Tag]] = defaultdict(list)
        for tag in summary.vocabulary.values():
            nested[tag.parent].append(tag)

        def make(parent: int | None, place: int) -> Entry:
            tag = nested[parent][place]
            count = summary.tag_counts[tag.id]
            entry = self._entry(Filter(tag=tag.id), tag.name, count, context="tag")
            entry.colour, entry.quiet = tag.colour, tag.filter_only
            entry.shortcut = str(tag.favourite or "")
            entry.tip = readable(tag.path) + ("\nFilter only: not learned" * tag.filter_only)
            entry.children = below(tag.id)
            entry.starts_open = len(summary.vocabulary) <= _TAGS_SHOWN_OPEN
            return entry

        def below(parent: int | None) -> Lazy:
            return in_runs(Filter(tag=parent), len(nested[parent]), partial(make, parent))

        return below(None)

    def _entry(
        self, scope: Filter, title: str, count: int, *, icon: str = "", context: str = ""
    ) -> Entry:
        return Entry(
            scope, title, count, icon, context=context, choose=lambda: self._browser.show(scope)
        )
