"""Trains by itself shortly after edits, and thoroughly when asked."""

from PySide6.QtCore import QObject, QTimer

from desktop_app.catalog.changes import TEACHES, Change
from desktop_app.errors import SlidekinError
from desktop_app.library import training
from desktop_app.library.training import Effort, Trained
from desktop_app.progress import Report
from desktop_app.ui.commands import Command
from desktop_app.ui.intake.indexer import Indexer
from desktop_app.ui.tasks import Job
from desktop_app.ui.widgets.plain import label, tooltip
from desktop_app.ui.window import Window
from desktop_app.wording import counted

PAUSE_MS = 1200
_WHILE_INDEXING_MS = 20_000


class Trainer(QObject):
    def __init__(self, window: Window, indexer: Indexer) -> None:
        super().__init__(window)
        self._window, self._indexer = window, indexer
        self._job: Job | None = None
        self._waiting: Effort | None = None
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self.train)
        self.summary = label(role="muted")
        self.summary.setContentsMargins(0, 0, 10, 0)
        window.status.addPermanentWidget(self.summary)
        window.state.edited.connect(self._follow_edit)
        window.state.changed.connect(self._follow_change)
        indexer.finished.connect(self.train)
        window.commands.add(
            Command(
                "tags.train",
                "Train on the tags now",
                lambda: self.train(Effort.THOROUGH),
                "Tags",
                30,
                "Ctrl+R",
                "school-outline",
                toolbar="Train",
            ),
            Command(
                "tags.retrain",
                "Train again from nothing",
                lambda: self.train(Effort.AFRESH),
                "Tags",
                30,
            ),
        )

    def train(self, effort: Effort = Effort.ROUTINE) -> None:
        library = self._window.library

        def work(report: Report) -> Trained:
            trained = training.train(library, report, effort)
            training.warm_up(library)
            return trained

        def finish(trained: Trained) -> None:
            self._show(trained, asked=effort > Effort.ROUTINE)
            self._window.state.learned.emit()
            self._go_on()

        def stop(error: Exception) -> None:
            self._job = self._waiting = None
            if isinstance(error, SlidekinError) and effort == Effort.ROUTINE:
                # Nobody asked, and it would interrupt again after every tag.
                self.summary.setText("Learning has stopped. Press Train to see why.")
            else:
                self._window.tasks.fail(error)

        self._pause.stop()
        if self._job:
            self._waiting = max(effort, self._waiting or effort)
        else:
            self._job = self._window.tasks.job("Learning", work, finish, stop, lane="training")

    def _go_on(self) -> None:
        waiting, self._job, self._waiting = self._waiting, None, None
        if waiting:
            self.train(waiting)

    def _follow_edit(self, change: Change) -> None:
        if change & TEACHES:
            self._pause.start(PAUSE_MS)

    def _follow_change(self, change: Change) -> None:
        if change & TEACHES and not self._pause.isActive():
            self._pause.start(_WHILE_INDEXING_MS if self._indexer.job else PAUSE_MS)

    def _show(self, trained: Trained, asked: bool) -> None:
        detail = f"{counted(trained.tags, 'different tag')} on {counted(trained.items, 'image')}"
        self.summary.setText(
            f"Learned from {counted(trained.taggings, 'tag')}" if trained.tags else ""
        )
        self.summary.setToolTip(tooltip(detail))
        if asked and trained.tags:
            self._window.status.say(f"Up to date with {detail}.")
        elif asked:
            self._window.status.say("There is nothing to learn from yet. Tag a few images first.")
