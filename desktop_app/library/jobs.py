"""From a file to vectors. Each job is pure and picklable, so any process or machine can run it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from desktop_app.errors import SlidekinError, Unreadable
from desktop_app.features.cards import Card
from desktop_app.features.encoder import load_encoder
from desktop_app.geometry import Rect
from desktop_app.imaging.keywords import read_keywords
from desktop_app.imaging.opening import open_picture
from desktop_app.imaging.picture import Picture, Pixels
from desktop_app.imaging.thumbnails import look, thumbnail_jpeg
from desktop_app.vectors import Views, averaged, taken

# The coarse pass takes the coarsest scales that fit in this many tiles: a few seconds' work.
COARSE_TILES = 450
# A slide as a whole is the mean of this many tiles, at one scale for all slides.
_SLIDE_SAMPLE, _SLIDE_LEVEL = 24, 1

Rects = NDArray[np.int32]


@dataclass(frozen=True)
class Inspection:
    kind: str
    width: int
    height: int
    mpp: float | None
    look: bytes
    thumbnail: bytes
    keywords: list[tuple[str, ...]]
    warning: str | None
    views: Views


def inspect(
    files: Sequence[tuple[Path, float | None]], card: Card
) -> list[Inspection | Unreadable]:
    """Of files with their pixel sizes. They are encoded together, as a GPU needs them to be."""
    found: list[Inspection | Unreadable] = []
    pictures: list[Pixels] = []
    rows: dict[int, slice] = {}
    for position, (path, mpp) in enumerate(files):
        try:
            inspection, stand_ins = _look_at(path, mpp, card)
        except Unreadable as error:
            found.append(error)
            continue
        found.append(inspection)
        rows[position] = slice(len(pictures), len(pictures) + len(stand_ins))
        pictures += stand_ins
    views = load_encoder(card).encode(pictures, whole=True) if pictures else {}
    return [
        replace(one, views=averaged(taken(views, rows[at]))) if isinstance(one, Inspection) else one
        for at, one in enumerate(found)
    ]


def overview_for(picture: Picture, card: Card) -> Pixels:
    """Large enough for the encoder's square to be made from the short side of a usual photo."""
    return picture.overview(2 * card.side)


def tissue_sample(picture: Picture, mpp: float | None, card: Card) -> list[Pixels]:
    """The tiles that stand for a slide as a whole. None for a photo, or a slide with no tissue."""
    if picture.kind != "slide" or not (ladder := _ladder(picture, mpp)):
        return []
    rects = ladder[min(ladder, key=lambda level: abs(level - _SLIDE_LEVEL))]
    return read_squares(picture, evenly(rects, _SLIDE_SAMPLE), card)[1]


def plan(path: Path, mpp: float | None, fine: bool) -> list[Rects]:
    """The tiles of a pass, scale by scale, coarsest first."""
    with open_picture(path) as picture:
        scales = list(reversed(_ladder(picture, mpp).values()))
    affordable = np.cumsum([len(rects) for rects in scales]) <= COARSE_TILES
    return scales if fine else scales[: max(1, affordable.sum())]


def encode(path: Path, rects: Rects, card: Card, whole: bool = False) -> tuple[Rects, Views]:
    """The rectangles that could be read, and their vectors."""
    with open_picture(path) as picture:
        read, squares = read_squares(picture, rects, card)
    if not path.exists():
        raise Unreadable("The file went missing while it was being read.")
    return read, load_encoder(card).encode(squares, whole)


def read_squares(picture: Picture, rects: Rects, card: Card) -> tuple[Rects, list[Pixels]]:
    """A damaged tile is left out: a blank stand-in would be found as if it were tissue."""
    read: list[int] = []
    squares = []
    for position, rect in enumerate(rects.tolist()):
        with suppress(Unreadable):
            squares.append(picture.read(Rect(*rect), (card.side, card.side)))
            read.append(position)
    return rects[read], squares


def evenly(rects: Rects | Sequence[Rect], most: int) -> Rects:
    count = min(most, len(rects))
    middles = (np.arange(count) + 0.5) * len(rects) / max(count, 1)
    return np.array(rects, np.int32).reshape(-1, 4)[middles.astype(int)]


def _look_at(path: Path, mpp: float | None, card: Card) -> tuple[Inspection, list[Pixels]]:
    with open_picture(path) as picture:
        overview = overview_for(picture, card)
        stand_ins = tissue_sample(picture, mpp or picture.mpp, card) or [overview]
    try:
        keywords, warning = read_keywords(path), None
    except SlidekinError as error:
        keywords, warning = [], str(error)
    facts = picture.kind, picture.width, picture.height, picture.mpp
    small = look(overview), thumbnail_jpeg(overview)
    return Inspection(*facts, *small, keywords, warning, views={}), stand_ins


def _ladder(picture: Picture, mpp: float | None) -> dict[int, Rects]:
    from desktop_app.features import tiling, tissue

    mask = tissue.find_tissue(picture)
    levels = tiling.levels(picture.width, picture.height, mpp)
    ladder = {level: tiling.tiles(mask, tiling.tile_side(level, mpp)) for level in levels}
    return {level: rects for level, rects in ladder.items() if len(rects)}
