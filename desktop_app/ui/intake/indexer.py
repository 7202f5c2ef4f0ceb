"""Keeps indexing going behind the window, and asks before the one download."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.errors import NotSetUp, SlidekinError
from desktop_app.features.cards import Card
from desktop_app.library import browsing, encoders, indexing
from desktop_app.library.library import Library
from desktop_app.progress import Report
from desktop_app.ui.state import NO_IDS, Ids
from desktop_app.ui.tasks import Job
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window
from desktop_app.wording import counted

LANE = "indexing"
_BASIC = "Use the basic method"
_ABOUT_BASIC = "The basic method (DCT) needs no download, but its results are much weaker."


class Due(NamedTuple):
    items: Ids
    # The encoder, if it has yet to be downloaded.
    download: Card | None


def what_is_due(library: Library, retry: bool) -> Due:
    backlog, card = indexing.backlog(library, unreadable_too=retry), encoders.current(library)
    items = np.concatenate([backlog.whole, backlog.coarse])
    # With all indexed, as in a catalog from another computer, a box or a new file still needs it.
    needed = len(items) > 0 or library.roster().findable.any()
    return Due(items, card if needed and encoders.needs_download(card) else None)


class Indexer(QObject):
    """Whole images and the coarse pass. The fine pass is the slide tools' to run."""

    finished = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._library = window, window.library
        self.job: Job | None = None
        self._paused = self._asked = self._retry = False
        # What a whole run has left undone, such as a damaged slide, is not begun again unasked.
        self._tried = NO_IDS
        window.state.edited.connect(self._follow_edit)

    def run(self) -> None:
        """Index whatever is due, unless the user has paused it."""
        if not self._paused and not self.job:
            work = partial(what_is_due, self._library, self._retry)
            self._window.tasks.query(work, self._start, key=self, pool="backlog")

    def resume(self) -> None:
        """The user asked for it, so what failed before is tried again too."""
        self._paused, self._retry = False, True
        self.run()

    def change_encoder(self, card: Card, needs_download: bool) -> None:
        if not needs_download:
            self._adopt(card)
            return
        size = f"{card.download_bytes / 1e6:.0f} MB, licence: {card.licence}"
        dialogs.ask(
            self._window,
            f"Download {card.title}?",
            f"Slidekin uses this model to tell which images look alike. It comes from "
            f"huggingface.co, once ({size}). No image or tag ever leaves this computer.\n\n"
            + _ABOUT_BASIC,
            {"Download": partial(self._adopt, card), _BASIC: self._adopt_basic},
            dismiss="Not now",
        )

    def _follow_edit(self, change: Change) -> None:
        if change & Change.ITEMS:
            self.run()

    def _start(self, due: Due) -> None:
        tried, self._retry = NO_IDS if self._retry else self._tried, False
        self._window.banners.withdraw(LANE)
        if np.isin(due.items, tried).all():
            self._tried = due.items
            self.finished.emit()
        elif not due.download:
            self._tried = due.items
            self._launch("Indexing", self._index)
        if due.download:
            self._offer_download(due.download)

    def _index(self, report: Report) -> int:
        """Returns how many more files are unreadable now."""
        unreadable = partial(browsing.item_ids, self._library, Filter(Shelf.UNREADABLE))
        before = set(unreadable().tolist())
        indexing.index(self._library, report)
        return len(set(unreadable().tolist()) - before)

    def _launch(
        self, title: str, work: Callable[[Report], int | None], card: Card | None = None
    ) -> None:
        def finish(unreadable: int | None) -> None:
            self._window.watch.look()
            if unreadable:
                self._tell_unreadable(unreadable)
            if self.job is job:
                self.job = None
                self.run()

        def stop(error: Exception) -> None:
            if self.job is job:
                self.job = None
                self._stopped(error, card)

        self._window.tasks.discard(self)
        self.job = job = self._window.tasks.job(
            title, work, finish, stop, lane=LANE, resumable=not card
        )

    def _stopped(self, error: Exception, card: Card | None) -> None:
        window, self._paused = self._window, True
        text = "Indexing is paused, so some images cannot be found yet."
        window.banners.post(LANE, text, {"Resume": self.resume})
        self.finished.emit()
        if card and isinstance(error, SlidekinError):
            answers: dialogs.Answers = {
                "Try again": partial(self._adopt, card),
                _BASIC: self._adopt_basic,
            }
            heading = f"{card.title} could not be set up"
            cause = error.cause if isinstance(error, NotSetUp) else error
            dialogs.ask(window, heading, f"{cause}\n\n{_ABOUT_BASIC}", answers, dismiss="Not now")
        else:
            window.tasks.fail(error)

    def _offer_download(self, card: Card) -> None:
        ask = partial(self.change_encoder, card, True)
        text = "You can browse and tag now. Finding similar images needs a model."
        self._window.banners.post(LANE, text, {"Set it up…": ask})
        if not self._asked:
            self._asked = True
            ask()

    def _adopt_basic(self) -> None:
        self._adopt(encoders.named("dct"))

    def _adopt(self, card: Card) -> None:
        if self.job:
            self.job.cancel()
        self._paused, self._tried = False, NO_IDS
        self._window.banners.withdraw(LANE)
        self._launch(
            f"Setting up {card.title}", partial(encoders.choose, self._library, card), card
        )

    def _tell_unreadable(self, count: int) -> None:
        window = self._window

        def show() -> None:
            window.banners.withdraw("unreadable")
            window.state.set_filter(Filter(Shelf.UNREADABLE))

        text = f"{counted(count, 'file')} could not be read. The rest are indexed."
        window.banners.post("unreadable", text, {"Show why": show})
