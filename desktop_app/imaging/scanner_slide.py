"""Scanners' own formats, through OpenSlide."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import openslide
from PIL import Image, ImageColor

from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.colour import WHITE, Colour, to_srgb
from desktop_app.imaging.failures import unreadable
from desktop_app.imaging.limits import plausible_mpp
from desktop_app.imaging.picture import Pixels
from desktop_app.imaging.pyramid import Level, Pyramid

# One for the process. Each handle would otherwise fill as much again.
_DECODED_TILES = openslide.OpenSlideCache(32 << 20)


def is_scanner_tiff(path: Path) -> bool:
    return openslide.OpenSlide.detect_format(path) not in (None, "generic-tiff")


class ScannerSlide(Pyramid):
    kind = "slide"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._idle: list[openslide.OpenSlide] = []
        self._closed = False
        with self._handle() as slide:
            stated = slide.properties
            self.mpp = plausible_mpp(stated.get("openslide.mpp-x"))
            self.origin = (
                int(stated.get("openslide.bounds-x", 0)),
                int(stated.get("openslide.bounds-y", 0)),
            )
            width = int(stated.get("openslide.bounds-width", slide.dimensions[0]))
            height = int(stated.get("openslide.bounds-height", slide.dimensions[1]))
            self._glass = ImageColor.getrgb(
                "#" + stated.get("openslide.background-color", "FFFFFF")
            )
            levels = [
                Level(max(1, int(width / step + 0.5)), max(1, int(height / step + 0.5)), step, step)
                for step in slide.level_downsamples
            ]
            profile = slide.color_profile
            super().__init__(levels, profile=profile.tobytes() if profile else None)

    @property
    def _background(self) -> Colour:
        return self._glass[0], self._glass[1], self._glass[2]

    @contextmanager
    def _handle(self) -> Iterator[openslide.OpenSlide]:
        """A handle for this thread alone.

        One failed read spoils a handle for good, and closing one under a reader crashes the
        process. So each is lent to one reader at a time, and only comes back if all went well.
        """
        with self._lock:
            if self._closed:
                raise Unreadable("The slide has been closed.")
            slide = self._idle.pop() if self._idle else None
        if slide is None:
            slide = openslide.OpenSlide(self._path)
            slide.set_cache(_DECODED_TILES)
        try:
            yield slide
        except BaseException:
            slide.close()
            raise
        with self._lock:
            if self._closed:
                slide.close()
            else:
                self._idle.append(slide)

    def _decode(self, level: int, rect: Rect) -> Image.Image:
        step = self._levels[level].step_x
        # Rounded up, or OpenSlide would also decode the tiles to the left and above.
        corner = (
            self.origin[0] + math.ceil(rect.x * step),
            self.origin[1] + math.ceil(rect.y * step),
        )
        with self._handle() as slide:
            return slide.read_region(corner, level, (rect.width, rect.height))

    def label_pictures(self) -> dict[str, Pixels]:
        with unreadable("The slide's label is damaged."), self._handle() as slide:
            found = slide.associated_images
            images = {name: found[name] for name in ("label", "macro") if name in found}
            return {
                name: np.array(to_srgb(image, image.info.get("icc_profile"), WHITE))
                for name, image in images.items()
            }

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()
