"""Whatever happens to a cache, it is made again, and the answers are the same."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from desktop_app.catalog.thumbnail_cache import ThumbnailCache
from desktop_app.library import (
    browsing,
    encoders,
    finding,
    importing,
    indexing,
    tagging,
    training,
)
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from tests.catalogs import ThreadWorkers, draw_picture, thumbnail_of


def answers(library):
    """As each start of the window, and each command, gets them."""
    indexing.index(library)
    training.train(library)
    hits = finding.similar(library, finding.Query((Spot(1),))).hits
    thumbnails = [thumbnail_of(library, hit.item).tobytes() for hit in hits]
    return [(hit.item, pytest.approx(hit.score, abs=0.02)) for hit in hits], thumbnails


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("caches")
    for seed in range(4):
        draw_picture(folder / "in" / f"{seed}.png", seed)
    with pytest.MonkeyPatch.context() as patch, Library(folder / "catalog") as library:
        patch.setattr(indexing, "Workers", ThreadWorkers)
        patch.setattr("desktop_app.features.dct.ROUNDS", 1)
        encoders.choose(library, encoders.named("dct"))
        importing.add(library, [folder / "in"])
        tagging.add(library, [(1, None), (2, None)], "x")
        expected = answers(library)
        library.close()
        assert len(expected[0]) == 3
        yield folder / "catalog", expected


@pytest.fixture
def catalog(sound, tmp_path):
    return shutil.copytree(sound[0], tmp_path / "catalog")


HARMS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "overwritten": lambda path: path.write_bytes(b"\xa5" * path.stat().st_size),
}


@pytest.mark.parametrize("harm", HARMS)
def test_each_file_of_the_cache_can_be_lost(sound, tmp_path, harm):
    source, expected = sound
    files = [
        path for path in (source / "cache").rglob("*") if path.is_file() and path.stat().st_size
    ]
    assert len(files) >= 8
    for number, file in enumerate(files):
        catalog = shutil.copytree(source, tmp_path / str(number))
        HARMS[harm](catalog / file.relative_to(source))
        with Library(catalog) as library:
            assert answers(library) == expected, file.name


@pytest.mark.skipif("os.name == 'nt'", reason="Windows does not let open files be deleted")
@pytest.mark.parametrize(
    "pattern", ["cache", "cache/thumbnails.sqlite", "cache/*/*.sqlite", "cache/*/index-*"]
)
def test_a_cache_can_be_deleted_while_it_is_open(sound, catalog, pattern):
    with Library(catalog) as library:
        answers(library)
        [path] = catalog.glob(pattern)
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        finding.similar(library, finding.Query((Spot(1),)))
        assert answers(library) == sound[1]
        assert (catalog / "cache").stat().st_mode & 0o077 == 0


def test_vectors_that_are_damaged_inside_a_sound_file_are_made_again(sound, catalog):
    [path] = catalog.glob("cache/*/vectors.sqlite")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE batches SET data = zeroblob(100) WHERE id = 2")
    with Library(catalog) as library:
        training.train(library, effort=training.Effort.AFRESH)
        assert answers(library) == sound[1]


@pytest.mark.skipif("os.name == 'nt'", reason="Windows does not let open files be deleted")
def test_threads_share_a_cache_that_is_deleted_under_them(tmp_path):
    cache = ThumbnailCache(tmp_path / "thumbnails.sqlite")

    def use(content):
        cache.put([(content, b"%d" % content)])
        if content == 100:
            (tmp_path / "thumbnails.sqlite").unlink()
        assert cache.get(content) in (b"%d" % content, None)

    with closing(cache), ThreadPoolExecutor(4) as threads:
        list(threads.map(use, range(200)))
        assert (cache.get(0), cache.get(199)) == (None, b"199")


def test_one_damaged_thumbnail_is_made_again(sound, tmp_path):
    with Library(shutil.copytree(sound[0], tmp_path / "copy")) as library:
        content = browsing.item(library, 1).content
        jpeg, pixels = library.thumbnails.get(content), thumbnail_of(library, 1)
        library.thumbnails.put([(content, jpeg[:200])])
        assert library.thumbnails.get(content) != jpeg
        assert (thumbnail_of(library, 1) == pixels).all()
        assert library.thumbnails.get(content) == jpeg
