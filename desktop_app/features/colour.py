"""The colour view: a soft histogram of 4 x 4 x 4 colours."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.imaging.picture import Pixels

# Stains fill a thin sliver of the RGB cube, so the bins lie along lightness and the two opponent
# axes instead, closest together near grey, where most pixels of most pictures are.
_AXES = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [-0.5, -0.5, 1]], np.float32)
_CENTRES = ((40, 110, 175, 235), (-35, 0, 30, 80), (-70, -15, 10, 45))
_LEVELS = np.arange(-255, 256)
# For each axis and level, the shares of the two nearest bins.
_SHARES = np.array(
    [[np.interp(_LEVELS, centres, one) for one in np.eye(4)] for centres in _CENTRES], np.float32
).transpose(0, 2, 1)


def colour_view(square: Pixels) -> NDArray[np.float32]:
    samples = square[1::3, 1::3].reshape(-1, 3).astype(np.float32)
    levels = np.rint(_AXES @ samples.T).astype(np.intp) - _LEVELS[0]
    light, red, blue = (shares.take(row, 0) for shares, row in zip(_SHARES, levels, strict=True))
    counts = np.einsum("ni,nj->nij", light, red).reshape(-1, 16).T @ blue
    return np.sqrt(counts.ravel() / counts.sum())
