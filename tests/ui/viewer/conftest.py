import threading
import time
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from desktop_app.errors import Unreadable
from desktop_app.imaging import opening
from desktop_app.imaging.picture import Picture
from desktop_app.ui.viewer.viewer import Viewer


class FlatSlide(Picture):
    """A gigapixel slide of one colour, whose reads can be held up or spoilt."""

    kind, width, height = "slide", 80_000, 60_000

    def __init__(self, colour, mpp):
        self.colour, self.mpp = colour, mpp
        self.damaged = None
        self.reads, self.threads = [], set()
        self.opens = self.closes = self.reading = self.closed_in_a_read = 0
        self.proceed = threading.Event()
        self.proceed.set()
        self.lock = threading.Lock()

    def overview(self, longest):
        return np.full((longest * 3 // 4, longest, 3), self.colour, np.uint8)

    def read(self, rect, size):
        with self.lock:
            self.reading += 1
            self.reads.append(rect)
            self.threads.add(threading.current_thread())
        self.proceed.wait(5)
        time.sleep(0.001)
        with self.lock:
            self.reading -= 1
        if self.damaged and rect.intersection(self.damaged).area:
            raise Unreadable("This part of the slide is damaged.")
        return np.full((size[1], size[0], 3), self.colour, np.uint8)

    def close(self):
        self.closes += 1
        self.closed_in_a_read += self.reading


@pytest.fixture
def flat_slide(monkeypatch):
    slides = {}

    def make(colour=(200, 120, 180), mpp=0.5):
        path = Path(f"{len(slides)}.svs")
        slides[path] = FlatSlide(colour, mpp)
        return path, slides[path]

    def open_picture(path):
        slides[path].opens += 1
        return slides[path]

    monkeypatch.setattr(opening, "open_picture", open_picture)
    return make


class Driver:
    """A viewer on screen, worked as a user would, at points of the picture."""

    def __init__(self, qtbot):
        self.qtbot, self.viewer = qtbot, Viewer()
        self.canvas = self.viewer.canvas
        qtbot.addWidget(self.viewer)
        self.viewer.resize(900, 640)
        self.viewer.show()

    def open(self, path, mpp=None, focus=None):
        self.viewer.show_picture(path, mpp, focus)
        self.settle()

    def settle(self):
        def resting(canvas):
            return not canvas.loader.busy and canvas.view == canvas.target

        self.qtbot.waitUntil(lambda: resting(self.canvas) and resting(self.viewer.beside))

    def spot(self, point):
        return self.canvas.view.to_screen(*point).toPoint()

    def colour_at(self, point):
        return self.canvas.grab().toImage().pixelColor(self.spot(point)).getRgb()[:3]

    def click(self, point):
        self.qtbot.mouseClick(self.canvas, Qt.MouseButton.LeftButton, pos=self.spot(point))

    def drag(self, *points):
        first, *later = map(self.spot, points)
        self.qtbot.mousePress(self.canvas, Qt.MouseButton.LeftButton, pos=first)
        for spot in later:
            self.qtbot.mouseMove(self.canvas, spot)
        self.qtbot.mouseRelease(self.canvas, Qt.MouseButton.LeftButton, pos=later[-1])

    def key(self, key):
        self.qtbot.keyClick(self.canvas, key)
        self.settle()

    def under(self, x, y):
        return self.canvas.view.to_picture(QPointF(x, y))


@pytest.fixture
def driver(qtbot):
    return Driver(qtbot)


@pytest.fixture
def at_20x(driver, flat_slide):
    """The middle of a slide, with one pixel of it to each of the screen's."""
    driver.open(flat_slide()[0])
    driver.canvas.zoom_to(1, glide=False)
    driver.settle()
    return driver
