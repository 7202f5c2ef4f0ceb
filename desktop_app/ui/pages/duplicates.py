"""The queue of near duplicates, a pair at a time."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from desktop_app.catalog.changes import Change
from desktop_app.catalog.items import Item
from desktop_app.errors import Unreadable
from desktop_app.library import browsing, checking, pictures
from desktop_app.library.checking import Pair
from desktop_app.library.library import Library
from desktop_app.ui.pages.page import Page
from desktop_app.ui.pixels import to_qimage
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.widgets.plain import STRETCH, ElidedLabel, column, frame, row
from desktop_app.ui.window import Window
from desktop_app.wording import counted

_LONGEST_SIDE = 1200


class Comparison(NamedTuple):
    queue: list[Pair]
    # Of the first pair.
    items: list[Item]
    images: list[QImage]


def read_comparison(library: Library, found: list[Pair]) -> Comparison:
    queue = checking.open_pairs(library, found)
    items = [browsing.item(library, id) for pair in queue[:1] for id in (pair.first, pair.second)]
    return Comparison(queue, items, [_image(item) for item in items])


def _image(item: Item) -> QImage:
    try:
        with pictures.open_item(item) as picture:
            return to_qimage(picture.overview(_LONGEST_SIDE))
    except Unreadable:
        return QImage()


class _Picture(QWidget):
    image = QImage()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRect(QPoint(), size)
        box.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self.image.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Cannot be read")
            else:
                painter.drawImage(box, self.image)


class Side(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture = _Picture()
        self.lines = [ElidedLabel(role=role) for role in ("heading", "muted", "muted", "")]
        for line in self.lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(self.picture, 4, *self.lines, spacing=1)
        layout.setStretch(0, 1)
        self.setLayout(layout)


class DuplicatesPage(Page):
    def __init__(self, window: Window) -> None:
        self.sides = Side(), Side()
        both = row(*self.sides, margins=(14, 6, 14, 6), spacing=14)
        for place in range(len(self.sides)):
            both.setStretch(place, 1)
        super().__init__(window, "Near duplicates", "content-duplicate", frame("canvas", both))
        self._found: list[Pair] | None = None
        self.shown = Comparison([], [], [])
        self._answered = False
        self._reader = Reloader(window.tasks, self._plan, self._show)
        key = self.add_key
        hints = (
            key("1", "Keep the left one only", "Keep the left", partial(self._keep_one, 0)),
            STRETCH,
            key("B", "Keep both, and ask no more", "Keep both", self._keep_both),
            key("S", "Skip the pair for now", "Skip", self._skip),
            STRETCH,
            key("2", "Keep the right one only", "Keep the right", partial(self._keep_one, 1)),
        )
        self.keys.addLayout(row(STRETCH, *hints, STRETCH, spacing=2))
        self._state.changed.connect(self._reader.now)
        self._state.hide_names_changed.connect(self._describe)

    def begin(self) -> None:
        def take(found: list[Pair]) -> None:
            self._found = found
            self._reader.now()

        self._found = None
        self._reader.now()
        self.work_out("Comparing images", partial(checking.duplicates, self._library), take)

    def _plan(self) -> Callable[[], Comparison] | None:
        if self._found is None or not self.in_use:
            return None
        return partial(read_comparison, self._library, self._found)

    def _show(self, comparison: Comparison) -> None:
        self.shown, self._answered = comparison, False
        if not comparison.queue:
            self.explain(
                "No more near duplicates" if self._found else "No near duplicates",
                "Copies that were scaled, trimmed or saved again show here. "
                "Exact copies of a file are one image already.",
            )
            return
        self.show_body()
        self.note.setText(
            f"{counted(len(comparison.queue), 'pair')}, closest first. The one you keep gains the "
            "other's tags, note and regions. The other goes to Removed; its file is not touched."
        )
        self._describe()

    def _describe(self) -> None:
        state = self._state
        for side, item, image in zip(self.sides, self.shown.items, self.shown.images, strict=False):
            tags = [readable(tag.path) for tag in state.vocabulary.values() if tag.id in item.tags]
            facts = f"{item.width:,} × {item.height:,} px", state.case_title(item)
            texts = (
                state.name_of(item),
                "" if state.hide_names else str(item.path.parent),
                " · ".join(filter(None, facts)),
                ", ".join(tags) or "No tags",
            )
            for line, text in zip(side.lines, texts, strict=True):
                line.setText(text)
            side.picture.image = image
            side.picture.update()

    def _answer(self, operation: Callable[..., Change], *arguments: object) -> None:
        if not self._answered:
            self._answered = True
            self._window.edit(operation, *arguments, done=lambda _: self._reader.now())

    def _keep_one(self, side: int) -> None:
        items = self.shown.items
        self._answer(checking.keep_one, items[side].id, items[1 - side].id)

    def _keep_both(self) -> None:
        self._answer(checking.keep_both, self.shown.queue[0])

    def _skip(self) -> None:
        self._found = [pair for pair in self._found or [] if pair != self.shown.queue[0]]
        self._reader.now()
