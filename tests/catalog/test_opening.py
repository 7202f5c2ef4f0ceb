"""Upgrades, and catalogs that are refused."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from desktop_app.errors import SlidekinError
from desktop_app.library import backups, browsing, outlining, tagging
from desktop_app.library.library import Library
from tests.catalogs import items_in, tags_by_name
from tests.upgrades import FORMATS, catalog_of_format, later_migrations


@pytest.fixture
def old(tmp_path):
    return catalog_of_format(FORMATS[0], tmp_path / "old")


def schema_of(folder):
    with closing(sqlite3.connect(folder / "catalog.sqlite")) as db:
        return {
            (name, "".join((sql or "").split()))
            for name, sql in db.execute("SELECT name, sql FROM sqlite_master")
        }


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return [line for line in db.iterdump() if "sqlite_sequence" not in line]


def assert_all_is_there(folder):
    with Library(folder) as library:
        assert tags_by_name(library) == {"a.png": {"colon::adenoma", "H&E"}, "é.png": set()}
        first, second = items_in(library)
        assert (first.case, first.note, second.mpp) == ("P-1", "A note", 0.5)
        assert len(second.rejected) == len(outlining.regions_of(library, first.id)[0].tags) == 1
        assert [album.size for album in browsing.summary(library).albums] == [2]
    with Library(folder.with_name("fresh")) as fresh:
        assert schema_of(folder) == schema_of(fresh.folder)


@pytest.mark.parametrize("format", FORMATS, ids=lambda path: path.stem)
def test_a_catalog_of_each_format_opens_with_everything_in_it(tmp_path, format):
    assert_all_is_there(catalog_of_format(format, tmp_path / "old"))


@pytest.mark.parametrize("failing", range(3))
def test_an_upgrade_that_fails_at_any_step_completes_next_time(old, failing):
    def fail(step):
        if step == failing:
            raise RuntimeError

    with later_migrations(fail), pytest.raises(RuntimeError):
        Library(old)
    with later_migrations():
        assert_all_is_there(old)


def test_the_backup_before_an_upgrade_is_the_old_catalog_and_upgrades_again(old, tmp_path):
    before = dump(old / "catalog.sqlite")
    with later_migrations():
        Library(old).close()
        [backup] = (old / "backups").iterdir()
        assert dump(backup) == before != dump(old / "catalog.sqlite")
        backups.restore(backup, tmp_path / "restored")
        assert_all_is_there(tmp_path / "restored")


def test_a_newer_catalog_or_backup_is_refused_untouched(old, tmp_path):
    with later_migrations(), Library(old) as library:
        backup = backups.back_up(library)

    def files():
        return {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}

    before = files()
    with pytest.raises(SlidekinError, match="newer Slidekin"):
        Library(old)
    with pytest.raises(SlidekinError, match="newer Slidekin"):
        backups.restore(backup, tmp_path / "restored")
    assert files() == before and not any((tmp_path / "restored").iterdir())


@pytest.mark.parametrize("contents", [b"", b"no database" * 100])
def test_a_damaged_catalog_is_left_as_it_is_until_a_backup_is_restored(old, contents):
    with Library(old) as library:
        backup = backups.back_up(library)
    (old / "catalog.sqlite").write_bytes(contents)
    with pytest.raises(SlidekinError, match=r"damaged or lost\. Restore .* backups are in"):
        Library(old)
    assert (old / "catalog.sqlite").read_bytes() == contents
    backups.restore(backup, old)
    assert_all_is_there(old)
    assert [path.read_bytes() for path in old.glob("damaged-*.sqlite")] == [contents]


def test_a_catalog_on_a_network_share_is_refused(tmp_path, monkeypatch):
    share = tmp_path.resolve() / "share"
    mounts = [(share.anchor, "ext4"), (share, "autofs"), (share, "nfs4"), (share / "disk", "ext4")]
    monkeypatch.setattr(
        "psutil.disk_partitions",
        lambda all: [
            SimpleNamespace(mountpoint=str(at), fstype=fs, opts="rw") for at, fs in mounts
        ],
    )
    with pytest.raises(SlidekinError, match="network share"):
        Library(share / "catalog")
    assert not share.exists()
    Library(share / "disk/catalog").close()


def test_a_catalog_can_have_any_name(tmp_path):
    folder = catalog_of_format(FORMATS[0], tmp_path / "é 病理 50%25 #[1]")
    with Library(folder) as library:
        tagging.add(library, [(2, None)], "x")
        assert backups.back_up(library).is_relative_to(folder)
    with Library(folder, create=False) as library:
        assert tags_by_name(library)["é.png"] == {"x"}
