"""Which pages of a TIFF are its levels, channels and labels, and what their headers state."""

import logging
import math
import struct
from operator import add
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import ElementTree
from tifffile import RESUNIT, TiffFile, TiffFrame, TiffPage, TiffPages, TiffPageSeries

from desktop_app.errors import Unreadable
from desktop_app.imaging.colour import Colour
from desktop_app.imaging.depth import CHANNEL_COLOURS
from desktop_app.imaging.failures import CUT_SHORT
from desktop_app.imaging.limits import plausible_mpp

# Its warnings quote file names and header text.
logging.getLogger("tifffile").disabled = True

Page = TiffPage | TiffFrame

_LABEL_NAMES = {"label": "label", "macro": "macro", "overview": "macro"}
_MICRONS_PER_RESOLUTION_UNIT = {
    RESUNIT.INCH: 25_400.0,
    RESUNIT.CENTIMETER: 10_000.0,
    RESUNIT.MILLIMETER: 1_000.0,
    RESUNIT.MICROMETER: 1.0,
}
_MICRONS = {
    **dict.fromkeys(("µm", "μm", "um", "micron", "microns", "\\u00B5m"), 1.0),
    **{"nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6},
}
# Anything coarser, in the resolution tags alone, is a print size or a flatbed scan.
_COARSEST_TAGGED_MPP = 2.5


def open_tiff(path: Path) -> TiffFile:
    # An OME header can name other files. Each of those is an item of its own.
    return TiffFile(path, _multifile=False)


def level_pages(tiff: TiffFile) -> list[list[Page]]:
    """For each level, finest first, the page of each channel at the first depth and time."""
    if series := _main_series(tiff):
        levels = [_channel_pages(level) for level in series.levels]
        if levels[0]:
            return [pages for pages in levels if len(pages) == len(levels[0])]
    pages = [tiff.pages.first]
    if pages[0].is_tiled:
        others = TiffPages(pages[0]) if pages[0].subifds else tiff.pages
        for page in sorted((page.aspage() for page in others), key=lambda page: -page.imagewidth):
            if _is_reduction(page, pages[-1]):
                pages.append(page)
    return [[page] for page in pages]


def label_pages(tiff: TiffFile) -> dict[str, TiffPage]:
    if tiff.is_qpi:
        pages = [page.aspage() for page in tiff.pages[-3:]]
        named = [(_qpi_field(page, "ImageType"), page) for page in pages]
    else:
        named = [(series.name, series.keyframe) for series in tiff.series if tiff.is_ome]
    return {role: page for name, page in named if (role := _label_role(name))}


def check_complete(tiff: TiffFile) -> None:
    """A slide that is cut short would open, and then lack tiles or its pyramid."""
    handle = tiff.filehandle
    pages = [page.aspage() for page in tiff.pages[-1:]] + [tiff.pages.first]
    ends = [max(map(add, page.dataoffsets, page.databytecounts), default=0) for page in pages]
    ends += pages[-1].subifds or ()
    handle.seek(tiff.pages.next_page_offset or 0)
    ends += struct.unpack(tiff.tiff.offsetformat, handle.read(tiff.tiff.offsetsize))
    if max(ends) > handle.size:
        raise Unreadable(CUT_SHORT)


def stated_mpp(tiff: TiffFile) -> float | None:
    pixels = _ome_pixels(tiff)
    if pixels is not None and (size := _ome_mpp(pixels)):
        return size
    page = tiff.pages.first
    per_unit = page.resolution[0]
    if not per_unit:
        return None
    if tiff.is_imagej and (unit := _MICRONS.get((tiff.imagej_metadata or {}).get("unit", ""))):
        return plausible_mpp(unit / per_unit)
    unit = _MICRONS_PER_RESOLUTION_UNIT.get(RESUNIT(page.resolutionunit), 0)
    return plausible_mpp(unit / per_unit, _COARSEST_TAGGED_MPP)


def _ome_mpp(pixels: Element) -> float | None:
    try:
        size = float(pixels.get("PhysicalSizeX", 0))
    except ValueError:
        return None
    return plausible_mpp(size * _MICRONS.get(pixels.get("PhysicalSizeXUnit", "µm"), 0))


def stated_colours(tiff: TiffFile, pages: list[Page]) -> list[Colour]:
    """The channels' colours as the scanner software shows them, if it says."""
    try:
        if tiff.is_qpi:
            fields = (_qpi_field(page.aspage(), "Color").split(",") for page in pages)
            return [(int(red), int(green), int(blue)) for red, green, blue in fields]
        if (pixels := _ome_pixels(tiff)) is not None:
            packed = (int(channel.get("Color", "")) for channel in pixels.findall("{*}Channel"))
            return [(rgba >> 24 & 255, rgba >> 16 & 255, rgba >> 8 & 255) for rgba in packed]
    except ValueError:
        pass
    return []


def _main_series(tiff: TiffFile) -> TiffPageSeries | None:
    """The largest image of a file that names its images, of which a label is never one."""
    if not (tiff.is_ome or tiff.is_qpi or tiff.is_imagej):
        return None
    images = [series for series in tiff.series if not _label_role(series.name)]
    return max(images, key=lambda series: series.keyframe.size, default=None)


def _label_role(name: str) -> str | None:
    return _LABEL_NAMES.get(name.lower().removesuffix(" image"))


def _channel_pages(series: TiffPageSeries) -> list[Page]:
    axes = series.axes
    if "C" in axes and "Y" in axes and series.keyframe.samplesperpixel == 1:
        channel = axes.index("C")
        stride = math.prod(series.shape[channel + 1 : axes.index("Y")])
        count = min(series.shape[channel], len(CHANNEL_COLOURS))
        positions = range(0, min(count * stride, len(series)), stride)
    else:
        positions = range(1)
    return [page for position in positions if (page := series[position]) is not None]


def _is_reduction(page: TiffPage, finer: TiffPage) -> bool:
    scale = page.imagewidth / finer.imagewidth
    return (
        (page.is_tiled or page.is_reduced)
        and scale < 0.9
        and abs(finer.imagelength * scale - page.imagelength) <= 2 + page.imagelength / 100
        and (page.samplesperpixel, page.dtype) == (finer.samplesperpixel, finer.dtype)
    )


def _ome_pixels(tiff: TiffFile) -> Element | None:
    if not tiff.is_ome or not (series := _main_series(tiff)):
        return None
    try:
        found = ElementTree.fromstring(tiff.ome_metadata).iterfind("{*}Image/{*}Pixels")
    except (ElementTree.ParseError, ValueError):
        return None
    width = str(series.keyframe.imagewidth)
    return next((pixels for pixels in found if pixels.get("SizeX") == width), None)


def _qpi_field(page: TiffPage, name: str) -> str:
    return page.description.partition(f"<{name}>")[2].partition("<")[0]
