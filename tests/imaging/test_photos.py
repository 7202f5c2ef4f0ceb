import os
import subprocess
import sys

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.opening import open_picture, picture_of
from tests.slide_files import PINK, encoded, flat, is_near, swapped_profile, tissue

RAMP = np.linspace(0, 1, 512)[None].repeat(8, axis=0)


def shown(path, longest=4096):
    with open_picture(path) as picture:
        return picture.overview(longest)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif", "jp2", "bmp"])
def test_each_format_gives_its_pixels(tmp_path, suffix):
    Image.fromarray(flat(PINK, 90, 60)).save(path := tmp_path / f"é 病理.{suffix}")
    with open_picture(path) as picture:
        assert (picture.kind, picture.width, picture.height, picture.mpp) == ("image", 90, 60, None)
        assert picture.overview(30).shape == (20, 30, 3)
        assert is_near(picture.overview(30), PINK)


def test_contents_count_for_more_than_a_wrong_suffix(tmp_path):
    (path := tmp_path / "a.tif").write_bytes(encoded(flat(PINK, 9, 9), "PNG"))
    assert is_near(shown(path), PINK)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_the_same_in_every_view(tmp_path, suffix, orientation):
    stored = flat(255, 163, 101)
    stored[8:40, 16:64] = 0
    image = Image.fromarray(stored)
    exif = image.getexif()
    exif[274] = orientation
    image.save(path := tmp_path / f"a.{suffix}", exif=exif, quality=95)
    upright = np.asarray(ImageOps.exif_transpose(image))
    ys, xs = np.nonzero(upright[..., 0] == 0)
    mark = Rect.around([(xs.min(), ys.min()), (xs.max() + 1, ys.max() + 1)])
    with open_picture(path) as picture:
        assert (picture.height, picture.width) == upright.shape[:2]
        assert is_near(picture.overview(200), upright, 20)
        assert is_near(picture.read(mark, (mark.width, mark.height)), 0, 20)
        assert is_near(picture.read(mark, (4, 4)), 0, 20)


@pytest.mark.parametrize("kind", ["<u2", ">u2", "<i2", "<u4", "<f4", "<f8", "png", "jp2"])
def test_a_deep_ramp_rises_through_the_display_range(tmp_path, kind):
    if kind in ("png", "jp2"):
        Image.fromarray((RAMP * 65535).astype(np.uint16)).save(path := tmp_path / f"a.{kind}")
    else:
        ramp = RAMP * 65535 - (32768 if "i" in kind else 0)
        tifffile.imwrite(path := tmp_path / "a.tif", ramp.astype(kind), byteorder=kind[0])
    row = shown(path)[0, :, 0].astype(int)
    assert (np.diff(row) >= 0).all()
    assert len(set(row)) >= 250


