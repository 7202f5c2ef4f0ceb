import pytest
from PIL import Image

from desktop_app.catalog.filters import Shelf
from desktop_app.catalog.marks import Target
from desktop_app.library import (
    albums,
    browsing,
    checking,
    curating,
    importing,
    indexing,
    outlining,
    tagging,
)
from desktop_app.library.library import Library
from desktop_app.library.naming import Rules
from tests.catalogs import CASES, item_named, items_in, tag_id, tag_tissues, tags_by_name

MISTAGGED = "P-02_fat_0.jpg"


@pytest.fixture
def mistagged(indexed):
    tag_tissues(indexed, CASES)
    target = [Target(item_named(indexed, MISTAGGED).id)]
    tagging.remove(indexed, target, tag_id(indexed, "fat"))
    tagging.add(indexed, target, "glands")
    return indexed


@pytest.fixture
def with_copy(indexed, tmp_path, quick_workers):
    original = item_named(indexed, "P-01_glands_0.jpg")
    Image.open(original.path).save(tmp_path / "copy.png")
    importing.add(indexed, [tmp_path / "copy.png"], Rules())
    indexing.index(indexed)
    return indexed, original.id, item_named(indexed, "copy.png").id


def test_a_wrong_tag_heads_the_queue_with_the_tag_that_fits(mistagged):
    first = checking.doubts(mistagged)[0]
    assert first.target == Target(item_named(mistagged, MISTAGGED).id)
    assert (first.tag, first.rather) == (tag_id(mistagged, "glands"), tag_id(mistagged, "fat"))
    checking.replace_tag(mistagged, first.target, first.tag, first.rather)
    assert tags_by_name(mistagged)[MISTAGGED] == {"fat"}
    assert first not in checking.open_doubts(mistagged, [first])
    mistagged.catalog.undo()
    assert checking.open_doubts(mistagged, [first]) == [first]


def test_a_confirmed_tag_leaves_the_queue_for_good(mistagged):
    first = checking.doubts(mistagged)[0]
    checking.keep_tags(mistagged, [first])
    tagging.add(mistagged, [first.target], "glands")
    with Library(mistagged.folder) as reopened:
        assert first.target not in [doubted.target for doubted in checking.doubts(reopened)]


def test_there_is_nothing_to_check_in_an_empty_or_untagged_catalog(empty, indexed):
    assert checking.doubts(empty) == checking.doubts(indexed) == checking.duplicates(empty) == []


def test_the_kept_copy_gains_what_was_said_of_the_other_in_one_undo(with_copy):
    library, original, copy = with_copy
    assert checking.duplicates(library)[0][:2] == (original, copy)
    tagging.add(library, [Target(original)], "glands")
    curating.set_note(library, original, "for the lecture")
    albums.add(library, "Lecture", [original])
    checking.keep_one(library, copy, original)
    kept = browsing.item(library, copy)
    assert (kept.tags, kept.case) == ([tag_id(library, "glands")], "P-01")
    assert kept.note == "for the lecture"
    assert [item.id for item in items_in(library, album=1)] == [copy]
    assert [item.id for item in items_in(library, Shelf.REMOVED)] == [original]
    assert browsing.item(library, original).path.exists()
    assert (original, copy) not in [pair[:2] for pair in checking.duplicates(library)]
    library.catalog.undo()
    assert not browsing.item(library, copy).tags and not items_in(library, Shelf.REMOVED)


def test_a_pair_that_is_kept_or_private_is_not_asked_about(with_copy):
    library, _, copy = with_copy
    pair = checking.duplicates(library)[0]
    checking.keep_both(library, pair)
    assert pair not in checking.duplicates(library)
    library.catalog.undo()
    assert pair in checking.duplicates(library)
    curating.set_private(library, [copy], True)
    assert checking.open_pairs(library, [pair]) == []


@pytest.mark.parametrize(("size", "carried"), [((448, 448), True), ((448, 300), False)])
def test_both_notes_are_kept_and_regions_are_scaled_to_a_copy_of_the_same_shape(
    indexed, tmp_path, quick_workers, size, carried
):
    small = item_named(indexed, "P-01_glands_0.jpg")
    Image.open(small.path).resize(size).save(tmp_path / "large.png")
    importing.add(indexed, [tmp_path / "large.png"], Rules())
    indexing.index(indexed)
    large = item_named(indexed, "large.png").id
    outlining.draw(indexed, small.id, [(10, 10), (50, 10), (50, 30)], "crypt")
    curating.set_pixel_size(indexed, [small.id], 1.0)
    curating.set_note(indexed, small.id, "from the lecture")
    curating.set_note(indexed, large, "rescanned")
    checking.keep_one(indexed, large, small.id)
    kept = browsing.item(indexed, large)
    assert (kept.note, kept.mpp) == ("rescanned\nfrom the lecture", 0.5 if carried else None)
    assert [item.id for item in items_in(indexed, text="note:lecture")] == [large]
    scaled = [(20, 20), (100, 20), (100, 60)], [tag_id(indexed, "crypt")]
    assert [(r.outline, r.tags) for r in outlining.regions_of(indexed, large)] == [scaled] * carried
    assert len(outlining.regions_of(indexed, small.id)) == 1
    indexed.catalog.undo()
    assert not outlining.regions_of(indexed, large)
    assert browsing.item(indexed, large).note == "rescanned"
