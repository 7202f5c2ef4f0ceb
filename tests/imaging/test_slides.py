import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from PIL import Image

from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.opening import open_picture
from desktop_app.imaging.writing import GLASS, write_slide
from tests.slide_files import (
    MAGENTA,
    PINK,
    SECRET,
    flat,
    is_near,
    swapped_profile,
    tissue,
    write_dicom_series,
    write_mrxs,
    write_pyramid,
    write_svs,
    zero_tile,
)


def write_jpeg_pyramid(path, pixels):
    return write_pyramid(path, pixels, compression="jpeg", compressionargs={"level": 95})


both_readers = pytest.mark.parametrize(
    ("name", "write", "side"), [("a.svs", write_svs, 256), ("a.tif", write_jpeg_pyramid, 64)]
)


@both_readers
def test_a_region_is_the_same_from_any_level(tmp_path, name, write, side):
    pixels = flat(255, 1024, 768)
    pixels[256:512, 512:768] = PINK
    (folder := tmp_path / "é 病理").mkdir()
    with open_picture(write(folder / name, pixels)) as slide:
        assert (slide.kind, slide.width, slide.height) == ("slide", 1024, 768)
        for size in (400, 200, 100, 50, 7):
            assert is_near(slide.read(Rect(540, 280, 200, 200), (size, size)), PINK, 4)
        beyond = slide.read(Rect(512, 256, 1024, 1024), (64, 64))
        assert is_near(beyond[2:14, 2:14], PINK, 6) and is_near(beyond[20:], 255)


