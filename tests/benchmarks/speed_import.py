"""Importing and rescanning, beside the same model in PyTorch and a bare walk."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress

import numpy as np
from PIL import Image

from desktop_app.features.cards import find_card
from desktop_app.library import importing, indexing
from desktop_app.library.library import Library
from desktop_app.progress import Cancelled
from tests.benchmarks.encoder_peer import run_peer
from tests.benchmarks.encoders import bare_rate
from tests.benchmarks.laid_out_slides import colon_tiles, lay_out
from tests.benchmarks.slides import Bench, Row
from tests.real_data import DATA

MODEL = "facebook/dinov2-small"
PEER_IMAGES, PHOTOS, TIMED_TILES = 320, 300, 2500


def command(catalog, *arguments):
    """The seconds that `slidekin` takes in a new process."""
    program = shutil.which("slidekin", path=os.path.dirname(sys.executable))  # noqa: PTH120
    began = time.perf_counter()
    subprocess.run([program, "--catalog", catalog, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def fresh(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def copied(files, folder):
    fresh(folder)
    for number, file in enumerate(files):
        shutil.copy(file, folder / f"{number}.jpg")
    return folder


def beside(rate, peer):
    return f"{rate:.1f} a second" + (f", {rate / peer:.1f}× the peer's {peer:.1f}" if peer else "")


def small_images(work, peer_python):
    """Leaves the colon library in work/colon, with its tags, for the other benchmarks."""
    colon = DATA / "colon"
    files = sorted((colon / "library").rglob("*.jpg"))
    some = copied(files[:PEER_IMAGES], work / "some")
    peer = peer_python and run_peer(peer_python, "rate", MODEL, some)["files"]
    squares = np.stack([np.asarray(Image.open(file).convert("RGB")) for file in files[::4]])
    bare = bare_rate(find_card("dinov2"), squares, whole=True)

    tenth = copied(files[::10], work / "tenth")
    rate = len(files[::10]) / command(fresh(work / "scratch"), "import", tenth)
    yield Row(
        f"`import` of {len(files[::10]):,} images of 224 px, from a cold start", beside(rate, peer)
    )
    rate = len(files) / command(fresh(work / "colon"), "import", colon / "library")
    what = f"`import` of {len(files):,} images of 224 px, from a cold start"
    yield Row(what, beside(rate, peer), "50 a second, and 4× the peer")
    yield Row("The same, against the bare encoder", f"{rate / bare:.0%} of {bare:.1f}", "90%")
    command(work / "colon", "import", "--tags", colon / "library.csv")

    with closing(Bench(fresh(work / "scratch"))) as bench:
        began = time.perf_counter()
        bench.app.importer.add([colon / "library"], None, None)
        first = bench.until(lambda: len(bench.app.browser.grid.ids))
        bench.until(lambda: bench.app.indexer.job, 0.01)
        bench.until(lambda: not bench.app.indexer.job, 0.01)
        rate = len(files) / (time.perf_counter() - began)
    yield Row(
        "The same import in the window", f"{beside(rate, peer)}; grid filled in {first:.2f} s"
    )

    slide = lay_out(
        fresh(work / "slide") / "a.svs", (40_000, 30_000), 0.5, colon_tiles("library"), 0.4
    )
    with Library(fresh(work / "scratch")) as library:
        importing.add(library, [slide.path])
        indexing.index(library)
        indexing.ask_for_detail(library, indexing.slides_in(library, []))
        began, tiles = time.perf_counter(), 0

        def count(stage, done, total):
            nonlocal tiles
            if (tiles := done) >= TIMED_TILES:
                raise Cancelled

        with suppress(Cancelled):
            indexing.index(library, count, fine=True)
        rate = tiles / (time.perf_counter() - began)
    yield Row(
        f"{tiles:,} slide tiles, with reading and starting up", beside(rate, peer), "6× the peer"
    )
    if peer_python:
        lazyslide = run_peer(peer_python, "slide_rate", MODEL, slide.path, PEER_IMAGES)
        yield Row("The same, beside LazySlide with that model", beside(rate, lazyslide))


def large_photos(work, peer_python):
    folder = fresh(work / "photos")
    fields = sorted((DATA / "breakhis" / "images").glob("*.jpg"))
    rng = np.random.default_rng(0)
    # Mosaics of real fields, so that they hold as much detail for the decoder as a real photo.
    pictures = [Image.open(file).convert("RGB") for file in fields[::4]]
    for number in range(PHOTOS):
        photo = Image.new("RGB", (4000, 3000))
        for x in range(0, 4000, 700):
            for y in range(0, 3000, 460):
                photo.paste(pictures[rng.integers(len(pictures))], (x, y))
        photo.save(folder / f"{number}.jpg", quality=90)
    some = copied(sorted(folder.iterdir())[:48], work / "some")
    peer = peer_python and run_peer(peer_python, "rate", MODEL, some)["files"]
    for count in PHOTOS // 10, PHOTOS:
        chosen = copied(sorted(folder.iterdir())[:count], work / "some")
        rate = count / command(fresh(work / "scratch"), "import", chosen)
        target = "4× the peer" if count == PHOTOS else ""
        yield Row(f"`import` of {count} 12-megapixel JPEGs", beside(rate, peer), target)
    shutil.rmtree(folder)


def rescans(work, _):
    for count in 10_000, 100_000:
        root = fresh(work / "many")
        for number in range(count):
            (root / str(number // 500)).mkdir(exist_ok=True)
            (root / str(number // 500) / f"{number}.jpg").write_text(str(number))
        with Library(fresh(work / "scratch")) as library:
            first = _seconds(importing.add, library, [root])
            again = min(_seconds(importing.rescan, library) for _ in range(3))
        bare = min(_seconds(_bare_walk, root) for _ in range(3))
        measured = f"{again:.2f} s, {again / bare:.1f}× a bare walk; first scan {first:.1f} s"
        yield Row(f"Rescan of {count:,} unchanged files", measured, "2×" * (count == 100_000))
    shutil.rmtree(root)


def _bare_walk(folder):
    for entry in os.scandir(folder):
        if entry.is_dir():
            _bare_walk(entry.path)
        else:
            entry.stat()


def _seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began
