"""Quality against the number of images tagged. Import it late: pyqtgraph is slow to load."""

import math

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from desktop_app.learning.evaluation import CurvePoint
from desktop_app.ui import theme

_WORTHWHILE_GAIN = 0.02


def trend(curve: list[CurvePoint]) -> str:
    if len(curve) < 2:
        return "Tag more images to see a trend."
    before, now = curve[-2:]
    if min(now.p_at_10, now.first_right) > 1 - _WORTHWHILE_GAIN:
        return "It is nearly always right on these cases. New ones are the real test."
    gain = max(now.p_at_10 - before.p_at_10, now.first_right - before.first_right)
    if gain >= _WORTHWHILE_GAIN:
        return "It is still improving, so more tags should help."
    return "It has levelled off. New cases should help more than more images of the same."


def curve_plot(curve: list[CurvePoint]) -> QWidget:
    plot = pyqtgraph.PlotWidget(background=theme.colour("canvas"), enableMenu=False)
    # pyqtgraph makes this menu even when told not to show it, and gives it no owner.
    plot.plotItem.ctrlMenu.setParent(plot, Qt.WindowType.Popup)
    plot.setAccessibleName("Quality against the number of images tagged")
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.showGrid(y=True, alpha=0.35)
    plot.addLegend(offset=(-8, -8), labelTextColor=theme.colour("text"))
    places = [math.log(point.examples) for point in curve]
    ticks = {
        "left": [(share / 4, f"{share / 4:.0%}") for share in range(5)],
        "bottom": [(at, f"{point.examples:,}") for at, point in zip(places, curve, strict=True)],
    }
    for side, marks in ticks.items():
        axis = plot.getAxis(side)
        axis.setTicks([marks])
        axis.setPen(theme.colour("line"))
        axis.setTextPen(theme.colour("muted"))
    plot.setLabel("bottom", "Images tagged", color=theme.colour("muted").name())
    plot.setRange(xRange=(places[0] - 0.3, places[-1] + 0.3), yRange=(0, 1.02), padding=0.01)
    for name, values, ink, symbol in (
        ("Results share a tag", [point.p_at_10 for point in curve], "accent", "o"),
        ("Likeliest tag is right", [point.first_right for point in curve], "warning", "s"),
    ):
        colour = theme.colour(ink)
        plot.plot(
            places,
            values,
            name=name,
            pen=pyqtgraph.mkPen(colour, width=2),
            symbol=symbol,
            symbolSize=8,
            symbolBrush=colour,
            symbolPen=None,
            antialias=True,
        )
    return plot