@both_readers
def test_a_damaged_tile_costs_that_tile_only(tmp_path, name, write, side):
    path = write(tmp_path / name, flat(PINK, 1024, 1024))
    zero_tile(path, 1024 // side + 1)
    failed = []
    with open_picture(path) as slide:
        for row, column in np.ndindex(3, 3):
            try:
                tile = slide.read(Rect(column * side, row * side, side, side), (side, side))
                assert is_near(tile, PINK)
            except Unreadable:
                failed.append((column, row))
        overview = slide.overview(1024)
    assert failed == [(1, 1)]
    assert is_near(overview[512:], PINK)
    assert np.mean(overview[..., 1] > 200) == 1 / 16


@both_readers
def test_a_slide_that_is_mostly_damaged_gives_no_blank_overview(tmp_path, name, write, side):
    path = write(tmp_path / name, flat(PINK, side * 2, side * 2))
    for index in range(3):
        zero_tile(path, index)
    with pytest.raises(Unreadable, match="damaged"), open_picture(path) as slide:
        slide.overview(side * 2)


@both_readers
@pytest.mark.parametrize("kept", [0.3, 0.6, 0.99])
def test_a_truncated_slide_is_refused_on_opening(tmp_path, name, write, side, kept):
    whole = write(tmp_path / name, tissue(1024, 1024)).read_bytes()
    (path := tmp_path / name).write_bytes(whole[: int(len(whole) * kept)])
    with pytest.raises(Unreadable, match="cut short"):
        open_picture(path)


@both_readers
def test_closing_under_readers_gives_right_pixels_or_a_refusal(tmp_path, name, write, side):
    path = write(tmp_path / name, flat(PINK, 512, 512))
    with ThreadPoolExecutor(4) as pool:
        for _ in range(40):
            slide = open_picture(path)
            reads = [pool.submit(slide.read, slide.bounds, (300, 300)) for _ in range(5)]
            assert is_near(reads[0].result(), PINK)
            slide.close()
            for read in reads:
                assert isinstance(read.exception(), Unreadable) or is_near(read.result(), PINK)
    with pytest.raises(Unreadable, match="closed"):
        slide.read(slide.bounds, (9, 9))


def test_label_and_macro_come_only_on_request(tmp_path):
    with open_picture(write_svs(tmp_path / "a.svs", flat(PINK, 1024, 1024))) as slide:
        assert all(is_near(slide.overview(side), PINK) for side in (40, 60, 120, 600))
        pictures = slide.label_pictures()
    assert set(pictures) == {"label", "macro"}
    assert all(is_near(picture, MAGENTA) for picture in pictures.values())


def test_a_failure_names_nobody_even_in_its_traceback_or_the_log(tmp_path, caplog):
    path = tmp_path / f"{SECRET}.ndpi"
    path.write_bytes(b"II*\0" + SECRET.encode())
    for broken in (path, path.with_suffix(".tif"), path.with_suffix(".dcm")):
        broken.write_bytes(path.read_bytes())
        with pytest.raises(Unreadable) as failure:
            open_picture(broken)
        assert SECRET not in "".join(traceback.format_exception(failure.value)) + caplog.text


def test_the_profile_holds_at_every_level(tmp_path):
    path = write_svs(tmp_path / "a.svs", flat(PINK, 1024, 1024), profile=swapped_profile())
    with open_picture(path) as slide:
        for view in (slide.overview(100), slide.read(Rect(9, 9, 50, 50), (50, 50))):
            assert is_near(view, (PINK[1], PINK[0], PINK[2]))


def test_mrxs_is_cropped_to_its_bounds_with_white_gaps(tmp_path):
    tiles = {(4, 8): flat(PINK, 250, 250), (6, 10): flat((0, 0, 200), 250, 250)}
    with open_picture(write_mrxs(tmp_path / "é 病理.mrxs", tiles, 12, 12)) as slide:
        assert (slide.origin, slide.width, slide.height, slide.mpp) == ((1000, 2000), 750, 750, 0.5)
        assert is_near(slide.read(Rect(500, 600, 50, 50), (50, 50)), (0, 0, 200))
        assert is_near(slide.read(Rect(250, 0, 250, 250), (50, 50)), 255, 0)
        assert is_near(slide.overview(75)[25:50], 255, 0)


def test_mrxs_without_its_data_is_never_shown_as_its_preview(tmp_path):
    path = write_mrxs(tmp_path / "a.mrxs", {(0, 0): flat(PINK, 250, 250)}, 1, 1)
    with pytest.raises(Unreadable, match="incomplete"):
        open_picture(path.rename(tmp_path / "b.mrxs"))


def test_mrxs_without_a_data_file_is_refused_on_opening(tmp_path):
    path = write_mrxs(tmp_path / "a.mrxs", {(0, 0): flat(PINK, 250, 250)}, 1, 1)
    (tmp_path / "a" / "Data0000.dat").unlink()
    with pytest.raises(Unreadable, match="incomplete"):
        open_picture(path)


def test_dicom_series_in_one_folder_are_kept_apart(tmp_path):
    write_dicom_series(tmp_path, ["1.dcm", "3.dcm", "5.dcm", "7.dcm"])
    write_dicom_series(tmp_path, ["2.dcm", "4.dcm", "6.dcm", "8.dcm"], (0, 0, 200))
    for name, colour in (("1.dcm", PINK), ("2.dcm", (0, 0, 200))):
        with open_picture(tmp_path / name) as slide:
            assert slide.width == 128 and is_near(slide.overview(32), colour)
            assert is_near(slide.label_pictures()["label"], MAGENTA)


def test_absent_tiles_are_white(tmp_path):
    tiles = (flat(PINK, 256, 256) if index == 0 else None for index in range(64))
    path = tmp_path / "a.tif"
    tifffile.imwrite(
        path, tiles, shape=(2048, 2048, 3), dtype="u1", tile=(256, 256), compression="zlib"
    )
    with open_picture(path) as slide:
        expected = flat(255, 8, 8)
        expected[0, 0] = PINK
        assert is_near(slide.overview(8), expected, 1)


@pytest.mark.parametrize(
    ("options", "mpp"),
    [
        ({}, None),
        ({"resolution": (72, 72), "resolutionunit": "inch"}, None),
        ({"resolution": (4800, 4800), "resolutionunit": "inch"}, None),
        ({"resolution": (2, 2), "resolutionunit": "none"}, None),
        ({"resolution": (40_000, 40_000), "resolutionunit": "centimeter"}, 0.25),
        ({"imagej": True, "resolution": (0.25, 0.25), "metadata": {"unit": "um"}}, 4),
        ({"ome": True, "metadata": {"PhysicalSizeX": 0.5}}, 0.5),
        ({"ome": True, "metadata": {"PhysicalSizeX": 250, "PhysicalSizeXUnit": "nm"}}, 0.25),
        ({"ome": True, "metadata": {"PhysicalSizeX": 352.8}}, None),
    ],
)
def test_pixel_size_is_read_only_where_plausible(tmp_path, options, mpp):
    tifffile.imwrite(tmp_path / "a.tif", flat(PINK, 32, 32), **options)
    with open_picture(tmp_path / "a.tif") as picture:
        assert picture.mpp == pytest.approx(mpp)


def write_ome(path, planes, axes, **metadata):
    with tifffile.TiffWriter(path, ome=True) as tiff:
        tiff.write(flat(MAGENTA, 400, 400), metadata={"Name": "label image"})
        options = {"tile": (64, 64), "photometric": "minisblack", "compression": "zlib"}
        tiff.write(planes, subifds=1, metadata={"axes": axes, **metadata}, **options)
        tiff.write(planes[..., ::2, ::2], subfiletype=1, **options)
    return path


@pytest.mark.parametrize("axes", ["ZCYX", "CZYX"])
@pytest.mark.parametrize(
    ("metadata", "colours"),
    [
        ({}, [(0, 0, 255), (0, 255, 0)]),
        ({"Channel": {"Color": [-16776961, 16777215]}}, [(255, 0, 0), (0, 255, 255)]),
    ],
)
def test_fluorescence_is_a_composite_of_the_first_plane(tmp_path, axes, metadata, colours):
    planes = np.zeros((2, 2, 256, 256), np.uint16)
    planes[0, 0, :64, :64] = 300
    planes[0, 1, 128:, 128:] = 9000
    planes[1] = 5000
    planes = planes if axes == "ZCYX" else planes.swapaxes(0, 1)
    with open_picture(write_ome(tmp_path / "a.ome.tif", planes, axes, **metadata)) as slide:
        assert (slide.kind, slide.width, slide.is_fluorescence) == ("slide", 256, True)
        for size in (64, 16):
            assert is_near(slide.read(Rect(0, 0, 64, 64), (size, size)), colours[0])
            assert is_near(slide.read(Rect(192, 192, 64, 64), (size, size)), colours[1])
            assert is_near(slide.read(Rect(-32, 64, 64, 64), (size, size)), 0)
        assert is_near(slide.label_pictures()["label"], MAGENTA)


def test_brightfield_stored_as_three_channels_keeps_its_colours(tmp_path):
    planes = np.moveaxis(flat(PINK, 256, 256), 2, 0)
    with open_picture(write_ome(tmp_path / "a.ome.tif", planes, "CYX")) as slide:
        assert not slide.is_fluorescence and is_near(slide.overview(50), PINK, 0)


@pytest.mark.parametrize("planar", ["contig", "separate"])
def test_tiles_are_joined_exactly(tmp_path, planar):
    pixels = np.random.default_rng(0).integers(0, 256, (150, 210, 3), np.uint8)
    stored = pixels if planar == "contig" else np.moveaxis(pixels, 2, 0)
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, stored, tile=(32, 48), photometric="rgb", planarconfig=planar)
    with open_picture(path) as picture:
        assert (picture.read(Rect(31, 17, 179, 133), (179, 133)) == pixels[17:, 31:]).all()


