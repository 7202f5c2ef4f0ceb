"""From a file to the reader that suits it."""

from contextlib import ExitStack, suppress
from pathlib import Path

from desktop_app.bundled import how_to_add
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
# These start like a TIFF, but only OpenSlide can follow them.
_NOT_PLAIN_TIFF = (".ndpi", ".dcm")
_DAMAGED = "file is damaged, incomplete or cut short, or of a kind that cannot be read."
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
            return _open_microscope_slide(path, suffix)
        if signature in _TIFF_SIGNATURES and suffix not in _NOT_PLAIN_TIFF:
            with unreadable(f"The {OPENSLIDE_FORMATS.get(suffix, 'TIFF')} {_DAMAGED}"):
                return _open_tiff(path)
        return _open_scanner_slide(path, suffix) if suffix in OPENSLIDE_FORMATS else Photo(path)


def picture_of(pixels: Pixels) -> Picture:
    """Pixels that have no file, such as a pasted screenshot."""
    return PastedPicture(pixels)


def _open_tiff(path: Path) -> Picture:
    from desktop_app.imaging import tiff_layout
    from desktop_app.imaging.scanner_slide import ScannerSlide, is_scanner_tiff
    from desktop_app.imaging.tiff_picture import TiffPicture, suits_tifffile

    with ExitStack() as stack:
        tiff = stack.enter_context(tiff_layout.open_tiff(path))
        # A converted slide can keep its scanner's description, but OpenSlide misreads OME-TIFF.
        if not tiff.is_ome and is_scanner_tiff(path):
            tiff_layout.check_complete(tiff)
            return ScannerSlide(path)
        if not suits_tifffile(tiff.pages.first):
            return Photo(path)
        picture = TiffPicture(tiff)
        stack.pop_all()
        return picture


def _open_microscope_slide(path: Path, suffix: str) -> Picture:
    from desktop_app.imaging.scanner_slide import ScannerSlide

    name = SLIDEIO_FORMATS[suffix]
    if suffix == ".czi":
        with suppress(Unreadable), unreadable(""):
            return ScannerSlide(path)
    elif not path.with_name(f"_{path.stem}_").is_dir():
        raise Unreadable(
            "The Olympus VSI slide is incomplete: its data folder, named like the file "
            "between underscores, must lie beside it."
        )
    try:
        from desktop_app.imaging.microscope_slide import MicroscopeSlide
    except ImportError:
        raise Unreadable(f'This {name} file needs the "czi" extra. {how_to_add("czi")}') from None
    with unreadable(f"The {name} {_DAMAGED}"):
        return MicroscopeSlide(path, suffix[1:].upper())


def _open_scanner_slide(path: Path, suffix: str) -> Picture:
    from desktop_app.imaging.scanner_slide import ScannerSlide

    if suffix == ".mrxs" and not (path.with_suffix("") / "Slidedat.ini").is_file():
        raise Unreadable(
            "The MRXS slide is incomplete: its data folder, of the same name, must lie beside it."
        )
    with unreadable(f"The {OPENSLIDE_FORMATS[suffix]} {_DAMAGED}"):
        return ScannerSlide(path)
