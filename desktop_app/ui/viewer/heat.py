"""Colours the picture by a value for each tile, with a legend and an opacity control."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QLabel, QSlider

from desktop_app.geometry import Rect
from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.viewer.layer import Layer
from desktop_app.ui.widgets import plain

# As #aarrggbb. They brighten steadily, which the colour-blind can follow, and avoid the pinks and
# purples of stains. The coldest is nearly clear, so that only what matters is painted over.
_STOPS = ("#141f5fd0", "#781f8fe0", "#d010c0b0", "#f080e030", "#fffff000")
_LEGEND_WIDTH = 190
_MOST_CELLS = 2048
# A cell's width on screen, and the opacity left. Close up, the tissue matters more than the map.
_FADING = (50, 200), (1, 0.35)


class Heat(NamedTuple):
    image: QImage
    # Where the image lies on the picture.
    rect: Rect

    @classmethod
    def of(cls, rects: NDArray[np.integer], values: NDArray[np.floating]) -> "Heat":
        """`values` run from 0 to 1. Small tiles are laid over large ones."""
        starts, ends = rects[:, :2], rects[:, :2] + rects[:, 2:]
        origin, extent = starts.min(axis=0), ends.max(axis=0) - starts.min(axis=0)
        # Half a tile to a cell keeps tiles distinct, with only their edges blended.
        cell = max(float(np.median(rects[:, 2:])) / 2, extent.max() / _MOST_CELLS)
        # A clear border softens the outer edges as it does the inner ones.
        origin = origin - cell
        first = np.rint((starts - origin) / cell).astype(int)
        spans = np.maximum(np.rint((ends - origin) / cell).astype(int) - first, 1)
        columns, rows = (first + spans).max(axis=0) + 1
        grid, colours = np.zeros((rows, columns, 4), np.uint8), _colours(values)
        for across, down in sorted(np.unique(spans, axis=0).tolist(), reverse=True):
            alike = (spans == (across, down)).all(axis=1)
            xs = first[alike, 0, None, None] + np.arange(across)
            ys = first[alike, 1, None, None] + np.arange(down)[:, None]
            grid[ys, xs] = colours[alike, None, None]
        covered = Rect(int(origin[0]), int(origin[1]), round(columns * cell), round(rows * cell))
        return cls(_image(grid), covered)


class HeatMap(Layer):
    dismissed = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.heat: Heat | None = None
        self.title = plain.ElidedLabel(role="heading")
        self.low, self.high = plain.label(role="muted"), plain.label(role="muted")
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(60)
        self.opacity.setAccessibleName("Heat map opacity")
        self.opacity.valueChanged.connect(lambda: canvas.update())
        ramp = QLabel(scaledContents=True)
        ramp.setPixmap(QPixmap(_image(_colours(np.linspace(0, 1, 128))[None])))
        ramp.setFixedSize(_LEGEND_WIDTH, 8)
        close = plain.icon_button("close", "Hide the heat map", self.dismissed.emit)
        layout = plain.column(
            plain.row(self.title, plain.STRETCH, close, spacing=0),
            ramp,
            plain.row(self.low, plain.STRETCH, self.high),
            plain.row(plain.label("Opacity", "muted"), self.opacity),
            margins=(10, 4, 10, 8),
            spacing=3,
        )
        self.legend = plain.frame("card", layout)
        self.legend.setFixedWidth(_LEGEND_WIDTH + 22)
        canvas.float_over(self.legend, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self.legend.hide()

    def show(self, heat: Heat, title: str, low: str, high: str) -> None:
        self.heat = heat
        self.title.setText(title)
        self.low.setText(low)
        self.high.setText(high)
        self.legend.show()
        self.canvas.update()

    def reset(self) -> None:
        self.heat = None
        self.legend.hide()
        self.canvas.update()

    def paint(self, painter: QPainter) -> None:
        if self.heat and self.canvas.bounds:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setClipRect(self.canvas.view.screen_rect(self.canvas.bounds))
            covered = self.canvas.view.screen_rect(self.heat.rect)
            faded = float(np.interp(covered.width() / self.heat.image.width(), *_FADING))
            painter.setOpacity(faded * self.opacity.value() / 100)
            painter.drawImage(covered, self.heat.image)


def _colours(values: NDArray[np.floating]) -> NDArray[np.uint8]:
    stops = np.array([QColor(stop).getRgb() for stop in _STOPS])
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(values, places, band) for band in stops.T], axis=-1).astype(np.uint8)


def _image(grid: NDArray[np.uint8]) -> QImage:
    rows, columns, _ = grid.shape
    image = QImage(grid.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
