"""What all readers share: choosing a level, scaling in bounded memory, turning, and padding."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.colour import WHITE, Colour, to_srgb
from desktop_app.imaging.failures import unreadable
from desktop_app.imaging.limits import MAX_PIXELS
from desktop_app.imaging.picture import Picture, Pixels

_CHUNK_SIDE = 2048
_SMALLEST_GAP = 256
_SPOT_SIDE = 256
_PREVIEW_CELLS = 64
_DAMAGED = {
    "image": "The image data are damaged or cut short.",
    "slide": "This part of the slide is damaged.",
}
# By EXIF orientation: what makes the stored image upright.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

Size = tuple[int, int]
Decode = Callable[[int, Rect], Image.Image]


class Level(NamedTuple):
    width: int
    height: int
    # Full-resolution pixels to one of this level, across and down.
    step_x: float = 1.0
    step_y: float = 1.0


class Pyramid(Picture):
    """A picture stored at one or more resolutions. Subclasses only decode parts of a level."""

    def __init__(
        self, levels: list[Level], orientation: object = 1, profile: bytes | None = None
    ) -> None:
        self._levels = levels
        self._orientation = next((known for known in _TURNS if known == orientation), 1)
        self._profile = profile
        self.width, self.height = self._swapped((levels[0].width, levels[0].height))

    @abstractmethod
    def _decode(self, level: int, rect: Rect) -> Image.Image:
        """`rect` of a level as stored, in that level's pixels, in a `scalable` mode."""

    @property
    def _background(self) -> Colour:
        return WHITE

    def read(self, rect: Rect, size: Size) -> Pixels:
        with unreadable(_DAMAGED[self.kind]):
            inside = rect.intersection(self.bounds)
            if inside == rect and rect.area:
                return np.array(self._render(rect, size, self._decode))
            padded = Image.new("RGB", size, self._background)
            if inside.area:
                across, down = size[0] / rect.width, size[1] / rect.height
                left, top = round((inside.x - rect.x) * across), round((inside.y - rect.y) * down)
                width = max(1, round((inside.right - rect.x) * across) - left)
                height = max(1, round((inside.bottom - rect.y) * down) - top)
                padded.paste(self._render(inside, (width, height), self._decode), (left, top))
            return np.array(padded)

    def overview(self, longest: int) -> Pixels:
        """Unlike `read`, this leaves a gap for a slide's damaged tile, and goes on."""
        if self.kind == "image":
            return super().overview(longest)
        size = self.bounds.size_within(longest)
        level = self._levels[self._level_for(self._stored(self.bounds), self._swapped(size))]
        salvage = _Salvage(self._decode)
        with unreadable(_DAMAGED["slide"]):
            if level.width * level.height > MAX_PIXELS:
                image = self._finish(self._sampled(self._swapped(size), salvage))
            else:
                image = self._render(self.bounds, size, salvage)
        if salvage.lost > salvage.kept:
            raise Unreadable("Most of the slide is damaged.")
        return np.array(image)

    def _render(self, rect: Rect, size: Size, decode: Decode) -> Image.Image:
        rect, size = self._stored(rect), self._swapped(size)
        index = self._level_for(rect, size)
        level = self._levels[index]
        left = min(rect.x / level.step_x, level.width - 1)
        top = min(rect.y / level.step_y, level.height - 1)
        right = min(rect.right / level.step_x, level.width)
        bottom = min(rect.bottom / level.step_y, level.height)
        source = Rect.around([(left, top), (right, bottom)])
        if source.area > MAX_PIXELS:
            raise Unreadable("The slide has no pyramid, so this much of it cannot be read at once.")
        across, down = _shrinkage(source.width, size[0]), _shrinkage(source.height, size[1])
        image = _gather(decode, index, source, (across, down))
        box = (
            (left - source.x) / across,
            (top - source.y) / down,
            (right - source.x) / across,
            (bottom - source.y) / down,
        )
        if image.size != size or box != (0, 0, *size):
            image = image.resize(size, Image.Resampling.BICUBIC, box)
        return self._finish(image)

    def _sampled(self, size: Size, decode: Decode) -> Image.Image:
        """A rough picture, from a grid of spots, of a level that would take minutes to read."""
        index, level = len(self._levels) - 1, self._levels[-1]
        pitch = max(level.width, level.height) / _PREVIEW_CELLS
        columns, rows = math.ceil(level.width / pitch), math.ceil(level.height / pitch)
        rough = Image.new("RGBA", (columns, rows))
        for row, column in np.ndindex(rows, columns):
            # Aligned, so that a spot lies within one tile.
            x = int((column + 0.5) * level.width / columns) // 16 * 16
            y = int((row + 0.5) * level.height / rows) // 16 * 16
            spot = Rect(x, y, 16, 16).intersection(Rect(0, 0, level.width, level.height))
            rough.paste(decode(index, spot).reduce(16), (column, row))
        return rough.resize(size, Image.Resampling.BILINEAR)

    def _finish(self, image: Image.Image) -> Image.Image:
        image = to_srgb(image, self._profile, self._background)
        return image if self._orientation == 1 else image.transpose(_TURNS[self._orientation])

    def _level_for(self, stored: Rect, size: Size) -> int:
        # Levels are seldom exact halves, and the next finer one costs four times as much.
        wanted = 1.02 * min(stored.width / size[0], stored.height / size[1])
        return max((i for i, level in enumerate(self._levels) if level.step_x <= wanted), default=0)

    def _swapped(self, size: Size) -> Size:
        return (size[1], size[0]) if self._orientation >= 5 else size

    def _stored(self, upright: Rect) -> Rect:
        x, y, width, height = upright
        if self._orientation in (2, 3, 6, 7):
            x = self.width - upright.right
        if self._orientation in (3, 4, 7, 8):
            y = self.height - upright.bottom
        return Rect(*self._swapped((x, y)), *self._swapped((width, height)))


