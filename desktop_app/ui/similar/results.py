"""The list of results: headings that fold, and tiles that open or steer."""

from typing import NamedTuple

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from desktop_app.library.pictures import Spot
from desktop_app.ui import theme
from desktop_app.ui.similar.grouping import Group
from desktop_app.ui.state import State
from desktop_app.ui.tiles import PADDING, Tiles
from desktop_app.ui.widgets.plain import reserve_scroll_bar, tooltip
from desktop_app.wording import counted

Index = QModelIndex | QPersistentModelIndex
_TILE_WIDTH, _BUTTON = 112, 24
_BUTTON_FACE = QColor(20, 24, 28, 205)
_STEERING = {True: "More like this", False: "Less like this"}


class Heading(NamedTuple):
    group: Group
    title: str
    # What a click on it does, if anything.
    offer: str


class _Painter(QStyledItemDelegate):
    def __init__(self, view: "Results") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        hovered = bool(option.state & QStyle.StateFlag.State_MouseOver)
        self._view.paint_line(painter, option.rect, index.row(), hovered)
        painter.restore()


class Results(QListWidget):
    opened = Signal(object)
    steered = Signal(object, bool)
    menu_wanted = Signal(QPoint)

    def __init__(self, state: State, tiles: Tiles) -> None:
        super().__init__()
        self._state, self._tiles = state, tiles
        self.lines: list[Heading | Spot] = []
        self._groups: list[Group] = []
        self._unfolded: set[object] = set()
        self._aspect, self._laid_out_for = 1.0, 0
        self.setProperty("role", "panel")
        self.setAccessibleName("Similar images")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        reserve_scroll_bar(self)
        self.setViewportMargins(8, 0, 0, 0)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setItemDelegate(_Painter(self))
        tiles.changed.connect(self.viewport().update)
        state.opened_changed.connect(self._follow_opened)
        state.hide_names_changed.connect(self._lay_out)

    @property
    def spots(self) -> list[Spot]:
        """Those on show, in order."""
        return [line for line in self.lines if isinstance(line, Spot)]

    @property
    def current_spot(self) -> Spot | None:
        line = self.lines[self.currentRow()] if self.currentRow() >= 0 else None
        return line if isinstance(line, Spot) else None

    def show_groups(self, groups: list[Group], aspect: float, *, afresh: bool) -> None:
        self._groups, self._aspect = groups, aspect
        if afresh:
            self._unfolded.clear()
            self.setCurrentRow(-1)
            self.scrollToTop()
        self._lay_out()

    def paint_line(self, painter: QPainter, cell: QRect, row: int, hovered: bool) -> None:
        line, focused = self.lines[row], self.hasFocus() and row == self.currentRow()
        if isinstance(line, Heading):
            self._paint_heading(painter, cell, line, focused)
            return
        selected = line == self._state.opened
        self._tiles.paint(painter, cell, line, selected=selected, focused=focused, captions=1)
        for more in _STEERING if hovered or focused else ():
            box = self.steering_box(cell, more)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(_BUTTON_FACE)
            painter.drawEllipse(box)
            theme.icon("plus" if more else "minus", "on_picture").paint(
                painter, box.adjusted(4, 4, -4, -4)
            )

    def steering_box(self, cell: QRect, more: bool) -> QRect:
        bottom = cell.top() + self._tiles.height(cell.width(), self._aspect, 0) - PADDING - 4
        left = cell.right() - PADDING - 3 - _BUTTON - more * (_BUTTON + 3)
        return QRect(left, bottom - _BUTTON, _BUTTON, _BUTTON)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.viewport().width() != self._laid_out_for:
            self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        self.setCurrentIndex(self.indexAt(point))
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if (more := self._steering_at(point)) is None:
            self._activate()
        else:
            self.steered.emit(self.current_spot, more)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Its first click has acted already."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._activate()
            self.setFocus()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.current_spot:
            self.menu_wanted.emit(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        row, more = self.indexAt(event.pos()).row(), self._steering_at(event.pos())
        line = self.lines[row] if row >= 0 else None
        text = self._tiles.describe(line) if isinstance(line, Spot) else ""
        QToolTip.showText(
            event.globalPos(), tooltip(text if more is None else _STEERING[more]), self
        )
        return True

    def _follow_opened(self) -> None:
        if self._state.opened in self.lines:
            self.setCurrentRow(self.lines.index(self._state.opened))
        self.viewport().update()

    def _steering_at(self, point: QPoint) -> bool | None:
        index = self.indexAt(point)
        if not index.isValid() or isinstance(self.lines[index.row()], Heading):
            return None
        cell = self.visualRect(index)
        return next((m for m in _STEERING if self.steering_box(cell, m).contains(point)), None)

    def _activate(self) -> None:
        line = self.lines[self.currentRow()] if self.currentRow() >= 0 else None
        if isinstance(line, Heading):
            self._unfolded ^= {line.group.key}
            self._lay_out()
        elif line:
            self.opened.emit(line)

    def _paint_heading(self, painter: QPainter, cell: QRect, line: Heading, focused: bool) -> None:
        room, metrics = cell.adjusted(PADDING, 4, -PADDING, 0), self.fontMetrics()
        middle, font = Qt.AlignmentFlag.AlignVCenter, self.font()
        font.setUnderline(focused)
        painter.setFont(font)
        painter.setPen(theme.colour("accent"))
        painter.drawText(room, middle | Qt.AlignmentFlag.AlignRight, line.offer)
        width = room.width() - metrics.horizontalAdvance(line.offer) - 10
        painter.setPen(theme.colour("muted"))
        painter.drawText(
            room, middle, metrics.elidedText(line.title, Qt.TextElideMode.ElideMiddle, width)
        )

    def _title(self, group: Group) -> str:
        item = group.named_by
        if item is None:
            return "No case"
        name = self._state.case_title(item) or self._state.name_of(item)
        return f"{name} (the same)" if group.own_case else name

    def _lines(self, columns: int) -> list[Heading | Spot]:
        lines: list[Heading | Spot] = []
        alone = len(self._groups) == 1
        for group in self._groups:
            folded = 0 if group.own_case else columns if group.named_by else 3 * columns
            rest = 0 if alone else max(len(group.spots) - folded, 0)
            is_open = not rest or group.key in self._unfolded
            more = f"Show {counted(rest, 'result')}" if group.own_case else f"{rest} more"
            if group.named_by or not alone:
                offer = "" if not rest else "Fewer" if is_open else more
                lines.append(Heading(group, self._title(group), offer))
            lines += group.spots if is_open else group.spots[:folded]
        return lines

    def _lay_out(self) -> None:
        self._laid_out_for = self.viewport().width()
        room = max(self._laid_out_for - 2, 2 * _TILE_WIDTH)
        columns = round(room / _TILE_WIDTH)
        tile = QSize(room // columns, self._tiles.height(room // columns, self._aspect, 1))
        lines, current = self._lines(columns), self.current_spot
        # Taking rows away moves the current row, and whoever follows it reads the old lines.
        while self.count() > len(lines):
            self.takeItem(self.count() - 1)
        self.lines = lines
        self.addItems([""] * (len(lines) - self.count()))
        for row, line in enumerate(self.lines):
            heading = line if isinstance(line, Heading) else None
            self.item(row).setText(heading.title if heading else f"Result {row + 1}")
            self.item(row).setSizeHint(
                QSize(room, self.fontMetrics().height() + 6) if heading else tile
            )
        self.doItemsLayout()
        if current:
            # The keys stay with the picture, wherever new tags have moved it to.
            self.setCurrentRow(lines.index(current) if current in lines else -1)
        self.verticalScrollBar().setSingleStep(30)
