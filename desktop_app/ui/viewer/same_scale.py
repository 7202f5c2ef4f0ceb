"""Holds two canvases at one physical scale, while each pans by itself."""

import math
from functools import partial

from PySide6.QtCore import QObject

from desktop_app.ui.viewer.canvas import Canvas


class SameScale(QObject):
    def __init__(self, first: Canvas, second: Canvas, parent: QObject) -> None:
        super().__init__(parent)
        self._joined: set[Canvas] = set()
        for canvas, other in ((first, second), (second, first)):
            canvas.changed.connect(partial(self._join, canvas, other))
            canvas.moved.connect(partial(self._lead, canvas, other))

    @property
    def holds(self) -> bool:
        return len(self._joined) == 2

    def _join(self, canvas: Canvas, other: Canvas) -> None:
        """A picture that opens takes the scale of the one already there."""
        if canvas.bounds and canvas.mpp:
            self._joined.add(canvas)
            self._lead(other, canvas)
        else:
            self._joined.discard(canvas)

    def _lead(self, leader: Canvas, follower: Canvas) -> None:
        if self.holds and leader.mpp and follower.mpp:
            zoom = leader.view.zoom * follower.mpp / leader.mpp
            if not math.isclose(zoom, follower.view.zoom):
                follower.go(follower.view.zoomed(zoom))
