"""What the user says about items besides their tags. Each call is one step of undo."""

from collections.abc import Iterable
from pathlib import Path

from sqlite_utils import Database

from desktop_app.catalog import filters, items, locations
from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter
from desktop_app.catalog.regions import delete as delete_regions
from desktop_app.catalog.sqlite_file import integers
from desktop_app.catalog.text import fold
from desktop_app.errors import SlidekinError
from desktop_app.library.library import Library

MIN_MPP, MAX_MPP = 0.01, 100.0


def set_case(library: Library, ids: Iterable[int], name: str) -> Change:
    """A blank name takes the items out of their case."""
    return library.catalog.edit(
        "Set case", lambda db: items.assign(db, ids, "case_id", items.ensure_case(db, name))
    )


def set_note(library: Library, item: int, text: str) -> Change:
    return library.catalog.edit("Edit note", lambda db: put_note(db, item, text))


def put_note(db: Database, item: int, text: str) -> None:
    if not text.strip():
        db.execute("DELETE FROM notes WHERE id = ?", [item])
        return
    db.execute(
        "INSERT INTO notes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET text = ?2, key = ?3",
        [item, text, fold(text)],
    )


def set_pixel_size(library: Library, ids: Iterable[int], mpp: float | None) -> Change:
    """In microns a pixel. None goes back to what the file states, if anything."""
    if mpp is not None and not MIN_MPP <= mpp <= MAX_MPP:
        raise SlidekinError(f"A pixel size is between {MIN_MPP:g} and {MAX_MPP:g} microns.")
    return _assign(library, "Set pixel size", ids, "typed_mpp", mpp)


def set_private(library: Library, ids: Iterable[int], private: bool) -> Change:
    return _assign(
        library, "Mark private" if private else "Unmark private", ids, "private", private
    )


def remove(library: Library, ids: Iterable[int]) -> Change:
    """Moves the items, with their tags, to the Removed shelf. Their files are not touched."""
    return _assign(library, "Remove from catalog", ids, "removed", True)


def restore(library: Library, ids: Iterable[int]) -> Change:
    return _assign(library, "Restore to catalog", ids, "removed", False)


def remove_folder(library: Library, folder: Path) -> Change:
    """Stops watching the folder, and removes the items that have no copy outside it."""

    def write(db: Database) -> None:
        below, values = locations.at_or_below(folder)
        outside = integers(
            db, f"SELECT item_id FROM locations WHERE present AND NOT {below}", values
        )
        inside = set(filters.matching(db, Filter(folder=folder)).tolist())
        items.assign(db, inside - set(outside[0].tolist()), "removed", True)
        below, values = locations.directories_below(folder)
        db.execute(f"DELETE FROM sources WHERE {below}", values)

    return library.catalog.edit("Remove folder", write)


def settle_changed(library: Library, item: int, *, same_subject: bool) -> Change:
    """The answer for a file that now looks different: its tags, regions and case stay, or go."""

    def write(db: Database) -> None:
        items.assign(db, [item], "looks_changed", False)
        if not same_subject:
            delete_regions(db, integers(db, "SELECT id FROM regions WHERE item_id = ?", [item])[0])
            db.execute("DELETE FROM marks WHERE item_id = ?", [item])
            items.assign(db, [item], "case_id", None)

    return library.catalog.edit("Keep tags" if same_subject else "Clear tags", write)


def _assign(library: Library, label: str, ids: Iterable[int], column: str, value: object) -> Change:
    return library.catalog.edit(label, lambda db: items.assign(db, ids, column, value))
