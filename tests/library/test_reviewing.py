from collections import Counter
from itertools import combinations

import pytest

from desktop_app.catalog.marks import Target
from desktop_app.geometry import Rect
from desktop_app.library import (
    browsing,
    curating,
    importing,
    indexing,
    outlining,
    reviewing,
    tagging,
    training,
    vocabulary,
)
from desktop_app.library.naming import Rules
from desktop_app.library.pictures import Spot
from desktop_app.library.sample.slides import draw_slide
from desktop_app.search import knowledge
from tests.catalogs import CASES, TISSUES, items_in, tag_id, tag_tissues, tags_by_name


@pytest.fixture
def library(indexed):
    tag_tissues(indexed, CASES[:2])
    training.train(indexed)
    return indexed


@pytest.fixture(scope="module")
def slides(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    for case in range(2):
        draw_slide(folder / f"slide{case}.svs", case, (5, 4), 0.5)
    return folder


@pytest.fixture
def with_slides(library, slides, quick_workers):
    importing.add(library, [slides], Rules())
    indexing.index(library)
    indexing.ask_for_detail(library, indexing.slides_in(library, [slides]))
    indexing.index(library, fine=True)
    training.train(library)
    return library


def offered(library, name, size=100, passed=()):
    page = reviewing.page(library, tag_id(library, name), size, passed)
    return page.spots if page else []


def all_offered(library, name, passed=()):
    """Page after page, skipping each."""
    spots = []
    while page := offered(library, name, passed=[*passed, *spots]):
        spots += page
    return spots


def untagged(library, tissue):
    return [item.id for item in items_in(library) if tissue in item.name and not item.tags]


def origins(library):
    with library.catalog.reading() as db:
        rows = db.execute("SELECT item_id, tag_id, origin FROM marks")
        return {(item, tag): origin for item, tag, origin in rows}


@pytest.mark.parametrize("tissue", TISSUES)
def test_a_page_begins_with_the_untagged_images_that_show_the_tag(library, tissue):
    spots, first = all_offered(library, tissue), offered(library, tissue)
    assert {spot.item for spot in spots[:4]} == set(untagged(library, tissue))
    assert {spot.item for spot in spots} == set(untagged(library, ""))
    assert len(first) <= 4, "a good page is not filled with long shots"
    assert offered(library, tissue, 2) == spots[:2]


def test_a_short_list_finds_the_same_images_as_scoring_them_all(library, monkeypatch):
    everything = offered(library, "fat", 4)
    monkeypatch.setattr(knowledge, "ALL_SCORED", 4)
    monkeypatch.setattr(reviewing, "_SHORTLIST", 6)
    assert offered(library, "fat", 4) == everything


def test_private_removed_rejected_and_skipped_images_are_not_offered(library):
    private, removed, rejected, skipped = untagged(library, "fat")
    fat = tag_id(library, "fat")
    before = reviewing.page(library, fat, 4)
    curating.set_private(library, [private], True)
    curating.remove(library, [removed])
    tagging.reject(library, Target(rejected), fat)
    items = {spot.item for spot in all_offered(library, "fat", passed=[Spot(skipped)])}
    assert items and not items & {private, removed, rejected, skipped}
    assert reviewing.probable(library, fat).tolist() == [skipped]
    assert reviewing.still_open(library, before).spots == [Spot(skipped)]
    assert Spot(rejected) in all_offered(library, "glands")


def test_a_page_keeps_how_each_answer_came_and_is_one_undo(library):
    fat, stroma, before = tag_id(library, "fat"), tag_id(library, "stroma"), origins(library)
    one, rest, wrong, other = all_offered(library, "fat")[:4]
    reviewing.record(
        library, fat, {one: "accepted", rest: "bulk", wrong: "rejected", other: stroma}
    )
    assert origins(library) == before | {
        (one.item, fat): "accepted",
        (rest.item, fat): "bulk",
        (wrong.item, fat): "rejected",
        (other.item, fat): "rejected",
        (other.item, stroma): "typed",
    }
    library.catalog.undo()
    assert origins(library) == before


def test_a_parent_is_reviewed_through_its_children(library):
    for name in "fat", "stroma":
        vocabulary.rename(library, tag_id(library, name), f"soft::{name}")
    soft, fat = tag_id(library, "soft"), tag_id(library, "soft::fat")
    wanted = {*untagged(library, "fat"), *untagged(library, "stroma")}
    assert {spot.item for spot in all_offered(library, "soft")[:8]} == wanted
    assert set(untagged(library, "fat")) < set(reviewing.probable(library, soft).tolist()) <= wanted
    named, refused = map(Spot, untagged(library, "fat")[:2])
    reviewing.record(library, soft, {named: fat, refused: "rejected"})
    assert browsing.item(library, named.item).rejected == []
    assert refused not in all_offered(library, "soft::fat")


def test_an_image_with_a_tag_that_goes_with_this_one_is_still_offered(library):
    example = next(item for item in items_in(library) if "fat" in item.name and item.tags)
    open_one = untagged(library, "fat")[0]
    tagging.add(library, [Target(example.id), Target(open_one)], "teaching")
    assert Spot(open_one) in all_offered(library, "fat")
    assert Spot(open_one) not in all_offered(library, "glands")


def test_nothing_is_offered_without_something_learned(indexed):
    assert reviewing.page(indexed, None, 10) is None
    tagging.add(indexed, [Target(items_in(indexed)[0].id)], "H&E")
    stain = tag_id(indexed, "H&E")
    vocabulary.set_filter_only(indexed, stain, True)
    assert reviewing.page(indexed, stain, 10) is None
    assert len(reviewing.probable(indexed, stain)) == 0


def test_choosing_the_tags_by_itself_review_comes_to_an_end_with_all_tagged(library):
    names, pages = {item.id: item.name for item in items_in(library)}, 0
    while page := reviewing.page(library, None, 4):
        tag = browsing.vocabulary(library)[page.tag].name
        spots = page.spots
        answers = {spot: "bulk" if tag in names[spot.item] else "rejected" for spot in spots}
        reviewing.record(library, page.tag, answers)
        pages += 1
    assert all(tags == {name.split("_")[1]} for name, tags in tags_by_name(library).items())
    assert pages <= 8


def test_tiles_do_not_overlap_and_no_slide_fills_the_page(with_slides, monkeypatch):
    monkeypatch.setattr(reviewing, "FAINT", float("inf"))
    curating.remove(with_slides, [i for tissue in TISSUES for i in untagged(with_slides, tissue)])
    spots = offered(with_slides, "glands", 12)
    assert all(spot.rect for spot in spots)
    assert list(Counter(spot.item for spot in spots).values()) == [4, 4]
    for a, b in combinations(spots, 2):
        assert a.item != b.item or not a.rect.intersection(b.rect).area


def test_answered_tiles_become_regions_and_their_tissue_is_not_offered_again(with_slides):
    library, glands = with_slides, tag_id(with_slides, "glands")
    yes, no = [spot for spot in all_offered(library, "glands") if spot.rect][:2]
    reviewing.record(library, glands, {yes: "bulk", no: "rejected"})
    regions = {
        Spot(r.item, r.rect): r for s in (yes, no) for r in outlining.regions_of(library, s.item)
    }
    assert (regions[yes].tags, regions[no].rejected) == ([glands], [glands])
    assert not browsing.item(library, yes.item).tags
    tiles = [spot for spot in all_offered(library, "glands") if spot.rect]
    assert tiles
    for tile, answered in ((tile, answered) for tile in tiles for answered in (yes, no)):
        assert tile.item != answered.item or not tile.rect.intersection(answered.rect).area
    library.catalog.undo()
    assert not outlining.regions_of(library, yes.item)


def test_an_outline_covers_the_tiles_inside_it_and_not_those_in_its_box(with_slides):
    library = with_slides
    slide = next(item for item in items_in(library) if item.kind == "slide")
    corner = [(0, 0), (slide.width, 0), (0, slide.height)]
    outlining.draw(library, slide.id, corner, "glands")
    rects = [spot.rect for spot in all_offered(library, "glands") if spot.item == slide.id]

    def beyond_the_diagonal(rect: Rect):
        return (rect.x + rect.right) / slide.width + (rect.y + rect.bottom) / slide.height > 2

    assert rects and all(map(beyond_the_diagonal, rects))
