"""Work off the main thread. Each purpose has its own pool, so that none waits for another."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from desktop_app.progress import Cancelled, Report

T = TypeVar("T")
Failed = Callable[[Exception], object]

_THREADS = {"queries": 2, "thumbnails": 2}
_SECONDS_BEFORE_ESTIMATE = 1.5


class Job:
    """Long work that the user can watch and cancel. The main thread reads it as it runs."""

    def __init__(self, title: str, lane: str, resumable: bool = False) -> None:
        self.lane, self.resumable = lane, resumable
        self.created = time.monotonic()
        self.started = False
        self.progress = (title, 0, 0)
        self._stage_start = (self.created, 0)
        self._cancelled = threading.Event()

    def report(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        # The clock starts at the first step done, as loading a model says nothing of the pace.
        if stage != self.progress[0] or self.progress[1] == 0:
            self._stage_start = (time.monotonic(), done)
        self.progress = (stage, done, total)

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def seconds_left(self) -> float | None:
        _, done, total = self.progress
        since, done_then = self._stage_start
        elapsed = time.monotonic() - since
        if done <= done_then or total <= done or elapsed < _SECONDS_BEFORE_ESTIMATE:
            return None
        return (total - done) * elapsed / (done - done_then)


@dataclass
class _Request:
    done: Callable[[Any], object] | None
    failed: Failed | None
    key: Hashable
    job: Job | None


class Tasks(QObject):
    """`done` and `failed` are called on the main thread.

    A request with a `key` replaces the last one with that key, whose result is then discarded.
    """

    failed = Signal(Exception)  # An error that its request had no `failed` for.
    jobs_changed = Signal()
    _finished = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pools: dict[str, ThreadPoolExecutor] = {}
        self._requests: dict[Future, _Request] = {}
        self._latest: dict[Hashable, Future] = {}
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def query(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
        *,
        key: Hashable = None,
        pool: str = "queries",
    ) -> None:
        """Read something. Slower reading, such as "searches" or "thumbnails", names its pool."""
        self._submit(pool, work, _Request(done, failed, key, None))

    def write(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """Edits run one at a time, in order, and are finished even if the window closes."""
        self._submit("edits", work, _Request(done, failed, None, None))

    def job(
        self,
        title: str,
        work: Callable[[Report], T],
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
        *,
        lane: str = "jobs",
        resumable: bool = False,
    ) -> Job:
        """Long work, shown in the status bar. Jobs in one lane take turns.

        If it is cancelled, `failed` gets the `Cancelled`. A `resumable` one calls that Pause.
        """
        job = Job(title, lane, resumable)

        def begin() -> T:
            job.started = True
            job.report(title, 0, 0)
            return work(job.report)

        self._submit(lane, begin, _Request(done, failed, None, job))
        self.jobs_changed.emit()
        return job

    def discard(self, key: Hashable) -> None:
        """Drop the request with this key, if it is still unanswered."""
        if future := self._latest.pop(key, None):
            del self._requests[future]
            future.cancel()

    @property
    def jobs(self) -> list[Job]:
        return [request.job for request in self._requests.values() if request.job]

    @property
    def idle(self) -> bool:
        return not self._requests

    def close(self) -> None:
        """Finish the edits, stop everything else, and call nothing back."""
        self._closed = True
        for job in self.jobs:
            job.cancel()
        self._requests.clear()
        self._latest.clear()
        for name, pool in self._pools.items():
            pool.shutdown(wait=False, cancel_futures=name != "edits")
        for pool in self._pools.values():
            pool.shutdown()

    def _submit(self, pool: str, work: Callable[[], Any], request: _Request) -> None:
        if self._closed:
            return
        if pool not in self._pools:
            self._pools[pool] = ThreadPoolExecutor(_THREADS.get(pool, 1), pool)
        self.discard(request.key)
        future = self._pools[pool].submit(work)
        self._requests[future] = request
        if request.key is not None:
            self._latest[request.key] = future
        future.add_done_callback(self._finished.emit)

    def _deliver(self, future: Future) -> None:
        request = self._requests.pop(future, None)
        if request is None:
            return
        self._latest.pop(request.key, None)
        if request.job:
            self.jobs_changed.emit()
        try:
            result = future.result()
        except Exception as error:
            if request.failed:
                request.failed(error)
            else:
                self.fail(error)
        else:
            if request.done:
                request.done(result)

    def fail(self, error: Exception) -> None:
        """What becomes of an error by default: the user is told, unless they cancelled."""
        if not isinstance(error, Cancelled):
            self.failed.emit(error)
