import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.errors import SlidekinError
from desktop_app.geometry import Rect
from desktop_app.library import geojson_format
from desktop_app.library.geojson_format import Annotation, read_annotations, write_annotations
from desktop_app.rings import joined, rings_of

BOX, HOLE = Rect(10, 20, 300, 400).corners, Rect(50, 50, 20, 20).corners


def closed(ring):
    return [*ring, ring[0]]


def feature(geometry=None, **properties):
    geometry = geometry or {"type": "Polygon", "coordinates": [closed(BOX)]}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


TUMOUR = feature(objectType="annotation", classification={"name": "Tumör", "color": [200, 0, 0]})


@pytest.fixture
def read(tmp_path):
    def read(document):
        content = document if isinstance(document, bytes) else json.dumps(document).encode()
        (tmp_path / "a.geojson").write_bytes(content)
        return read_annotations(tmp_path / "a.geojson")

    return read


@pytest.mark.parametrize(
    "document",
    [
        {"type": "FeatureCollection", "features": [TUMOUR]},
        [TUMOUR],
        TUMOUR,
        feature({"type": "Polygon", "coordinates": [BOX]}, classification="Tumör"),
        feature(
            classification={"name": " Tumör ", "colorRGB": -1}, measurements={"a": float("nan")}
        ),
        {"type": "Feature", "geometry": {}, "properties": {"childObjects": [TUMOUR]}},
        json.dumps(TUMOUR, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_every_usual_form_gives_the_same(read, document):
    assert read(document).found == [Annotation(BOX, "Tumör")]


@pytest.mark.parametrize("derived", [{"names": ["Tumor", "Positive"]}, {"name": "Tumor: Positive"}])
def test_a_derived_class_is_a_nested_tag(read, derived):
    assert read(feature(classification=derived)).found[0].tag == "Tumor::Positive"


def test_an_annotations_own_name_is_no_tag(read):
    assert read(feature(name="FAKE-PATIENT-123")).found == [Annotation(BOX, None)]


def test_what_is_not_an_outlined_annotation_is_counted(read):
    later = {"type": "Polygon", "coordinates": [closed(BOX)], "plane": {"c": -1, "z": 2, "t": 0}}
    result = read(
        [
            feature(objectType="annotation", childObjects=[feature(objectType="cell")]),
            feature(object_type="detection"),
            {**feature(), "id": "PathCellObject"},
            feature(objectType="tmaCore", childObjects=[TUMOUR]),
            feature({"type": "Point", "coordinates": [1, 2]}),
            feature(later),
        ]
    )
    assert [annotation.tag for annotation in result.found] == [None, "Tumör"]
    assert result.skipped == {
        "detections": 3,
        "TMA cores": 1,
        "points and lines": 1,
        "annotations on later planes": 1,
    }
    assert result.faults == []


def test_each_part_is_a_region_and_holes_are_kept(read):
    parts = [[closed(BOX), closed(HOLE)], [closed(HOLE)]]
    found = read(feature({"type": "MultiPolygon", "coordinates": parts})).found
    assert [rings_of(annotation.outline) for annotation in found] == [[BOX, HOLE], [HOLE]]


@pytest.mark.parametrize(
    "faulty",
    [
        None,
        feature({"type": "Polygon", "coordinates": []}),
        feature({"type": "Polygon", "coordinates": [[[0, 0], [5, 0], [9, 0]]]}),
        feature({"type": "Polygon", "coordinates": [[[0, 0], [5, float("inf")], [9, 3]]]}),
        feature({"type": "Polygon", "coordinates": [[[0, 0], [5], [9, 3]]]}),
        feature({"type": "Polygon", "coordinates": [[[n, n % 2] for n in range(100_002)]]}),
        feature({"type": "Circle", "coordinates": [1, 2]}),
        feature(classification={"name": "a|b"}),
        feature(classification={"name": 7}),
    ],
)
def test_a_faulty_feature_is_named_and_costs_only_itself(read, faulty):
    result = read([TUMOUR, faulty])
    assert len(result.found) == 1
    assert [fault.split(":")[0] for fault in result.faults] == ["feature 2"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"features": [\n{"type"', "from line 2"),
        (json.dumps(TUMOUR, ensure_ascii=False).encode("cp1252"), "not UTF-8"),
        (b'{"settings": 1}', "no features"),
        (b"[" * 100_000, "not GeoJSON"),
    ],
    ids=["empty", "cut short", "Windows text", "other JSON", "nested"],
)
def test_a_faulty_file_names_the_cause(read, content, cause):
    with pytest.raises(SlidekinError, match=cause):
        read(content)


def test_limits_are_named(read, tmp_path, monkeypatch):
    with (tmp_path / "huge.geojson").open("wb") as file:
        file.truncate(geojson_format.MAX_BYTES + 1)
    with pytest.raises(SlidekinError, match="at most 512 MB"):
        read_annotations(tmp_path / "huge.geojson")
    with pytest.raises(SlidekinError, match="at most 20,000 annotations"):
        read([TUMOUR] * 20_001)


def test_it_is_written_as_qupath_writes_it(tmp_path):
    annotations = [Annotation(BOX, "Tumor", "#c80000"), Annotation(joined([BOX, HOLE]), "a::b")]
    write_annotations(tmp_path / "a.geojson", annotations, (0, 0))
    holed = {"type": "Polygon", "coordinates": [closed(BOX), closed(HOLE)]}
    expected = [
        feature(objectType="annotation", classification={"name": "Tumor", "color": [200, 0, 0]}),
        feature(holed, objectType="annotation", classification={"names": ["a", "b"]}),
    ]
    written = json.loads((tmp_path / "a.geojson").read_text())
    assert written["features"] == json.loads(json.dumps(expected))


points = st.tuples(st.integers(0, 3), st.integers(0, 3))


@given(st.lists(points, min_size=3, max_size=14))
def test_any_outline_survives_being_split_into_rings(outline):
    assert joined(rings_of(outline)) == outline
