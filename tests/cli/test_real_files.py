"""Files from real cameras, scanners and editors, from import to `list`."""

import re
from pathlib import Path

import pytest

from tests.imaging.test_real_files import EXPECTED, PIXEL_SIZES, REFUSED, SIZES
from tests.real_data import DATA, needs_data


@needs_data
def test_every_file_is_listed_as_its_manifest_says(slidekin):
    pytest.importorskip("slideio")
    folders = DATA / "formats", DATA / "slides"
    ran = slidekin("import", *folders, "--encoder", "dct", "--detail", "coarse")
    _, problem = ran.err.splitlines()
    assert ran.status == 1 and Path(REFUSED).name in problem
    listed = {
        Path(record["path"]).relative_to(DATA.resolve()).as_posix(): record
        for record in slidekin("list", "--json").records
    }
    assert listed.pop(REFUSED)["status"] == "unreadable"
    # One is part of another slide, and one a copy of another photo.
    parts = {REFUSED, "slides/dicom-boxes/boxes_1.dcm", "formats/keywords/Reagan.jpg"}
    assert listed.keys() == {name for name in EXPECTED if name[-4:] != ".xmp"} - parts
    for name, record in listed.items():
        size = SIZES.get(name) or tuple(
            map(int, re.search(r"(\d+)x(\d+)", EXPECTED[name]).groups())
        )
        assert (record["status"], record["width"], record["height"]) == ("ok", *size), name
        assert record["mpp"] == pytest.approx(PIXEL_SIZES.get(name), abs=0.001), name
    assert listed["formats/keywords/001a.jpg"]["tags"] == ["Orte::Peru::Colca Canyon"]
    stated = EXPECTED["formats/keywords/Reagan.jpg"].rpartition(": ")[2].split(", ")
    assert listed["formats/colour/Reagan-AdobeRGB.jpg"]["tags"] == stated
