"""Keeps one view's data current without letting a stream of changes starve or swamp it."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from desktop_app.ui.tasks import Failed, Tasks

_SLOW_MS = 200


class Reloader(QObject):
    """`plan` runs on the main thread, and returns the reading to do, or None for nothing."""

    # The answer is late enough that what is on show, if it answers another question, misleads.
    slow = Signal()

    def __init__(
        self,
        tasks: Tasks,
        plan: Callable[[], Callable[[], Any] | None],
        done: Callable[[Any], object],
        failed: Failed | None = None,
        *,
        pool: str = "queries",
        longest_rest_ms: int = 2000,
    ) -> None:
        super().__init__(tasks)
        self._tasks, self._plan, self._pool = tasks, plan, pool
        self._done, self._failed = done, failed or tasks.fail
        self._longest_rest_ms = longest_rest_ms
        self.reading = self.stale = self._hurried = False
        self._began = 0.0
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._catch_up)
        self._patience = QTimer(self, singleShot=True, interval=_SLOW_MS)
        self._patience.timeout.connect(self.slow)

    def now(self) -> None:
        """The question changed, so an answer on its way is of no use."""
        self._tasks.discard(self)
        self._rest.stop()
        work = self._plan()
        if work is None:
            self._patience.stop()
        self.reading, self.stale, self._began = work is not None, False, time.monotonic()
        if work:
            if not self._patience.isActive():
                self._patience.start()
            self._tasks.query(
                work,
                lambda result: self._finish(self._done, result),
                lambda error: self._finish(self._failed, error),
                key=self,
                pool=self._pool,
            )

    def soon(self) -> None:
        """The data changed. An answer on its way is still shown, and then read again."""
        self.stale = True
        if not self.reading and not self._rest.isActive():
            self.now()

    def hurry(self) -> None:
        """The user is waiting for the change, so there is no rest before it is read."""
        self._hurried = self.reading
        self._rest.stop()
        if self.stale:
            self.soon()

    def _finish(self, receiver: Callable[[Any], object], result: Any) -> None:
        self.reading = False
        self._patience.stop()
        rest_ms = min(round(3000 * (time.monotonic() - self._began)), self._longest_rest_ms)
        self._rest.start(0 if self._hurried else rest_ms)
        self._hurried = False
        receiver(result)

    def _catch_up(self) -> None:
        if self.stale:
            self.now()
