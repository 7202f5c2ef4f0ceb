"""Answers the query in the Similar pane."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject

from desktop_app.catalog.changes import Change
from desktop_app.errors import SlidekinError
from desktop_app.library import browsing, finding
from desktop_app.library.finding import Answer, Query
from desktop_app.library.library import Library
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.similar.grouping import Group, grouped
from desktop_app.ui.similar.pane import APPEARANCE_STEPS, SCOPES, SimilarPane
from desktop_app.ui.tiles import typical_aspect
from desktop_app.ui.window import Window
from desktop_app.wording import counted

_RESULTS, _RESULTS_A_CASE = 90, 9
_INVITATION = "Click an image to see those like it. You can also drop or paste a picture here."


class Found(NamedTuple):
    query: Query
    answer: Answer
    groups: list[Group]
    aspect: float


def search(library: Library, query: Query) -> Found:
    per_case = 0 if query.scope == "same-case" else _RESULTS_A_CASE
    answer = finding.similar(library, query, _RESULTS, per_case)
    items = browsing.items(library, {hit.item for hit in answer.hits})
    aspect = 1.0 if any(hit.rect for hit in answer.hits) else typical_aspect(items.values())
    return Found(query, answer, grouped(answer, items), aspect)


class Finder(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self.pane = pane = SimilarPane(window.state, window.tiles)
        # What the pane shows.
        self.found: Found | None = None
        self._reader = Reloader(window.tasks, self._plan, self._show, self._fail, pool="searches")
        window.panes.addWidget(pane)
        window.panes.setStretchFactor(1, 1)
        state = self._state
        pane.results.opened.connect(lambda spot: state.open(spot, pane.results.spots))
        pane.scope.activated.connect(lambda place: self._alter(scope=list(SCOPES)[place]))
        pane.appearance.valueChanged.connect(self._take_appearance)
        pane.automatic.clicked.connect(self._take_automatic)
        pane.within.clicked.connect(self._follow_filter)
        state.filter_changed.connect(self._follow_filter)
        state.query_changed.connect(self._follow_query)
        state.summary_changed.connect(self._offer_scopes)
        state.edited.connect(self._follow_edit)
        state.learned.connect(self._refresh)
        state.changed.connect(self._retry)
        self._reader.slow.connect(self._admit_searching)
        self._follow_query()

    def _alter(self, **fields: Any) -> None:
        self._state.set_query(replace(self._state.query, **fields))

    def _take_appearance(self, value: int) -> None:
        self._alter(appearance=value / APPEARANCE_STEPS)

    def _take_automatic(self, automatic: bool) -> None:
        self._alter(
            appearance=None if automatic else self.pane.appearance.value() / APPEARANCE_STEPS
        )

    def _follow_filter(self) -> None:
        self._alter(within=self._state.filter if self.pane.within.isChecked() else None)

    def _offer_scopes(self) -> None:
        summary = self._state.summary
        self.pane.scope.setVisible(
            bool(summary and summary.cases) or self._state.query.scope != "all"
        )

    def _follow_query(self) -> None:
        pane, query = self.pane, self._state.query
        pane.scope.setCurrentText(SCOPES[query.scope])
        pane.automatic.setChecked(query.appearance is None)
        pane.within.setChecked(query.within is not None)
        self._offer_scopes()
        self._reader.now()
        if not query.examples:
            self._explain(_INVITATION)
        elif not self.found:
            self._explain("Searching…")

    def _admit_searching(self) -> None:
        if self.found and self.found.query.examples != self._state.query.examples:
            self._explain("Searching…")

    def _follow_edit(self, change: Change) -> None:
        if change & Change.ITEMS:
            self._reader.now()  # What has been made private or removed must go at once.
        elif change & (Change.MARKS | Change.TAGS | Change.REGIONS):
            self._refresh()
            self._reader.hurry()

    def _refresh(self) -> None:
        """The list holds still while the user is going through it."""
        opened = self._state.opened
        if not (self.found and opened in self.pane.results.spots):
            self._reader.soon()

    def _retry(self) -> None:
        if not self.found:
            self._reader.soon()

    def _plan(self) -> Callable[[], Found] | None:
        query = self._state.query
        return partial(search, self._window.library, query) if query.examples else None

    def _show(self, found: Found) -> None:
        pane, query, coverage = self.pane, found.query, found.answer.coverage
        if found.groups:
            afresh = not self.found or self.found.query != query
            pane.results.show_groups(found.groups, found.aspect, afresh=afresh)
            pane.body.setCurrentWidget(pane.results)
            self.found = found
        elif query.within or query.scope != "all":
            self._explain("Nothing was found there. Try a wider search.")
        else:
            self._explain("Nothing to compare it with yet. Results appear as images are indexed.")
        notes = (
            ["Only among the images in the grid"]
            if query.within and pane.options.isHidden()
            else []
        )
        if coverage:
            slides = counted(coverage.slides, "slide")
            notes.append(f"Searched {coverage.searched:,} of {slides} at this magnification")
        pane.coverage.setText(" · ".join(notes))
        pane.coverage.setVisible(bool(notes))
        self._window.commands.refresh()

    def _fail(self, error: Exception) -> None:
        if isinstance(error, SlidekinError):
            self._explain(str(error))
        else:
            self._explain("This search failed.")
            self._window.tasks.fail(error)

    def _explain(self, text: str) -> None:
        self.found = None
        self.pane.results.show_groups([], 1.0, afresh=True)
        self.pane.coverage.hide()
        self.pane.hint.setText(text)
        self.pane.body.setCurrentWidget(self.pane.hint)
