"""A layout that wraps its widgets like words."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QPoint, QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

_GAP = 4


class Flow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.widgets: list[QWidget] = []
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.hide()

    def replace(self, widgets: Iterable[QWidget]) -> None:
        for old in self.widgets:
            old.hide()
            old.deleteLater()
        self.widgets = list(widgets)
        for widget in self.widgets:
            widget.setParent(self)
            widget.show()
        self.setVisible(bool(self.widgets))
        self.updateGeometry()
        self._arrange()

    def heightForWidth(self, width: int) -> int:
        return max((box.bottom() + 1 for box in self._boxes(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(0, self.heightForWidth(self.width()))

    def resizeEvent(self, event: QResizeEvent | QEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        for widget, box in zip(self.widgets, self._boxes(self.width()), strict=True):
            widget.setGeometry(box)

    def _boxes(self, width: int) -> list[QRect]:
        boxes, x, y, bottom = [], 0, 0, 0
        for widget in self.widgets:
            size = widget.sizeHint().boundedTo(QSize(width, widget.maximumHeight()))
            if x and x + size.width() > width:
                x, y = 0, bottom + _GAP
            boxes.append(QRect(QPoint(x, y), size))
            x, bottom = x + size.width() + _GAP, max(bottom, y + size.height())
        return boxes
