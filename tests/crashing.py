"""Kills a process in mid-work, and checks the catalog that it leaves.

Run as a module, this is the process that is killed. It indexes in a thread, so that the kill
lands on its writes rather than on the wait for worker processes to start.
"""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from unittest import mock

from desktop_app.catalog.marks import Target
from desktop_app.library import backups, encoders, finding, importing, indexing, tagging, training
from desktop_app.library.library import Library
from desktop_app.library.naming import Rules
from desktop_app.library.pictures import Spot
from tests.catalogs import ThreadWorkers, draw_picture, items_in, tags_by_name
from tests.upgrades import later_migrations

WORKS = "import", "tagging", "training", "upgrade"
OLD, NEW = 8, 7


@contextmanager
def opened(folder, work):
    # The pauses stand for a large catalog's upgrade.
    later = later_migrations(lambda _: time.sleep(0.01)) if work == "upgrade" else nullcontext()
    with later, mock.patch.object(indexing, "Workers", ThreadWorkers), Library(folder) as library:
        yield library


def bring(library, folder):
    importing.add(library, [folder], Rules(folder_tags=True))
    indexing.index(library)
    training.train(library)


def prepare(folder):
    """Pictures, and a catalog that holds some of them."""
    for number in range(OLD + NEW):
        place = "old/first" if number < OLD else "new/second"
        draw_picture(folder / place / f"{number}.png", number)
    with opened(folder / "template", "import") as library:
        encoders.choose(library, encoders.named("dct"))
        bring(library, folder / "old")


def do(work, folder):
    print("begun", flush=True)
    with opened(folder / "catalog", work) as library:
        if work == "import":
            bring(library, folder / "new")
        for step in count() if work in ("tagging", "training") else []:
            tagging.add(library, [Target(item + 1) for item in range(OLD)][step % 4 :], f"t{step}")
            print(step, flush=True)
            if work == "training":
                training.train(library, effort=training.Effort(1 + step % 3))
            elif step % 50 == 49:
                backups.back_up(library)


def crash(work, folder, seconds):
    """Kills the work after so long. Returns whether it was still at it, and how long it ran."""
    shutil.rmtree(folder / "catalog", ignore_errors=True)
    shutil.copytree(folder / "template", folder / "catalog")
    command = [sys.executable, "-m", "tests.crashing", work, folder]
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE) as victim:
        assert victim.stdout.readline().strip() == b"begun"
        began = time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            assert victim.wait(seconds) == 0
        ran = time.monotonic() - began
        victim.kill()
        lines = victim.stdout.read().split(b"\n")[:-1]
    said = [line.strip() for line in lines]
    check(work, folder, [int(line) for line in said if line != b"ended"])
    return b"ended" not in said, ran


def check(work, folder, acknowledged):
    for path in (folder / "catalog/catalog.sqlite", *folder.glob("catalog/backups/[!.]*.slidekin")):
        with closing(sqlite3.connect(path)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert not db.execute("PRAGMA foreign_key_check").fetchall()
    with opened(folder / "catalog", work) as library:
        bring(library, folder / ("new" if work == "import" else "old"))
        total = OLD + NEW * (work == "import")
        assert [item.width for item in items_in(library)] == [48] * total
        assert len(finding.similar(library, finding.Query((Spot(1),))).hits) == total - 1
        tags = tags_by_name(library)
    # The edit that was under way is there whole, or not at all.
    steps = [
        *acknowledged,
        *[len(acknowledged)] * (f"t{len(acknowledged)}" in tags[f"{OLD - 1}.png"]),
    ]
    for number in range(total):
        expected = {"first", *(f"t{step}" for step in steps if number >= step % 4)}
        assert tags[f"{number}.png"] == (expected if number < OLD else {"second"})


if __name__ == "__main__":
    do(sys.argv[1], Path(sys.argv[2]))
    print("ended", flush=True)
