import struct
import subprocess
import sys
import zlib

import pytest
import tifffile

from tests.slide_files import PINK, encoded, flat

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory the Linux way")

CAPPED = """
import os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))
from pathlib import Path
from desktop_app.errors import SlidekinError
from desktop_app.imaging.keywords import read_keywords
from desktop_app.imaging.opening import open_picture
path = Path(sys.argv[1])
for expression in sys.argv[2:]:
    try:
        print(eval(expression))
    except SlidekinError as error:
        print(error)
"""


def under_cap(path, *expressions):
    command = [sys.executable, "-c", CAPPED, path, *expressions]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def write_blank_png(path, width, height):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes((width // 8 + 1) * height), 1)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    return path


def test_a_very_large_png_gets_a_preview(tmp_path):
    path = write_blank_png(tmp_path / "a.png", 20_000, 14_000)
    assert under_cap(path, "open_picture(path).overview(320).shape") == "(224, 320, 3)\n"


def test_an_image_over_the_limit_is_refused_with_its_size(tmp_path):
    said = under_cap(write_blank_png(tmp_path / "a.png", 20_000, 16_000), "open_picture(path)")
    assert "20,000 × 16,000" in said and "300 megapixels" in said


@pytest.mark.parametrize("layout", [{"rowsperstrip": 30_000}, {"tile": (60_000, 60_000)}])
def test_a_tiff_that_would_be_decoded_whole_is_refused(tmp_path, layout):
    pieces = iter([b"never decoded"] * (1 if "tile" in layout else 2))
    options = {"shape": (60_000, 60_000, 3), "dtype": "u1", "compression": "zlib", **layout}
    tifffile.imwrite(path := tmp_path / "a.tif", pieces, bigtiff=True, **options)
    assert "300 megapixels" in under_cap(path, "open_picture(path)")


def test_a_huge_slide_without_a_pyramid_gets_a_preview_and_can_be_zoomed_into(tmp_path):
    tile = encoded(flat(PINK, 256, 256))
    options = {"shape": (60_000, 60_000, 3), "dtype": "u1", "compression": "jpeg"}
    tiles = (tile for _ in range(235**2))
    tifffile.imwrite(path := tmp_path / "a.tif", tiles, tile=(256, 256), **options)
    preview, near, far = under_cap(
        path,
        f"abs((slide := open_picture(path)).overview(320).astype(int) - {PINK}).max()",
        "slide.read(slide.bounds._replace(width=6000, height=6000), (224, 224)).shape",
        "slide.read(slide.bounds, (224, 224))",
    ).splitlines()
    assert int(preview) <= 3 and near == "(224, 224, 3)" and "no pyramid" in far


def test_an_enormous_sidecar_is_refused_unread(tmp_path):
    with (tmp_path / "a.xmp").open("wb") as sidecar:
        sidecar.write(b"<x>")
        sidecar.truncate(1 << 30)
    assert "limit of 16 MB" in under_cap(tmp_path / "a.svs", "read_keywords(path)")
