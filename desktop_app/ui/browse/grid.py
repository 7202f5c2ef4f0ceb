"""A grid over an array of ids. Nothing in it costs more for a million of them than for ten."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QToolTip

from desktop_app.library.pictures import Spot
from desktop_app.ui.state import NO_IDS, Ids
from desktop_app.ui.tiles import PADDING, Tiles
from desktop_app.ui.widgets.plain import reserve_scroll_bar, tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
_MARGIN = 6


class _Cells(QAbstractTableModel):
    """Gives the view its shape, and screen readers something to say."""

    def __init__(self, parent: QTableView, describe: Callable[[int], str]) -> None:
        super().__init__(parent)
        self._describe = describe
        self.count, self.columns = 0, 1

    def reshape(self, count: int, columns: int) -> None:
        if (count, columns) != (self.count, self.columns):
            self.beginResetModel()
            self.count, self.columns = count, columns
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return -(-self.count // self.columns)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.columns

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        position = index.row() * self.columns + index.column()
        if role == Qt.ItemDataRole.AccessibleTextRole and position < self.count:
            return self._describe(position)
        return None

    def at(self, position: int) -> QModelIndex:
        return self.index(*divmod(position, self.columns))


class Grid(QTableView):
    """The selection is a mask over the ids, as Qt's own costs time for each cell selected."""

    picked = Signal()  # The user changed the selection or the current item.
    opened = Signal()
    menu_wanted = Signal(QPoint)
    zoomed = Signal(int)
    typed = Signal()  # A letter that is no shortcut.

    def __init__(self, tiles: Tiles) -> None:
        super().__init__()
        self._tiles = tiles
        self.ids: Ids = NO_IDS
        self._selected: NDArray[np.bool_] = np.zeros(0, bool)
        self._position = self._anchor = -1
        self._pressed_at: QPoint | None = None
        self._before_drag = self._selected
        self._tile_width, self._aspect = 150, 1.0
        self.guesses: set[int] = set()
        self._cells = _Cells(self, lambda position: tiles.describe(self._spot(position)))
        self.setModel(self._cells)
        self.setProperty("role", "canvas")
        self.setAccessibleName("Images")
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        reserve_scroll_bar(self)
        self.setTabKeyNavigation(False)
        self.setAutoScroll(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        tiles.changed.connect(self.viewport().update)

    @property
    def selection(self) -> Ids:
        return self.ids[self._selected]

    @property
    def position(self) -> int:
        """Of the current item, or -1."""
        return self._position

    @property
    def current(self) -> int | None:
        return int(self.ids[self._position]) if self._position >= 0 else None

    def show_ids(self, ids: Ids, guesses: Ids = NO_IDS) -> None:
        """Keeps the scroll position, and the selection as far as it is still shown."""
        selection, current = self.selection, self.current
        self.ids, self.guesses = ids, set(guesses.tolist())
        self.select(selection, current)
        self._lay_out(keep_top_item=False)

    def select(self, ids: Ids, current: int | None) -> None:
        self._selected = np.isin(self.ids, ids)
        found = np.flatnonzero(self.ids == current) if current else NO_IDS
        position = int(found[0]) if len(found) else -1
        if position != self._position:
            self._position = self._anchor = position
        self.viewport().update()

    def set_tile_shape(self, width: int, aspect: float) -> None:
        self._tile_width, self._aspect = width, aspect
        self._lay_out()

    def pick(self, position: int, modifiers: Qt.KeyboardModifier | None = None) -> None:
        """Act as a click on that item would."""
        if not len(self.ids):
            return
        self._position = position = min(max(position, 0), len(self.ids) - 1)
        adding = bool(modifiers and modifiers & _CONTROL)
        if not adding:
            self._selected[:] = False
        if modifiers and modifiers & _SHIFT and self._anchor >= 0:
            self._selected[min(self._anchor, position) : max(self._anchor, position) + 1] = True
        else:
            self._selected[position] ^= True
            self._anchor = position
        self.reveal_current()
        self._announce()

    def reveal_current(self) -> None:
        if self._position >= 0:
            self.setCurrentIndex(self._cells.at(self._position))
            self.scrollTo(self.currentIndex())

    def scroll_to(self, position: int) -> None:
        self.scrollTo(self._cells.at(position), QTableView.ScrollHint.PositionAtTop)

    def selectAll(self) -> None:
        self._selected[:] = True
        if self._position < 0 and len(self.ids):
            self._position = self._anchor = 0
        self._announce()

    def clearSelection(self) -> None:
        self._selected[:] = False
        self._announce()

    def cell_rect(self, position: int) -> QRect:
        row, column = divmod(position, self._cells.columns)
        width = self.horizontalHeader().defaultSectionSize()
        height = self.verticalHeader().defaultSectionSize()
        return QRect(_MARGIN + column * width, row * height - self.verticalOffset(), width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        columns, height = self._cells.columns, self.verticalHeader().defaultSectionSize()
        first = self.verticalOffset() // height * columns
        last = ((self.verticalOffset() + self.viewport().height()) // height + 1) * columns
        with QPainter(self.viewport()) as painter:
            # Backwards, as the thumbnails asked for last are loaded first.
            for position in reversed(range(first, min(last, len(self.ids)))):
                self._tiles.paint(
                    painter,
                    self.cell_rect(position),
                    self._spot(position),
                    selected=bool(self._selected[position]),
                    focused=position == self._position,
                    captions=self._captions(),
                    badge="Probable" if self.ids[position] in self.guesses else "",
                )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(40)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        position = self._position_at(point)
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = point + QPoint(0, self.verticalOffset())
            self._before_drag = self._selected & bool(event.modifiers() & _CONTROL)
            if position is not None:
                self.pick(position, event.modifiers())
            elif not event.modifiers():
                self.clearSelection()
        elif position is not None and not self._selected[position]:
            self.pick(position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Dragging selects the block of cells that it spans."""
        point = event.position().toPoint() + QPoint(0, self.verticalOffset())
        start = self._pressed_at
        if (
            start is None
            or (point - start).manhattanLength() < 2 * QApplication.startDragDistance()
        ):
            return
        (top, left), (bottom, right) = np.sort([self._cell_at(start), self._cell_at(point)], axis=0)
        block = np.zeros((self._cells.rowCount(), self._cells.columns), bool)
        block[top : bottom + 1, left : right + 1] = True
        selected = block.ravel()[: len(self.ids)] | self._before_drag
        self.scrollTo(self._cells.index(*self._cell_at(point)))
        if not np.array_equal(selected, self._selected):
            self._selected = selected
            self._announce()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position = self._position_at(event.position().toPoint())
        if position is None or event.modifiers() or event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
            return
        if position != self._position:
            self.pick(position)
        self.opened.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & _CONTROL:
            self.zoomed.emit(int(np.sign(event.angleDelta().y())))
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        columns, key = self._cells.columns, Qt.Key
        page = columns * max(1, self.height() // self.verticalHeader().defaultSectionSize())
        steps: dict[int, int] = {
            key.Key_Left: -1,
            key.Key_Right: 1,
            key.Key_Up: -columns,
            key.Key_Down: columns,
            key.Key_PageUp: -page,
            key.Key_PageDown: page,
            key.Key_Home: -len(self.ids),
            key.Key_End: len(self.ids),
        }
        if event.key() in steps:
            position = self._position + steps[event.key()]
            if self._position < 0 and event.key() != key.Key_End:
                position = self._top_position()
            if event.modifiers() & _CONTROL and not event.modifiers() & _SHIFT:
                self._position = min(max(position, 0), len(self.ids) - 1)
                self.reveal_current()
                self.viewport().update()
            else:
                self.pick(position, event.modifiers())
        elif event.key() == key.Key_Space:
            self.pick(self._position, _CONTROL)
        elif event.text().isalpha():
            self.typed.emit()
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._selected.any():
            self.menu_wanted.emit(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        position = self._position_at(event.pos())
        text = "" if position is None else self._tiles.describe(self._spot(position))
        QToolTip.showText(event.globalPos(), tooltip(text), self, self.cell_rect(position or 0))
        return True

    def _spot(self, position: int) -> Spot:
        return Spot(int(self.ids[position]))

    def _captions(self) -> int:
        return 0 if self._tile_width < 100 else self._tiles.full_captions()

    def _announce(self) -> None:
        self.viewport().update()
        self.picked.emit()

    def _cell_at(self, point: QPoint) -> tuple[int, int]:
        """The row and column of a point measured from the top of the first row."""
        column = (point.x() - _MARGIN) // self.horizontalHeader().defaultSectionSize()
        row = point.y() // self.verticalHeader().defaultSectionSize()
        return max(row, 0), min(max(column, 0), self._cells.columns - 1)

    def _position_at(self, point: QPoint) -> int | None:
        row, column = self._cell_at(point + QPoint(0, self.verticalOffset()))
        position = row * self._cells.columns + column
        return position if position < len(self.ids) else None

    def _top_position(self) -> int:
        return self._cell_at(QPoint(0, self.verticalOffset()))[0] * self._cells.columns

    def _lay_out(self, keep_top_item: bool = True) -> None:
        room = self.viewport().width() - _MARGIN
        columns = max(1, round(room / (self._tile_width + 2 * PADDING)))
        width = max(room // columns, 4 * PADDING)
        height = self._tiles.height(width, self._aspect, self._captions())
        offset, top = self.verticalOffset(), self._top_position()
        if keep_top_item and (columns, height) != (self._cells.columns, self.rowHeight(0)):
            offset = top // columns * height
        self._cells.reshape(len(self.ids), columns)
        self.horizontalHeader().setDefaultSectionSize(width)
        self.verticalHeader().setDefaultSectionSize(height)
        self.updateGeometries()
        self.verticalScrollBar().setValue(offset)
        self.viewport().update()
