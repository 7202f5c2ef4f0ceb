"""Checks the encoders' vectors against PyTorch, and times the bare encoder beside it.

    python -m tests.benchmarks.encoders PEER_PYTHON

See encoder_peer.py for the peer. Exits with 1 if any model's vectors disagree with the peer's.
"""

import argparse
import csv
import multiprocessing
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from desktop_app.features.cards import find_card
from desktop_app.features.devices import device_name, worker_count
from desktop_app.features.encoder import load_encoder
from desktop_app.features.fetching import build_graphs, prepare
from desktop_app.features.networks import AcceleratedVit, CpuVit
from desktop_app.features.runtime import CPU
from desktop_app.features.squares import to_square
from desktop_app.features.trial import LEAST_COSINE
from tests.benchmarks.encoder_peer import BATCH, run_peer
from tests.real_data import DATA

MODELS = [
    "facebook/dinov2-small",
    "facebook/dinov2-with-registers-small",
    "google/vit-base-patch16-224",
    "timm/vit_small_patch16_224.augreg_in21k_ft_in1k",
]
LEAST_FLOAT_COSINE = 0.9999


def sample_files(data_set, count):
    table = DATA / data_set / "library.csv"
    paths = [table.parent / row["path"] for row in csv.DictReader(table.read_text().splitlines())]
    return paths[:: len(paths) // count][:count]


def read_squares(files, side):
    return np.stack([to_square(np.asarray(Image.open(f).convert("RGB")), side) for f in files])


def cosines(found, expected):
    """For each picture and view, the mean cosine of the view's parts."""

    def unit(x):
        return x / np.linalg.norm(x, axis=-1, keepdims=True)

    return np.array([(unit(found[view]) * unit(expected[view])).sum(-1).mean(1) for view in found])


def check_vectors(python, model, scratch):
    card = find_card(model)
    prepare(card)
    build_graphs(card, "float16")
    squares = read_squares(sample_files("colon", 8) + sample_files("corel5k", 8), card.side)
    np.save(scratch / "squares.npy", squares)
    run_peer(python, "vectors", model, scratch / "squares.npy", scratch / "peer.npz")
    expected = dict(np.load(scratch / "peer.npz"))
    whole = cosines(CpuVit(card).describe(squares, True), expected)
    half = cosines(AcceleratedVit(card, CPU).describe(squares, True), expected)
    print(
        f"| {card.title} | {whole[0].mean():.4f} | {whole[1].mean():.4f} | {whole.min():.4f} "
        f"| {half.min():.5f} |",
        flush=True,
    )
    return whole.mean(axis=1).min() > LEAST_COSINE and half.min() > LEAST_FLOAT_COSINE


def _encode_share(card, squares, whole, start_line, finishes):
    encoder = load_encoder(card)
    encoder.encode(squares[:BATCH], whole)
    start_line.wait()
    for first in range(0, len(squares), BATCH):
        encoder.encode(squares[first : first + BATCH], whole)
    finishes.wait()


def bare_rate(card, squares, whole):
    """Pictures a second, already decoded, on as many warm processes as an import uses."""
    context, count = multiprocessing.get_context("spawn"), worker_count(card)
    start_line, finishes = (context.Barrier(count + 1, timeout=600) for _ in range(2))
    workers = [
        context.Process(target=_encode_share, args=(card, share, whole, start_line, finishes))
        for share in np.array_split(squares, count)
    ]
    for worker in workers:
        worker.start()
    start_line.wait()
    start = time.perf_counter()
    finishes.wait()
    seconds = time.perf_counter() - start
    for worker in workers:
        worker.join()
    return len(squares) / seconds


def time_default(python, count, scratch):
    card, files = find_card("dinov2"), sample_files("colon", count)
    prepare(card)
    (scratch / "files").mkdir()
    for number, file in enumerate(files):
        shutil.copy(file, scratch / "files" / f"{number}{file.suffix}")
    peer = run_peer(python, "rate", card.source, scratch / "files")["bare"]
    squares = read_squares(files, card.side)
    print(f"\n| Bare encoder, {device_name(card)} | Pictures a second | Times the peer |")
    print("|---|---|---|")
    print(f"| transformers, float32, batches of {BATCH} | {peer:.1f} | 1 |")
    for title, whole in (("Whole images", True), ("Tiles", False)):
        rate = bare_rate(card, squares, whole)
        print(f"| {title} | {rate:.1f} | {rate / peer:.1f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", help="an interpreter that has torch, transformers and timm")
    parser.add_argument("--models", nargs="*", help="hub ids or folders to check instead")
    parser.add_argument("--count", type=int, default=320, help="pictures to time; 0 for none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, models = Path(folder), options.models
        if models is None:
            models = MODELS + run_peer(options.python, "layouts", scratch)
        print("| Cosine to PyTorch | int8 texture | int8 object | int8, worst | float16, worst |")
        print("|---|---|---|---|---|")
        agreed = [check_vectors(options.python, model, scratch) for model in models]
        if options.count:
            time_default(options.python, options.count, scratch)
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
