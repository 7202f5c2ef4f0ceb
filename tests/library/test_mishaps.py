"""Crashes, full disks, read-only folders, and two programs at once."""

import os
import random
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from desktop_app.catalog.changes import Change
from desktop_app.catalog.marks import Target
from desktop_app.errors import SlidekinError
from desktop_app.library import backups, curating, importing, indexing, tables, tagging
from desktop_app.library.library import Library
from tests import crashing
from tests.catalogs import draw_picture, items_in, tags_by_name
from tests.processes import SLIDEKIN

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits and permissions")


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    crashing.prepare(folder := tmp_path_factory.mktemp("scene"))
    return folder


@pytest.fixture
def library(scene, tmp_path, quick_workers):
    with Library(shutil.copytree(scene / "template", tmp_path / "catalog")) as library:
        yield library


@pytest.mark.parametrize("work", crashing.WORKS)
def test_a_kill_in_mid_work_loses_nothing(scene, work):
    seconds = random.Random(work).uniform(0.02, 0.04 if work == "upgrade" else 0.3)
    while not crashing.crash(work, scene, seconds)[0]:
        seconds /= 2


@contextmanager
def files_no_larger_than(size):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@posix_only
def test_a_disk_that_takes_no_more_gets_a_message_and_loses_nothing(library, scene, tmp_path):
    tagging.add(library, [Target(1)], "kept")
    tables.export(library, table := tmp_path / "out.csv")
    before, exported = tags_by_name(library), table.read_bytes()
    for work in (
        lambda: tagging.add(library, [Target(2)], "lost"),
        library.catalog.undo,
        lambda: importing.add(library, [scene / "new"]),
        lambda: backups.back_up(library),
        lambda: tables.export(library, table),
    ):
        with pytest.raises(SlidekinError, match=r"full|Cannot"), files_no_larger_than(100):
            work()
        assert tags_by_name(library) == before and library.catalog.undo_label == "Add tag"
    assert table.read_bytes() == exported and not any(backups.folder(library).iterdir())

    importing.add(library, [scene / "new"])
    with pytest.raises(SlidekinError, match="full"), files_no_larger_than(100):
        indexing.index(library)
    indexing.index(library)
    library.catalog.undo()
    assert [item.width for item in items_in(library)] == [48] * 15
    assert tags_by_name(library)["0.png"] == {"first"}


def test_a_catalog_that_cannot_grow_says_that_the_disk_is_full(library):
    with library.catalog.writing(Change.NOTHING) as db:
        db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(SlidekinError, match="disk is full"):
        curating.set_note(library, 1, "long" * 10_000)
    assert items_in(library)[0].note == ""


@contextmanager
def unprivileged():
    """Permissions do not bind root."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.fixture
def public_folder():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


@posix_only
@pytest.mark.parametrize("folder_mode", [0o555, 0o777])
def test_a_read_only_catalog_gets_a_message_and_stays_as_it_is(scene, public_folder, folder_mode):
    folder = shutil.copytree(scene / "template", public_folder / "catalog")
    (folder / "catalog.sqlite").chmod(0o444)
    folder.chmod(folder_mode)
    before = (folder / "catalog.sqlite").read_bytes()
    refusal = pytest.raises(SlidekinError, match="permissions")
    with refusal, unprivileged(), Library(folder) as library:
        tagging.add(library, [Target(1)], "x")
    assert (folder / "catalog.sqlite").read_bytes() == before
    folder.chmod(0o700)
    (folder / "catalog.sqlite").chmod(0o600)
    with Library(folder) as library:
        tagging.add(library, [Target(1)], "x")


@posix_only
def test_files_and_folders_that_are_locked_for_a_time_lose_nothing(public_folder):
    root = public_folder / "in"
    locked = [draw_picture(root / "a.png", 1), draw_picture(root / "sub/b.png", 2).parent]
    with unprivileged(), Library(public_folder / "catalog") as library:
        pass
    for path in locked:
        path.chmod(0)
    with unprivileged(), Library(public_folder / "catalog") as library:
        [problem] = importing.add(library, [root]).problems
        tagging.add(library, [Target(1)], "x")
    assert "sub: The folder cannot be read" in problem
    for path in locked:
        path.chmod(0o755)
    with Library(public_folder / "catalog") as library:
        importing.rescan(library)
        (root / "a.png").rename(root / "c.png")
        importing.rescan(library)
        assert tags_by_name(library) == {"c.png": {"x"}, "b.png": set()}


def test_two_imports_and_two_taggers_at_once(library, tmp_path):
    # As if the vocabulary had been fitted on many pictures, so that none is fitted meanwhile.
    [vocabulary] = library.cache.glob("vocabularies/*.npy")
    vocabulary.rename(vocabulary.with_stem("000300"))
    for number in range(100, 160):
        draw_picture(tmp_path / "in" / f"{number}.png", number)
    (tmp_path / "t.csv").write_text("path,tags\n" + "".join(f"{n}.png,table\n" for n in range(8)))
    seen = library.catalog.revisions()
    command = [*SLIDEKIN, "--catalog", library.folder, "import", tmp_path / "in"]
    programs = [
        subprocess.Popen([*command, *more], stderr=subprocess.PIPE, text=True)
        for more in ([], ["--tags", tmp_path / "t.csv"])
    ]
    typed = set()
    while any(program.poll() is None for program in programs):
        typed.add(f"{len(typed) % 5}")
        tagging.add(library, [Target(1)], "|".join(typed))
        curating.set_note(library, 2, str(random.random()))
        time.sleep(0.01)
    for program in programs:
        assert program.communicate()[1].startswith("Found 60 files.") and program.returncode == 0
    assert [item.width for item in items_in(library)] == [48] * 68
    assert tags_by_name(library)["0.png"] == {"first", "table", *typed}
    assert library.catalog.revisions()[Change.ITEMS] > seen[Change.ITEMS]
    assert not len(indexing.backlog(library).whole)


def test_several_programs_can_make_one_catalog_at_once(tmp_path):
    with ThreadPoolExecutor(6) as programs:
        for attempt in range(3):
            list(
                programs.map(lambda folder: Library(folder).close(), [tmp_path / str(attempt)] * 6)
            )
            with Library(tmp_path / str(attempt), create=False) as library:
                assert items_in(library) == []
