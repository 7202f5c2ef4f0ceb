"""Lengths in the user's units, and the bar that shows one."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from desktop_app.ui.viewer.layer import INK, MARGIN, Layer, draw_plate

_LONGEST_BAR = 160


def length_text(microns: float) -> str:
    rounded = float(f"{microns:.3g}")
    return f"{rounded / 1000:g} mm" if rounded >= 1000 else f"{rounded:g} µm"


def distance_text(pixels: float, mpp: float | None) -> str:
    return length_text(pixels * mpp) if mpp else f"{pixels:,.0f} px"


def round_length(at_most: float) -> float:
    """The longest length of 1, 2 or 5 times a power of ten."""
    power = 10 ** math.floor(math.log10(at_most))
    return next((step * power for step in (5, 2) if step * power <= at_most), power)


def draw_scale_bar(painter: QPainter, area: QRectF, mpp: float) -> None:
    """At the bottom left of `area`, where each of the painter's pixels covers `mpp` microns."""
    microns = round_length(min(_LONGEST_BAR, area.width() / 2) * mpp)
    text, length, metrics = length_text(microns), microns / mpp, painter.fontMetrics()
    width, height = max(length, metrics.horizontalAdvance(text)) + 16, metrics.height() + 16
    plate = QRectF(area.left() + MARGIN, area.bottom() - MARGIN - height, width, height)
    draw_plate(painter, plate)
    painter.drawText(plate.adjusted(0, 2, 0, -10), Qt.AlignmentFlag.AlignCenter, text)
    painter.fillRect(QRectF(plate.center().x() - length / 2, plate.bottom() - 9, length, 3), INK)


class ScaleBar(Layer):
    def paint(self, painter: QPainter) -> None:
        canvas = self.canvas
        if canvas.mpp:
            draw_scale_bar(painter, QRectF(canvas.rect()), canvas.mpp / canvas.view.zoom)
