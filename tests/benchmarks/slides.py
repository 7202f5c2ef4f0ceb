"""Whole slides, through the window: opening, panning, indexing and region search.

    python -m tests.benchmarks.slides [--scale 0.3]

The slides are synthetic, 80,000 x 60,000 px, laid out from the real colon tiles. They take about
1 GB in a temporary folder. The window is 1920 x 1080, and off screen unless QT_QPA_PLATFORM is set.
"""

import argparse
import math
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from desktop_app.catalog.filters import Filter
from desktop_app.geometry import Rect
from desktop_app.library import browsing, encoders, finding, indexing, training
from desktop_app.library.describing import Outside
from desktop_app.library.finding import Query
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from tests.benchmarks.laid_out_slides import LaidOutSlide, colon_tiles, lay_out

FULL_SIZE = 80_000, 60_000
TISSUE = 0.4
FINE_SECONDS = 25
FRAME_SECONDS = 1 / 60
PAN_ZOOMS, PAN_FRAMES, PAN_PIXELS = (1, 0.62, 0.3, 0.06), 120, 20
TIMED_BOXES = 40


class Row(NamedTuple):
    what: str
    measured: str
    target: str = ""


def alone(measure, *arguments):
    """In a process of its own, so that its memory and its caches are its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


class PeakMemory(threading.Thread):
    """Of this process and its workers together. Pages that they share count once for each."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.bytes, self._ended = 0, threading.Event()
        self.start()

    def run(self) -> None:
        me = psutil.Process()
        while not self._ended.wait(0.25):
            with suppress(psutil.Error):
                family = [me, *me.children(recursive=True)]
                self.bytes = max(self.bytes, sum(each.memory_info().rss for each in family))

    def close(self) -> None:
        self._ended.set()
        self.join()


class Bench:
    """A window on an empty catalog, with settings of its own."""

    def __init__(self, folder: Path) -> None:
        # Worker processes import this module again, and would otherwise each load Qt.
        from PySide6.QtCore import QSettings
        from PySide6.QtWidgets import QApplication

        from desktop_app.ui import theme
        from desktop_app.ui.app import Session, favour_painting
        from desktop_app.ui.garbage import collect_on_main_thread
        from desktop_app.ui.slides.detail import Detail

        with Library(folder / "catalog") as library:
            encoders.choose(library, encoders.current(library))
        self.qt = QApplication.instance() or QApplication([])
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
        theme.apply("light")
        favour_painting()
        collect_on_main_thread(self.qt)
        self.session = Session(folder / "catalog", [])
        self.app = self.session.controllers
        self.window, self.library = self.app.window, self.app.window.library
        self._errors: list[Exception] = []
        self.window.tasks.failed.connect(self._errors.append)
        self.canvas = self.window.viewer.canvas
        self.fine_pass = self.window.findChild(Detail).fine_pass
        self.fine_pass.pause()
        self.window.resize(1920, 1080)
        self.rest()

    def close(self) -> None:
        self.session.close()

    def until(self, condition: Callable[[], object], pause: float = 0.001) -> float:
        """The seconds that it took."""
        began = time.perf_counter()
        while not condition():
            if self._errors:
                raise self._errors[0]
            if time.perf_counter() - began > 600:
                raise TimeoutError("the window has not got there in ten minutes")
            time.sleep(pause)
            self.qt.processEvents()
        return time.perf_counter() - began

    def rest(self) -> None:
        for _ in range(3):
            self.qt.processEvents()
            self.until(lambda: self.window.tasks.idle, 0.01)

    def add(self, *slides: LaidOutSlide) -> list[int]:
        """Returns once the coarse pass is done."""

        def found() -> dict[Path, int]:
            items = browsing.items(self.library, browsing.item_ids(self.library, Filter()))
            return {item.path: item.id for item in items.values() if item.width}

        paths = [slide.path.resolve() for slide in slides]
        self.app.importer.add([path.parent for path in paths], None, None)
        self.until(lambda: found().keys() >= set(paths), 0.02)
        self.until(lambda: not len(indexing.backlog(self.library).coarse), 0.02)
        return [found()[path] for path in paths]

    def open(self, item: int) -> float:
        self.window.state.open(None)
        began = time.perf_counter()
        self.window.state.open(Spot(item))
        self.until(lambda: self.canvas.bounds)
        self.canvas.repaint()
        return time.perf_counter() - began

    def frames(self, zoom: float, heading: float) -> Iterator[float]:
        """A steady drag into unread tissue. A frame is all that the main thread does in it."""
        from PySide6.QtCore import QPointF

        self.canvas.frame(glide=False)
        self.canvas.zoom_to(zoom, glide=False)
        for frame in range(PAN_FRAMES):
            angle = heading + 2 * math.pi * frame / PAN_FRAMES
            step = QPointF(math.cos(angle), math.sin(angle)) * PAN_PIXELS
            began = time.perf_counter()
            self.canvas.go(self.canvas.view.panned(step))
            self.qt.processEvents()
            yield (seconds := time.perf_counter() - began)
            time.sleep(max(FRAME_SECONDS - seconds, 0))

    def panning(self, what: str, heading: float) -> Row:
        frames = 1000 * np.array([it for zoom in PAN_ZOOMS for it in self.frames(zoom, heading)])
        measured = f"{np.percentile(frames, 95):.1f} ms (longest {frames.max():.0f} ms)"
        return Row(f"Frame while panning{what}, 95th percentile", measured, "under 16 ms")

    def box(self, rect: Rect) -> float:
        """From letting go of the mouse to results in the pane."""
        began, finder = time.perf_counter(), self.app.finder
        self.window.viewer.search_tool.drawn.emit(rect)
        self.until(lambda: finder.found and finder.found.query == self.window.state.query)
        self.qt.processEvents()
        return time.perf_counter() - began

    def fine_progress(self) -> tuple[int, int]:
        jobs = (job for job in self.window.tasks.jobs if "detail" in job.progress[0])
        return next((job.progress[1:] for job in jobs), (0, 0))

    def tile_count(self) -> int:
        return len(training.current(self.library).index.tiles)


