import cv2
import numpy as np
import pytest

from desktop_app.features.tiling import tile_side, tiles
from desktop_app.features.tissue import find_tissue
from desktop_app.geometry import Rect
from desktop_app.imaging.opening import open_picture, picture_of
from tests.real_data import DATA, needs_data
from tests.slide_files import PINK, flat, tissue, write_mrxs, write_svs, zero_tile

SIDE = 600
PIECE = np.s_[200:400, 100:400]
GLASS = (240, 238, 242)


def mask_of(pixels):
    slide = picture_of(pixels)
    slide.kind, slide.mpp = "slide", 8.0
    return find_tissue(slide).cells


def grainy(colour, contrast, width=300, height=200):
    return tissue(width * 8, height * 8, colour, contrast)[::8, ::8].copy()


def assert_is_the_piece(cells):
    assert cells[PIECE].mean() > 0.95
    cells[192:408, 92:408] = False
    assert not cells.any()


@pytest.mark.parametrize(
    ("background", "colour", "contrast"),
    [
        (GLASS, PINK, 25),
        (GLASS, PINK, 0),
        (GLASS, (218, 220, 234), 3),
        (GLASS, (130, 85, 50), 20),
        (GLASS, (60, 110, 180), 20),
        ((215, 212, 205), (190, 130, 160), 20),
        (240, 150, 20),
        (0, PINK, 25),
        ((3, 14, 8), (10, 90, 160), 20),
        (2, 150, 20),
    ],
    ids=[
        *("H&E", "smooth", "pale counterstain", "DAB", "trichrome", "dim lamp", "grey"),
        *("black where unscanned", "fluorescence", "one channel"),
    ],
)
def test_tissue_is_told_from_its_background(background, colour, contrast):
    pixels = flat(background, SIDE, SIDE)
    pixels[PIECE] = grainy(colour, contrast)
    assert_is_the_piece(mask_of(pixels))


def test_fat_counts_although_it_is_mostly_empty():
    pixels = flat(GLASS, SIDE, SIDE)
    pixels[PIECE][::11] = pixels[PIECE][:, ::11] = (232, 205, 222)
    assert_is_the_piece(mask_of(pixels))


def test_ink_borders_dust_and_unscanned_areas_are_left_out():
    pixels = flat(GLASS, SIDE, SIDE)
    for index, ink in enumerate([(40, 130, 90), (50, 70, 170), (30, 30, 35), (220, 40, 60)]):
        cv2.line(pixels, (40, 30 + 40 * index), (450, 40 + 40 * index), ink, 16)
    pixels = cv2.GaussianBlur(pixels, (0, 0), 1.5)
    pixels[:, -30:] = 0
    pixels[500:, :300] = 255
    pixels[450:452, 450:452] = (90, 60, 80)
    pixels[PIECE] = grainy(PINK, 25)
    assert_is_the_piece(mask_of(pixels))


def test_a_slide_may_be_all_tissue_or_all_glass():
    assert mask_of(grainy(PINK, 25)).all()
    shading = np.linspace(-12, 8, 300)[:, None]
    assert not mask_of((grainy(GLASS, 1) + shading).astype(np.uint8)).any()


def test_all_of_a_photo_counts():
    assert len(tiles(find_tissue(picture_of(flat(255, 448, 224))), 224)) == 2


def test_every_tile_of_a_mostly_unscanned_slide_overlaps_its_one_blob(tmp_path):
    scanned = {(0, 0): flat(GLASS, 250, 250), (9, 9): flat(GLASS, 250, 250)}
    scanned |= {(x, y): flat(PINK, 250, 250) for x in (4, 5, 6) for y in (3, 4)}
    with open_picture(write_mrxs(tmp_path / "a.mrxs", scanned, 10, 10)) as slide:
        found = tiles(find_tissue(slide), 224)
    assert len(found) >= 6
    assert all(Rect(*tile).intersection(Rect(1000, 750, 750, 500)).area for tile in found)


def test_a_damaged_tile_in_the_overview_does_not_fail_it(tmp_path):
    path = write_svs(tmp_path / "a.svs", tissue(2048, 2048))
    zero_tile(path, 0, page=2)
    with open_picture(path) as slide:
        assert find_tissue(slide).cells[-100:].all()


@needs_data
@pytest.mark.parametrize(
    ("name", "on_tissue", "on_glass"),
    [
        ("CMU-1-Small-Region.svs", [(0.5, 0.5), (0.7, 0.9)], [(0.1, 0.1), (0.1, 0.8), (0.95, 0.2)]),
        ("tcga-cr-7395-01a-01-ts1.svs", [(0.3, 0.5), (0.9, 0.9)], [(0.2, 0.17), (0.9, 0.2)]),
        ("small_vectra.qptiff", [(0.35, 0.5), (0.1, 0.5)], [(0.9, 0.5), (0.75, 0.9)]),
    ],
)
def test_tiles_of_real_slides_lie_on_tissue(name, on_tissue, on_glass):
    with open_picture(DATA / "slides" / name) as slide:
        found = tiles(find_tissue(slide), tile_side(0, slide.mpp))

    def is_covered(share):
        offset = np.multiply(share, (slide.width, slide.height)) - found[:, :2]
        return ((offset >= 0) & (offset < found[:, 2:])).all(axis=1).any()

    assert all(map(is_covered, on_tissue)) and not any(map(is_covered, on_glass))
