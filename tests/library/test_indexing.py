import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest

from desktop_app.catalog.filters import Shelf
from desktop_app.catalog.marks import Target
from desktop_app.errors import Unreadable
from desktop_app.features import devices
from desktop_app.library import curating, encoders, importing, indexing, jobs, tagging, training
from desktop_app.library.workers import Workers
from desktop_app.progress import Cancelled
from tests.catalogs import draw_picture, item_named, items_in, tags_by_name
from tests.features.samples import TinyVit
from tests.slide_files import tissue, write_svs, zero_tile


def stop_at(stage_wanted, steps):
    def report(stage, done, total):
        if stage.startswith(stage_wanted) and done >= steps:
            raise Cancelled

    return report


def tile_rects(library):
    known = training.current(library)
    table = known.index.tiles
    return table.rects(table.rows_of(known.runs(table, known.roster.findable)))


@pytest.fixture
def slide(empty, tmp_path, monkeypatch):
    """Six by four tiles at 20x, of which the coarse pass takes none."""
    monkeypatch.setattr(jobs, "COARSE_TILES", 8)
    monkeypatch.setattr("desktop_app.library.passes.TILES_A_JOB", 4)
    path = tmp_path / "slide.svs"
    write_svs(path, tissue(1344, 896))
    importing.add(empty, [path])
    return path


def test_an_unreadable_file_is_listed_with_its_reason_and_the_rest_are_indexed(empty, tmp_path):
    draw_picture(tmp_path / "in" / "good.png", 1)
    (tmp_path / "in" / "bad.jpg").write_text("no picture")
    importing.add(empty, [tmp_path / "in"])
    indexing.index(empty)

    [bad] = items_in(empty, Shelf.UNREADABLE)
    assert (bad.name, bad.status) == ("bad.jpg", "unreadable")
    assert indexing.problems_in(empty, [tmp_path / "in"]) == [f"{bad.path}: {bad.problem}"]
    assert (item_named(empty, "good.png").width, len(indexing.backlog(empty).whole)) == (48, 0)


def test_a_file_that_goes_before_it_is_indexed_is_missing_rather_than_damaged(empty, tmp_path):
    paths = [draw_picture(tmp_path / f"{seed}.png", seed) for seed in range(2)]
    importing.add(empty, paths)
    paths[0].unlink()
    indexing.index(empty)
    assert [item.status for item in items_in(empty)] == ["missing", "ok"]


def test_cancelled_indexing_keeps_what_was_done_and_resumes(empty, tmp_path, monkeypatch):
    monkeypatch.setattr("desktop_app.library.passes._SAVE_EVERY_SECONDS", 0)
    importing.add(empty, [draw_picture(tmp_path / f"{seed}.png", seed) for seed in range(40)])
    with pytest.raises(Cancelled):
        indexing.index(empty, stop_at("Indexing", 3))
    assert 0 < len(indexing.backlog(empty).whole) <= 37

    indexing.index(empty)
    assert len(training.current(empty).index.wholes) == 40


def test_the_fine_pass_adds_finer_tiles_and_resumes_without_repeats(empty, slide):
    indexing.index(empty)
    assert set(tile_rects(empty)[:, 2]) == {448, 896}
    ids = indexing.slides_in(empty, [])
    assert indexing.estimate_detail(empty, ids).tiles == 24

    indexing.ask_for_detail(empty, ids)
    with pytest.raises(Cancelled):
        indexing.index(empty, stop_at("Indexing in detail", 4), fine=True)
    assert 0 < indexing.estimate_detail(empty, ids).tiles < 24
    indexing.index(empty, fine=True)

    finest = [tuple(rect) for rect in tile_rects(empty).tolist() if rect[2] == 224]
    assert sorted(finest) == [(224 * x, 224 * y, 224, 224) for x in range(6) for y in range(4)]
    assert indexing.estimate_detail(empty, ids).tiles == 0


def test_a_typed_pixel_size_cuts_new_tiles(empty, slide):
    indexing.index(empty)
    curating.set_pixel_size(empty, indexing.slides_in(empty, []), 0.7)
    indexing.index(empty)
    assert 640 in tile_rects(empty)[:, 2]