def test_czi_without_its_extra_names_the_format_and_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "desktop_app.imaging.microscope_slide", None)
    (tmp_path / "a.czi").write_bytes(b"ZISRAWFILE")
    with pytest.raises(Unreadable, match=r"Zeiss CZI.*--extra czi"):
        open_picture(tmp_path / "a.czi")


@pytest.mark.parametrize(("width", "height"), [(9000, 1030), (1027, 8965), (100, 70)])
def test_a_written_slide_reads_back_at_every_level(tmp_path, width, height):
    def colour(column, row):
        return (60 + 4 * column, 60 + 4 * row, 150)

    def tile_at(column, row):
        return None if column == 2 else flat(colour(column, row), 224, 224)

    write_slide(path := tmp_path / "new" / "a.svs", width, height, 0.25, tile_at)
    grid = [[GLASS if c == 2 else colour(c, r) for c in range(41)] for r in range(41)]
    with open_picture(path) as slide:
        assert (slide.width, slide.height, slide.mpp) == (width, height, 0.25)
        for step in (1, 4, 16):
            size = width // step, height // step
            expected = Image.fromarray(np.uint8(grid)).resize(
                size, Image.Resampling.NEAREST, (0, 0, width / 224, height / 224)
            )
            assert np.abs(slide.read(slide.bounds, size) - np.int16(expected)).mean() < 3
    assert list(path.parent.iterdir()) == [path]
