"""A piece of bowel wall on glass: mucosa, lymphoid aggregates, submucosa and fat."""

from pathlib import Path

import cv2
import numpy as np

from desktop_app.imaging.picture import Pixels
from desktop_app.imaging.writing import write_slide
from desktop_app.library.sample.canvas import MPP, Canvas, Mask
from desktop_app.library.sample.sections import PLAN_STEP, draw_section, mark_synthetic, stain_of

_TILE = 448


def draw_slide(path: Path, case: int, tiles: tuple[int, int], mpp: float) -> None:
    """Writes a pyramidal slide, `tiles` squares of 224 microns across and down."""
    rng = np.random.default_rng(case)
    width, height = (count * _TILE for count in tiles)
    zones = _wall(Canvas(width // PLAN_STEP, height // PLAN_STEP, rng))
    drawn = draw_section(zones, (width, height), stain_of(case), rng)
    mark_synthetic(drawn, width / 1600)
    # A finer scan is the same drawing enlarged: real ones are about as soft.
    side = round(_TILE * MPP / mpp)
    pixels = cv2.resize(drawn, (tiles[0] * side, tiles[1] * side), interpolation=cv2.INTER_CUBIC)

    def tile_at(column: int, row: int) -> Pixels:
        return np.asarray(pixels[row * _TILE :, column * _TILE :][:_TILE, :_TILE], np.uint8)

    write_slide(path, pixels.shape[1], pixels.shape[0], mpp, tile_at, _TILE)


def _wall(plan: Canvas) -> dict[str, Mask]:
    rng = plan.rng
    # From -1 to 1 across the glass, and bent so that the layers undulate.
    xs, ys = np.meshgrid(np.linspace(-1, 1, plan.width), np.linspace(-1, 1, plan.height))
    xs += 0.035 * plan.noise(70) + 0.005 * plan.noise(12)
    ys += 0.045 * plan.noise(80) + 0.008 * plan.noise(12)
    tissue = abs(xs) ** 2.8 + abs(ys) ** 2.8 < 0.62
    depth = ys - 0.25 * xs**2 + rng.uniform(-0.2, 0.2) * xs
    lymphocytes = np.zeros_like(tissue)
    for place in np.array([-0.4, 0.38]) + rng.uniform(-0.1, 0.1, 2):
        distance = np.hypot((xs - place) / 0.85, depth + 0.17)
        lymphocytes |= tissue & (distance < rng.uniform(0.19, 0.26))
    rest = tissue & ~lymphocytes
    glands = rest & (depth < -0.24)
    fat = rest & (depth + 0.07 * plan.noise(45) > 0.27)
    return {
        "glands": glands,
        "lymphocytes": lymphocytes,
        "fat": fat,
        "stroma": rest & ~glands & ~fat,
    }
