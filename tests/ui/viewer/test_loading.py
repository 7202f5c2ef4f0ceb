import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from desktop_app.geometry import Rect
from desktop_app.ui.viewer import loader
from desktop_app.ui.viewer.pyramid import Pyramid

RED, BLUE = (220, 30, 30), (30, 30, 220)


def test_a_photo_is_shown_whole_and_upright(driver, tmp_path):
    pixels = np.full((900, 1500, 3), BLUE, np.uint8)
    pixels[:300, :300] = RED
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(pixels).save(tmp_path / "turned.png", exif=exif)
    driver.open(tmp_path / "turned.png")
    assert driver.canvas.visible_rect == Rect(0, 0, 900, 1500)
    assert driver.colour_at((750, 150)) == RED
    assert driver.colour_at((150, 150)) == BLUE


@pytest.mark.parametrize("content", [None, b"not a picture"])
def test_an_unreadable_file_gives_its_reason(driver, tmp_path, content):
    if content:
        (tmp_path / "a.jpg").write_bytes(content)
    driver.open(tmp_path / "a.jpg")
    heading, reason = driver.canvas.problem.split("\n")
    assert heading == "This file cannot be shown." and reason
    assert not driver.viewer.magnifier.isVisible()


def test_a_focus_is_centred_and_marked(driver, flat_slide):
    spot = Rect(50_000, 20_000, 448, 448)
    driver.open(flat_slide()[0], focus=spot)
    assert (driver.canvas.view.x, driver.canvas.view.y) == (50_224, 20_224)
    assert spot.area < driver.canvas.visible_rect.area < 10 * spot.area
    assert driver.viewer.match.rect == spot


def test_a_coarser_level_stands_in_and_stale_requests_are_dropped(driver, flat_slide):
    path, slide = flat_slide(RED)
    driver.open(path)
    slide.proceed.clear()
    slide.reads.clear()
    for x in range(10_000, 70_001, 10_000):
        driver.canvas.go(replace(driver.canvas.view, x=x, zoom=1))
    assert driver.colour_at((70_000, 30_000)) == RED
    slide.proceed.set()
    driver.settle()
    assert len([rect for rect in slide.reads if rect.right < 65_000]) <= 2
    assert threading.main_thread() not in slide.threads


def test_tiles_leave_no_seams(driver, flat_slide):
    driver.open(flat_slide(RED)[0])
    driver.canvas.go(replace(driver.canvas.view, x=40_000.3, zoom=0.737))
    driver.settle()
    image = driver.canvas.grab().toImage()
    assert {image.pixelColor(x, 300).getRgb()[:3] for x in range(image.width())} == {RED}


def test_the_cache_is_bounded(driver, flat_slide, monkeypatch):
    monkeypatch.setattr(loader, "CACHED_TILES", 40)
    driver.open(flat_slide()[0])
    for x in range(5_000, 40_000, 5_000):
        driver.canvas.go(replace(driver.canvas.view, x=x, zoom=1))
        driver.settle()
    pyramid = driver.canvas.loader.pyramid
    tiles = pyramid.covering(pyramid.bounds, 0)
    assert 0 < sum(driver.canvas.loader.cached(tile) is not None for tile in tiles) <= 40


def test_a_damaged_tile_costs_only_itself_and_is_tried_again(driver, flat_slide):
    path, slide = flat_slide(RED)
    slide.damaged = Rect(40_064, 30_080, 128, 128)
    driver.open(path, focus=slide.damaged)
    driver.canvas.zoom_to(1, glide=False)
    driver.settle()
    assert driver.colour_at((40_128, 30_144)) != RED
    assert driver.colour_at((40_260, 30_144)) == RED
    assert driver.canvas.problem == "This part of the slide is damaged."

    slide.damaged, here = None, driver.canvas.view
    for view in (replace(here, x=10_000), here):
        driver.canvas.go(view)
        driver.settle()
    assert driver.colour_at((40_128, 30_144)) == RED
    assert driver.canvas.problem == ""


def test_switching_slides_shows_no_tile_of_the_last_and_closes_each(driver, flat_slide, qtbot):
    slides = [flat_slide((number, 0, 255 - number)) for number in range(200)]
    for number, (path, slide) in enumerate(slides):
        driver.viewer.show_picture(path, None, Rect(30_000, 30_000, 600, 600))
        if number % 4 == 0:
            qtbot.waitUntil(lambda: driver.canvas.bounds is not None)
            assert driver.colour_at((30_300, 30_300)) == slide.colour
    driver.canvas.loader.close(wait=True)
    assert all(slide.opens == slide.closes and not slide.closed_in_a_read for _, slide in slides)


def test_quitting_while_tiles_load_is_clean(tmp_path):
    Image.effect_noise((4000, 3000), 60).save(tmp_path / "a.jpg")
    script = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from desktop_app.ui.viewer.viewer import Viewer
app, viewer = QApplication([]), Viewer()
viewer.show()
viewer.show_picture(Path(sys.argv[1]), None)
viewer.canvas.changed.connect(lambda: (viewer.canvas.zoom_to(1), app.exit()))
app.exec()
assert viewer.canvas.loader.busy
"""
    command = [sys.executable, "-c", script, tmp_path / "a.jpg"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 0 and "Traceback" not in ended.stderr, ended.stderr


def test_a_dense_screen_gets_a_finer_level():
    pyramid = Pyramid(Rect(0, 0, 80_000, 60_000))
    assert [pyramid.level_for(0.25 * ratio) for ratio in (1, 2, 4, 8)] == [2, 1, 0, 0]
    assert pyramid.rect(pyramid.top) == pyramid.bounds
