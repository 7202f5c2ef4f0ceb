"""A section as amounts of dye, and the marks that tissues are made of. Lengths are in pixels."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

MPP = 0.5

# Haematoxylin, eosin and haemoglobin, each from 0 to 255.
Dye = tuple[float, float, float]
CLEAR: Dye = (0, 0, 0)

# Points are complex numbers, x + iy, so that turning and scaling are one multiplication.
Points = NDArray[np.complexfloating]
Mask = NDArray[np.bool_]

_SUBPIXEL_BITS = 3


def circle(corners: int) -> Points:
    return np.exp(2j * np.pi * np.arange(corners) / corners)


def ovals(centres: Points, length: ArrayLike, width: ArrayLike, heading: ArrayLike) -> Points:
    """One outline for each centre. `heading` is a unit vector along its length."""
    length, width, heading = (np.reshape(value, (-1, 1)) for value in (length, width, heading))
    ring = circle(14) / 2
    return centres[:, None] + heading * (length * ring.real + 1j * width * ring.imag)


class Canvas:
    def __init__(self, width: int, height: int, rng: np.random.Generator) -> None:
        self.width, self.height, self.rng = width, height, rng
        self.dyes: NDArray = np.zeros((height, width, 3), np.uint8)

    def noise(self, grain: float) -> NDArray[np.float32]:
        """Smooth noise of about unit deviation, with features `grain` across."""
        shape = int(self.height / grain) + 2, int(self.width / grain) + 2
        coarse = self.rng.standard_normal(shape, np.float32)
        smooth = cv2.resize(coarse, (self.width, self.height), interpolation=cv2.INTER_CUBIC)
        return smooth.astype(np.float32, copy=False)

    def at(self, plane: NDArray, points: Points) -> NDArray:
        """The values under `points` of a plane that spans the canvas, at any resolution."""
        rows, columns = plane.shape
        ys = np.clip(points.imag * rows / self.height, 0, rows - 1).astype(int)
        xs = np.clip(points.real * columns / self.width, 0, columns - 1).astype(int)
        return plane[ys, xs]

    def headings(self, count: int) -> Points:
        return np.exp(2j * np.pi * self.rng.random(count))

    def scatter(self, zone: NDArray, spacing: float) -> Points:
        """Random points about `spacing` apart, each kept with the chance that `zone` gives."""
        count = self.rng.poisson(self.width * self.height / spacing**2)
        points = self.rng.random((count, 2)) @ np.array([self.width, 1j * self.height])
        return points[self.rng.random(count) < self.at(zone, points)]

    def lattice(self, spacing: float, jitter: float, squash: Points | None = None) -> Points:
        """Closely packed points that reach past the edges. `squash` holds the two axes."""
        across, down = self.headings(1) * np.array([1, 1j]) if squash is None else squash
        half = complex(self.width, self.height) / 2
        reach = int(abs(half) / spacing * 1.2) + 4
        ys, xs = np.mgrid[-reach:reach, -reach:reach].reshape(2, -1)
        shifts = self.rng.uniform(-jitter, jitter, (2, xs.size)) + self.rng.random((2, 1))
        points = spacing * (
            (xs + ys % 2 / 2 + shifts[0]) * across + (ys * np.sqrt(3) / 2 + shifts[1]) * down
        )
        margin = 2.5 * spacing
        near = (abs(points.real) < half.real + margin) & (abs(points.imag) < half.imag + margin)
        return points[near] + half

    def fill(self, outlines: Points, dye: Dye, variation: float = 0) -> None:
        """Fills each outline with its own shade of `dye`."""
        polygons = _fixed_point(outlines)
        shades = np.exp(self.rng.normal(0, variation, (len(polygons), 1))) * dye
        for polygon, shade in zip(polygons, shades.tolist(), strict=True):
            cv2.fillPoly(self.dyes, [polygon], shade, shift=_SUBPIXEL_BITS)

    def stroke(self, lines: Points, dye: Dye, thickness: int = 1, closed: bool = True) -> None:
        polygons = list(_fixed_point(lines))
        cv2.polylines(self.dyes, polygons, closed, dye, thickness, shift=_SUBPIXEL_BITS)

    def wash(self, amount: NDArray, dye: Dye) -> None:
        """Blends towards `dye` by `amount`, from 0 to 1, at any resolution."""
        size = self.width, self.height
        weight = cv2.resize(amount.astype(np.float32), size)
        layer = np.empty_like(self.dyes)
        cv2.rectangle(layer, (0, 0), size, dye, cv2.FILLED)
        self.dyes = cv2.blendLinear(layer, self.dyes, weight, 1 - weight)


def _fixed_point(outlines: Points) -> NDArray[np.int32]:
    scaled = np.atleast_2d(outlines) * 2**_SUBPIXEL_BITS
    return np.stack([scaled.real, scaled.imag], axis=-1).astype(np.int32)
