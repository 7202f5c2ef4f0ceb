"""Running jobs in other processes, so that a crash in a file's decoder costs that file only."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import suppress
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import psutil

from desktop_app.errors import SlidekinError, Unreadable

K = TypeVar("K")
R = TypeVar("R")

_HEARTBEAT_SECONDS = 0.1
_CRASHED = "Reading it crashed the decoder. The file is probably damaged."
_log = logging.getLogger(__name__)


class Workers:
    """Processes on this computer. They start with the first job, and end with their parent."""

    # What a job's result raises when its process died.
    crash: type[BaseException] = BrokenExecutor

    def __init__(self, count: int) -> None:
        self.count = count
        self._executor: Executor | None = None

    def map(
        self,
        job: Callable[..., R],
        tasks: Iterable[tuple[K, tuple[Any, ...]]],
        queued_each: int = 2,
    ) -> Iterator[list[tuple[K, R | Unreadable]]]:
        """Yields the keys and results that are ready, even none, several times a second."""
        waiting = iter(tasks)
        running: dict[Future[R], tuple[K, tuple[Any, ...]]] = {}
        suspects: deque[tuple[K, tuple[Any, ...]]] = deque()
        alone = False
        while True:
            # After a crash, each job that was under way runs by itself, to find the one at fault.
            if not running:
                alone = bool(suspects)
            room = (1 if alone else self.count * queued_each) - len(running)
            for task in [suspects.popleft()] if alone and room else islice(waiting, room):
                running[self._submit(job, task[1])] = task
            if not running:
                return
            ready: list[tuple[K, R | Unreadable]] = []
            done = wait(running, _HEARTBEAT_SECONDS, FIRST_COMPLETED).done
            for future in [future for future in running if future in done]:
                task = running.pop(future)
                try:
                    ready.append((task[0], future.result()))
                except Unreadable as error:
                    ready.append((task[0], error))
                except self.crash:
                    if alone:
                        self._check_health()
                        ready.append((task[0], Unreadable(_CRASHED)))
                    else:
                        suspects.append(task)
                except SlidekinError:
                    raise
                except Exception as error:
                    _log.exception("A job failed")
                    ready.append((task[0], Unreadable(f"It failed with {type(error).__name__}.")))
            if suspects and not alone:
                suspects += running.values()
                running.clear()
            yield ready

    def close(self) -> None:
        """Stops at once, in mid-job if need be."""
        if self._executor:
            self._lifeline.close()
            # With this end open, the pool would wait for ever for a result that was half sent.
            self._executor._result_queue._writer.close()  # type: ignore[attr-defined]
            self._executor.shutdown(cancel_futures=True)
            self._executor = None

    def _start(self) -> Executor:
        context = multiprocessing.get_context("spawn")
        far_end, self._lifeline = context.Pipe(duplex=False)
        return ProcessPoolExecutor(self.count, context, _settle_in, (far_end,))

    def _submit(self, job: Callable[..., R], arguments: tuple[Any, ...]) -> Future[R]:
        if self._executor:
            with suppress(BrokenExecutor):
                return self._executor.submit(job, *arguments)
            self.close()
        self._executor = self._start()
        return self._executor.submit(job, *arguments)

    def _check_health(self) -> None:
        """If even an empty job dies, no file is to blame."""
        if self._submit(os.getpid, ()).exception():
            raise SlidekinError("The processes that index images cannot start on this computer.")


def _settle_in(lifeline: Connection) -> None:
    from threadpoolctl import threadpool_limits

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    # Each worker has one core, and gives way to the window.
    import numpy  # noqa: F401 (its BLAS has to be loaded to be limited)

    threadpool_limits(1)
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
