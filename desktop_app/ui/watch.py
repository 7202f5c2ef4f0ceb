"""The one path for edits, and the watch on changes made by background work or other programs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from desktop_app.catalog.catalog import Revisions
from desktop_app.catalog.changes import TEACHES, Change
from desktop_app.library import browsing
from desktop_app.library.library import Library
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.state import State
from desktop_app.ui.tasks import Tasks

_POLL_MS = 400
# Counting a huge catalog over and over would take the time that indexing needs.
_LONGEST_REST_MS = 15_000


class CatalogWatch(QObject):
    def __init__(self, library: Library, tasks: Tasks, state: State) -> None:
        super().__init__(state)
        self._library, self._tasks, self._state = library, tasks, state
        self._seen = library.catalog.revisions()
        self._revisions = Reloader(tasks, lambda: library.catalog.revisions, self._broadcast)
        self._vocabulary = Reloader(
            tasks, lambda: partial(browsing.vocabulary, library), state.set_vocabulary
        )
        self._summary = Reloader(
            tasks,
            lambda: partial(browsing.summary, library, state.summary),
            state.set_summary,
            pool="counts",
            longest_rest_ms=_LONGEST_REST_MS,
        )
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self.look)
        self._poll.start()
        state.edited.connect(self._summary.hurry)
        self._vocabulary.now()
        self._summary.now()

    def look(self) -> None:
        self._revisions.soon()

    def edit(self, write: Callable[[], object], done: Callable[..., object] | None) -> None:
        def work() -> tuple[object, Revisions]:
            return write(), self._library.catalog.revisions()

        def finish(outcome: tuple[object, Revisions]) -> None:
            result, revisions = outcome
            change = self._broadcast(revisions)
            self._state.edited.emit(result if isinstance(result, Change) else change)
            if done:
                done(result)

        self._tasks.write(work, finish)

    def _broadcast(self, revisions: Revisions) -> Change:
        change = Change.NOTHING
        for subject, number in revisions.items():
            if number > self._seen[subject]:
                self._seen[subject] = number
                change |= subject
        if change & Change.TAGS:
            self._vocabulary.soon()
        if change & (TEACHES | Change.ALBUMS):
            self._summary.soon()
        if change:
            self._state.changed.emit(change)
        return change
