"""Opens a picture and reads its tiles in threads, which never touch a widget."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtGui import QImage, QPainter

from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.picture import Picture
from desktop_app.ui.pixels import to_qimage
from desktop_app.ui.viewer.pyramid import TILE_SIDE, Pyramid, Tile

# A tile is at most 1 MB. A screen that needs more than this keeps what it needs.
CACHED_TILES = 96
_THREADS = 2
# A tile that fails is read again in pieces of this side, to lose no more than is damaged.
_PIECE_SIDE = 128

Result = TypeVar("Result")


class TileImage(NamedTuple):
    image: QImage
    damaged: tuple[Rect, ...] = ()
    reason: str = ""


class Loader:
    """The main thread says which tiles it wants, and collects them as they are done."""

    def __init__(self) -> None:
        self.picture: Picture | None = None
        self.pyramid: Pyramid | None = None
        self._pool: ThreadPoolExecutor | None = None
        self._opening: Future[tuple[Picture, QImage]] | None = None
        self._overview: TileImage | None = None
        self._closing = threading.Event()
        self._reading: dict[Tile, Future[TileImage]] = {}
        self._wanted: list[Tile] = []
        self._cache: OrderedDict[Tile, TileImage] = OrderedDict()

    @property
    def busy(self) -> bool:
        return bool(self._reading) or (self._opening is not None and self.picture is None)

    def open(self, path: Path) -> None:
        if closing := self._forget():
            self._submit(closing)
        self._opening = self._submit(_open, path)

    def close(self, wait: bool = False) -> None:
        if closing := self._forget():
            closing() if wait else self._submit(closing)
        if self._pool:
            self._pool.shutdown(wait)
            self._pool = None

    def want(self, tiles: list[Tile]) -> None:
        """Read these, in this order, and drop the requests that have not begun."""
        if tiles == self._wanted or self.picture is None or self.pyramid is None:
            return
        for tile in set(self._wanted).difference(tiles):
            # A drive may come back, so a failure is remembered only while it is in view.
            if tile in self._cache and self._cache[tile].damaged:
                del self._cache[tile]
        self._wanted = tiles
        self._reading = {tile: job for tile, job in self._reading.items() if not job.cancel()}
        for tile in tiles:
            if tile in self._cache:
                self._cache.move_to_end(tile)
            elif tile not in self._reading and tile != self.pyramid.top:
                part = self.picture, self.pyramid.rect(tile), 1 << tile.level
                self._reading[tile] = self._submit(_read_tile, *part, self._closing)

    def collect(self) -> bool:
        """Take in finished work, and say if there was any. Raises what opening raised."""
        if self.picture is None and self._opening and self._opening.done():
            opening, self._opening = self._opening, None
            self.picture, overview = opening.result()
            self._overview = TileImage(overview)
            self.pyramid, self._opening = Pyramid(self.picture.bounds), opening
            return True
        done = [tile for tile, job in self._reading.items() if job.done()]
        for tile in done:
            self._cache[tile] = self._reading.pop(tile).result()
        while len(self._cache) > max(CACHED_TILES, len(self._wanted) + _THREADS):
            self._cache.popitem(last=False)
        return bool(done)

    def cached(self, tile: Tile) -> TileImage | None:
        on_top = self.pyramid and tile == self.pyramid.top
        return self._overview if on_top else self._cache.get(tile)

    def _submit(self, work: Callable[..., Result], *arguments: object) -> Future[Result]:
        self._pool = self._pool or ThreadPoolExecutor(_THREADS, "viewer")
        return self._pool.submit(work, *arguments)

    def _forget(self) -> Callable[[], None] | None:
        """Stops the work on the picture. Returns what will close it, if it began to open."""
        self._closing.set()
        self._closing = threading.Event()
        running = [job for job in self._reading.values() if not job.cancel()]
        opening = self._opening
        self.picture = self.pyramid = self._opening = self._overview = None
        self._reading, self._wanted = {}, []
        self._cache.clear()
        return partial(_close_after, opening, running) if opening and not opening.cancel() else None


def _open(path: Path) -> tuple[Picture, QImage]:
    from desktop_app.imaging.opening import open_picture

    picture = open_picture(path)
    try:
        return picture, to_qimage(picture.overview(TILE_SIDE))
    except BaseException:
        picture.close()
        raise


def _close_after(opening: Future[tuple[Picture, QImage]], running: list[Future]) -> None:
    # Closing a native reader under a read in progress can abort the process.
    wait(running)
    if opening.exception() is None:
        opening.result()[0].close()


def _read(picture: Picture, rect: Rect, shrink: int) -> QImage:
    size = math.ceil(rect.width / shrink), math.ceil(rect.height / shrink)
    return to_qimage(picture.read(rect, size))


def _read_tile(picture: Picture, rect: Rect, shrink: int, closing: threading.Event) -> TileImage:
    try:
        return TileImage(_read(picture, rect, shrink))
    except Unreadable as error:
        reason = str(error)
    width, height = math.ceil(rect.width / shrink), math.ceil(rect.height / shrink)
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill("lightgrey")
    damaged, side = [], _PIECE_SIDE * shrink
    with QPainter(image) as painter:
        for top, left in product(range(0, height, _PIECE_SIDE), range(0, width, _PIECE_SIDE)):
            if closing.is_set():
                break
            piece = Rect(rect.x + left * shrink, rect.y + top * shrink, side, side)
            piece = piece.intersection(rect)
            try:
                painter.drawImage(left, top, _read(picture, piece, shrink))
            except Unreadable:
                damaged.append(piece)
    return TileImage(image, tuple(damaged), reason)
