import numpy as np
import pytest
from PySide6.QtCore import Qt

from desktop_app.geometry import Rect
from desktop_app.rings import joined
from desktop_app.ui.viewer.heat import Heat
from desktop_app.ui.viewer.scale_bar import length_text, round_length
from desktop_app.ui.viewer.shapes import Shape, untangled

BOX = Rect(39_900, 29_900, 200, 100)
TRIANGLE = [(39_900, 29_900), (40_100, 29_900), (40_000, 30_100)]


def heard(signal):
    values = []
    signal.connect(lambda *given: values.append(given[-1]))
    return values


def test_a_box_is_in_pixels_of_the_picture_and_the_next_drag_pans(at_20x):
    boxes = heard(at_20x.viewer.search_tool.drawn)
    at_20x.viewer.search_tool.toggle()
    at_20x.click((40_000, 30_000))
    at_20x.drag((40_100, 30_000), (39_900, 29_900))
    at_20x.drag((40_000, 30_000), (40_100, 30_000))
    assert boxes == [BOX]
    assert at_20x.canvas.view.x == 39_900


def test_a_box_stops_at_the_edge_of_the_picture(driver, flat_slide):
    driver.open(flat_slide()[0])
    boxes = heard(driver.viewer.rectangle_tool.drawn)
    driver.viewer.rectangle_tool.toggle()
    driver.drag((20_000, 20_000), (-3_000, -600))
    assert boxes[0][:2] == (0, 0)


@pytest.mark.parametrize("ending", ["enter", "first corner", "traced"])
def test_a_polygon(at_20x, ending):
    outlines = heard(at_20x.viewer.polygon_tool.drawn)
    at_20x.viewer.polygon_tool.toggle()
    if ending == "traced":
        at_20x.drag(*TRIANGLE, TRIANGLE[0])
    else:
        for point in (*TRIANGLE, (39_800, 30_000)):
            at_20x.click(point)
        at_20x.key(Qt.Key.Key_Backspace)
        at_20x.key(Qt.Key.Key_Return) if ending == "enter" else at_20x.click(TRIANGLE[0])
    assert [set(outline) for outline in outlines] == [set(TRIANGLE)]


def test_escape_abandons_a_polygon(at_20x):
    outlines = heard(at_20x.viewer.polygon_tool.drawn)
    at_20x.viewer.polygon_tool.toggle()
    for point in TRIANGLE:
        at_20x.click(point)
    at_20x.key(Qt.Key.Key_Escape)
    at_20x.key(Qt.Key.Key_Return)
    assert outlines == [] and at_20x.canvas.tool is None


def test_a_trace_that_overshoots_its_start_loses_the_knot():
    trace = [(0, 10), (100, 10), (100, 100), (10, 100), (10, 0)]
    assert Rect.around(untangled(trace)) == Rect(10, 10, 90, 90)


def test_the_ruler_reads_in_microns_or_else_pixels(at_20x, flat_slide):
    ruler = at_20x.viewer.ruler
    ruler.toggle()
    at_20x.drag((39_850, 29_800), (40_150, 30_200))
    assert ruler.reading == "250 µm"
    at_20x.open(flat_slide(mpp=None)[0])
    assert ruler.reading == ""
    at_20x.canvas.zoom_to(1, glide=False)
    ruler.toggle()
    at_20x.drag((39_850, 29_800), (40_150, 30_200))
    assert ruler.reading == "500 px"


def test_lengths_are_round_and_in_fitting_units():
    assert [round_length(most) for most in (80, 160, 20, 0.7)] == [50, 100, 20, 0.5]
    assert [length_text(it) for it in (0.5, 999.9, 2540)] == ["0.5 µm", "1 mm", "2.54 mm"]


def test_a_click_picks_the_smallest_region_and_not_a_hole(at_20x):
    regions, hole = at_20x.viewer.regions, Rect(39_720, 30_100, 60, 60)
    around = joined([Rect(39_700, 29_800, 600, 400).corners, hole.corners])
    regions.show([Shape(1, BOX.corners), Shape(2, around)])
    picked = heard(regions.picked)
    for point in [(40_000, 29_950), (40_200, 30_100), (39_750, 30_130)]:
        at_20x.click(point)
    assert picked == [1, 2, None]


def test_only_a_selected_region_moves_and_a_rectangle_stays_one(at_20x):
    regions = at_20x.viewer.regions
    regions.show([Shape(1, BOX.corners)])
    outlines = heard(regions.reshaped)
    at_20x.drag((40_000, 29_950), (40_020, 29_950))
    at_20x.click((40_000, 29_950))
    at_20x.click((40_000, 29_950))
    assert outlines == []
    at_20x.drag((40_000, 29_950), (40_030, 29_990))
    at_20x.drag((40_130, 30_040), (40_200, 30_100))
    moved, grown = Rect(39_930, 29_940, 200, 100), Rect(39_930, 29_940, 270, 160)
    assert outlines == [moved.corners, grown.corners]


def test_dragging_inside_a_region_that_fills_the_screen_pans(at_20x):
    regions = at_20x.viewer.regions
    regions.show([Shape(1, Rect(30_000, 20_000, 20_000, 20_000).corners)])
    regions.select(1)
    outlines = heard(regions.reshaped)
    at_20x.drag((40_000, 30_000), (40_100, 30_000))
    assert outlines == [] and at_20x.canvas.view.x == 39_900


def test_a_heat_map_colours_its_tiles_and_fades_with_the_slider(at_20x):
    heat_map, tissue = at_20x.viewer.heat_map, at_20x.colour_at((40_000, 30_000))
    rects = np.array([[39_780, 29_980, 40, 40], [40_180, 29_980, 40, 40]])
    heat_map.show(Heat.of(rects, np.array([0.0, 1.0])), "<b>tumour</b>", "Low", "High")
    heat_map.opacity.setValue(100)
    low, none, high = (at_20x.colour_at((x, 30_000)) for x in (39_800, 40_000, 40_200))
    assert (none, high) == (tissue, (0xFF, 0xF0, 0))
    assert low != tissue and low == pytest.approx(tissue, abs=20)
    assert heat_map.legend.isVisible()
    heat_map.show(Heat.of(np.array([[40_000, 29_800, 400, 400]]), np.ones(1)), "", "", "")
    close_up = 0.35 * np.array(high) + 0.65 * np.array(tissue)
    assert at_20x.colour_at((40_200, 30_000)) == pytest.approx(tuple(close_up), abs=3)
    heat_map.opacity.setValue(0)
    assert at_20x.colour_at((40_200, 30_000)) == tissue
