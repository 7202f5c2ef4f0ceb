"""Drawing, moving and deleting regions. Each edit is one step of undo."""

from collections.abc import Iterable

from sqlite_utils import Database

from desktop_app.catalog import marks, regions
from desktop_app.catalog.changes import Change
from desktop_app.catalog.marks import Target
from desktop_app.catalog.regions import Region
from desktop_app.geometry import Outline
from desktop_app.library.library import Library
from desktop_app.library.tagging import typed_tags


def regions_of(library: Library, item: int) -> list[Region]:
    """Oldest first."""
    with library.catalog.reading() as db:
        return regions.read_regions(db, [item])


def draw(library: Library, item: int, outline: Outline, tags: str = "") -> Change:
    def write(db: Database) -> None:
        target = Target(item, regions.ensure(db, item, outline))
        for tag in typed_tags(db, tags):
            marks.put(db, [target], tag, "typed")

    return library.catalog.edit("Draw region", write)


def reshape(library: Library, region: int, outline: Outline) -> Change:
    return library.catalog.edit("Move region", lambda db: regions.reshape(db, region, outline))


def delete(library: Library, ids: Iterable[int]) -> Change:
    return library.catalog.edit("Delete region", lambda db: regions.delete(db, ids))
