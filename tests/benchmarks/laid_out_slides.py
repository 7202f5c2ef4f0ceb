"""Synthetic slides with known contents, laid out from the real colon tiles."""

import csv
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from desktop_app.geometry import Rect
from desktop_app.imaging.writing import write_slide
from tests.real_data import DATA

# The tiles are taken to be 224 px at 0.5 microns a pixel.
TILE_MICRONS = 112
_GAP = 4


@dataclass(frozen=True)
class LaidOutSlide:
    path: Path
    side: int
    # The part of the slide that each class fills.
    blocks: dict[str, Rect]

    def class_at(self, rect: Rect) -> str | None:
        """The class that covers most of `rect`, if one does."""
        covering = (
            name
            for name, block in self.blocks.items()
            if 2 * block.intersection(rect).area > rect.area
        )
        return next(covering, None)


def colon_tiles(part: str, each: int | None = None) -> dict[str, list[Path]]:
    """The files of "library" or "queries" by class, shuffled, at most `each` to a class."""
    with (DATA / "colon" / f"{part}.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    classes: dict[str, list[Path]] = {}
    for place in np.random.default_rng(0).permutation(len(rows)):
        classes.setdefault(rows[place]["tags"], []).append(DATA / "colon" / rows[place]["path"])
    return {name: classes[name][:each] for name in sorted(classes)}


def lay_out(
    path: Path,
    size: tuple[int, int],
    mpp: float,
    classes: dict[str, list[Path]],
    tissue: float | None = None,
) -> LaidOutSlide:
    """A block for each class, on glass. No tile repeats, unless to cover a share of `tissue`."""
    side = round(TILE_MICRONS / mpp)
    columns, rows = size[0] // side, size[1] // side
    if tissue:
        across = int(columns * math.sqrt(tissue) / len(classes))
        down = int(rows * math.sqrt(tissue))
    else:
        across = down = math.isqrt(min(map(len, classes.values())))
    pitch = across + _GAP
    left, top = (columns - pitch * len(classes) + _GAP) // 2, (rows - down) // 2
    if min(left, top) < 0:
        raise ValueError(f"{size} px is too small for these tiles at {mpp} microns a pixel")
    files = list(classes.values())

    @cache
    def pixels(file: Path):
        with Image.open(file) as image:
            return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BICUBIC))

    def tile_at(column: int, row: int):
        (block, x), y = divmod(column - left, pitch), row - top
        if not (0 <= block < len(files) and x < across and 0 <= y < down):
            return None
        return pixels(files[block][(y * across + x) % len(files[block])])

    path.parent.mkdir(parents=True, exist_ok=True)
    write_slide(path, *size, mpp, tile_at, side)
    blocks = {
        name: Rect((left + place * pitch) * side, top * side, across * side, down * side)
        for place, name in enumerate(classes)
    }
    return LaidOutSlide(path, side, blocks)
