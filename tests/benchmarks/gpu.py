"""Indexing on a graphics processor, beside all the cores of the same computer.

    python -m tests.benchmarks.gpu WORK

It needs an ONNX Runtime that offers one: see docs/encoders.md. WORK is a folder for about 1 GB.
"""

import argparse
import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

from desktop_app.catalog.filters import Filter
from desktop_app.features import devices, fetching
from desktop_app.features.cards import find_card
from desktop_app.features.networks import AcceleratedVit, CpuVit
from desktop_app.features.store import PARTS, graph_path
from desktop_app.imaging.opening import open_picture
from desktop_app.library import browsing, finding, training
from desktop_app.library.describing import Outside
from desktop_app.library.finding import Query
from desktop_app.library.library import Library
from tests.benchmarks.laid_out_slides import colon_tiles, lay_out
from tests.benchmarks.speed_import import command, fresh
from tests.real_data import DATA

COPIES = 10


@contextmanager
def on_cpu(card, work):
    """A model folder with the 8-bit graphs alone leaves no other device to try."""
    folder = fresh(work / "models")
    for part in PARTS:
        shutil.copy(graph_path(card, part), folder)
    with mock.patch.dict(os.environ, SLIDEKIN_MODELS=str(folder)):
        yield


def distinct_copies(files, folder):
    """Bytes after a JPEG's end change no pixel, but make it another file to index."""
    fresh(folder)
    for number, file in enumerate(files * COPIES):
        (folder / f"{number}.jpg").write_bytes(file.read_bytes() + b"%d" % number)
    return folder


def precision_at_ten(catalog):
    """Queries are always encoded on the CPU, so on a GPU's catalog this mixes the two."""
    right = []
    with Library(catalog) as library:
        for tag, files in colon_tiles("queries").items():
            for file in files:
                hits = finding.similar(library, Query((Outside(file),)), top=10).hits
                right += [tag in tags for _, _, tags in finding.with_details(library, hits)]
    return np.mean(right)


def column(card, work, many, slide):
    colon, catalog = DATA / "colon", fresh(work / "catalog")
    yield "Worker processes", str(devices.worker_count(card))
    for folder in many, colon / "library":
        seconds = command(fresh(catalog), "import", folder)
        with Library(catalog) as library:
            count = len(browsing.item_ids(library, Filter()))
        yield f"`import` of {count:,} images of 224 px", f"{count / seconds:,.0f} a second"
    command(catalog, "import", "--tags", colon / "library.csv")
    yield "colon P@10, with queries encoded on the CPU", f"{precision_at_ten(catalog):.3f}"
    seconds = command(fresh(catalog), "import", slide)
    with Library(catalog) as library:
        count = len(training.current(library).index.tiles)
    yield f"`import` of a slide of {count:,} tiles", f"{count / seconds:,.0f} a second"


def cosines(card, files):
    squares = []
    for file in files:
        with open_picture(file) as picture:
            squares.append(picture.read(picture.bounds, (card.side, card.side)))
    networks = CpuVit(card), AcceleratedVit(card, devices.chosen_provider(card))
    cpu, gpu = (network.describe(np.stack(squares), whole=True) for network in networks)
    for view in cpu:
        lengths = np.linalg.norm(cpu[view], axis=2) * np.linalg.norm(gpu[view], axis=2)
        yield view, ((cpu[view] * gpu[view]).sum(axis=2) / lengths).mean(axis=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work, card = parser.parse_args().work.resolve(), find_card("dinov2")
    fetching.prepare(card)
    if not devices.chosen_provider(card):
        raise SystemExit("No graphics processor has passed its trial on this computer.")
    files = sorted((DATA / "colon" / "library").rglob("*.jpg"))
    many = distinct_copies(files, work / "many")
    slide = lay_out(work / "slide" / "a.svs", (60_000, 45_000), 0.5, colon_tiles("library"), 0.4)
    with on_cpu(card, work):
        cpu = dict(column(card, work, many, slide.path))
    print(f"| What | CPU | {devices.device_name(card)} |\n|---|---|---|")
    for what, measured in column(card, work, many, slide.path):
        print(f"| {what} | {cpu[what]} | {measured} |", flush=True)
    for view, found in cosines(card, files[::10]):
        measured = f"{found.mean():.4f} (worst {found.min():.4f})"
        print(f"| Cosine with the CPU's {view} vectors | | {measured} |")


if __name__ == "__main__":
    main()
