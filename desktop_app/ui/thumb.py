"""A small picture that can be clicked: evidence for a suggestion, or an example of a query."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QMargins, QPoint, QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from desktop_app.library.pictures import Spot
from desktop_app.ui import theme
from desktop_app.ui.previews import fitted
from desktop_app.ui.tiles import PADDING, Tiles
from desktop_app.ui.widgets.plain import tooltip


class Thumb(QAbstractButton):
    def __init__(
        self,
        tiles: Tiles,
        subject: Spot | QImage,
        side: int,
        name: str,
        clicked: Callable[[], object],
    ) -> None:
        super().__init__()
        self._tiles, self.subject, self._name = tiles, subject, name
        self.setFixedSize(side, side)
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: clicked())
        tiles.changed.connect(self.update)

    def show_image(self, image: QImage) -> None:
        self.subject = image
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            about = self._tiles.describe(self.subject) if isinstance(self.subject, Spot) else ""
            self.setToolTip(tooltip(f"{self._name}\n{about}".strip()))
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if isinstance(self.subject, Spot):
                cell = self.rect() + QMargins(*[PADDING] * 4)
                self._tiles.paint(painter, cell, self.subject, badge=None)
            elif not self.subject.isNull():
                image = fitted(self.subject, self.size() * self.devicePixelRatio())
                box = QRect(QPoint(), image.size() / self.devicePixelRatio())
                box.moveCenter(self.rect().center())
                painter.drawImage(box, image)
            if self.hasFocus():
                painter.setPen(theme.colour("accent"))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 4, 4)
