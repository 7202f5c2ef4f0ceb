"""What the user sees of an error: one plain message, and a window that goes on working."""

import traceback
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog

from desktop_app.errors import SlidekinError
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window


def write_log(path: Path, error: BaseException) -> None:
    """The kind of error and where it arose, without its message, which may quote a file."""
    places = "".join(traceback.format_tb(error.__traceback__))
    with path.open("a", encoding="utf-8") as log:
        log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {type(error).__name__}\n{places}\n")


class Errors(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.log = window.library.folder / "errors.log"
        self._dialog: QDialog | None = None
        window.tasks.failed.connect(self.report)

    def report(self, error: BaseException) -> None:
        if isinstance(error, SlidekinError):
            heading, text = "That could not be done", str(error)
        else:
            heading = "Something went wrong"
            text = f"Your tags are safe, and you can carry on. {self._record(error)}"
        if self._dialog:
            return  # An error that repeats must not bury the window in messages.
        if self._window.state.hide_names:
            show = {"Show it": lambda: dialogs.tell(self._window, heading, text)}
            self._dialog = dialogs.ask(
                self._window, heading, "The reason may hold a name.", show, "Close"
            )
        else:
            self._dialog = dialogs.tell(self._window, heading, text)
        self._dialog.finished.connect(self._forget_dialog)

    def _record(self, error: BaseException) -> str:
        try:
            write_log(self.log, error)
        except OSError as failure:
            return f"No log could be written: {failure.strerror}."
        return f"The details are in {self.log}."

    def _forget_dialog(self) -> None:
        self._dialog = None
