"""Items and thumbnails for painting. Asking never waits: what is absent is loaded behind."""

from collections import OrderedDict

from PySide6.QtCore import QObject, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QBrush, QImage, QPainter, QPixmap

from desktop_app.catalog.changes import Change
from desktop_app.catalog.items import Item
from desktop_app.geometry import Rect
from desktop_app.library import browsing
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot, thumbnails
from desktop_app.ui.pixels import to_qimage
from desktop_app.ui.state import State
from desktop_app.ui.tasks import Tasks

CORNER = 4
MAX_ITEMS = 4000
MAX_BYTES = 128 * 2**20
_ITEMS_A_BATCH, _PICTURES_A_BATCH, _BATCHES = 1000, 10, 2
_SIZES_KEPT = 3

_Key = tuple[int, Rect | None]  # An item's content, and the part of it.
_Size = tuple[int, int]


class Previews(QObject):
    """Each batch takes what was asked for last and forgets the rest. What is still on screen is
    asked for again when it is painted, so nothing is loaded for rows that were scrolled past.
    """

    loaded = Signal()
    items_read = Signal()

    def __init__(self, library: Library, tasks: Tasks, state: State) -> None:
        super().__init__(state)
        self._library, self._tasks = library, tasks
        self._items: OrderedDict[int, Item] = OrderedDict()
        self._fresh: set[int] = set()
        self._wanted_items: list[int] = []
        self._reading_items = False
        self._pixmaps: OrderedDict[_Key, dict[_Size, QPixmap]] = OrderedDict()
        self._failed: set[_Key] = set()
        self._wanted: dict[tuple[_Key, _Size], Item] = {}
        self._loading: set[tuple[_Key, _Size]] = set()
        self._batches = self.bytes_held = 0
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._load)
        state.changed.connect(self._go_stale)

    def item(self, item_id: int) -> Item | None:
        """May be a moment out of date."""
        if item_id not in self._fresh:
            self._wanted_items.append(item_id)
            self._soon.start()
        if item_id in self._items:
            self._items.move_to_end(item_id)
        return self._items.get(item_id)

    def pixmap(self, item: Item, rect: Rect | None, box: QSize) -> QPixmap | None:
        """Fitted to `box`, or at another size meanwhile. A null pixmap where there is none."""
        key, size = (item.content, rect), (box.width(), box.height())
        if key in self._failed:
            return QPixmap()
        sizes = self._pixmaps.get(key, {})
        if size not in sizes and (key, size) not in self._loading:
            self._wanted.pop((key, size), None)
            self._wanted[key, size] = item
            self._soon.start()
        if not sizes:
            return None
        self._pixmaps.move_to_end(key)
        return sizes[size] if size in sizes else sizes[max(sizes)]

    def _go_stale(self, change: Change) -> None:
        if change & Change.ITEMS:
            self._failed.clear()
        self._fresh.clear()
        self._tasks.discard(self)
        self._reading_items = False
        self.loaded.emit()

    def _load(self) -> None:
        if self._wanted_items and not self._reading_items:
            ids = set(self._wanted_items[-_ITEMS_A_BATCH:]) - self._fresh
            self._reading_items, self._wanted_items = True, []
            self._tasks.query(
                lambda: browsing.items(self._library, ids), self._keep_items, key=self
            )
        while self._wanted and self._batches < _BATCHES:
            count = min(len(self._wanted), _PICTURES_A_BATCH)
            self._start_batch(dict(self._wanted.popitem() for _ in range(count)))
        self._wanted.clear()

    def _keep_items(self, items: dict[int, Item]) -> None:
        self._reading_items, self._wanted_items = False, []
        self._items.update(items)
        self._fresh.update(items)
        while len(self._items) > MAX_ITEMS:
            self._fresh.discard(self._items.popitem(last=False)[0])
        if items:
            self.items_read.emit()
            self.loaded.emit()

    def _start_batch(self, batch: dict[tuple[_Key, _Size], Item]) -> None:
        def read() -> list[QImage]:
            wanted = [(Spot(item.id, key[1]), QSize(*size)) for (key, size), item in batch.items()]
            found = thumbnails(self._library, [spot for spot, _ in wanted])
            return [
                fitted(to_qimage(found[spot]), size) if spot in found else QImage()
                for spot, size in wanted
            ]

        def keep(images: list[QImage]) -> None:
            self._batches -= 1
            self._loading.difference_update(batch)
            for (key, size), image in zip(batch, images, strict=True):
                self._keep_picture(key, size, image)
            self.loaded.emit()

        def give_up(error: Exception) -> None:
            keep([QImage()] * len(batch))
            self._tasks.fail(error)

        self._batches += 1
        self._loading.update(batch)
        self._tasks.query(read, keep, give_up, pool="thumbnails")

    def _keep_picture(self, key: _Key, size: _Size, image: QImage) -> None:
        if image.isNull():
            self._failed.add(key)
            return
        sizes = self._pixmaps.setdefault(key, {})
        self.bytes_held -= _weight(sizes)
        sizes[size] = QPixmap.fromImage(image)
        if len(sizes) > _SIZES_KEPT:
            del sizes[next(iter(sizes))]
        self.bytes_held += _weight(sizes)
        while self.bytes_held > MAX_BYTES:
            self.bytes_held -= _weight(self._pixmaps.popitem(last=False)[1])


def fitted(image: QImage, box: QSize) -> QImage:
    """Scaled into `box`, with rounded corners. Safe off the main thread."""
    size = image.size().scaled(box, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
    result = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    result.fill(Qt.GlobalColor.transparent)
    with QPainter(result) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(
            QBrush(image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
        )
        painter.drawRoundedRect(QRectF(result.rect()), CORNER, CORNER)
    return result


def _weight(sizes: dict[_Size, QPixmap]) -> int:
    return sum(4 * pixmap.width() * pixmap.height() for pixmap in sizes.values())
