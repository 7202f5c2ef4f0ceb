"""Samples of any depth, and fluorescence channels, to eight bits for the screen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from desktop_app.imaging.colour import Colour
from desktop_app.imaging.picture import Pixels

# The first channel is nearly always the nuclear stain, which people expect in blue.
CHANNEL_COLOURS: list[Colour] = [
    (0, 0, 255),
    (0, 255, 0),
    (255, 0, 0),
    (255, 0, 255),
    (255, 255, 0),
    (0, 255, 255),
    (255, 128, 0),
    (128, 128, 128),
]
_RGB: list[Colour] = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
_SAMPLED_PIXELS = 500_000


@dataclass(frozen=True)
class Display:
    """How one file's samples are shown. It is fitted once, so that all views of it agree."""

    low: NDArray[np.float64]
    high: NDArray[np.float64]
    # One for each fluorescence channel; None for grey and RGB.
    colours: Sequence[Colour] | None = None

    @classmethod
    def fit(cls, pixels: NDArray, colours: Sequence[Colour] | None = None) -> "Display":
        """`pixels` has a row for each pixel, and a column for each channel but alpha."""
        values = pixels[:: len(pixels) // _SAMPLED_PIXELS | 1]
        if colours and _is_brightfield(values):
            return cls(np.zeros(3), np.full(3, 255.0), _RGB)
        if colours:
            low, high = np.transpose([_spread(channel) for channel in values.T])
            return cls(low, high, colours)
        limits = _grey_limits(values) if values.shape[1] == 1 else _colour_limits(values)
        return cls(np.array(limits[:1]), np.array(limits[1:]))

    @property
    def is_fluorescence(self) -> bool:
        return self.colours is not None and self.colours is not _RGB

    def show(self, samples: NDArray) -> Image.Image:
        gain = 255 / (self.high - self.low)
        shown = (samples - self.low.astype(np.float32)) * gain.astype(np.float32)
        shown = np.nan_to_num(shown, copy=False).clip(0, 255, out=shown)
        if self.colours:
            shown = (shown @ _mixing(self.colours)).clip(0, 255)
        return as_image((shown + 0.5).astype(np.uint8))


def channel_colours(stated: Sequence[Colour], count: int) -> Sequence[Colour]:
    """The file's own colours, if it has them and they tell its channels apart."""
    is_usable = len(stated) >= count and len(set(stated[:count])) > 1
    return (stated if is_usable else CHANNEL_COLOURS)[:count]


def shown_alone(samples: NDArray) -> Pixels:
    """A small grey or RGB picture of any depth, such as a label."""
    display = Display.fit(samples.reshape(-1, samples.shape[-1]))
    return np.array(display.show(samples).convert("RGB"))


def as_image(samples: NDArray[np.uint8]) -> Image.Image:
    return Image.fromarray(samples[..., 0] if samples.shape[-1] == 1 else samples)


def opacity(alpha: NDArray) -> Image.Image:
    full = np.iinfo(alpha.dtype).max if alpha.dtype.kind in "iu" else 1
    return Image.fromarray((alpha * (255 / full) + 0.5).clip(0, 255).astype(np.uint8))


def _mixing(colours: Sequence[Colour]) -> NDArray[np.float32]:
    """Channels that share a primary are dimmed, or together they would burn it out."""
    primaries = np.array(colours, np.float32) / 255
    crowding = (primaries * primaries.sum(axis=0)).max(axis=1, keepdims=True).clip(1)
    return primaries / crowding**0.75


def _is_brightfield(values: NDArray) -> bool:
    """Converters store red, green and blue as three channels, which only their light gives away."""
    return values.dtype == np.uint8 and values.shape[1] == 3 and np.median(values, 0).min() > 100


def _spread(values: NDArray) -> tuple[float, float]:
    """The range of the values, leaving out a few hot and dead pixels."""
    values = values[np.isfinite(values)].astype(np.float64)
    if not values.size:
        return 0.0, 1.0
    for low, high in (np.percentile(values, [0.1, 99.9]), (values.min(), values.max())):
        if high > low:
            return float(low), float(high)
    return min(float(low), 0.0), _full_scale(float(high))


def _grey_limits(values: NDArray) -> tuple[float, float]:
    low, high = _spread(values)
    # Data that use much of their type's range are a finished picture, not raw counts.
    if values.dtype.kind == "u" and high - low > (full := np.iinfo(values.dtype).max) / 3:
        return 0.0, float(full)
    return low, high


def _colour_limits(values: NDArray) -> tuple[float, float]:
    """Stretching would shift a stain's colour, so only the camera's bit depth is made up for."""
    low, high = _spread(values)
    if values.dtype.kind == "f" and 1 < high < 2:
        return 0.0, high
    return min(low, 0.0), _full_scale(high)


def _full_scale(highest: float) -> float:
    depths = (2.0**bits - 1 for bits in (1, 8, 10, 12, 14, 16))
    return next((full for full in depths if highest <= full), highest)
