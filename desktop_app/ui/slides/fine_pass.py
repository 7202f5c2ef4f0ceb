"""The fine pass as a job that pauses, resumes after a restart, and gives way to imports."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Qt, Signal

from desktop_app.library import encoders, indexing
from desktop_app.library.library import Library
from desktop_app.progress import Cancelled, Report
from desktop_app.ui.intake.indexer import LANE
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.tasks import Job
from desktop_app.ui.window import Window

_PAUSED = "slides/detail_paused"


class FinePass(QObject):
    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._tasks = window, window.tasks
        self.paused = bool(window.settings.value(_PAUSED, False, bool))
        # How many items are in line.
        self.waiting = 0
        self._first: int | None = None
        self._job: Job | None = None
        self._stepping_aside = False
        self._counter = Reloader(self._tasks, lambda: self._count, self._take_count)
        self._tasks.jobs_changed.connect(self._follow_jobs, Qt.ConnectionType.QueuedConnection)
        self._counter.now()

    def add(self, ids: Iterable[int], first: int | None = None) -> None:
        def start(_: object) -> None:
            if first not in (None, self._first):
                self._first = first
                self._step_aside()
            self.resume()

        self._window.edit(indexing.ask_for_detail, ids, done=start)

    def pause(self) -> None:
        self._set_paused(True)
        self._step_aside()

    def resume(self) -> None:
        self._set_paused(False)
        self._counter.now()

    def give_up(self) -> None:
        """What has been indexed is kept."""

        def empty_line(library: Library) -> None:
            indexing.ask_for_detail(library, indexing.backlog(library).fine, wanted=False)

        self._window.edit(empty_line, done=lambda _: self._counter.now())

    def _set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._window.settings.setValue(_PAUSED, paused)
        self.changed.emit()

    def _count(self) -> int:
        library = self._window.library
        if encoders.needs_download(encoders.current(library)):
            return 0  # Indexing would fetch the model, and the user has not been asked.
        return len(indexing.backlog(library).fine)

    def _take_count(self, waiting: int) -> None:
        if waiting != self.waiting:
            self.waiting = waiting
            self.changed.emit()
        if waiting and not (self.paused or self._job or self._lane_is_wanted):
            self._stepping_aside = False
            self._job = self._tasks.job(
                "Indexing in detail", self._run, self._end, self._end, lane=LANE, resumable=True
            )

    @property
    def _lane_is_wanted(self) -> bool:
        return any(job.lane == LANE and job is not self._job for job in self._tasks.jobs)

    def _follow_jobs(self) -> None:
        if self._lane_is_wanted:
            self._step_aside()
        elif self._job is None:
            self._counter.soon()

    def _step_aside(self) -> None:
        if self._job and not self._job.cancelled:
            self._stepping_aside = True
            self._job.cancel()

    def _run(self, report: Report) -> None:
        library = self._window.library
        before = set(indexing.backlog(library).fine.tolist())
        indexing.index_detail(library, report, self._first)
        if stuck := before.intersection(indexing.backlog(library).fine.tolist()):
            # They carry their reason. Left in line, they would be tried for ever.
            indexing.ask_for_detail(library, stuck, wanted=False)

    def _end(self, error: Exception | None) -> None:
        self._job = None
        if error and not (isinstance(error, Cancelled) and self._stepping_aside):
            self._set_paused(True)
            self._tasks.fail(error)
        self._window.state.learned.emit()
        self.changed.emit()
        self._counter.now()
