"""Regions to and from QuPath: a folder with one GeoJSON file for each picture, matched by name.

Coordinates count from the top left of the picture as it is shown, as QuPath's do. For a slide
that is cropped to its scanned bounds, that is not the corner of the scanner's canvas.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqlite_utils import Database

from desktop_app.catalog import marks, regions, tags
from desktop_app.catalog.items import Item, read_items
from desktop_app.catalog.marks import Target
from desktop_app.catalog.sqlite_file import integers
from desktop_app.errors import SlidekinError, Unreadable
from desktop_app.geometry import Rect
from desktop_app.library import browsing, outlining
from desktop_app.library.geojson_format import (
    Annotation,
    Annotations,
    read_annotations,
    write_annotations,
)
from desktop_app.library.library import Library
from desktop_app.library.outcome import Outcome
from desktop_app.library.pictures import open_item
from desktop_app.library.tables import item_named
from desktop_app.progress import Report, silent
from desktop_app.wording import counted

SUFFIXES = (".geojson", ".json")
_COMPRESSED = (".geojson.gz", ".geojson.zip")


@dataclass
class RegionImport(Outcome):
    """`done` counts files."""

    regions: int = 0
    skipped: Counter[str] = field(default_factory=Counter)

    @property
    def summary(self) -> str:
        text = f"Read {counted(self.regions, 'region')} from {counted(self.done, 'file')}."
        skipped = ", ".join(f"{what} ({count:,})" for what, count in self.skipped.items())
        return f"{text} Skipped: {skipped}." if skipped else text


def export_regions(library: Library, folder: Path, report: Report = silent) -> Outcome:
    """`done` counts files. A region with several tags is written once for each."""
    if folder.exists() and not folder.is_dir():
        raise SlidekinError(f"{folder} is a file. Regions are exported to a folder.")
    with library.catalog.reading() as db:
        outlined = "SELECT id FROM items WHERE NOT removed AND id IN (SELECT item_id FROM regions)"
        ids = integers(db, outlined)[0]
    outcome, vocabulary = Outcome(), browsing.vocabulary(library)
    for place, item in enumerate(browsing.each_item(library, ids)):
        report("Exporting regions", place, len(ids))
        annotations = []
        for region in outlining.regions_of(library, item.id):
            named = [vocabulary[tag] for tag in region.tags]
            tagged = [Annotation(region.outline, tag.path, tag.colour) for tag in named]
            annotations += tagged or [Annotation(region.outline)]
        origin = None
        with suppress(Unreadable):
            origin = _origin(item)
        try:
            write_annotations(_file_for(library, folder.absolute(), item), annotations, origin)
            outcome.done += 1
        except (SlidekinError, OSError) as error:
            outcome.problems.append(f"{item.name}: {_cause(error)}")
    return outcome


def import_regions(
    library: Library, source: Path, report: Report = silent, *, onto: int | None = None
) -> RegionImport:
    """Adds the annotations of a file or folder, as one step of undo.

    Each file goes to the item of its name, or else to `onto`.
    """
    outcome, files = RegionImport(), _files(source.absolute())
    placed: list[tuple[int, list[Annotation]]] = []
    for place, file in enumerate(files):
        report("Reading regions", place, len(files))
        try:
            if file.name.lower().endswith(_COMPRESSED):
                raise SlidekinError("it is compressed. Unpack it first.")
            with library.catalog.reading() as db:
                id = onto or _item_for(db, file)
                item = read_items(db, [id])[id]
            annotations = read_annotations(file)
            placed.append((id, _placed(annotations, item)))
        except (SlidekinError, OSError) as error:
            outcome.problems.append(f"{file.name}: {_cause(error)}")
            continue
        outcome.done += 1
        outcome.skipped += annotations.skipped
        outcome.problems += [f"{file.name}, {fault}" for fault in annotations.faults]

    def write(db: Database) -> None:
        for item, annotations in placed:
            rejected = {it.id: it.rejected for it in regions.read_regions(db, [item])}
            made = [regions.ensure(db, item, annotation.outline) for annotation in annotations]
            outcome.regions += len(set(made))
            for region, annotation in zip(made, annotations, strict=True):
                tag = annotation.tag and tags.ensure(db, annotation.tag)
                if isinstance(tag, int) and tag not in rejected.get(region, ()):
                    marks.put(db, [Target(item, region)], tag, "imported")

    outcome.change = library.catalog.edit("Import regions", write)
    return outcome


def _files(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise SlidekinError(f"There is no file or folder {source}.")
    files = sorted(
        file
        for file in source.rglob("*")
        if file.name.lower().endswith(SUFFIXES + _COMPRESSED)
        and not any(part.startswith(".") for part in file.relative_to(source).parts)
        and file.is_file()
    )
    if not files:
        raise SlidekinError(f"There are no GeoJSON files in {source}.")
    return files


def _item_for(db: Database, file: Path) -> int:
    """The folders above the file tell namesakes apart. QuPath drops .ome with the extension."""
    failures = []
    for name in (file.stem, file.stem + ".ome"):
        for text in (str(file.parent / name), name):
            try:
                return item_named(db, file.parent, text)
            except SlidekinError as error:
                failures.append(error)
    raise failures[1]


def _file_for(library: Library, folder: Path, item: Item) -> Path:
    """The shortest name by which the item is found again."""
    with library.catalog.reading() as db:
        for name in _names(item.path):
            file = folder / f"{name}.geojson"
            with suppress(SlidekinError):
                if _item_for(db, file) == item.id:
                    return file
    raise SlidekinError("its name differs from another's only in letter case. Rename one.")


def _names(path: Path) -> Iterator[str | Path]:
    yield path.stem
    for parent in path.parents:
        yield path.relative_to(parent)


def _origin(item: Item) -> tuple[int, int]:
    # Until it is indexed and has a size, a slide passes for an image.
    if item.kind == "image" and item.width:
        return 0, 0
    with open_item(item) as picture:
        return picture.origin


def _placed(annotations: Annotations, item: Item) -> list[Annotation]:
    found = annotations.found
    if annotations.origin is not None:
        across, down = (a - b for a, b in zip(annotations.origin, _origin(item), strict=True))
        found = [
            annotation._replace(outline=[(x + across, y + down) for x, y in annotation.outline])
            for annotation in found
        ]
    if item.width and item.height:
        bounds = Rect(0, 0, item.width, item.height)
        # One stray annotation is the only sign that all the others are misplaced too.
        if not all(Rect.around(each.outline).intersection(bounds).area for each in found):
            raise SlidekinError(
                f"it has annotations outside {item.name}, so it was drawn on another picture, "
                "at another scale or from another origin."
            )
    return found


def _cause(error: Exception) -> str:
    return f"{error.strerror}." if isinstance(error, OSError) else str(error)
