"""Zeiss CZI and Olympus VSI, through the optional slideio."""

import re
import threading
from functools import cached_property
from pathlib import Path

import numpy as np
import slideio
from numpy.typing import NDArray
from PIL import Image

from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.colour import BLACK, WHITE, Colour
from desktop_app.imaging.depth import (
    CHANNEL_COLOURS,
    Display,
    as_image,
    channel_colours,
    shown_alone,
)
from desktop_app.imaging.failures import unreadable
from desktop_app.imaging.limits import plausible_mpp
from desktop_app.imaging.picture import Pixels
from desktop_app.imaging.pyramid import Level, Pyramid, spots

_LABEL_NAMES = {"label": "label", "slidepreview": "macro", "macro": "macro", "overview": "macro"}
_SMALLEST_FLAT_SLIDE = 4096


class MicroscopeSlide(Pyramid):
    """The file's largest scene, at its first depth and time."""

    def __init__(self, path: Path, driver: str) -> None:
        self._lock = threading.Lock()
        self._slide = slideio.open_slide(str(path), driver)
        scenes = map(self._slide.get_scene, range(self._slide.num_scenes))
        scene = max(
            (scene for scene in scenes if scene.name.lower() not in _LABEL_NAMES),
            key=lambda scene: scene.size[0] * scene.size[1],
        )
        self._scene = scene
        width, height = scene.size
        zooms = map(scene.get_zoom_level_info, range(1, scene.num_zoom_levels))
        sizes = [(width, height), *((zoom.size.width, zoom.size.height) for zoom in zooms)]
        self.kind = "slide" if len(sizes) > 1 or max(sizes[0]) >= _SMALLEST_FLAT_SLIDE else "image"
        self.mpp = plausible_mpp(scene.resolution[0] * 1e6)
        self._channels = list(range(min(scene.num_channels, len(CHANNEL_COLOURS))))
        self._colours = None
        metadata = self._slide.raw_metadata
        # CZI stores blue first, and slideio passes that on.
        self._is_czi = driver == "CZI"
        if self._is_czi and "<PixelType>Bgr" in metadata:
            self._channels = [2, 1, 0]
        elif len(self._channels) > 1:
            self._colours = channel_colours(_stated_colours(metadata), len(self._channels))
        super().__init__([Level(w, h, width / w, height / h) for w, h in sizes])

    @property
    def is_fluorescence(self) -> bool:
        return self._colours is not None and self._display.is_fluorescence

    @property
    def _background(self) -> Colour:
        return BLACK if self.is_fluorescence else WHITE

    @cached_property
    def _display(self) -> Display:
        found = [self._samples(len(self._levels) - 1, spot) for spot in spots(self._levels[-1])]
        values = np.concatenate([samples.reshape(-1, len(self._channels)) for samples in found])
        return Display.fit(values, self._colours)

    def _decode(self, level: int, rect: Rect) -> Image.Image:
        samples = self._samples(level, rect)
        if samples.dtype == np.uint8 and not self._colours:
            return as_image(samples)
        return self._display.show(samples)

    def _samples(self, level: int, rect: Rect) -> NDArray:
        _, _, across, down = self._levels[level]
        corners = [(x * across, y * down) for x, y in rect.corners]
        full = Rect.around(corners).intersection(self.bounds)
        with self._lock:
            if self._scene is None:
                raise Unreadable("The slide has been closed.")
            block = self._scene.read_block(tuple(full), (rect.width, rect.height), self._channels)
        return block.reshape(rect.height, rect.width, -1)

    def label_pictures(self) -> dict[str, Pixels]:
        with unreadable("The slide's label is damaged."), self._lock:
            found = {}
            for name in self._slide.get_aux_image_names():
                if role := _LABEL_NAMES.get(name.lower()):
                    samples = np.atleast_3d(self._slide.get_aux_image_raster(name))[..., :3]
                    found[role] = shown_alone(samples[..., ::-1] if self._is_czi else samples)
            return found

    def close(self) -> None:
        with self._lock:
            self._scene = self._slide = None


def _stated_colours(metadata: str) -> list[Colour]:
    settings = metadata.partition("<DisplaySetting>")[2].partition("</DisplaySetting>")[0]
    found = re.findall(r"<Color>#(?:\w\w)?(\w\w)(\w\w)(\w\w)</Color>", settings)
    return [(int(red, 16), int(green, 16), int(blue, 16)) for red, green, blue in found]
