"""With the default encoder, on synthetic slides whose left half is stroma and right half glands."""

import shutil

import numpy as np
import pytest
from PIL import Image

from desktop_app.catalog.marks import Target
from desktop_app.errors import SlidekinError, Unreadable
from desktop_app.geometry import Rect
from desktop_app.library import (
    finding,
    heat_maps,
    importing,
    indexing,
    outlining,
    suggesting,
    tagging,
    training,
)
from desktop_app.library.describing import Outside
from desktop_app.library.finding import Coverage, Query
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.library.sample.sections import draw_field
from tests.catalogs import item_named, tag_id
from tests.slide_files import write_svs

LEFT, RIGHT = Rect(0, 0, 448, 448), Rect(448, 0, 448, 448)
BOX = Rect(560, 100, 230, 220)


@pytest.fixture(scope="module")
def slides_catalog(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    for seed, (name, mpp) in enumerate([("query", 0.5), ("20x", 0.5), ("40x", 0.25)]):
        halves = np.hstack([draw_field(tissue, seed) for tissue in ("stroma", "glands")])
        size = round(896 * 0.5 / mpp), round(448 * 0.5 / mpp)
        write_svs(folder / f"{name}.svs", np.asarray(Image.fromarray(halves).resize(size)), mpp)
    Image.fromarray(draw_field("glands", 7, side=224)).save(folder / "photo.png")
    catalog = tmp_path_factory.mktemp("catalog")
    with Library(catalog) as library:
        importing.add(library, [folder])
        indexing.index(library)
        training.train(library)
    return catalog


@pytest.fixture
def library(slides_catalog, tmp_path):
    with Library(shutil.copytree(slides_catalog, tmp_path / "catalog")) as library:
        yield library


def slide(library, name):
    return item_named(library, f"{name}.svs").id


def test_a_box_finds_its_tissue_at_its_physical_size_in_other_slides(library):
    answer = finding.similar(library, Query((Spot(slide(library, "query"), BOX),)), top=0)
    sides = {(hit.item, hit.rect and hit.rect.width) for hit in answer.hits}
    photo = item_named(library, "photo.png").id
    assert sides == {(slide(library, "20x"), 224), (slide(library, "40x"), 448), (photo, None)}
    assert all(hit.rect.x >= 2 * hit.rect.width for hit in answer.hits[:9] if hit.rect)
    assert answer.coverage == Coverage(searched=2, slides=2)


def test_of_overlapping_results_only_the_best_is_kept(library):
    photo = Spot(item_named(library, "photo.png").id)
    hits = finding.similar(library, Query((photo,)), top=0).hits
    assert len({hit.item for hit in hits}) == 3
    for place, hit in enumerate(hits):
        assert not any(
            h.rect.intersection(hit.rect).area for h in hits[:place] if h.item == hit.item
        )


def test_a_whole_slide_finds_whole_slides(library):
    hits = finding.similar(library, Query((Spot(slide(library, "query")),))).hits
    assert {hit[:2] for hit in hits} == {(slide(library, name), None) for name in ("20x", "40x")}


def test_a_box_outside_the_picture_is_refused_with_its_size(library):
    outside = Outside(item_named(library, "query.svs").path, Rect(900, 0, 10, 10))
    with pytest.raises(Unreadable, match="896 × 448"):
        finding.similar(library, Query((outside,)))


def test_region_tags_teach_suggestions_and_heat_maps(library):
    for rect, tag in (LEFT, "stroma"), (RIGHT, "glands"):
        outlining.draw(library, slide(library, "20x"), rect.corners, tag)
    assert training.train(library).taggings == 2

    [best] = suggesting.suggest(library, Spot(slide(library, "query"), BOX), top=1)
    assert best.tag.path == "glands" and best.evidence[0].rect.x >= 448
    query = Query((Spot(slide(library, "query"), BOX),))
    for heat in (
        heat_maps.likelihood(library, slide(library, "40x"), tag_id(library, "glands")),
        heat_maps.resemblance(library, slide(library, "40x"), query),
    ):
        right = heat.rects[:, 0] >= 896
        assert right.sum() == 4 and heat.values[right].min() > heat.values[~right].max()


def test_a_tag_on_a_whole_slide_teaches_nothing_about_its_tiles(library):
    tagging.add(library, [Target(slide(library, "20x"))], "carcinoma")
    training.train(library)
    assert suggesting.suggest(library, Spot(slide(library, "query"), BOX), top=0) == []
    assert len(suggesting.suggest(library, Spot(slide(library, "query")), top=0)) == 1
    with pytest.raises(SlidekinError, match="Tag a region"):
        heat_maps.likelihood(library, slide(library, "40x"), tag_id(library, "carcinoma"))


@pytest.mark.parametrize("steered", [False, True])
def test_a_short_list_gives_the_first_results_that_scoring_every_row_does(
    library, monkeypatch, steered
):
    for rect, tag in (LEFT, "stroma"), (RIGHT, "glands"):
        outlining.draw(library, slide(library, "20x"), rect.corners, tag)
    training.train(library)
    less = (Spot(slide(library, "query"), LEFT),) * steered
    query = Query((Spot(item_named(library, "photo.png").id),), less=less)
    exact = finding.similar(library, query, top=2).hits

    monkeypatch.setattr("desktop_app.search.knowledge.ALL_SCORED", 0)
    monkeypatch.setattr("desktop_app.search.ranking.SHORTLIST", 12)
    assert finding.similar(library, query, top=2).hits[0][:2] == exact[0][:2]
