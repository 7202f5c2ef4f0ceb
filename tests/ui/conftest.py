import gc
import shutil
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtWidgets import QApplication

from desktop_app.library import encoders, importing, indexing, naming, training
from desktop_app.library.library import Library
from desktop_app.library.naming import Rules
from desktop_app.ui import theme
from desktop_app.ui.garbage import collect_on_main_thread
from tests.catalogs import draw_fields
from tests.ui.driving import CASES, TISSUES, User


@pytest.fixture(autouse=True)
def own_settings(qapp, tmp_path):
    """Keep the remembered layout and recent catalogs out of the user's real settings."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "ini"))
    theme.apply("light")


@pytest.fixture(scope="session", autouse=True)
def garbage_as_in_the_window(qapp):
    collect_on_main_thread(qapp)
    yield
    gc.enable()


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


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """24 synthetic fields, which the grid shows with each tissue's eight together."""
    return draw_fields(tmp_path_factory.mktemp("synthetic") / "fields", TISSUES, CASES)


@pytest.fixture(scope="session")
def indexed_catalog(collection, tmp_path_factory):
    """The collection with its cases and no tags, indexed by the encoder that needs no download."""
    folder = tmp_path_factory.mktemp("indexed") / "catalog"
    with Library(folder) as library:
        encoders.choose(library, encoders.named("dct"))
        importing.add(library, [collection], Rules(naming.folder_level_pattern(1)))
        indexing.index(library)
        training.train(library)
    return folder


@pytest.fixture
def start(qtbot, nothing_leaks):
    """Opens the window on a catalog, and returns its user."""
    users = []

    def start(catalog, folders=()):
        users.append(User(qtbot, catalog, folders))
        return users[-1]

    yield start
    for user in users:
        if user.session:
            user.quit()


@pytest.fixture
def user(start, indexed_catalog, tmp_path, quick_workers):
    return start(shutil.copytree(indexed_catalog, tmp_path / "catalog"))
