"""The log of unexpected errors."""

import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import platformdirs

from desktop_app import __version__


def record(error: BaseException) -> Path:
    """Notes where it happened, but not its message, which may quote a name or a slide's header."""
    path = platformdirs.user_log_path("slidekin", appauthor=False) / "errors.log"
    heading = f"{datetime.now():%Y-%m-%d %H:%M:%S} {__version__} {type(error).__qualname__}\n"
    # A full disk must not turn the report of one error into another.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.writelines([heading, *traceback.format_tb(error.__traceback__)])
    return path
