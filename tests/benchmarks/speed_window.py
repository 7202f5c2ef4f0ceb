"""Launching, scrolling and filtering the window on large catalogs."""

import subprocess
import sys
import time
from contextlib import closing

import numpy as np

from desktop_app.catalog.filters import Filter
from desktop_app.library.training import Effort
from tests.benchmarks import large_catalogs
from tests.benchmarks.slides import FRAME_SECONDS, Bench, Row
from tests.benchmarks.speed_import import fresh
from tests.real_data import DATA

FRAMES, FRAMES_A_SEARCH = 900, 90
SEARCHES = "adenocarcinoma", "", "field 00", "NOT healthy", "", "case:100", ""

# The real command, with a word from it once the grid has painted some images.
LAUNCH = """
import os
from desktop_app.cli.main import main
from desktop_app.ui.browse.grid import Grid
paint = Grid.paintEvent
def paint_and_leave(grid, event):
    paint(grid, event)
    if len(grid.ids):
        os._exit(0)
Grid.paintEvent = paint_and_leave
main()
"""


def launches(work, _):
    for count in 10_000, 100_000:
        catalog, seconds = large_catalogs.built(work, "images", count), []
        for _ in range(5):
            began = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", LAUNCH, "--catalog", catalog], check=True, timeout=60
            )
            seconds.append(time.perf_counter() - began)
        what = f"Launch to a grid with images in it, {count:,} images"
        yield Row(what, f"{np.median(seconds):.2f} s", "1.5 s" * (count == 100_000))


def scrolling(work, _):
    for count in 100_000, 1_000_000:
        source = large_catalogs.built(work, "items", count)
        large_catalogs.copy_of(source, fresh(work / "scratch") / "catalog").close()
        with closing(Bench(work / "scratch")) as bench:
            bench.app.importer.add([DATA / "corel5k" / "library"], None, None)
            bench.until(lambda: bench.app.indexer.job and bench.app.indexer.job.progress[1], 0.01)
            frames = 1000 * np.array(list(_frames(bench)))
            assert bench.app.indexer.job
            waits = [_filter(bench, text) for text in SEARCHES]
        what = f"Scrolling and filtering {count:,} items while indexing and training"
        measured = (
            f"{np.percentile(frames, 95):.1f} ms at the 95th percentile, longest {frames.max():.0f}"
        )
        yield Row(what, measured, "16 ms; none over 100" * (count == 1_000_000))
        yield Row(
            "Wait for a filter's results meanwhile",
            f"{np.median(waits):.2f} s (longest {max(waits):.2f})",
        )


def _frames(bench):
    """A frame is all that the main thread does in it. Scrolling is steady, with some jumps."""
    grid, rng = bench.app.browser.grid, np.random.default_rng(0)
    bar = grid.verticalScrollBar()
    for frame in range(FRAMES):
        began = time.perf_counter()
        search, step = divmod(frame, FRAMES_A_SEARCH)
        if not step:
            _type(bench, SEARCHES[search % len(SEARCHES)])
            bench.app.trainer.train(Effort.THOROUGH)
        jump = step == FRAMES_A_SEARCH // 2
        bar.setValue(int(rng.integers(bar.maximum() + 1)) if jump else bar.value() + 20)
        bench.qt.processEvents()
        yield (seconds := time.perf_counter() - began)
        time.sleep(max(FRAME_SECONDS - seconds, 0))


def _type(bench, text):
    bench.window.state.set_filter(Filter(text=text))


def _filter(bench, text):
    grid = bench.app.browser.grid
    _type(bench, "no such thing")
    bench.until(lambda: not len(grid.ids))
    _type(bench, text)
    return bench.until(lambda: len(grid.ids))
