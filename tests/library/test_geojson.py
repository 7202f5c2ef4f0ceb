import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter
from desktop_app.catalog.marks import Target
from desktop_app.errors import SlidekinError
from desktop_app.geometry import Rect
from desktop_app.library import browsing, geojson, importing, outlining, pictures, tagging
from desktop_app.library.library import Library
from desktop_app.rings import joined

BOX = Rect(10, 20, 30, 40)
MARK = (0, 200, 0)


def catalogued(folder, *names):
    """A library of small pictures, and their ids in the order of `names`."""
    paths = [folder / "pictures" / name for name in names]
    for shade, path in enumerate(paths):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (200, 200), (shade, 0, 0)).save(path)
    library = Library(Path(tempfile.mkdtemp(dir=folder)))
    importing.add(library, [folder / "pictures"])
    found = browsing.items(library, browsing.item_ids(library, Filter())).values()
    ids = {item.path: item.id for item in found}
    return library, [ids[path.resolve()] for path in paths]


@pytest.fixture
def make(tmp_path):
    opened = []

    def make(*names):
        opened.append(catalogued(tmp_path, *names))
        return opened[-1]

    yield make
    for library, _ in opened:
        library.close()


def said(library, item):
    words = browsing.vocabulary(library)
    return [
        (region.outline, sorted(words[tag].path for tag in region.tags))
        for region in outlining.regions_of(library, item)
    ]


def annotate(path, *boxes, tag="Tumor", **members):
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [[*box.corners, box.corners[0]]]},
            "properties": {"objectType": "annotation", "classification": {"name": tag}},
        }
        for box in boxes
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features, **members}))
    return path


coordinates = st.integers(0, 20_000).map(lambda hundredths: hundredths / 100)
rings = st.lists(st.tuples(coordinates, coordinates), min_size=3, max_size=6, unique=True)
outlines = st.lists(rings.filter(lambda ring: Rect.around(ring).area), min_size=1, max_size=3)
names = st.sampled_from(["H&E", "CK5/6", "colon::adenoma", "ratio 1: 2", "é 病理", '=1+"1"'])


@settings(max_examples=12)
@given(st.lists(st.tuples(outlines.map(joined), st.sets(names)), min_size=1, max_size=4))
def test_export_then_import_gives_the_same_regions(drawn):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (first, [item]), (second, [twin]) = (catalogued(folder, "é 病理.png") for _ in range(2))
        with first, second:
            for outline, tags in drawn:
                outlining.draw(first, item, outline, "|".join(tags))
            assert geojson.export_regions(first, folder / "out").done == 1
            assert geojson.import_regions(second, folder / "out").problems == []
            assert said(second, twin) == said(first, item)


def test_an_import_is_one_undo_and_a_second_adds_nothing(make, tmp_path):
    library, ids = make("a.png", "b.png")
    for name in ("a.geojson", "deeper/B.PNG.json"):
        annotate(tmp_path / "in" / name, BOX)
    (tmp_path / "in" / "._a.geojson").write_bytes(b"\0\5\26\7")
    outcome = geojson.import_regions(library, tmp_path / "in")
    assert (outcome.summary, outcome.problems) == ("Read 2 regions from 2 files.", [])
    assert not geojson.import_regions(library, tmp_path / "in").change
    assert [said(library, item) for item in ids] == [[(BOX.corners, ["Tumor"])]] * 2
    library.catalog.undo()
    assert [said(library, item) for item in ids] == [[], []]


def test_a_rejection_outlasts_an_import(make, tmp_path):
    library, [item] = make("a.png")
    file = annotate(tmp_path / "a.geojson", BOX)
    geojson.import_regions(library, file)
    (region,) = outlining.regions_of(library, item)
    tagging.reject(library, Target(item, region.id), region.tags[0])
    geojson.import_regions(library, file)
    assert said(library, item) == [(BOX.corners, [])]


def test_files_that_fit_nothing_are_named_and_the_rest_come_in(make, tmp_path):
    library, ids = make("s1.png", "s1.jpg", "s2.ome.tif")
    for name in ("s1.geojson", "s2.geojson", "s3.geojson", "s4.geojson.gz"):
        annotate(tmp_path / "in" / name, BOX)
    problems = geojson.import_regions(library, tmp_path / "in").problems
    assert [problem.split(":")[0] for problem in problems] == [
        "s1.geojson",
        "s3.geojson",
        "s4.geojson.gz",
    ]
    assert "ambiguous" in problems[0]
    assert [len(said(library, item)) for item in ids] == [0, 0, 1]
    with pytest.raises(SlidekinError, match="no file or folder"):
        geojson.import_regions(library, tmp_path / "nowhere")


