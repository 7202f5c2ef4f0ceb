import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtWidgets import QApplication

from desktop_app.ui import theme


@pytest.fixture(autouse=True)
def own_settings(qapp, tmp_path):
    """Keep the remembered layout and recent catalogs out of the user's real settings."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "ini"))
    theme.apply("light")


def leftover_windows():
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    # Qt makes and keeps the tooltip window itself.
    return {w for w in QApplication.topLevelWidgets() if not w.inherits("QTipLabel")}


@pytest.fixture(autouse=True)
def nothing_leaks(qapp):
    threads, windows = set(threading.enumerate()), leftover_windows()
    yield
    if leftover_windows() - windows:
        gc.collect()
    assert not leftover_windows() - windows, "the test left widgets behind"
    started = set(threading.enumerate()) - threads
    for thread in started:
        thread.join(2)
    assert not [t.name for t in started if t.is_alive()], "the test left threads running"
