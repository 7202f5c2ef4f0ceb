import json

import pytest

from desktop_app.geometry import Rect
from desktop_app.library import outlining
from desktop_app.library.pictures import Spot
from tests.slide_files import SECRET

LEFT_HALF, RIGHT_HALF = Rect(8, 8, 432, 880), Rect(456, 8, 432, 880)
ON_THE_RIGHT = Rect(560, 300, 224, 224)


def regions(user, name="a.svs"):
    return outlining.regions_of(user.library, user.named(name).id)


def captions(user):
    return [shape.caption for shape in user.viewer.regions.shapes.values()]


def hotter_half(user):
    """The heat map grows more opaque with its value."""
    image = user.viewer.heat_map.heat.image
    columns = [
        sum(image.pixelColor(x, y).alpha() for y in range(image.height()))
        for x in range(image.width())
    ]
    left, right = sum(columns[: len(columns) // 2]), sum(columns[len(columns) // 2 :])
    return "left" if left > 1.2 * right else "right" if right > 1.2 * left else None


def test_a_box_finds_that_tissue_in_another_slide_and_a_click_goes_there(user):
    user.open("a.svs")
    user.box("B", ON_THE_RIGHT)
    assert user.viewer.query.rect == pytest.approx(ON_THE_RIGHT, abs=3)
    found = next(spot for spot in user.results.spots if spot.rect)
    assert found.item == user.named("b.svs").id and found.rect.right <= 448

    user.press("S")
    user.click(user.results.viewport(), user.result_box(found).center())
    user.see()
    assert user.canvas.path.name == "b.svs" and user.viewer.beside.path.name == "a.svs"
    assert user.viewer.match.rect == found.rect and user.viewer.query.rect is None
    assert user.canvas.view.x == found.rect.x + found.rect.width / 2

    user.press("H")
    assert hotter_half(user) == "left"
    user.click_button("Hide the heat map")
    assert user.viewer.heat_map.heat is None


def test_the_view_is_a_query(user):
    user.open("a.svs")
    user.canvas.zoom_to(3, glide=False)
    user.press("V")
    assert user.state.query.examples == (Spot(user.named("a.svs").id, user.canvas.visible_rect),)
    assert user.results.spots


def test_escape_puts_a_tool_away_before_it_leaves_the_viewer(user):
    user.open("a.svs")
    user.press("P", "Esc")
    assert user.canvas.tool is None and user.state.opened
    user.press("Esc")
    assert not user.state.opened and not user.can("slide.polygon")


def test_a_region_is_tagged_moved_deleted_and_undone(user):
    user.open("a.svs")
    user.press("P")
    for corner in [(100, 100), (400, 100), (250, 400)]:
        user.click_at(*corner)
    user.press("Return")
    user.tag("<b>H&E</b>")
    (drawn,) = regions(user)
    assert len(drawn.outline) == 3 and captions(user) == user.chips == ["<b>H&E</b>"]
    assert user.named("a.svs").tags == []

    user.drag((250, 200), (450, 300))
    assert regions(user)[0].rect.x == pytest.approx(300, abs=4)
    assert user.state.current.rect == regions(user)[0].rect
    user.press("Del")
    assert regions(user) == captions(user) == [] and user.state.current.rect is None
    user.press("Ctrl+Z", "Ctrl+Z")
    assert regions(user) == [drawn] and captions(user) == ["<b>H&E</b>"]
    user.press("]")
    assert user.state.region == drawn.id
    user.see()
    user.click_at(400, 390)
    assert user.state.region is None and user.chips == []


def test_tagged_regions_give_suggestions_and_a_heat_map_on_another_slide(user):
    user.open("a.svs")
    for half, tag in [(LEFT_HALF, "glands"), (RIGHT_HALF, "lymphocytes")]:
        user.box("R", half)
        user.tag(tag)
    user.press("Ctrl+R")
    user.open("b.svs")
    user.box("B", Rect(100, 300, 224, 224))
    assert user.suggested[0] == "lymphocytes"
    user.press("Y")
    assert captions(user) == ["lymphocytes"]

    user.press("Shift+H")
    user.answer("Show")
    assert user.viewer.heat_map.title.text() == "glands"
    assert hotter_half(user) == "right"
    user.open("a.svs")
    assert hotter_half(user) == "left"


def test_a_heat_map_with_nothing_to_look_for_asks_for_a_box(user):
    user.open("a.svs")
    user.press("H")
    assert "draw a box" in user.said
    user.drag((560, 300), (784, 524))
    assert hotter_half(user) == "right" and "draw a box" not in user.said


def test_a_heat_map_that_cannot_be_drawn_says_what_to_do(user):
    user.open("photo.png")
    user.press("V", "H")
    assert "in detail" in user.said and not user.viewer.heat_map.legend.isVisible()


def test_regions_go_out_to_geojson_and_come_back(user, tmp_path):
    (folder := tmp_path / "out").mkdir()
    user.open("a.svs")
    user.box("R", LEFT_HALF)
    user.tag("glands")
    user.menu("Slide", "Export all regions")
    user.pick_file(folder)
    text = (folder / "a.geojson").read_text()
    assert len(json.loads(text)["features"]) == 1 and SECRET not in text

    user.press("Ctrl+Z", "Ctrl+Z")
    assert captions(user) == []
    (folder / "stray.geojson").write_text(text)
    user.menu("Slide", "Import a folder of GeoJSON")
    user.pick_file(folder)
    assert user.dialog().heading.text() == "Read 1 region from 1 file. These were left out:"
    user.answer("Close")
    assert captions(user) == ["glands"]

    user.press("Ctrl+Z")
    assert captions(user) == []
    user.drop(folder / "a.geojson")
    assert captions(user) == ["glands"]

    user.open("b.svs")
    user.menu("Slide", "Import GeoJSON onto")
    user.pick_file(folder / "stray.geojson")
    assert captions(user) == ["glands"]
