"""Pixel sizes as people type them, and for a whole folder."""

import re
from pathlib import Path

from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.errors import SlidekinError
from desktop_app.library import browsing, curating
from desktop_app.library.library import Library

_SIZE = re.compile(r"(\d+|\d*[.,]\d+)\s*(?:(?:[uµμ]m|microns?|mpp)(?:\s*/\s*(?:px|pixel))?)?", re.I)


def parse(text: str) -> float | None:
    """In microns a pixel. A blank is None."""
    if not text:
        return None
    if not (match := _SIZE.fullmatch(text)):
        raise SlidekinError("Type the pixel size as a number of microns, such as 0.25.")
    return float(match[1].replace(",", "."))


def set_for_folder(library: Library, folder: Path | None, mpp: float | None) -> Change:
    """Slides keep the size that their scanner gave."""
    slides = browsing.each_item(
        library, browsing.item_ids(library, Filter(Shelf.SLIDES, folder=folder))
    )
    measured = {slide.id for slide in slides if slide.mpp and not slide.mpp_is_typed}
    ids = set(browsing.item_ids(library, Filter(folder=folder)).tolist())
    return curating.set_pixel_size(library, ids - measured, mpp)