def spots(level: Level) -> Iterator[Rect]:
    """All of a small level, or squares spread over a large one, to judge its brightness by."""
    whole = Rect(0, 0, level.width, level.height)
    across, down = (max(_SPOT_SIDE, math.ceil(length / 8)) for length in whole[2:])
    for part in _parts(whole, across, down):
        yield Rect(part.x, part.y, _SPOT_SIDE, _SPOT_SIDE).intersection(whole)


class _Salvage:
    """Decodes what it can, leaving damaged parts transparent."""

    def __init__(self, decode: Decode) -> None:
        self._decode = decode
        self.kept = self.lost = self._gaps = 0

    def __call__(self, level: int, rect: Rect) -> Image.Image:
        try:
            with unreadable(_DAMAGED["slide"]):
                image = self._decode(level, rect)
        except Unreadable:
            return self._around_damage(level, rect)
        self.kept += rect.area
        return image if image.mode == "RGBA" else image.convert("RGBA")

    def _around_damage(self, level: int, rect: Rect) -> Image.Image:
        image = Image.new("RGBA", (rect.width, rect.height))
        if max(rect.width, rect.height) > _SMALLEST_GAP:
            side = max(_SMALLEST_GAP, max(rect.width, rect.height) // 4)
            for part in _parts(rect, side, side):
                image.paste(self(level, part), (part.x - rect.x, part.y - rect.y))
            return image
        self.lost += rect.area
        self._gaps += 1
        # Each failure can cost a reopening, so a hopeless file is given up early.
        if self._gaps > 200:
            raise Unreadable("Much of the slide is damaged.")
        return image


def _shrinkage(source: int, target: int) -> int:
    """The whole factor by which to average before the final, smooth resampling."""
    # Leaving some of the shrinking to that step looks better, but a large picture needs the memory.
    spare = 1 if source % target == 0 or target > _CHUNK_SIDE // 2 else 1.5
    return max(1, int(source / target / spare))


def _gather(decode: Decode, level: int, source: Rect, factor: Size) -> Image.Image:
    """`source`, averaged down by `factor` a chunk at a time."""
    across, down = factor
    sides = (max(1, _CHUNK_SIDE // step) * step for step in factor)
    whole = None
    for part in _parts(source, *sides):
        image = decode(level, part)
        if factor != (1, 1):
            image = image.reduce(factor)
        if part == source:
            return image
        if whole is None:
            size = math.ceil(source.width / across), math.ceil(source.height / down)
            whole = Image.new(image.mode, size)
        if image.mode != whole.mode and "A" in image.mode:
            whole = whole.convert(image.mode)
        whole.paste(image, ((part.x - source.x) // across, (part.y - source.y) // down))
    assert whole is not None
    return whole


def _parts(rect: Rect, width: int, height: int) -> Iterator[Rect]:
    for y in range(rect.y, rect.bottom, height):
        for x in range(rect.x, rect.right, width):
            yield Rect(x, y, width, height).intersection(rect)
