"""Buttons for the usual objectives, and the magnification now on screen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QToolButton

from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.widgets import plain

_OBJECTIVES = (2, 5, 10, 20, 40)
# By the scanners' convention, 20× is half a micron to a pixel.
_MICRONS_AT_1X = 10
_WIDTH_FOR_OBJECTIVES = 520


class Magnifier(QFrame):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setProperty("role", "card")
        self.reading = plain.label(role="heading")
        self.reading.setAccessibleName("Magnification")
        self.reading.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.reading.setFixedWidth(self.fontMetrics().horizontalAdvance("1600%") + 8)
        actions: dict[str, Callable[[], None]] = {
            "Fit": canvas.frame,
            "100%": partial(canvas.zoom_to, 1),
            **{f"{power}×": partial(self._use_objective, power) for power in _OBJECTIVES},
        }
        self.buttons: dict[str, QToolButton] = {}
        for text, action in actions.items():
            self.buttons[text] = plain.link(text, action)
            self.buttons[text].setFocusPolicy(Qt.FocusPolicy.TabFocus)
        divider = plain.frame("card")
        divider.setFixedWidth(1)
        parts: list[plain.Part] = [self.reading, divider, 4, *self.buttons.values()]
        self.setLayout(plain.row(*parts, margins=4, spacing=0))
        canvas.float_over(self, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight)
        canvas.changed.connect(self._refresh)
        canvas.moved.connect(self._refresh)
        self._refresh()

    def _use_objective(self, power: int) -> None:
        if self._canvas.mpp:
            self._canvas.zoom_to(power * self._canvas.mpp / _MICRONS_AT_1X)

    def _refresh(self) -> None:
        canvas, mpp = self._canvas, self._canvas.mpp
        self.setVisible(canvas.bounds is not None)
        self.buttons["100%"].setVisible(not mpp)
        roomy = canvas.width() >= _WIDTH_FOR_OBJECTIVES
        for power in _OBJECTIVES:
            self.buttons[f"{power}×"].setVisible(bool(mpp) and (roomy or power in (5, 20)))
        if mpp:
            self.reading.setText(f"{_rounded(canvas.view.zoom * _MICRONS_AT_1X / mpp)}×")
        else:
            self.reading.setText(f"{_rounded(canvas.view.zoom * 100)}%")


def _rounded(number: float) -> str:
    return f"{number:.0f}" if number >= 10 else f"{number:.2g}"
