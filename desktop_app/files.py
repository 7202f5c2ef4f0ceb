"""Changing files safely: a crash leaves the old file or the new one, and writers take turns."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from desktop_app.progress import Report

# Windows will not replace a file while anything reads it, be that only a virus scanner.
_PAUSES_SECONDS = (0.01, 0.05, 0.2, 0.5, 1) if os.name == "nt" else ()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft, readable by its owner only, that takes the place of `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".draft-", suffix=path.suffix)
    os.close(handle)
    draft = Path(name)
    try:
        yield draft
        _move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _move(draft: Path, path: Path) -> None:
    for pause in _PAUSES_SECONDS:
        try:
            draft.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    draft.replace(path)


@contextmanager
def holding_lock(path: Path, waiting: str, report: Report) -> Iterator[None]:
    """Waits for any other process that holds the lock, reporting so that it can be cancelled."""
    lock = FileLock(path, timeout=0.2)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            report(waiting, 0, 0)
    try:
        yield
    finally:
        lock.release()
