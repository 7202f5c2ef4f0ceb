"""Keeps one view's data current without letting a stream of changes starve or swamp it."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from desktop_app.ui.tasks import Failed, Tasks

_SLOW_MS, _LONGEST_REST_MS = 200, 2000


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
    ) -> None:
        super().__init__(tasks)
        self._tasks, self._plan, self._pool = tasks, plan, pool
        self._done, self._failed = done, failed or tasks.fail
        self.reading = self.stale = False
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

    def _finish(self, receiver: Callable[[Any], object], result: Any) -> None:
        self.reading = False
        self._patience.stop()
        self._rest.start(min(round(2000 * (time.monotonic() - self._began)), _LONGEST_REST_MS))
        receiver(result)

    def _catch_up(self) -> None:
        if self.stale:
            self.now()