def test_a_damaged_tile_costs_that_tile_only(empty, slide):
    zero_tile(slide, 0)
    importing.rescan(empty)
    indexing.index(empty)
    indexing.ask_for_detail(empty, indexing.slides_in(empty, []))
    indexing.index(empty, fine=True)

    finest = {(x, y) for x, y, side, _ in tile_rects(empty).tolist() if side == 224}
    under_the_damage = {(0, 0), (224, 0), (0, 224), (224, 224)}
    assert len(finest) == 20 and not finest & under_the_damage
    [item] = items_in(empty, Shelf.PARTLY_READ)
    assert item.status == "ok" and "cannot be read" in item.warning


def test_changing_the_encoder_indexes_again_and_keeps_every_tag(empty, tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEKIN_MODELS", str(tmp_path / "models"))
    importing.add(empty, [draw_picture(tmp_path / f"{seed}.png", seed) for seed in range(3)])
    indexing.index(empty)
    tagging.add(empty, [Target(item_named(empty, "1.png").id)], "kept")

    TinyVit("vit").save(tmp_path / "own")
    encoders.choose(empty, encoders.named(str(tmp_path / "own")))
    assert len(indexing.backlog(empty).whole) == 3 and training.current(empty) is None
    indexing.index(empty)
    assert "texture" in training.current(empty).index.wholes.widths
    assert tags_by_name(empty)["1.png"] == {"kept"}


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_crash_costs_only_the_job_that_caused_it():
    # SIGWINCH is ignored, so that only one of these calls ends its process.
    signals = [signal.SIGWINCH, signal.SIGKILL, signal.SIGWINCH, signal.SIGWINCH]
    with closing(Workers(2)) as workers:
        batches = workers.map(signal.raise_signal, enumerate((number,) for number in signals))
        results = dict(result for ready in batches for result in ready)
    assert [isinstance(results[key], Unreadable) for key in range(4)] == [False, True, False, False]


def test_workers_end_with_their_parent():
    script = (
        "import os, time; from desktop_app.library.workers import Workers\n"
        "for ready in Workers(1).map(os.getpid, [(0, ())]):\n"
        "    if ready: print(ready[0][1], flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    for _ in range(300):
        if not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.1)
    os.kill(worker.pid, signal.SIGKILL)
    pytest.fail("the worker outlived its parent")


def test_the_coarse_pass_always_takes_some_tiles(slide, monkeypatch):
    monkeypatch.setattr(jobs, "COARSE_TILES", 0)
    [coarsest] = jobs.plan(slide, 0.5, fine=False)
    assert np.all(coarsest[:, 2] == 896)


def test_files_encoded_together_get_the_vectors_that_they_get_alone(empty, tmp_path, monkeypatch):
    paths = [draw_picture(tmp_path / f"{seed}.png", seed) for seed in range(5)]
    paths[1].write_text("no picture")
    importing.add(empty, paths)
    monkeypatch.setattr(devices, "batch_size", lambda card: 4)
    indexing.index(empty)

    encoding = empty.encoding()
    stored = {b.item: b.views for b in encoding.vectors.get(encoding.vectors.listing()[0]).values()}
    assert len(stored) == 4 and item_named(empty, "1.png").status == "unreadable"
    for path in paths[2:]:
        [alone] = jobs.inspect([(path, None)], encoding.card)
        together = stored[item_named(empty, path.name).id]
        np.testing.assert_allclose(together["colour"], alone.views["colour"], atol=0.01)


def test_progress_runs_once_over_all_the_slides_however_many(empty, tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "worker_count", lambda card: 1)
    for number in range(10):
        write_svs(tmp_path / f"{number}.svs", np.roll(tissue(448, 448), number, axis=0))
    importing.add(empty, list(tmp_path.glob("*.svs")))
    reports = []
    indexing.index(empty, lambda *report: reports.append(report))

    done, totals = zip(*(r[1:] for r in reports if "tiles" in r[0] and r[1]), strict=True)
    assert list(done) == sorted(done)
    assert set(totals) == {done[-1]} == {len(tile_rects(empty))}
