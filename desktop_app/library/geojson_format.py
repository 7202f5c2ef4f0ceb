"""One picture's annotations in GeoJSON, as QuPath writes and reads them."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from desktop_app.catalog.regions import MAX_POINTS
from desktop_app.catalog.tags import NESTING, parse_path
from desktop_app.errors import SlidekinError
from desktop_app.files import replacing
from desktop_app.geometry import Point, Rect
from desktop_app.rings import joined, rings_of

MAX_BYTES = 512 * 2**20
MAX_ANNOTATIONS = 20_000

_OUR_START = '{"type": "FeatureCollection", "slidekin": '
# QuPath reads a colon in a class as nesting, so one in a tag's name travels as its look-alike.
_COLON = "\N{RATIO}"
# By `objectType`, or by the `id` that QuPath 0.2 wrote in its place.
_SKIPPED_OBJECTS = {
    **dict.fromkeys(
        ("cell", "detection", "tile", "pathcellobject", "pathdetectionobject", "pathtileobject"),
        "detections",
    ),
    **dict.fromkeys(("tmacore", "tma_core", "tmacoreobject"), "TMA cores"),
}
_WITHOUT_AREA = ("Point", "MultiPoint", "LineString", "MultiLineString")


class Annotation(NamedTuple):
    outline: list[Point]
    # A full path; None for no class.
    tag: str | None = None
    # As #rrggbb. It is written, but not read.
    colour: str | None = None


@dataclass
class Annotations:
    found: list[Annotation] = field(default_factory=list)
    # What Slidekin has no use for, by a plural name such as "detections".
    skipped: Counter[str] = field(default_factory=Counter)
    # One line for each feature that is faulty.
    faults: list[str] = field(default_factory=list)
    # The point of the scanner's canvas that the file counts from, if it says.
    origin: Point | None = None


def write_annotations(
    path: Path, annotations: Iterable[Annotation], origin: tuple[int, int] | None
) -> None:
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(_OUR_START)) != _OUR_START.encode():
                raise SlidekinError("another program wrote the file that is there, so it is kept.")
    features = [_feature(annotation) for annotation in annotations]
    collection = {"type": "FeatureCollection", "slidekin": {"origin": origin}, "features": features}
    with replacing(path) as draft:
        draft.write_text(json.dumps(collection), encoding="utf-8")


def read_annotations(path: Path) -> Annotations:
    if path.stat().st_size > MAX_BYTES:
        raise SlidekinError(
            f"a GeoJSON file has at most {MAX_BYTES // 2**20} MB. Export only the annotations."
        )
    result = Annotations()
    document = _parsed(path, result.skipped)
    if isinstance(document, dict) and isinstance(ours := document.get("slidekin"), dict):
        try:
            result.origin = _point(ours["origin"]) if ours.get("origin") else None
        except (TypeError, ValueError, LookupError, OverflowError) as error:
            raise SlidekinError("its origin is not two numbers.") from error
    for number, feature in enumerate(_features(document), 1):
        try:
            result.found += _annotations(feature, result.skipped)
        except SlidekinError as error:
            result.faults.append(f"feature {number}: {error}")
        except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
            result.faults.append(f"feature {number}: its shape or class is malformed.")
        if len(result.found) + len(result.faults) > MAX_ANNOTATIONS:
            raise SlidekinError(f"a GeoJSON file has at most {MAX_ANNOTATIONS:,} annotations.")
    return result


def _feature(annotation: Annotation) -> dict[str, Any]:
    properties: dict[str, Any] = {"objectType": "annotation"}
    if annotation.tag:
        names = [name.replace(":", _COLON) for name in annotation.tag.split(NESTING)]
        properties["classification"] = {"names": names} if names[1:] else {"name": names[0]}
        if annotation.colour:
            properties["classification"]["color"] = list(bytes.fromhex(annotation.colour[-6:]))
    rings = [[*ring, ring[0]] for ring in rings_of(annotation.outline)]
    geometry = {"type": "Polygon", "coordinates": rings}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _parsed(path: Path, skipped: Counter[str]) -> Any:
    def slimmed(member: dict[str, Any]) -> dict[str, Any]:
        """Detections come by the million, so each is let go as soon as it is parsed."""
        if "geometry" not in member:
            return member
        properties = member.get("properties")
        properties = properties if isinstance(properties, dict) else {}
        kind = properties.get("objectType") or properties.get("object_type") or member.get("id")
        if reason := _SKIPPED_OBJECTS.get(str(kind).lower()):
            skipped[reason] += 1
            return {"geometry": None, "properties": {"childObjects": _children(member)}}
        return member

    try:
        return json.loads(path.read_bytes(), object_hook=slimmed)
    except UnicodeDecodeError as error:
        raise SlidekinError("it is not UTF-8 text. Save it as UTF-8, uncompressed.") from error
    except json.JSONDecodeError as error:
        raise SlidekinError(f"it is not valid JSON from line {error.lineno}.") from error
    except (RecursionError, ValueError) as error:
        raise SlidekinError("it is not GeoJSON.") from error


def _features(document: Any) -> Iterator[Any]:
    """From a collection, a bare list or a single feature, with the objects nested in them."""
    if isinstance(document, dict):
        single = "geometry" in document or "coordinates" in document
        document = [document] if single else document.get("features")
    if not isinstance(document, list):
        raise SlidekinError("it is not GeoJSON: it has no features.")
    waiting = document[::-1]
    while waiting:
        feature = waiting.pop()
        waiting += _children(feature)[::-1]
        yield feature


def _children(feature: Any) -> list[Any]:
    properties = feature.get("properties") if isinstance(feature, dict) else None
    children = properties.get("childObjects") if isinstance(properties, dict) else None
    return children if isinstance(children, list) else []


def _annotations(feature: dict[str, Any], skipped: Counter[str]) -> list[Annotation]:
    geometry = feature if "coordinates" in feature else feature["geometry"]
    if not geometry:
        return []
    plane = geometry.get("plane") or {}
    if plane.get("z") or plane.get("t"):
        skipped["annotations on later planes"] += 1
        return []
    polygons = []
    for part in geometry.get("geometries", [geometry]):
        if part["type"] in _WITHOUT_AREA:
            skipped["points and lines"] += 1
        elif part["type"] == "Polygon":
            polygons.append(part["coordinates"])
        elif part["type"] == "MultiPolygon":
            polygons += part["coordinates"]
        else:
            raise ValueError(part["type"])
    tag = _tag((feature.get("properties") or {}).get("classification"))
    return [Annotation(_outline(rings), tag) for rings in polygons]


def _tag(classification: Any) -> str | None:
    if isinstance(classification, dict):
        classification = classification.get("names") or classification.get("name")
    if not classification:
        return None
    text = classification if isinstance(classification, str) else ":".join(classification)
    names = [name.replace(_COLON, ":") for name in text.split(":") if name.strip()]
    return NESTING.join(parse_path(NESTING.join(names))) if names else None


def _outline(rings: list[list[Any]]) -> list[Point]:
    if sum(map(len, rings)) + len(rings) - 2 > MAX_POINTS:
        raise SlidekinError(f"A region has at most {MAX_POINTS:,} points.")
    opened = [[_point(position) for position in ring] for ring in rings]
    for ring in opened:
        if ring[0] == ring[-1]:
            ring.pop()
    if len(opened[0]) < 3 or not Rect.around(opened[0]).area:
        raise SlidekinError("its outline encloses nothing.")
    return joined([ring for ring in opened if len(ring) >= 3])


def _point(position: list[Any]) -> Point:
    x, y = map(float, position[:2])
    if not isinstance(position, list) or not math.isfinite(x + y):
        raise ValueError(position)
    return x, y
