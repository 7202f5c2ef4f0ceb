"""An accelerator is used only after it has matched the CPU's vectors, and beaten its speed."""

import logging
import time

import numpy as np
from PIL import Image

from desktop_app.features.cards import Card
from desktop_app.features.devices import cpu_workers
from desktop_app.features.networks import AcceleratedVit, CpuVit
from desktop_app.features.store import ACCELERATOR_BATCH
from desktop_app.imaging.picture import Pixels
from desktop_app.vectors import Views

log = logging.getLogger(__name__)

# Rounding leaves the two above 0.99. A wrong operator or an overflow leaves them far below.
LEAST_COSINE = 0.98
CPU_PICTURES = 4


def passes_trial(card: Card, provider: str) -> bool:
    squares = trial_pictures(card.side)
    expected, cpu_seconds = _timed(CpuVit(card), squares[:CPU_PICTURES])
    try:
        found, seconds = _timed(AcceleratedVit(card, provider), squares)
    # ONNX Runtime offers every provider that it was built with, whether or not it can start.
    except Exception as error:
        log.info("%s cannot be used: %s", provider, error)
        return False
    return agree(found, expected) and seconds < cpu_seconds / cpu_workers(card)


def agree(found: Views, expected: Views) -> bool:
    for view, theirs in expected.items():
        ours = found[view][: len(theirs)]
        lengths = np.linalg.norm(ours, axis=-1) * np.linalg.norm(theirs, axis=-1)
        if not (ours * theirs).sum(axis=-1).mean() > LEAST_COSINE * lengths.mean():
            return False
    return True


def trial_pictures(side: int) -> Pixels:
    """Synthetic blotches of colour, from coarse to fine."""
    rng = np.random.default_rng(0)
    seeds = (rng.integers(0, 256, (n + 8, n + 8, 3), np.uint8) for n in range(ACCELERATOR_BATCH))
    return np.stack([np.asarray(Image.fromarray(seed).resize((side, side))) for seed in seeds])


def _timed(network: CpuVit | AcceleratedVit, squares: Pixels) -> tuple[Views, float]:
    """The views, and the seconds for each picture once the network is warm."""
    network.describe(squares[:1], whole=True)
    start = time.perf_counter()
    views = network.describe(squares, whole=True)
    return views, (time.perf_counter() - start) / len(squares)