def large_slide(bench: Bench, slide: LaidOutSlide, query: LaidOutSlide) -> Iterator[Row]:
    began = time.perf_counter()
    (item,) = bench.add(slide)
    box = Rect(*next(iter(query.blocks.values()))[:2], 448, 448)
    hits = finding.similar(bench.library, Query((Outside(query.path, box),))).hits
    assert hits[0].item == item and hits[0].rect
    what = f"Import to the first region found, {TISSUE:.0%} of the slide being tissue"
    yield Row(what, f"{time.perf_counter() - began:.1f} s", "10 s")
    bench.rest()

    yield Row("First picture after opening", f"{1000 * bench.open(item):.0f} ms", "300 ms")
    yield bench.panning("", heading=0)

    bench.fine_pass.add([item])
    bench.until(lambda: bench.fine_progress()[0], 0.01)
    (first, total), began = bench.fine_progress(), time.perf_counter()
    last, ended = first, began

    def has_run_enough() -> bool:
        nonlocal last, ended
        if (done := bench.fine_progress()[0]) > last:
            last, ended = done, time.perf_counter()
        return ended - began > FINE_SECONDS or last > total * 0.6

    bench.until(has_run_enough, 0.01)
    what = f"Fine pass, reading included, timed over {last - first:,} of {total:,} tiles"
    yield Row(what, f"{(last - first) / (ended - began):.0f} tiles a second", "85 or more")
    yield bench.panning(" during the fine pass", heading=math.pi)
    bench.fine_pass.pause()
    bench.fine_pass.give_up()
    bench.rest()


