"""The viewer as the window sees it."""

from pathlib import Path

from PySide6.QtWidgets import QVBoxLayout, QWidget

from desktop_app.geometry import Rect
from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.viewer.minimap import Minimap
from desktop_app.ui.viewer.scale_bar import ScaleBar


class Viewer(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.canvas = Canvas()
        ScaleBar(self.canvas)
        Minimap(self.canvas)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.canvas)
        self.setFocusProxy(self.canvas)

    def show_picture(self, path: Path, mpp: float | None, focus: Rect | None = None) -> None:
        self.canvas.show_picture(path, mpp, focus)

    def clear(self) -> None:
        self.canvas.clear()
