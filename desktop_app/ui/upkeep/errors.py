"""What the user sees of an error: one plain message, and a window that goes on working."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog

from desktop_app.errors import SlidekinError
from desktop_app.library import logs
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window
from desktop_app.wording import counted


def list_problems(window: Window, heading: str, problems: list[str]) -> None:
    """The lines name files, so while names are hidden it asks first."""
    listing = partial(dialogs.tell_problems, window, heading, problems)
    if window.state.hide_names:
        text = f"The list of {counted(len(problems), 'problem')} holds names."
        dialogs.ask(window, heading, text, {"Show it": listing}, "Close")
    else:
        listing()


class Errors(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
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
            return f"The details are in {logs.record(error)}."
        except OSError as failure:
            return f"No log could be written: {failure.strerror}."

    def _forget_dialog(self) -> None:
        self._dialog = None