def region_search(
    bench: Bench, query: LaidOutSlide, others: dict[float, LaidOutSlide]
) -> Iterator[Row]:
    item, *ids = bench.add(query, *others.values())
    bench.fine_pass.add(ids)
    bench.until(lambda: bench.fine_pass.waiting, 0.02)
    bench.until(lambda: not bench.fine_pass.waiting, 0.02)
    bench.fine_pass.pause()
    bench.app.trainer.train()
    bench.rest()

    bench.open(item)
    bench.rest()
    rng, blocks = np.random.default_rng(0), query.blocks

    def anywhere(block: Rect, side: int) -> Rect:
        x, y = rng.integers(0, block.width - side, 2).tolist()
        return Rect(block.x + x, block.y + y, side, side)

    sides = rng.integers(224, 672, TIMED_BOXES).tolist()
    boxes = [anywhere(list(blocks.values())[n % len(blocks)], side) for n, side in enumerate(sides)]
    times = 1000 * np.array([bench.box(box) for box in boxes])
    what = f"Box answered among {bench.tile_count():,} tiles, 95th percentile of {TIMED_BOXES}"
    yield Row(what, f"{np.percentile(times, 95):.0f} ms (longest {times.max():.0f} ms)", "200 ms")

    tiles = [
        (name, Rect(x, y, query.side, query.side))
        for name, block in blocks.items()
        for x in range(block.x, block.right, query.side)
        for y in range(block.y, block.bottom, query.side)
    ]
    loose = [(name, anywhere(block, 448)) for name, block in blocks.items() for _ in range(20)]
    for kind, asked in [("one tile each", tiles), ("224 µm, anywhere in one class", loose)]:
        right: dict[float, list[bool]] = {mpp: [] for mpp in others}
        for name, box in asked:
            for mpp, slide in others.items():
                wish = Query((Spot(item, box),), within=Filter(folder=slide.path.parent.resolve()))
                hits = finding.similar(bench.library, wish, top=10).hits
                right[mpp] += [slide.class_at(hit.rect) == name for hit in hits]
        for mpp in others:
            what = f"P@10 with no tags, {len(asked)} boxes of {kind}, in a scan at {mpp} µm/px"
            yield Row(what, f"{sum(right[mpp]) / (10 * len(asked)):.3f}", "0.65 or more")


def lay_out_slides(folder: Path, size: tuple[int, int], scale: float) -> tuple:
    library_tiles = colon_tiles("library", round(400 * scale**2))
    large = lay_out(folder / "large" / "large.svs", size, 0.5, colon_tiles("library"), TISSUE)
    queries = colon_tiles("queries", max(round(100 * scale**2), 16))
    query = lay_out(folder / "query" / "query.svs", size, 0.5, queries)
    others = {
        mpp: lay_out(folder / f"at {mpp}" / "library.svs", size, mpp, library_tiles)
        for mpp in (0.5, 0.25)
    }
    return large, query, others


def measure(scale: float = 1.0) -> Iterator[Row]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    size = round(FULL_SIZE[0] * scale), round(FULL_SIZE[1] * scale)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Apart, so that the memory that writing them takes is not counted as the window's.
        large, query, others = alone(lay_out_slides, folder, size, scale)
        yield Row("Size of each slide", f"{size[0]:,} × {size[1]:,} px")
        with closing(PeakMemory()) as memory, closing(Bench(folder)) as bench:
            yield from large_slide(bench, large, query)
            yield from region_search(bench, query, others)
            tiles, cache = bench.tile_count(), bench.library.cache
        yield Row("Most memory, with the workers", f"{memory.bytes / 1e9:.2f} GB", "under 1.5 GB")
        sizes = {file: file.stat().st_size for file in cache.rglob("*") if file.is_file()}
        fitted = sum(size for file, size in sizes.items() if file.suffix == ".npz")
        each = (sum(sizes.values()) - fitted) / tiles
        what = f"Disk for each of {tiles:,} tiles, vectors and index together"
        yield Row(what, f"{each / 1000:.2f} KB", "1.3 KB at most")
        yield Row("Disk besides, once a catalog: projection and models", f"{fitted / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="of the slides' sides, from 0.3")
    scale = parser.parse_args().scale
    print("| What | Measured | Target |\n|---|---|---|")
    for row in measure(scale):
        print(f"| {' | '.join(row)} |")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
