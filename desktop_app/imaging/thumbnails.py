"""Small stand-ins for a picture: one for people, and one for telling whether it was replaced."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from desktop_app.imaging.failures import unreadable
from desktop_app.imaging.picture import Pixels

THUMBNAIL_SIDE = 320

_LOOK_SIDE = 12
_SAME_CORRELATION = 0.5
# In grey levels: less variation than this is noise.
_FLAT = 0.5
_SAME_BRIGHTNESS = 40


def thumbnail_jpeg(pixels: Pixels) -> bytes:
    image = Image.fromarray(pixels)
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=85)
    return saved.getvalue()


def thumbnail_pixels(jpeg: bytes) -> Pixels:
    with unreadable("The thumbnail is damaged."):
        return np.asarray(Image.open(io.BytesIO(jpeg), formats=["JPEG"]))


def look(pixels: Pixels) -> bytes:
    """The picture's pattern of light and dark, in 144 bytes."""
    grey = Image.fromarray(pixels).convert("L")
    return grey.resize((_LOOK_SIDE, _LOOK_SIDE), Image.Resampling.BILINEAR).tobytes()


def looks_different(a: bytes, b: bytes) -> bool:
    """Whether two looks are of different pictures, not one that was recoloured, turned or saved."""
    first, second = _pattern(a), _pattern(b)
    if max(first.std(), second.std()) < _FLAT:
        return abs(sum(a) - sum(b)) / len(a) > _SAME_BRIGHTNESS
    turns = [np.rot90(side, turn) for side in (second, second.T) for turn in range(4)]
    agreement = max(np.mean(first * turned) for turned in turns)
    return bool(agreement <= _SAME_CORRELATION * first.std() * second.std())


def _pattern(signature: bytes) -> NDArray[np.float64]:
    """Without the smooth shading that all pictures from one microscope, or with a sky, share."""
    grey = np.frombuffer(signature, np.uint8).astype(np.float64)
    y, x = np.indices((_LOOK_SIDE, _LOOK_SIDE)).reshape(2, -1)
    shading = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    fitted = shading @ np.linalg.lstsq(shading, grey)[0]
    return (grey - fitted).reshape(_LOOK_SIDE, _LOOK_SIDE)
