"""Places on a picture, in pixels of the upright, full-resolution image from its top left."""

import math
from collections.abc import Sequence
from typing import NamedTuple

Point = tuple[float, float]
Outline = Sequence[Point]


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, outline: Outline) -> "Rect":
        xs, ys = zip(*outline, strict=True)
        left, top = math.floor(min(xs)), math.floor(min(ys))
        return cls(left, top, math.ceil(max(xs)) - left, math.ceil(max(ys)) - top)

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def corners(self) -> list[Point]:
        left, top, right, bottom = self.x, self.y, self.right, self.bottom
        return [(left, top), (right, top), (right, bottom), (left, bottom)]

    def size_within(self, longest: int) -> tuple[int, int]:
        scale = min(1.0, longest / max(self.width, self.height))
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))

    def intersection(self, other: "Rect") -> "Rect":
        """The shared part, of no area if there is none."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect(left, top, max(right - left, 0), max(bottom - top, 0))
