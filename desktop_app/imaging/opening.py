"""From a file to the reader that suits it."""

from pathlib import Path

from desktop_app.errors import Unreadable
from desktop_app.imaging.failures import unreadable
from desktop_app.imaging.formats import (
    OPENSLIDE_FORMATS,
    SLIDEIO_FORMATS,
    UNSUPPORTED_FORMATS,
    suffix_of,
)
from desktop_app.imaging.photo import PastedPicture, Photo
from desktop_app.imaging.picture import Picture, Pixels

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_NOT_AN_IMAGE = "The file is damaged, or is not an image."


def open_picture(path: Path) -> Picture:
    """Read a photo's or slide's headers, or raise Unreadable."""
    with unreadable(_NOT_AN_IMAGE):
        if path.exists() and not path.is_file():
            raise Unreadable("It is not a file.")
        with path.open("rb") as file:
            signature = file.read(4)
        if not signature:
            raise Unreadable("The file is empty.")
        suffix = suffix_of(path.name)
        if name := UNSUPPORTED_FORMATS.get(suffix):
            raise Unreadable(f"{name} files cannot be read. Export it as OME-TIFF or SVS.")
        # Names come before contents: an MRXS file is a JPEG preview, and a VSI file a TIFF one.
        if suffix in SLIDEIO_FORMATS:
            raise Unreadable(f"{SLIDEIO_FORMATS[suffix]} files cannot be read.")
        if suffix in OPENSLIDE_FORMATS:
            return _open_scanner_slide(path, suffix)
        return Photo(path)


def picture_of(pixels: Pixels) -> Picture:
    """Pixels that have no file, such as a pasted screenshot."""
    return PastedPicture(pixels)


def _open_scanner_slide(path: Path, suffix: str) -> Picture:
    from desktop_app.imaging.scanner_slide import ScannerSlide

    if suffix == ".mrxs" and not (path.with_suffix("") / "Slidedat.ini").is_file():
        raise Unreadable(
            "The MRXS slide is incomplete: its data folder, of the same name, must lie beside it."
        )
    with unreadable(
        f"The {OPENSLIDE_FORMATS[suffix]} file is damaged or incomplete, "
        "or is not a kind of slide that can be read."
    ):
        return ScannerSlide(path)
