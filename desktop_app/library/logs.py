"""The log of unexpected errors."""

import traceback
from datetime import datetime
from pathlib import Path

import platformdirs

from desktop_app import __version__


def record(error: BaseException) -> Path:
    """Notes where it happened, but not its message, which may quote a name or a slide's header."""
    path = (
        platformdirs.user_log_path("slidekin", appauthor=False, ensure_exists=True) / "errors.log"
    )
    path.touch(mode=0o600)
    with path.open("a", encoding="utf-8") as log:
        log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {__version__} {type(error).__qualname__}\n")
        log.writelines(traceback.format_tb(error.__traceback__))
    return path
