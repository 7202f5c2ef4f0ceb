"""Clicks, edits and cold commands, on the colon library and on large catalogs made from it."""

import os
import time
from contextlib import closing
from dataclasses import replace
from unittest import mock

import numpy as np
import psutil

from desktop_app.catalog.filters import Filter
from desktop_app.catalog.marks import Target
from desktop_app.learning.arrays import blocks
from desktop_app.library import browsing, finding, suggesting, tagging, training
from desktop_app.library.finding import Query
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.search import ranking, sieve
from tests.benchmarks import large_catalogs
from tests.benchmarks.slides import Bench, PeakMemory, Row, alone
from tests.benchmarks.speed_import import command, fresh
from tests.real_data import DATA

CLICKS, RECALLED = 60, 200


def milliseconds(seconds):
    median, slow = 1000 * np.percentile(seconds, [50, 95])
    return f"{median:.1f} ms (95th percentile {slow:.0f})"


def timed(work, arguments):
    seconds = []
    for argument in arguments:
        began = time.perf_counter()
        work(argument)
        seconds.append(time.perf_counter() - began)
    return seconds


def clicks(work, _):
    large_catalogs.copy_of(work / "colon", fresh(work / "scratch") / "catalog").close()
    with closing(Bench(work / "scratch")) as bench:
        app, state = bench.app, bench.window.state

        def click(position):
            app.browser.grid.pick(int(position))
            bench.until(lambda: app.finder.found and app.finder.found.query == state.query, 0.0005)
            bench.window.repaint()

        seconds = []
        for position in np.random.default_rng(0).permutation(len(app.browser.grid.ids))[:CLICKS]:
            seconds += timed(click, [position])
            bench.rest()
    yield Row(
        "Click to results drawn in the window, 2,000 tagged images", milliseconds(seconds), "50 ms"
    )
    query = next((DATA / "colon" / "queries").rglob("*.jpg"))
    large = large_catalogs.built(work, "images", 100_000)
    for catalog, size in (work / "colon", "2,000"), (large, "102,000"):
        for arguments, target in (["list"], "0.3 s"), (["similar", query], "1 s"):
            seconds = np.median([command(catalog, *arguments) for _ in range(5)])
            yield Row(
                f"`{arguments[0]}` from a cold process, {size} images", f"{seconds:.2f} s", target
            )


def new_tags(work, _):
    for count in 10_000, 100_000:
        source = large_catalogs.built(work, "images", count)
        with large_catalogs.copy_of(source, work / "scratch") as library:
            training.train(library)
            ids = browsing.item_ids(library, Filter())[-21:].tolist()

            def tag_and_look(item, library=library, query=Spot(ids[0])):  # noqa: B008
                tagging.add(library, [Target(item)], f"new {item}")
                finding.similar(library, Query((query,)))
                tags = [found.tag.name for found in suggesting.suggest(library, query, top=0)]
                assert f"new {item}" in tags

            seconds = timed(tag_and_look, ids[1:])
        what = f"A new tag saved, and in results and suggestions; {count:,} images, 2,000 tagged"
        yield Row(what, milliseconds(seconds), "100 ms" * (count == 100_000))


def large_searches(work, _):
    for count in 100_000, 1_000_000:
        catalog, judged = large_catalogs.built(work, "tiles", count), count == 1_000_000
        ours, scoped, filtered, memory = alone(_search_times, catalog)
        peer, recall = alone(_exact_search, catalog)
        versus = f"{peer / np.median(ours):.1f}× the speed of exact FAISS ({1000 * peer:.1f} ms)"
        size = f"{count:,} tiles"
        yield Row(f"Click to ranked page, {size}", f"{milliseconds(ours)}, {versus}", "4×" * judged)
        yield Row(f"Recall@20 against the exact ranking, {size}", f"{recall:.3f}", "0.98" * judged)
        yield Row(f"The same in other cases only, {size}", milliseconds(scoped), "30 ms" * judged)
        yield Row(
            f"The same in a tenth of the slides, {size}", milliseconds(filtered), "30 ms" * judged
        )
        yield Row(
            f"Most memory while searching, {size}", f"{memory / 1e9:.2f} GB", "1.5 GB" * judged
        )


def archive(work, _):
    catalog = large_catalogs.built(work, "tiles", 10_000_000)
    index = sum(file.stat().st_size for file in catalog.glob("cache/*/index-*/*"))
    disk = sum(file.stat().st_size for file in catalog.rglob("*") if file.is_file())
    cold, warm, private = alone(_search_from_disk, catalog)
    yield Row(
        "10,000,000 tiles on disk", f"{disk / 1e9:.1f} GB, of which the index {index / 1e9:.1f} GB"
    )
    yield Row("Click to ranked page there, with none of the index in memory", milliseconds(cold))
    yield Row("The same clicks again, from the system's file cache", milliseconds(warm))
    yield Row("Memory that the system cannot take back meanwhile", f"{private / 1e9:.2f} GB")


def _queries(library, count, seed):
    table = training.current(library).index.tiles
    rows = np.random.default_rng(seed).integers(len(table), size=count)
    items = table.items[table.run_of(rows)].tolist()
    return [Query((Spot(item, table.rect(row)),)) for item, row in zip(items, rows, strict=True)]


def _search_times(catalog):
    with closing(PeakMemory()) as memory, Library(catalog) as library:
        training.warm_up(library)
        # The slides are missing, and named for their ids: this is every tenth one.
        variants = {}, {"scope": "other-cases"}, {"within": Filter(text="name:0.jpg")}
        times = [
            timed(
                lambda query: finding.similar(library, query),
                [replace(query, **variant) for query in _queries(library, CLICKS + 1, seed)],
            )[1:]
            for seed, variant in enumerate(variants)
        ]
        time.sleep(0.3)
    return *times, memory.bytes


def _exact_search(catalog):
    """The peer's seconds for a visual search, and our recall of a page that scores every row."""
    import faiss

    with Library(catalog) as library:
        known, queries = training.current(library), _queries(library, RECALLED, seed=9)
        table = known.index.tiles
        flat = faiss.IndexFlatIP(table.widths["texture"])
        for block in blocks(len(table), 50_000):
            flat.add(table.views(np.arange(len(table))[block])["texture"])
        probes = table.views(np.arange(CLICKS))["texture"]
        peer = np.median(timed(lambda probe: flat.search(probe[None], 20), probes))
        flat.reset()

        def page(query):
            return {hit[:2] for hit in finding.similar(library, query).hits}

        pages = [page(query) for query in queries]
        with mock.patch.object(ranking, "SHORTLIST", len(table)):
            return peer, np.mean(
                [len(a & page(q)) / 20 for a, q in zip(pages, queries, strict=True)]
            )


def _search_from_disk(catalog):
    for path in catalog.glob("cache/*/index-*/*"):
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    with Library(catalog) as library:
        training.warm_up(library)
        assert sieve.segments(training.current(library).index.tiles)
        queries = _queries(library, 30, seed=0)
        cold, warm = (
            timed(lambda query: finding.similar(library, query), queries) for _ in range(2)
        )
        memory = psutil.Process().memory_info()
    return cold, warm, memory.rss - memory.shared
