"""Files from real cameras, scanners and editors, against what their manifests say."""

import csv
import re

import numpy as np
import pytest
from PIL import Image

from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.keywords import read_keywords
from desktop_app.imaging.opening import open_picture
from desktop_app.imaging.walking import walk
from tests.real_data import DATA, needs_data
from tests.slide_files import is_near

pytestmark = needs_data

REFUSED = "slides/dicom-pathml/small_dicom.dcm"
# Where the first size in the manifest is not the picture's: that is a mosaic's tile, here.
SIZES = {"slides/tiles.czi": (510, 512), "slides/dicom-boxes/boxes_1.dcm": (16, 16)}
PIXEL_SIZES = {
    "slides/small.svs": 0.499,
    "slides/dicom-boxes/boxes_0.dcm": 0.499,
    "slides/dicom-boxes/boxes_1.dcm": 0.499,
    "slides/CMU-1-Small-Region.svs": 0.499,
    "slides/small_vectra.qptiff": 0.4965,
    "slides/RGB-8bit.czi": 1.083,
    "slides/tiles.czi": 0.830,
}


def manifests():
    rows = {}
    for manifest in DATA.glob("*/MANIFEST.tsv"):
        lines = manifest.read_text(encoding="utf-8").splitlines()
        for row in csv.DictReader(lines, delimiter="\t"):
            rows[f"{manifest.parent.name}/{row['file']}"] = row["expected"]
    return rows


EXPECTED = manifests()


def shown(name, longest=300):
    with open_picture(DATA / name) as picture:
        return picture.overview(longest)


def difference(a, b):
    return np.abs(np.int16(a) - b).mean()


@pytest.mark.parametrize("name", [n for n in EXPECTED if n != REFUSED and n[-4:] != ".xmp"])
def test_size_and_pixel_size_are_as_stated_and_views_agree(name):
    if name.endswith(".czi"):
        pytest.importorskip("slideio")
    size = SIZES.get(name) or tuple(map(int, re.search(r"(\d+)x(\d+)", EXPECTED[name]).groups()))
    with open_picture(DATA / name) as picture:
        assert (picture.width, picture.height) == size
        assert picture.mpp == pytest.approx(PIXEL_SIZES.get(name), abs=0.001)
        width, height = min(size[0] // 2, 500), min(size[1] // 2, 500)
        part = picture.read(Rect(width, height, width, height), (width, height))
        around = picture.read(Rect(0, 0, 2 * width, 2 * height), (2 * width, 2 * height))
        assert (part == around[height:, width:]).all()
        small = picture.read(Rect(0, 0, 2 * width, 2 * height), (4, 4))
        assert difference(small, Image.fromarray(around).resize((4, 4), Image.Resampling.BOX)) < 20


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        *(
            (f"exif-orientation/Landscape_{n}.jpg", "exif-orientation/Landscape_1.jpg")
            for n in "23468"
        ),
        ("tiff-orientation/g4_orientation_3.tif", "tiff-orientation/g4_orientation_1.tif"),
        ("tiff-orientation/g4_orientation_6.tif", "tiff-orientation/g4_orientation_1.tif"),
        ("webp/hopper_orientation_6.webp", "bmp/hopper.bmp"),
        ("avif/hopper.avif", "bmp/hopper.bmp"),
        ("colour/hopper.Lab.tif", "bmp/hopper.bmp"),
        ("tiff/hopper_lzw.tif", "bmp/hopper.bmp"),
        ("colour/tiff_strip_cmyk_jpeg.tif", "colour/pil_sample_cmyk.jpg"),
        ("tiff-depth/12bit.cropped.tif", "tiff-depth/12in16bit.tif"),
        ("jpeg2000/16bit.cropped.j2k", "tiff-depth/16bit.cropped.tif"),
    ],
)
def test_one_picture_stored_two_ways_looks_the_same(name, twin):
    assert difference(shown(f"formats/{name}"), shown(f"formats/{twin}")) < 6


def test_a_turned_pyramid_is_upright():
    upright = shown("formats/tiff-orientation/test_orient1.tif")
    assert difference(shown("formats/tiff-orientation/test_orient6.tif"), np.rot90(upright, -1)) < 2


@pytest.mark.parametrize(
    "name",
    [
        "formats/png/basn0g16.png",
        "formats/tiff-depth/12in16bit.tif",
        "formats/tiff-depth/16bit.cropped.tif",
        "formats/tiff-depth/10ct_32bit_128.tiff",
        "slides/smalltif.tif",
        "slides/4D-series.ome.tiff",
        "slides/small_vectra.qptiff",
    ],
)
def test_deep_and_dim_files_are_neither_black_nor_white(name):
    pixels = shown(name)
    assert np.ptp(pixels) > 200 and 25 < pixels.mean() < 200


def test_adobe_rgb_is_converted():
    name = "formats/colour/Reagan-AdobeRGB.jpg"
    with Image.open(DATA / name) as stored:
        assert difference(shown(name), stored) == pytest.approx(2.1, abs=0.1)


def test_several_pages_are_shown_by_the_first_or_primary():
    assert is_near(shown("formats/tiff/multipage.tiff"), (0, 128, 0), 0)
    assert np.ptp(shown("formats/heic/zPug_3.heic"), axis=2).max() == 0


@pytest.mark.parametrize(
    ("name", "label", "macro"),
    [
        ("CMU-1-Small-Region.svs", (463, 387), (431, 1280)),
        ("small_vectra.qptiff", (120, 199), (398, 201)),
    ],
)
def test_label_and_macro_are_found(name, label, macro):
    with open_picture(DATA / "slides" / name) as slide:
        shapes = {name: pixels.shape[:2] for name, pixels in slide.label_pictures().items()}
    assert shapes == {"label": label, "macro": macro}


def test_dicom_is_one_item_or_a_refusal_that_names_it():
    assert list(next(walk(DATA / "slides" / "dicom-boxes")).files) == ["boxes_0.dcm"]
    with pytest.raises(Unreadable, match="DICOM"):
        open_picture(DATA / REFUSED)


def test_keywords_are_as_stated():
    folder = DATA / "formats" / "keywords"
    assert read_keywords(folder / "001a.jpg") == [("Orte", "Peru", "Colca Canyon")]
    assert read_keywords(folder / "_27A1417.CR2") == []
    for name in ("Reagan.jpg", "BlueSquare.jpg", "iptc.jpg"):
        stated = EXPECTED[f"formats/keywords/{name}"].rpartition(": ")[2].split(", ")
        assert read_keywords(folder / name) == [(word,) for word in stated]
