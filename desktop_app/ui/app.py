"""The application: one window at a time, on one catalog."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication

from desktop_app.errors import SlidekinError
from desktop_app.library.library import Library
from desktop_app.ui import theme
from desktop_app.ui.controllers import Controllers
from desktop_app.ui.garbage import collect_on_main_thread
from desktop_app.ui.upkeep.recovery import recover
from desktop_app.ui.window import Window, user_settings


class Session(QObject):
    def __init__(self, catalog: Path, folders: list[Path]) -> None:
        super().__init__()
        self.controllers = self._open(catalog, folders)

    def close(self) -> None:
        window = self.controllers.window
        if window.isVisible():
            window.close()
        window.tasks.close()
        window.library.close()
        window.deleteLater()

    def _open(self, catalog: Path, folders: list[Path]) -> Controllers:
        window = Window(Library(catalog))
        window.catalog_wanted.connect(self._switch, Qt.ConnectionType.QueuedConnection)
        controllers = Controllers(window)
        controllers.start(folders)
        return controllers

    def _switch(self, catalog: Path) -> None:
        """The new window opens first, so that a catalog that is refused costs nothing."""
        self.controllers.window.remember_layout()
        try:
            following = self._open(catalog, [])
        except SlidekinError as error:
            self.controllers.errors.report(error)
            return
        self.close()
        self.controllers = following


def favour_painting() -> None:
    """Shortens the two pauses that Python puts on the main thread while workers are busy."""
    # Painting gives up the interpreter many times a frame, and waits this long to get it back.
    sys.setswitchinterval(0.0005)
    # A full collection need not go through all that has been imported.
    gc.freeze()


def _start(catalog: Path, folders: list[Path]) -> Session:
    while True:
        try:
            return Session(catalog, folders)
        except SlidekinError as error:
            nobody_to_ask = QApplication.platformName() == "offscreen"
            if nobody_to_ask or not recover(catalog.absolute(), error):
                raise


def run(catalog: Path, folders: list[Path]) -> int:
    """Raises SlidekinError if the catalog cannot be opened."""
    app = QApplication.instance() or QApplication(sys.argv[:1])
    app.setApplicationName("Slidekin")
    QApplication.setDesktopFileName("slidekin")
    theme.apply(str(user_settings().value("theme", "system")))
    QApplication.setWindowIcon(theme.app_icon())
    favour_painting()
    collect_on_main_thread(app)
    session = _start(catalog, folders)
    sys.excepthook = lambda kind, error, trace: session.controllers.errors.report(error)
    signal.signal(signal.SIGINT, lambda *_: QApplication.closeAllWindows())
    try:
        return app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        session.close()
        gc.enable()
