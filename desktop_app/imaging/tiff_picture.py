"""TIFF, OME-TIFF and QPTIFF through tifffile, decoding only the tiles that are asked for."""

import math
import threading
from collections import OrderedDict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging import tiff_layout
from desktop_app.imaging.colour import BLACK, WHITE, Colour
from desktop_app.imaging.depth import (
    CHANNEL_COLOURS,
    Display,
    as_image,
    channel_colours,
    opacity,
    shown_alone,
)
from desktop_app.imaging.failures import unreadable
from desktop_app.imaging.limits import check_decodable
from desktop_app.imaging.picture import Pixels
from desktop_app.imaging.pyramid import Level, Pyramid, spots
from desktop_app.imaging.tiff_layout import Page

# Without a pyramid, a tiled file smaller than this is a photo or a screenshot.
_SMALLEST_FLAT_SLIDE = 2048
_CACHE_BYTES = 64_000_000
_ORIENTATION = 274
_GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)


def suits_tifffile(page: TiffPage) -> bool:
    """Pillow is better at the rest: palettes, fax pages, CMYK, Lab and old-style JPEG."""
    if page.photometric == PHOTOMETRIC.YCBCR:
        return page.compression == COMPRESSION.JPEG
    return (
        page.photometric in (*_GREY, PHOTOMETRIC.RGB)
        and page.bitspersample >= 8
        and page.compression != COMPRESSION.OJPEG
    )


