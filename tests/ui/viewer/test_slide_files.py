"""The viewer on files that OpenSlide's native code reads."""

import threading

import pytest

from desktop_app.geometry import Rect
from tests.slide_files import flat, swapped_profile, write_mrxs, write_svs, zero_tile

RED, GREEN = (200, 40, 40), (40, 200, 40)


def test_the_colour_profile_applies_at_every_zoom(driver, tmp_path):
    driver.open(write_svs(tmp_path / "a.svs", flat(RED, 2048, 2048), profile=swapped_profile()))
    for zoom in (0.2, 1):
        driver.canvas.zoom_to(zoom, glide=False)
        driver.settle()
        assert driver.colour_at((1024, 1024)) == pytest.approx(GREEN, abs=3)


def test_a_zeroed_tile_is_hatched_and_its_neighbours_are_drawn(driver, tmp_path):
    path = write_svs(tmp_path / "a.svs", flat(RED, 1024, 1024))
    zero_tile(path, 5)
    driver.open(path)
    driver.canvas.zoom_to(1, glide=False)
    driver.settle()
    assert driver.colour_at((384, 384)) != pytest.approx(RED, abs=30)
    for point in [(200, 384), (600, 384), (384, 600)]:
        assert driver.colour_at(point) == pytest.approx(RED, abs=3)
    assert "damaged" in driver.canvas.problem


def test_switching_slides_200_times_while_tiles_load(driver, tmp_path, qtbot):
    tiles = {(column, row): flat(GREEN, 250, 250) for column in range(4) for row in range(4)}
    slides = [
        (write_svs(tmp_path / "a.svs", flat(RED, 1000, 1000)), RED),
        (write_mrxs(tmp_path / "b.mrxs", tiles, 4, 4), GREEN),
    ]
    for turn in range(200):
        path, colour = slides[turn % 2]
        driver.viewer.show_picture(path, None, Rect(400, 400, 200, 200))
        if turn % 7 == 0:
            qtbot.waitUntil(lambda: driver.canvas.bounds is not None)
            assert driver.colour_at((500, 500)) == pytest.approx(colour, abs=3)
    driver.canvas.loader.close(wait=True)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("viewer")]
