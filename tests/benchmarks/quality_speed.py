"""How long learning takes, on synthetic data of the sizes that the papers and the targets name."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, product
from multiprocessing import get_context

import numpy as np

from desktop_app.learning import nse
from desktop_app.learning.arrays import blocks, shares
from desktop_app.learning.examples import Examples
from desktop_app.learning.model import Model
from desktop_app.learning.onse import Embedding
from desktop_app.learning.space import Space
from desktop_app.learning.tuning import tune
from desktop_app.vectors import taken

SIZES = ((1502, 500, 18), (2641, 500, 46), (25_000, 2000, 39))
PATCHES = 3000
WITHIN = 1.01
MOST_EPOCHS = 20


def random_tags(random, images, tags):
    """One to four for each image, some far commoner than others."""
    flags = np.zeros((images, tags), bool)
    chances = shares(1 / np.sqrt(np.arange(1.0, tags + 1))).astype(float)
    for used in (1, 0.7, 0.4, 0.2):
        rows = np.flatnonzero(random.random(images) < used)
        flags[rows, random.choice(tags, len(rows), p=chances / chances.sum())] = True
    return flags


def synthetic_counts(images, words, tags):
    random = np.random.default_rng(0)
    flags = random_tags(random, images, tags)
    expected = shares(flags) @ shares(random.gamma(0.5, size=(tags, words)))
    expected *= random.standard_gamma(2, expected.shape, np.float32)
    return random.poisson(PATCHES * shares(expected)).astype(np.float32), flags


def stable_epochs(words, flags):
    embedding = Embedding.blank(flags.shape[1], words.shape[1])
    while True:
        embedding = embedding.learn(words, flags)
        yield embedding.basis


def race(bases, words, tags, goal):
    """Epochs and seconds to reach a divergence, not counting the time taken to check it."""
    seconds = 0.0
    for epoch in range(1, MOST_EPOCHS + 1):
        start = time.perf_counter()
        basis = next(bases)
        seconds += time.perf_counter() - start
        if nse.divergence(words, tags, basis) <= goal:
            return epoch, seconds
    return None, seconds


def quickest_schedule(counts, tags):
    def after_an_epoch(schedule):
        return nse.divergence(counts, tags, next(schedule.epochs(counts, tags)))

    counts, tags = counts[:3000], tags[:3000]
    options = product((2**-6, 2**-4, 2**-2, 1), (2**-6, 2**-3, 1))
    return min((nse.Schedule(step, decay, batch=32) for step, decay in options), key=after_an_epoch)


def onse_table():
    yield [
        "Images × words × tags",
        "Batch NSE",
        "ONSE, the paper's step",
        "ONSE, the stable step",
        "One new tag",
        "Against batch NSE again",
    ]
    for images, width, tag_count in SIZES:
        counts, flags = synthetic_counts(images, width, tag_count)
        tags, words = shares(flags), counts / PATCHES
        goal = WITHIN * nse.divergence(
            words, tags, next(islice(nse.batch_passes(words, tags), 30, None))
        )
        scheduled = quickest_schedule(counts, tags).epochs(counts, tags)
        results = [
            race(nse.batch_passes(words, tags), words, tags, goal),
            race((basis / PATCHES for basis in scheduled), words, tags, goal),
            race(stable_epochs(words, flags), words, tags, goal),
        ]
        embedding = Embedding.blank(tag_count, width).learn(words, flags)
        with_new = np.append(flags[:1], [[True]], axis=1)
        start = time.perf_counter()
        for _ in range(100):
            embedding.keep(np.append(np.arange(tag_count), -1)).learn(words[:1], with_new)
        step = (time.perf_counter() - start) / 100
        cells = [
            f"{seconds:.3f} s, {epochs} epoch{'s' * (epochs > 1)}"
            if epochs
            else f"not in {MOST_EPOCHS} epochs"
            for epochs, seconds in results
        ]
        yield [
            f"{images:,} × {width:,} × {tag_count}",
            *cells,
            f"{step * 1000:.2f} ms",
            f"{results[0][1] / step:,.0f}×",
        ]


def _train_large(images, tags):
    random = np.random.default_rng(0)
    flags = random_tags(random, images, tags)
    widths = {"texture": 1152, "object": 768, "colour": 64}
    looks = {
        name: random.standard_normal((tags, width), np.float32) for name, width in widths.items()
    }

    def raw(rows):
        some = flags[rows].astype(np.float32)
        return {
            name: some @ look + 2 * random.standard_normal((len(some), look.shape[1]), np.float32)
            for name, look in looks.items()
        }

    kinds = {"texture": "embedding", "object": "embedding", "colour": "histogram"}
    space = Space.fit(raw(slice(5000)), kinds)
    views = {name: np.empty((images, space.width(name)), np.float32) for name in widths}
    for block in blocks(images, 5000):
        for name, view in space.project(raw(block)).items():
            views[name][block] = view
    labels, cases = flags.astype(np.int8), np.arange(images) // 20
    examples = Examples(np.arange(images), views, np.arange(tags), labels, flags, cases)

    start = time.perf_counter()
    model = Model.learn(space, examples, tune(space, examples, taken(views, slice(3000))))
    trained = time.perf_counter()
    labels[0, labels[0].argmin()] = 1
    Model.learn(space, examples, model.tuning, model, quick=True)
    edited = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    return [
        f"{images:,} × {tags}",
        f"{len(model.kernel.keys):,}",
        f"{trained - start:.1f} s",
        f"{peak / 1e9:.2f} GB",
        f"{(edited - trained) * 1000:.0f} ms",
    ]


def training_table():
    yield [
        "Tagged images × tags",
        "Landmarks",
        "Tuning and training",
        "Peak memory",
        "Learning one edit",
    ]
    for images in (10_000, 100_000):
        # A process of its own, so that its peak memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            yield pool.submit(_train_large, images, 300).result()
