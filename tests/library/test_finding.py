import shutil

import numpy as np
import pytest
from PIL import Image

from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter
from desktop_app.errors import SlidekinError
from desktop_app.features.palette import recoloured
from desktop_app.imaging.opening import open_picture
from desktop_app.learning.model import METHODS
from desktop_app.library import browsing, curating, finding
from desktop_app.library.describing import Outside, Pasted
from desktop_app.library.finding import Query
from desktop_app.library.pictures import Spot
from tests.catalogs import item_named, items_in, tag_tissues

QUERY = "P-04_fat_0.jpg"


def found(library, example=None, top=20, per_case=0, **options):
    example = example or Spot(item_named(library, QUERY).id)
    hits = finding.similar(library, Query((example,), **options), top, per_case).hits
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    return [browsing.item(library, hit.item) for hit in hits]


def test_with_no_tags_search_is_visual_and_leaves_the_query_out(indexed):
    names = [item.name for item in found(indexed, top=0)]
    assert len(names) == 31 and QUERY not in names
    assert "fat" in names[0]


@pytest.mark.parametrize("method", [method for method in METHODS if method != "visual"])
def test_tags_bring_the_same_tissue_first(indexed, method):
    tag_tissues(indexed)
    assert all("fat" in item.name for item in found(indexed, top=7, method=method))


def test_scopes_split_the_results_by_case(indexed):
    assert [item.case for item in found(indexed, top=0, scope="same-case")] == ["P-04"] * 7
    others = found(indexed, top=0, scope="other-cases")
    assert len(others) == 24 and "P-04" not in {item.case for item in others}
    curating.set_case(indexed, [item_named(indexed, QUERY).id], "")
    with pytest.raises(SlidekinError, match="no case"):
        found(indexed, scope="same-case")


def test_one_case_cannot_fill_the_page(indexed):
    cases = sorted(item.case for item in found(indexed, per_case=2))
    assert cases == sorted(["P-01", "P-02", "P-03", "P-04"] * 2)


def test_results_keep_to_a_filter_and_leave_out_private_and_removed_items(indexed):
    stroma = [item.id for item in items_in(indexed, text="stroma")]
    curating.set_private(indexed, stroma[:1], True)
    curating.remove(indexed, stroma[1:2])
    assert {item.id for item in found(indexed, within=Filter(text="stroma"))} == set(stroma[2:])


def test_marked_results_steer_the_search_and_are_not_shown_again(indexed):
    glands = [Spot(item.id) for item in items_in(indexed, text="glands")]
    fat = [Spot(item.id) for item in items_in(indexed, text="fat NOT P-04")]
    results = found(indexed, top=0, more=tuple(glands[:4]), less=tuple(fat))
    assert "glands" in results[0].name and len(results) == 31 - 4 - len(fat)


def test_a_copy_from_outside_is_the_item_itself_but_an_altered_one_finds_it(indexed, tmp_path):
    original = item_named(indexed, QUERY).path
    copy = shutil.copy(original, tmp_path / "copy.jpg")
    Image.open(original).save(tmp_path / "altered.png")
    with open_picture(original) as picture:
        pasted = Pasted(picture.overview(224))

    assert QUERY not in [item.name for item in found(indexed, Outside(copy), top=0)]
    assert found(indexed, Outside(tmp_path / "altered.png"))[0].name == QUERY
    assert found(indexed, pasted)[0].name == QUERY
    assert len(items_in(indexed)) == 32


def test_a_missing_image_is_still_found_and_still_finds(indexed):
    with indexed.catalog.writing(Change.ITEMS) as db:
        db.execute("UPDATE items SET missing = 1")
    assert [item.status for item in found(indexed, top=3)] == ["missing"] * 3


def test_a_field_in_another_labs_colours_finds_its_tissue(indexed):
    with open_picture(item_named(indexed, "P-04_glands_0.jpg").path) as picture:
        pixels = picture.overview(224)
    pale_and_brown = np.array([[215, 134, 146], [9, 2, 3]], np.float32)
    assert "glands" in found(indexed, Pasted(recoloured(pixels, pale_and_brown)))[0].name
