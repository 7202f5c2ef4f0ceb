"""A layer that has the mouse for one stroke, after which dragging pans again."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent

from desktop_app.ui.viewer.layer import Layer

# Far from the pinks, purples and browns of stains.
QUERY_COLOUR = QColor("#ffd23f")
REGION_COLOUR = QColor("#35e0c2")


class Tool(Layer):
    hint = ""

    @property
    def in_use(self) -> bool:
        return self.canvas.tool is self

    def toggle(self) -> None:
        self.canvas.use(None if self.in_use else self)

    def abandon(self) -> None:
        """Forget the stroke under way."""

    def key(self, event: QKeyEvent) -> bool:
        if self.in_use and event.key() == Qt.Key.Key_Escape:
            self.canvas.use(None)
            return True
        return False
