"""A picture cut into tiles for the screen, at halving sizes whatever levels its file holds."""

import math
from typing import NamedTuple

from desktop_app.geometry import Rect

TILE_SIDE = 512
# A level is stretched by up to 2 ** 0.1 before the next finer one, four times the work, is read.
_STRETCH = 0.1


class Tile(NamedTuple):
    level: int
    column: int
    row: int

    @property
    def parent(self) -> "Tile":
        return Tile(self.level + 1, self.column // 2, self.row // 2)


class Pyramid:
    def __init__(self, bounds: Rect) -> None:
        self.bounds = bounds
        longest = max(bounds.width, bounds.height)
        self.top = Tile(max(0, math.ceil(math.log2(longest / TILE_SIDE))), 0, 0)

    def level_for(self, zoom: float) -> int:
        """`zoom` is in device pixels."""
        return min(max(math.floor(_STRETCH - math.log2(zoom)), 0), self.top.level)

    def rect(self, tile: Tile) -> Rect:
        side = TILE_SIDE << tile.level
        return Rect(tile.column * side, tile.row * side, side, side).intersection(self.bounds)

    def covering(self, rect: Rect, level: int) -> list[Tile]:
        rect, side = rect.intersection(self.bounds), TILE_SIDE << level
        if not rect.area:
            return []
        return [
            Tile(level, column, row)
            for row in range(rect.y // side, (rect.bottom - 1) // side + 1)
            for column in range(rect.x // side, (rect.right - 1) // side + 1)
        ]

    def reading_order(self, rect: Rect, level: int) -> list[Tile]:
        """The view from its middle outwards, then what a pan or zoom needs next."""
        side = TILE_SIDE << level
        middle = (rect.x + rect.width / 2) / side - 0.5, (rect.y + rect.height / 2) / side - 0.5
        in_view = sorted(self.covering(rect, level), key=lambda tile: math.dist(tile[1:], middle))
        around = Rect(rect.x - side // 2, rect.y - side // 2, rect.width + side, rect.height + side)
        coarser = self.covering(around, min(level + 2, self.top.level))
        return list(dict.fromkeys([*in_view, *coarser, *self.covering(around, level)]))
