"""A splitter whose side panes keep the sizes that the user gave them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter


class Splitter(QSplitter):
    """Qt's own forgets them once the window has been small, as it is before it is maximised.

    The pane whose `wanted` size is 0 takes the rest of the room.
    """

    def __init__(self, orientation: Qt.Orientation, wanted: list[int]) -> None:
        super().__init__(orientation, handleWidth=1, childrenCollapsible=False)
        self.wanted = wanted
        self.splitterMoved.connect(self._note_sizes)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        room = self.width() if self.orientation() == Qt.Orientation.Horizontal else self.height()
        shown = [want for at, want in enumerate(self.wanted) if self.sizes()[at]]
        rest = max(room - sum(shown) - len(shown) + 1, 1)
        self.setSizes([want or rest for want in self.wanted])

    def _note_sizes(self) -> None:
        pairs = zip(self.wanted, self.sizes(), strict=True)
        self.wanted = [want and (size or want) for want, size in pairs]