def test_twelve_bits_are_stretched_alike_in_every_part(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", (RAMP * 4095).astype(np.uint16))
    with open_picture(path) as picture:
        part = picture.read(Rect(100, 0, 50, 8), (50, 8))
        whole = picture.overview(512)
    assert (whole.min(), whole.max()) == (0, 255)
    assert (part == whole[:, 100:150]).all()


@pytest.mark.parametrize("suffix", ["tif", "png", "jp2"])
@pytest.mark.parametrize("gain", [16, 257])
def test_deep_colour_keeps_its_hue_and_brightness(tmp_path, suffix, gain):
    imagecodecs.imwrite(path := tmp_path / f"a.{suffix}", flat(PINK, 20, 20).astype("u2") * gain)
    assert is_near(shown(path), PINK, 1)


@pytest.mark.parametrize("value", [0, 1000, -5, np.nan, np.inf])
@pytest.mark.filterwarnings("error")
def test_a_constant_image_draws(tmp_path, value):
    tifffile.imwrite(path := tmp_path / "a.tif", np.full((9, 9), value, np.float32))
    assert np.ptp(shown(path)) == 0


def test_white_is_zero_is_not_shown_as_a_negative(tmp_path):
    ramp = (RAMP * 65535).astype(np.uint16)
    tifffile.imwrite(path := tmp_path / "a.tif", ramp, photometric="miniswhite")
    assert shown(path)[0, [0, -1], 0].tolist() == [255, 0]


@pytest.mark.parametrize("name", ["RGBA.png", "LA.png", "P.png", "RGBA.tif", "LA.tif", "RGBA.webp"])
def test_transparent_parts_are_white_with_no_dark_fringe(tmp_path, name):
    pixels = np.zeros((40, 40, 4), np.uint8)
    pixels[:, 21:] = (200, 200, 200, 255)
    Image.fromarray(pixels).convert(name.split(".")[0]).save(tmp_path / name, lossless=True)
    small = shown(tmp_path / name, 10)
    assert is_near(small[:, :3], 255) and is_near(small[:, 8:], 200)
    assert small.min() >= 195


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_a_profile_is_applied_and_a_damaged_one_ignored(tmp_path, suffix):
    image = Image.fromarray(flat(PINK, 32, 32))
    image.save(path := tmp_path / f"a.{suffix}", icc_profile=swapped_profile())
    assert is_near(shown(path), (PINK[1], PINK[0], PINK[2]))
    image.save(path, icc_profile=b"nonsense")
    assert is_near(shown(path), PINK)


@pytest.mark.parametrize("name", ["CMYK.jpg", "CMYK.tif", "LAB.tif", "P.tif"])
def test_other_colour_spaces_become_srgb(tmp_path, name):
    image = Image.fromarray(flat(PINK, 32, 32))
    if name == "LAB.tif":
        spaces = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
        image = ImageCms.buildTransform(*spaces, "RGB", "LAB").apply(image)
    image.convert(name.split(".")[0], palette=Image.Palette.ADAPTIVE).save(tmp_path / name)
    assert is_near(shown(tmp_path / name), PINK)


def test_a_jpeg_is_decoded_no_larger_than_needed(tmp_path, monkeypatch):
    pixels = tissue(1603, 1201)
    Image.fromarray(pixels).save(path := tmp_path / "a.jpg", quality=95)
    sizes = []
    crop = Image.Image.crop
    monkeypatch.setattr(Image.Image, "crop", lambda *a: sizes.append(a[0].size) or crop(*a))
    small = shown(path, 100)
    assert sizes == [(201, 151)]
    assert is_near(small, np.asarray(Image.fromarray(pixels).resize((100, 75))), 8)


@given(st.integers(-60, 60), st.integers(-60, 60), st.integers(1, 90), st.integers(1, 90))
def test_any_rectangle_is_the_picture_padded_with_white(x, y, width, height):
    pixels = tissue(50, 40)
    padded = np.pad(pixels, ((60, 150), (60, 150), (0, 0)), constant_values=255)
    part = picture_of(pixels).read(Rect(x, y, width, height), (width, height))
    assert (part == padded[60 + y :, 60 + x :][:height, :width]).all()


def test_chunks_of_a_large_picture_join_without_seams():
    pixels = np.tile(tissue(1100, 550), (4, 4, 1))
    expected = np.asarray(Image.fromarray(pixels).reduce(10))
    assert (picture_of(pixels).overview(440) == expected).all()


@pytest.mark.parametrize(
    ("name", "contents", "reason"),
    [
        ("a.jpg", b"", "empty"),
        ("a.jpg", b"<html>", "not an image"),
        ("a.jpg", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
        ("a.jpg", encoded(tissue(200, 200))[:2000], "cut short"),
        ("a.png", encoded(tissue(200, 200), "PNG")[:900], "cut short"),
        ("a.tif", encoded(tissue(200, 200), "TIFF")[:900], "cut short"),
        ("a.tif", b"II*\0\xff\xff\xff\x7f", "TIFF file is damaged"),
        ("a.ndpi", b"nonsense", "Hamamatsu NDPI"),
        ("a.czi", b"nonsense", "Zeiss CZI"),
        ("a.vsi", encoded(tissue(9, 9), "TIFF"), "VSI slide is incomplete"),
        ("a.iSyntax", b"<DataObject>", "Philips iSyntax"),
        ("a.jpg", None, "not there"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gives_its_reason_without_its_path(tmp_path, name, contents, reason):
    if contents is not None:
        (tmp_path / name).write_bytes(contents)
    with pytest.raises(Unreadable, match=reason) as failure:
        shown(tmp_path / name)
    assert tmp_path.name not in str(failure.value) and name not in str(failure.value)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "BMP", "WEBP"])
def test_damage_anywhere_gives_pixels_or_a_reason(tmp_path, format):
    sound = encoded(tissue(40, 30), format)
    random = np.random.default_rng(0)
    outcomes = set()
    for _ in range(40):
        damaged = np.frombuffer(sound, np.uint8).copy()
        damaged[random.integers(0, min(200, len(sound)), 2)] = random.integers(0, 256, 2)
        (path := tmp_path / "a.jpg").write_bytes(damaged.tobytes())
        try:
            outcomes.add(shown(path, 16).shape[2])
        except Unreadable:
            outcomes.add("refused")
    assert "refused" in outcomes and outcomes <= {3, "refused"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such pipes")
def test_a_pipe_is_refused_and_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "a.jpg")
    with pytest.raises(Unreadable, match="not a file"):
        open_picture(tmp_path / "a.jpg")


def test_heic_works_with_its_extra_and_otherwise_names_it(tmp_path, monkeypatch):
    pytest.importorskip("pillow_heif").from_pillow(Image.fromarray(flat(PINK, 64, 64))).save(
        path := tmp_path / "a.heic"
    )
    assert is_near(shown(path), PINK)
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(Unreadable, match="--extra heic"):
        open_picture(path)


def test_a_jpeg_needs_none_of_the_slow_imports(tmp_path):
    (tmp_path / "a.jpg").write_bytes(encoded(tissue(224, 224)))
    script = """
import sys, pathlib
from desktop_app.imaging import keywords, opening, thumbnails, walking
path = pathlib.Path(sys.argv[1])
list(walking.walk(path.parent)), keywords.read_keywords(path)
thumbnails.thumbnail_jpeg(opening.open_picture(path).overview(320))
sys.exit(sorted({"tifffile", "openslide", "cv2", "pydicom", "imagecodecs"} & {*sys.modules}) or 0)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.jpg"], check=True)
