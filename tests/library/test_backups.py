import shutil
from datetime import datetime, timedelta

import pytest

from desktop_app.catalog.marks import Target
from desktop_app.errors import SlidekinError
from desktop_app.library import backups, browsing, importing, indexing, tagging
from desktop_app.library.library import Library
from tests.catalogs import draw_picture, items_in, tags_by_name


@pytest.fixture
def library(empty, tmp_path):
    for seed in range(3):
        draw_picture(tmp_path / "E" / "scans" / f"{seed}.png", seed)
    importing.add(empty, [tmp_path / "E" / "scans"])
    tagging.add(empty, [Target(1)], "colon::adenoma")
    return empty


@pytest.fixture
def clock(monkeypatch):
    class Clock(datetime):
        time = datetime(2030, 1, 1)
        now = classmethod(lambda cls: cls.time)

    monkeypatch.setattr(backups, "datetime", Clock)
    return Clock


def test_one_file_restores_everything_on_a_computer_with_other_mounts(library, tmp_path):
    backup = backups.set_folder(library, tmp_path / "stick")
    assert list(backup.parent.iterdir()) == [backup]
    scans = shutil.copytree(tmp_path / "E", tmp_path / "F", copy_function=shutil.copy) / "scans"
    shutil.rmtree(tmp_path / "E")
    backups.restore(backup, tmp_path / "new")
    with Library(tmp_path / "new") as restored:
        importing.rescan(restored)
        indexing.index(restored)
        assert {item.status for item in items_in(restored)} == {"missing"}
        importing.add(restored, [scans])
        indexing.index(restored)
        assert tags_by_name(restored) == tags_by_name(library)
        assert {item.status for item in items_in(restored)} == {"ok"}
        assert [folder.path for folder in browsing.summary(restored).folders] == [scans.resolve()]
        assert backups.folder(restored) == tmp_path / "new" / "backups"


def test_a_backup_is_due_an_hour_after_the_last_if_anything_was_said(library, clock):
    assert backups.back_up_if_due(library)
    clock.time += timedelta(hours=2)
    assert not backups.back_up_if_due(library)
    tagging.add(library, [Target(2)], "x")
    assert backups.back_up_if_due(library)
    tagging.add(library, [Target(3)], "x")
    assert not backups.back_up_if_due(library)
    # A clock that was wrong neither stops backups nor makes the newest look old.
    clock.time -= timedelta(days=900)
    assert backups.back_up_if_due(library).exists()


def test_backups_thin_out_with_age_and_other_files_are_left(library, clock):
    first = backups.back_up(library)
    theirs = shutil.copy(first, first.with_stem(f"{first.stem} keep"))
    for step in [timedelta(days=31)] * 8 + [timedelta(days=1)] * 8 + [timedelta(hours=1)] * 6:
        clock.time += step
        backups.back_up(library)
    times = sorted(path.stem[-11:-4] for path in first.parent.iterdir() if path != theirs)
    months = ["0404-00", "0505-00", "0605-00", "0706-00", "0806-00"]
    days = [f"09{day:02}-00" for day in range(8, 14)]
    assert times == months + days + [f"0914-0{hour}" for hour in range(2, 7)] and theirs.exists()


def test_a_damaged_catalog_makes_no_backup(library):
    with library.catalog.reading() as db:
        [page] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'albums'").fetchone()
    library.close()
    with (library.folder / "catalog.sqlite").open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 4096)
    with Library(library.folder) as damaged, pytest.raises(SlidekinError, match="Cannot back up"):
        backups.back_up(damaged)
    assert not any((library.folder / "backups").iterdir())


def test_a_backup_that_was_cut_short_is_refused(library, tmp_path):
    backup = backups.back_up(library)
    for length in backup.stat().st_size - 4096, 0:
        backup.write_bytes(backup.read_bytes()[:length])
        with pytest.raises(SlidekinError, match="damaged, or is not a Slidekin backup"):
            backups.restore(backup, tmp_path / "new")
        assert not any((tmp_path / "new").iterdir())
