import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtTest import QTest

from desktop_app.geometry import Rect
from desktop_app.library import browsing, encoders, importing, indexing, training
from desktop_app.library.library import Library
from desktop_app.library.sample.sections import draw_field
from tests.slide_files import write_svs
from tests.ui.driving import LEFT

SIDE = 448


def two_tissues(left, right, seed):
    """896 px square: one tissue on each half."""
    fields = [[draw_field(it, seed + row, SIDE) for it in (left, right)] for row in range(2)]
    return np.vstack([np.hstack(row) for row in fields])


@pytest.fixture(scope="session")
def slide_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic") / "archive"
    folder.mkdir()
    write_svs(folder / "a.svs", two_tissues("glands", "lymphocytes", 0))
    write_svs(folder / "b.svs", two_tissues("lymphocytes", "glands", 10))
    Image.fromarray(two_tissues("stroma", "lymphocytes", 20)).save(folder / "photo.png")
    return folder


@pytest.fixture(scope="session")
def slide_catalog(slide_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexed") / "catalog"
    with Library(folder) as library:
        encoders.choose(library, encoders.named("dct"))
        importing.add(library, [slide_folder])
        indexing.index(library)
        training.train(library)
    return folder


class Pathologist:
    """A user, with the gestures of the viewer, made at points of the picture."""

    def __init__(self, user):
        self._user = user

    def __getattr__(self, name):
        return getattr(self._user, name)

    viewer = property(lambda self: self.window.viewer)
    canvas = property(lambda self: self.viewer.canvas)
    said = property(lambda self: self.window.status.message.text())

    def named(self, name):
        items = browsing.items(self.library, self.grid.ids).values()
        return next(item for item in items if item.name == name)

    def open(self, name):
        if self.state.opened:
            self.press("Esc")
        self.click_image(self.grid.ids.tolist().index(self.named(name).id))
        self.press("Return")
        self.see()

    def see(self):
        canvas = self.canvas
        self.wait(lambda: canvas.bounds and not canvas.loader.busy and canvas.view == canvas.target)
        self.settle()

    def click_at(self, x, y):
        self.click(self.canvas, self.canvas.view.to_screen(x, y).toPoint())

    def drag(self, start, end):
        start, end = (self.canvas.view.to_screen(*point).toPoint() for point in (start, end))
        QTest.mousePress(self.canvas, LEFT, pos=start)
        QTest.mouseMove(self.canvas, end)
        QTest.mouseRelease(self.canvas, LEFT, pos=end)
        self.settle()

    def box(self, key, rect: Rect):
        self.press(key)
        self.drag((rect.x, rect.y), (rect.right, rect.bottom))

    def can(self, command):
        return self.window.commands.action(command).isEnabled()


@pytest.fixture
def reopen(start, slide_catalog, tmp_path):
    shutil.copytree(slide_catalog, tmp_path / "catalog")
    return lambda *folders: Pathologist(start(tmp_path / "catalog", folders))


@pytest.fixture
def user(reopen):
    return reopen()
