"""Where on a slide there is something to index."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_app.imaging.picture import Picture, Pixels

Mask = NDArray[np.bool_]

_OVERVIEW_SIDE = 2048
_FINEST_MPP = 8.0
# Only to size the overview of a slide that states none.
_USUAL_MPP = 0.5
_FAT_CELL_MICRONS = 150
# All in grey levels of the overview.
_BLACK = 40
_DIMMEST_GLASS = 190
_GLASS_COLOUR = 20
_STAIN = 7
_SHADE = 30
_GRAIN = 3.0
_GLOW = 12
# In pixels of the overview.
_WIDEST_GAP = 7
_SMALLEST_PIECE = 24


@dataclass(frozen=True)
class TissueMask:
    """A coarse map laid over a picture of `width` x `height` pixels."""

    cells: Mask
    width: int
    height: int

    @property
    def share(self) -> float:
        return float(self.cells.mean())


def find_tissue(picture: Picture) -> TissueMask:
    """Leaves out a slide's glass, ink, borders and unscanned areas. All of a photo counts."""
    if picture.kind == "image":
        return TissueMask(np.ones((1, 1), bool), picture.width, picture.height)
    # Seen closer than this, cells and the gaps between them would be told apart.
    microns = max(picture.width, picture.height) * (picture.mpp or _USUAL_MPP)
    overview = picture.overview(min(max(round(microns / _FINEST_MPP), 256), _OVERVIEW_SIDE))
    is_dark = picture.is_fluorescence or _is_dark_field(overview)
    found, marks = (_glowing(overview), False) if is_dark else _stained(overview)
    largest_hole = (_FAT_CELL_MICRONS * max(overview.shape) / microns) ** 2
    cells = _tidied(found, largest_hole) & ~np.asarray(marks)
    return TissueMask(cells, picture.width, picture.height)


def _stained(overview: Pixels) -> tuple[Mask, Mask]:
    """Tissue seen by transmitted light, and the marks that are not tissue."""
    import cv2

    red, green, blue = (channel.astype(np.int16) for channel in cv2.split(overview))
    lightest, darkest = np.maximum(red, green).clip(blue), np.minimum(red, green).clip(None, blue)
    grain = _grain(green)
    is_glass = (darkest > _DIMMEST_GLASS) & (lightest - darkest < _GLASS_COLOUR) & (grain < _GRAIN)
    # Pure white is an unscanned area, which says nothing of the glass.
    scanned = is_glass & (darkest < 255)
    glass = np.median(overview[scanned], axis=0) if scanned.mean() > 0.005 else np.full(3, 245)
    lost_red, lost_green, lost_blue = (
        (np.int16(level) - channel).clip(0)
        for level, channel in zip(glass, (red, green, blue), strict=True)
    )
    most = np.maximum(lost_red, lost_green).clip(lost_blue)
    least = np.minimum(lost_red, lost_green).clip(None, lost_blue)
    # Stains take away some colours more than others. Shadows and dirt are grey, and smooth.
    coloured = (most - least > _STAIN) & (most - least > 0.12 * most)
    grainy = (grain > _GRAIN) & (most > _STAIN)
    if np.mean(lightest - darkest > _STAIN) < 0.0005:
        coloured = most > _SHADE
    marks = _marks(red, green, blue, grain)
    return (coloured | _broad(grainy)) & ~marks, marks


def _marks(red: NDArray, green: NDArray, blue: NDArray, grain: NDArray) -> Mask:
    """Pen strokes and black borders, with their blurred rims.

    Trichrome and Alcian blue have the colours of ink, so a mark must also be smooth somewhere.
    """
    import cv2

    lightest, darkest = np.maximum(red, green).clip(blue), np.minimum(red, green).clip(None, blue)
    black = (lightest < _BLACK) | ((lightest < 110) & (lightest - darkest < 20))
    green_ink = (green > red + 20) & (green > blue - 20)
    blue_ink = (blue > red + 80) & (green > red - 15)
    # Eosin is bluer than red ink, and DAB yellower.
    red_ink = (red > green + 70) & (6 * np.abs(blue - green) < red - green)
    inky = black | green_ink | blue_ink | red_ink
    count, pieces = _pieces(inky)
    inner = cv2.erode(inky.view(np.uint8), _disc(5)).view(bool)
    area = np.bincount(pieces[inner], minlength=count)
    smooth = np.bincount(pieces[inner & (grain < 2 * _GRAIN)], minlength=count)
    is_mark = smooth > 0.4 * area
    return cv2.dilate(is_mark[pieces].view(np.uint8), _disc(7)).view(bool)


def _is_dark_field(overview: Pixels) -> bool:
    """Whether this is fluorescence saved as RGB: much is dark, and nothing is as pale as glass.

    Stained tissue among black, unscanned areas lets through some of every colour.
    """
    pixels = overview[::4, ::4].reshape(-1, 3)
    lightest, darkest = pixels.max(axis=1), pixels.min(axis=1)
    if np.mean(lightest < 2 * _BLACK) < 0.3 or np.mean(darkest > _DIMMEST_GLASS) > 0.01:
        return False
    is_lit = lightest > _BLACK
    is_grey = bool(np.all(lightest == darkest))
    return is_grey or not is_lit.any() or bool(np.median(darkest[is_lit]) < _BLACK)


def _glowing(overview: Pixels) -> Mask:
    """What is bright, or dim but grainy. The mounting medium glows too, but smoothly."""
    import cv2

    light = overview.max(axis=2)
    bright, _ = cv2.threshold(light, 0, 255, cv2.THRESH_OTSU)
    return (light > max(bright, _GLOW)) | _broad((_grain(light) > _GRAIN) & (light > _GLOW))


def _grain(channel: NDArray) -> NDArray[np.float32]:
    """How much each pixel's neighbourhood varies."""
    import cv2

    values = channel.astype(np.float32)
    return cv2.blur(np.abs(values - cv2.medianBlur(values, 3)), (5, 5)) * 2


def _broad(mask: Mask) -> Mask:
    """Areas that are dense with `mask`, as fat is with thin walls, but not lone lines or specks."""
    import cv2

    dense = cv2.blur(mask.astype(np.float32), (9, 9)) > 0.2
    # Shrinking more than growing takes back the rim that blurring added.
    return cv2.dilate(cv2.erode(dense.view(np.uint8), _disc(15)), _disc(7)).view(bool)


def _tidied(mask: Mask, largest_hole: float) -> Mask:
    """With fat cells and small lumina filled in, and dust left out."""
    import cv2

    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, _disc(_WIDEST_GAP)) > 0
    _, holes = _pieces(~closed, connectivity=4)
    count, pieces = _pieces(closed | (np.bincount(holes.ravel()) <= largest_hole)[holes])
    is_kept = np.bincount(pieces[mask], minlength=count) >= _SMALLEST_PIECE
    return is_kept[pieces]


def _pieces(mask: Mask, connectivity: int = 8) -> tuple[int, NDArray[np.int32]]:
    """The connected parts, numbered from 1, and how many numbers there are."""
    import cv2

    count, numbers = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)
    return count, np.asarray(numbers, np.int32)


def _disc(diameter: int) -> NDArray:
    import cv2

    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (diameter, diameter))
