"""Against a real Dask scheduler and worker processes, on loopback."""

import os
import shutil
import signal
import sys

import numpy as np
import pytest

from desktop_app.library import encoders, importing, indexing
from desktop_app.library.library import Library
from desktop_app.progress import Cancelled
from tests.catalogs import draw_picture, items_in
from tests.slide_files import tissue, write_svs

distributed = pytest.importorskip("distributed")


def stored(library):
    vectors = library.encoding().vectors
    return {batch[:4]: batch for batch in vectors.get(vectors.listing()[0]).values()}


def test_a_cluster_gives_a_local_runs_vectors_despite_a_kill_and_an_interruption(
    tmp_path, quick_workers, monkeypatch
):
    monkeypatch.setattr("desktop_app.library.passes._SAVE_EVERY_SECONDS", 0)
    for seed in range(40):
        draw_picture(tmp_path / "in" / f"{seed}.png", seed)
    write_svs(tmp_path / "in" / "slide.svs", tissue(896, 448))
    with Library(tmp_path / "local") as library:
        encoders.choose(library, encoders.current(library))
        importing.add(library, [tmp_path / "in"])
    shutil.copytree(tmp_path / "local", tmp_path / "spread")

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Library(tmp_path / "spread") as spread,
        Library(tmp_path / "local") as local,
    ):
        victims = [cluster.workers[0].pid]

        def interrupt(stage, done, total):
            if done >= 3:
                raise Cancelled

        def kill_a_worker(stage, done, total):
            if done >= 2 and victims:
                os.kill(victims.pop(), signal.SIGTERM if sys.platform == "win32" else 9)

        with pytest.raises(Cancelled):
            indexing.index(spread, interrupt, scheduler=cluster.scheduler_address)
        assert 0 < len(indexing.backlog(spread).whole) <= 38
        indexing.index(spread, kill_a_worker, scheduler=cluster.scheduler_address)
        indexing.index(local)

        assert not victims and {item.status for item in items_in(spread)} == {"ok"}
        theirs, ours = stored(spread), stored(local)
    assert theirs.keys() == ours.keys() and len(ours) > 41
    for key, batch in ours.items():
        for name, view in batch.views.items():
            np.testing.assert_array_equal(theirs[key].views[name], view)