def test_namesakes_get_files_of_their_own(make, tmp_path):
    names = "one/HE.png", "two/HE.png", "s1.png", "s1.jpg", "plain.png"
    (library, ids), (other, twins) = make(*names), make(*names)
    for item, name in zip(ids, names, strict=True):
        outlining.draw(library, item, BOX.corners, name)
    geojson.export_regions(library, tmp_path / "out")
    assert (tmp_path / "out" / "plain.geojson").exists()
    geojson.import_regions(other, (tmp_path / "out").rename(tmp_path / "moved"))
    assert [said(other, twin) for twin in twins] == [[(BOX.corners, [name])] for name in names]


def test_an_export_replaces_its_own_files_but_not_qupaths(make, tmp_path):
    library, ids = make("a.png", "b.png")
    theirs = annotate(tmp_path / "out" / "a.geojson", BOX).read_bytes()
    for item in ids:
        outlining.draw(library, item, BOX.corners)
    for _ in range(2):
        outcome = geojson.export_regions(library, tmp_path / "out")
        assert outcome.done == 1 and outcome.problems[0].startswith("a.png")
    assert (tmp_path / "out" / "a.geojson").read_bytes() == theirs


def test_annotations_of_another_picture_are_refused_whole(make, tmp_path):
    library, [item] = make("a.png")
    with library.catalog.writing(Change.ITEMS) as db:
        db.execute("UPDATE items SET width = 200, height = 200")
    file = annotate(tmp_path / "a.geojson", BOX, Rect(900, 900, 50, 50))
    assert "outside a.png" in geojson.import_regions(library, file).problems[0]
    assert said(library, item) == []


def write_cropped_slide(path):
    """A Leica slide scanned from (1000, 2000), with a mark at (1500, 2600) of the canvas."""
    pixels = np.full((1024, 1024, 3), 230, np.uint8)
    pixels[600:664, 500:564] = MARK
    description = """<?xml version="1.0"?>
<scn xmlns="http://www.leica-microsystems.com/scn/2010/10/01">
<collection name="FAKE-PATIENT-123" sizeX="4000000" sizeY="4000000"><image name="main">
<pixels sizeX="1024" sizeY="1024"><dimension sizeX="1024" sizeY="1024" r="0" ifd="0"/></pixels>
<view sizeX="512000" sizeY="512000" offsetX="500000" offsetY="1000000" spacingZ="0"/>
<scanSettings><objectiveSettings><objective>20</objective></objectiveSettings>
<illuminationSettings><illuminationSource>brightfield</illuminationSource></illuminationSettings>
</scanSettings></image></collection></scn>"""
    path.parent.mkdir(parents=True)
    tifffile.imwrite(path, pixels, tile=(256, 256), description=description, metadata=None)


def test_a_slide_with_a_bounds_offset(make, tmp_path):
    write_cropped_slide(tmp_path / "pictures" / "a.scn")
    library, [item] = make("a.scn")
    mark = Rect(500, 600, 64, 64)
    assert (pictures.crop(browsing.item(library, item), mark, 64) == MARK).all()
    outlining.draw(library, item, mark.corners, "Tumor")
    geojson.export_regions(library, tmp_path / "out")
    text = (tmp_path / "out" / "a.geojson").read_text()
    assert "FAKE-PATIENT-123" not in text
    assert json.loads(text)["slidekin"]["origin"] == [1000, 2000]

    qupaths = annotate(tmp_path / "qupath" / "a.geojson", mark)
    on_canvas = Rect(1500, 2600, 64, 64)
    uncropped = annotate(tmp_path / "canvas" / "a.geojson", on_canvas, slidekin={"origin": [0, 0]})
    for source in (tmp_path / "out", qupaths, uncropped):
        library.catalog.undo()
        assert said(library, item) == []
        geojson.import_regions(library, source)
        assert said(library, item) == [(mark.corners, ["Tumor"])]
