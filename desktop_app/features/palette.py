"""Giving a picture other pictures' colours, by Reinhard's matching of Lab means and spreads."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from desktop_app.imaging.picture import Pixels

# The mean of each of L, a and b, and below it their standard deviations.
Palette = NDArray[np.float32]


def usual_palette(pictures: Iterable[Pixels]) -> Palette:
    return np.median([_palette(_lab(picture)) for picture in pictures], axis=0)


def recoloured(picture: Pixels, palette: Palette) -> Pixels:
    import cv2

    lab = _lab(picture)
    mean, spread = _palette(lab)
    matched = (lab - mean) / np.maximum(spread, 0.5) * palette[1] + palette[0]
    return np.asarray(cv2.cvtColor(matched.clip(0, 255).astype(np.uint8), cv2.COLOR_LAB2RGB))


def _lab(picture: Pixels) -> NDArray[np.float32]:
    import cv2

    return cv2.cvtColor(picture, cv2.COLOR_RGB2LAB).astype(np.float32)


def _palette(lab: NDArray[np.float32]) -> Palette:
    return np.stack([lab.mean(axis=(0, 1)), lab.std(axis=(0, 1))])
