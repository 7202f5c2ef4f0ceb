"""The sample collection, in a catalog of its own."""

from pathlib import Path

from desktop_app.catalog.opening import FILE_NAME
from desktop_app.library import importing, table_format, tables
from desktop_app.library.library import Library, default_folder
from desktop_app.progress import Report, silent

_PICTURES = "Synthetic sample"


def catalog_folder(chosen: Path | None = None) -> Path:
    """A folder that the user names serves only if it holds no catalog of theirs."""
    if chosen is None:
        return default_folder().with_name("sample")
    is_theirs = (chosen / FILE_NAME).exists() and not (chosen / _PICTURES).is_dir()
    return chosen / "sample" if is_theirs else chosen


def fill(library: Library, report: Report = silent) -> Path:
    """Draws, imports and tags the synthetic pictures. Returns an untagged one to search with."""
    from desktop_app.library.sample.collection import draw_collection

    folder = library.folder / _PICTURES
    sample = draw_collection(folder, report)
    importing.add(library, [folder], report=report)
    # Only once: the user may have changed the tags since.
    if not library.catalog.setting("sample tagged"):
        tables.import_entries(library, sample.table, table_format.read_entries(sample.table))
        library.catalog.set_setting("sample tagged", True)
    return sample.query