class TiffPicture(Pyramid):
    def __init__(self, tiff: TiffFile) -> None:
        """Takes over the open file."""
        self._tiff = tiff
        self._lock = threading.RLock()
        self._cache: OrderedDict[tuple[int, int], NDArray] = OrderedDict()
        self._cached_bytes = 0
        self._pages = tiff_layout.level_pages(tiff)
        page = self._pages[0][0].keyframe
        assert page is not None and page.dtype is not None
        self._dtype = page.dtype
        sizes = [_size(pages[0]) for pages in self._pages]
        width, height = sizes[0]
        is_large = len(sizes) > 1 or max(width, height) >= _SMALLEST_FLAT_SLIDE
        self.kind = "slide" if (page.is_tiled and is_large) or tiff.is_qpi else "image"
        if page.is_tiled or tiff.is_qpi:
            tiff_layout.check_complete(tiff)
        depth = self._dtype.itemsize * page.samplesperpixel * len(self._pages[0])
        for pages in self._pages:
            check_decodable(*_segment_size(pages[0]), depth)
        if not page.is_tiled:
            check_decodable(width, height, depth)
        self.mpp = tiff_layout.stated_mpp(tiff)

        is_grey = page.photometric in _GREY
        self._is_negative = page.photometric == PHOTOMETRIC.MINISWHITE
        extra = page.extrasamples
        self._alpha = extra[0] if len(extra) == 1 else EXTRASAMPLE.UNSPECIFIED
        channels = len(self._pages[0]) * page.samplesperpixel - bool(self._alpha)
        self._channels = min(channels, len(CHANNEL_COLOURS)) if is_grey else 3
        self._colours = None
        if is_grey and channels > 1:
            stated = tiff_layout.stated_colours(tiff, self._pages[0])
            self._colours = channel_colours(stated, self._channels)
        levels = [Level(w, h, width / w, height / h) for w, h in sizes]
        super().__init__(levels, page.tags.valueof(_ORIENTATION), page.iccprofile)

    @property
    def is_fluorescence(self) -> bool:
        return bool(self._colours and self._display and self._display.is_fluorescence)

    @property
    def _background(self) -> Colour:
        return BLACK if self.is_fluorescence else WHITE

    @cached_property
    def _display(self) -> Display | None:
        if self._dtype == np.uint8 and not self._colours:
            return None
        found = []
        for spot in spots(self._levels[-1]):
            try:
                with unreadable(""):
                    samples, present = self._samples(len(self._levels) - 1, spot)
            except Unreadable:
                continue
            found.append(samples[present][:, : self._channels])
        return Display.fit(np.concatenate(found), self._colours)

    def _decode(self, level: int, rect: Rect) -> Image.Image:
        samples, present = self._samples(level, rect)
        colours = samples[..., : self._channels]
        image = self._display.show(colours) if self._display else as_image(colours)
        if self._is_negative:
            image = ImageChops.invert(image)
        if self._alpha:
            image.putalpha(opacity(samples[..., -1]))
            if self._alpha == EXTRASAMPLE.ASSOCALPHA:
                premultiplied = image.mode.replace("A", "a")
                return Image.frombytes(premultiplied, image.size, image.tobytes()).convert(
                    image.mode
                )
        elif not present.all():
            image.putalpha(Image.fromarray(present))
        return image

    def _samples(self, level: int, rect: Rect) -> tuple[NDArray, NDArray[np.bool_]]:
        """Height x width x samples, and where they are not of tiles that were never scanned."""
        pages = self._pages[level]
        planes, _, _, _, interleaved = _shaped(pages[0])
        width, height = _size(pages[0])
        across, down = _segment_size(pages[0])
        columns, rows = math.ceil(width / across), math.ceil(height / down)
        sources = [(page, plane) for page in pages for plane in range(planes)]
        samples = np.zeros((rect.height, rect.width, len(sources), interleaved), self._dtype)
        present = np.zeros((rect.height, rect.width), bool)
        for row in range(rect.y // down, math.ceil(rect.bottom / down)):
            for column in range(rect.x // across, math.ceil(rect.right / across)):
                whole = Rect(column * across, row * down, across, down)
                part = whole.intersection(rect)
                for position, (page, plane) in enumerate(sources):
                    segment = self._segment(page, (plane * rows + row) * columns + column)
                    if segment is not None:
                        samples[(*_within(part, rect), position)] = segment[_within(part, whole)]
                        present[_within(part, rect)] = True
        return samples.reshape(rect.height, rect.width, -1), present

    def _segment(self, page: Page, index: int) -> NDArray | None:
        """One tile or strip."""
        offset, length = page.dataoffsets[index], page.databytecounts[index]
        if not offset or not length:
            return None
        key = offset, length
        with self._lock:
            if key in self._cache:
                self._cache.move_to_end(key)
                return self._cache[key]
            handle = self._tiff.filehandle
            if handle.closed:
                raise Unreadable("The file has been closed.")
            if offset + length > handle.size:
                raise EOFError
            handle.seek(offset)
            encoded = handle.read(length)
        decoded = page.decode(encoded, index, jpegtables=page.jpegtables)[0]
        assert decoded is not None
        with self._lock:
            if key not in self._cache:
                self._cache[key] = decoded[0]
                self._cached_bytes += decoded[0].nbytes
            while self._cached_bytes > self._cache_limit:
                self._cached_bytes -= self._cache.popitem(last=False)[1].nbytes
        return decoded[0]

    @cached_property
    def _cache_limit(self) -> int:
        """Strips span the picture, so all are kept, as any photo's pixels are."""
        pages = (page for level in self._pages for page in level)
        return _CACHE_BYTES + sum(page.nbytes for page in pages if not page.tile)

    def label_pictures(self) -> dict[str, Pixels]:
        with unreadable("The slide's label is damaged."), self._lock:
            found = {}
            for name, page in tiff_layout.label_pages(self._tiff).items():
                check_decodable(*_size(page))
                planes = page.asarray(squeeze=False)[:, 0]
                found[name] = shown_alone(np.concatenate(planes, axis=-1)[..., :3])
            return found

    def close(self) -> None:
        with self._lock:
            self._tiff.close()
            self._cache.clear()
            self._cached_bytes = 0


def _shaped(page: Page) -> tuple[int, int, int, int, int]:
    assert page.keyframe is not None
    return page.keyframe.shaped


def _size(page: Page) -> tuple[int, int]:
    _, _, height, width, _ = _shaped(page)
    return width, height


def _segment_size(page: Page) -> tuple[int, int]:
    header = page.keyframe
    assert header is not None
    if header.is_tiled:
        return header.tilewidth, header.tilelength
    return header.imagewidth, header.rowsperstrip


def _within(part: Rect, whole: Rect) -> tuple[slice, slice]:
    left, top = part.x - whole.x, part.y - whole.y
    return slice(top, top + part.height), slice(left, left + part.width)
