"""The left pane: a tree of entries with counts, in sections that controllers fill."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from desktop_app.ui import theme
from desktop_app.ui.widgets.plain import tooltip

_INDENT, _ARROW, _ICON = 14, 18, 16
_MARGIN = 6
_LONGEST_RUN = 400


@dataclass
class Entry:
    # What it stands for, such as a Filter, or the page that it shows.
    key: Hashable
    title: str
    count: int | None = None
    icon: str = ""
    colour: str | None = None
    # The key that applies it.
    shortcut: str = ""
    quiet: bool = False
    tip: str = ""
    # The context menu that it offers.
    context: str = ""
    # Without this it is a heading.
    choose: Callable[[], object] | None = field(default=None, compare=False)
    children: Sequence["Entry"] = field(default=(), compare=False)
    starts_open: bool = False


class Lazy(Sequence[Entry]):
    """Entries that are made only when their parent is open."""

    def __init__(self, count: int, make: Callable[[int], Entry]) -> None:
        self._places, self._make = range(count), make

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, place: Any) -> Any:
        return self._make(self._places[place])


def in_runs(key: Hashable, count: int, make: Callable[[int], Entry]) -> Lazy:
    """A long list comes as runs, named like an encyclopaedia's volumes by their first entry."""
    if count <= _LONGEST_RUN:
        return Lazy(count, make)
    length = max(_LONGEST_RUN // 4, math.isqrt(count))

    def run(number: int) -> Entry:
        first = number * length
        members = Lazy(min(length, count - first), lambda place: make(first + place))
        return Entry((key, number), f"From {make(first).title}", children=members)

    return Lazy(-(-count // length), run)


class _Row(QTreeWidgetItem):
    entry: Entry


class _RowHeight(QStyledItemDelegate):
    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(0, option.fontMetrics.height() + 10)


class Sidebar(QTreeWidget):
    menu_wanted = Signal(str, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setAccessibleName("Collections, folders, cases and tags")
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(0)
        self.setItemDelegate(_RowHeight(self))
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setExpandsOnDoubleClick(False)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setViewportMargins(0, _MARGIN, 0, 0)
        self._sections: dict[int, Sequence[Entry]] = {}
        self._open: dict[Hashable, bool] = {}
        self.marked: Hashable = None
        self.itemExpanded.connect(self._note_open)
        self.itemCollapsed.connect(self._note_open)

    def set_section(self, place: int, entries: Sequence[Entry]) -> None:
        """Sections are shown in order of `place`. The shelves are at 10 and the folders at 40."""
        self._sections[place] = entries
        entries = [entry for _, section in sorted(self._sections.items()) for entry in section]
        self._fill(self.invisibleRootItem(), entries)
        self.viewport().update()

    def mark(self, key: Hashable) -> None:
        """Highlight the entry with this key as the one being shown."""
        self.marked = key
        self.viewport().update()

    def entry_of(self, row: QTreeWidgetItem | None) -> Entry | None:
        return row.entry if isinstance(row, _Row) else None

    def drawRow(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        row = self.itemFromIndex(index)
        assert isinstance(row, _Row)
        entry, box = row.entry, option.rect.adjusted(_MARGIN, 1, -_MARGIN, -1)
        marked = entry.key == self.marked
        focused = self.hasFocus() and row is self.currentItem() and not marked
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if marked or focused:
            painter.setBrush(theme.colour("selected" if marked else "hover"))
            painter.drawRoundedRect(box, 6, 6)
        box.setLeft(self._arrow_left(row))
        if entry.children:
            arrow = theme.icon("chevron-down" if row.isExpanded() else "chevron-right")
            arrow.paint(painter, QRect(box.left(), box.center().y() - 7, _ICON, _ICON))
        if entry.children or not entry.icon:
            box.setLeft(box.left() + _ARROW)
        else:
            theme.icon(entry.icon).paint(
                painter, QRect(box.left() + 1, box.center().y() - 7, _ICON, _ICON)
            )
            box.setLeft(box.left() + _ICON + 8)
        if entry.colour:
            painter.setBrush(QColor(entry.colour))
            painter.drawEllipse(QPoint(box.left() + 4, box.center().y() + 1), 4, 4)
            box.setLeft(box.left() + 14)
        self._draw_texts(painter, box.adjusted(0, 0, -6, 0), entry)
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.itemAt(event.position().toPoint())
        if not isinstance(row, _Row):
            return
        self.setCurrentItem(row)
        if event.button() != Qt.MouseButton.LeftButton:
            return
        on_arrow = row.entry.children and event.position().x() < self._arrow_left(row) + _ARROW
        if on_arrow or not row.entry.choose:
            row.setExpanded(not row.isExpanded())
        else:
            row.entry.choose()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if row := self.itemAt(event.position().toPoint()):
            row.setExpanded(not row.isExpanded())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentItem()
        super().keyPressEvent(event)
        entry = self.entry_of(self.currentItem())
        asked = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if entry and entry.choose and (asked or self.currentItem() is not before):
            entry.choose()
            self.setFocus()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        entry = self.entry_of(self.currentItem())
        if entry and entry.context and entry.choose:
            entry.choose()  # Commands act on what is being shown.
            self.menu_wanted.emit(entry.context, event.globalPos())

    def _draw_texts(self, painter: QPainter, box: QRect, entry: Entry) -> None:
        middle, metrics = Qt.AlignmentFlag.AlignVCenter, self.fontMetrics()
        painter.setPen(theme.colour("muted"))
        if entry.count is not None:
            painter.drawText(box, middle | Qt.AlignmentFlag.AlignRight, f"{entry.count:,}")
            box.setRight(box.right() - metrics.horizontalAdvance(f"{entry.count:,}") - 8)
        if entry.shortcut:
            cap = QRect(box.right() - 16, box.center().y() - 7, 16, 16)
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, entry.shortcut)
            painter.setPen(theme.colour("faint"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(cap, 3, 3)
            box.setRight(cap.left() - 6)
        font = self.font()
        font.setWeight(QFont.Weight.Normal if entry.choose else QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(theme.colour("text" if entry.choose and not entry.quiet else "muted"))
        title = metrics.elidedText(entry.title, Qt.TextElideMode.ElideMiddle, box.width())
        painter.drawText(box, middle | Qt.TextFlag.TextSingleLine, title)

    def _arrow_left(self, row: QTreeWidgetItem) -> int:
        depth, parent = 0, row.parent()
        while parent is not None and (parent := parent.parent()) is not None:
            depth += 1
        return _MARGIN + 5 + _INDENT * depth + (6 if row.parent() else 0)

    def _note_open(self, row: _Row) -> None:
        self._open[row.entry.key] = row.isExpanded()
        if row.isExpanded():
            self._fill(row, row.entry.children)

    def _fill(self, parent: QTreeWidgetItem, entries: Sequence[Entry]) -> None:
        """Rows are reused, and made only for what is open: there may be thousands of cases."""
        while parent.childCount() > len(entries):
            parent.takeChild(parent.childCount() - 1)
        parent.addChildren([_Row() for _ in range(len(entries) - parent.childCount())])
        policy = QTreeWidgetItem.ChildIndicatorPolicy
        for position, entry in enumerate(entries):
            row = parent.child(position)
            assert isinstance(row, _Row)
            if getattr(row, "entry", None) != entry:
                row.setText(0, entry.title)
                row.setToolTip(0, tooltip(entry.tip))
            row.entry = entry
            if not entry.children and row.childIndicatorPolicy() != policy.ShowIndicator:
                continue
            row.setChildIndicatorPolicy(
                policy.ShowIndicator if entry.children else policy.DontShowIndicator
            )
            is_open = self._open.get(entry.key, entry.starts_open)
            self._fill(row, entry.children if is_open else [])
            row.setExpanded(is_open)
