"""From a plan of tissues to a stained, labelled picture."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from desktop_app.imaging.picture import Pixels
from desktop_app.library.sample import tissues
from desktop_app.library.sample.canvas import Canvas, Mask

TISSUES = ("glands", "stroma", "fat", "lymphocytes")
PLAN_STEP = 8  # pixels of the picture to one of its plan

# Optical density in red, green and blue of a full dose of haematoxylin, eosin and haemoglobin.
Stain = NDArray[np.floating]
_USUAL_STAIN = np.array([[1.85, 2.25, 1.05], [0.22, 1.6, 0.76], [0.1, 1.6, 1.9]])
_DENSEST = 3.0
_GLASS = 244
_TRANSMITTED = (_GLASS * np.exp(-np.linspace(0, _DENSEST, 256))).round().astype(np.uint8)


def stain_of(case: int) -> Stain:
    """A laboratory's own strength and hue of each dye."""
    rng = np.random.default_rng(case)
    return _USUAL_STAIN * rng.uniform(0.8, 1.25, (3, 1)) * rng.uniform(0.9, 1.1, (3, 3))


def draw_field(tissue: str, seed: int, side: int = 448, case: int = 0) -> Pixels:
    """A square of one of TISSUES, or of two side by side, such as "glands+stroma"."""
    names = tissue.split("+")
    rng = np.random.default_rng([seed, *map(TISSUES.index, names)])
    plan = Canvas(-(-side // PLAN_STEP), -(-side // PLAN_STEP), rng)
    ys, xs = np.indices((plan.height, plan.width))
    slope = ((xs + 1j * ys) * plan.headings(1)).real + 4 * plan.noise(20)
    bands = np.digitize(slope, np.quantile(slope, np.arange(1, len(names)) / len(names)))
    zones = {name: bands == band for band, name in enumerate(names)}
    pixels = draw_section(zones, (side, side), stain_of(case), rng)
    mark_synthetic(pixels, side / 1300)
    return pixels


def draw_section(
    zones: Mapping[str, Mask], size: tuple[int, int], stain: Stain, rng: np.random.Generator
) -> Pixels:
    """Whatever lies in no zone is glass. Cells are drawn whole, so zones meet without seams."""
    canvas = Canvas(*size, rng)
    glass = ~np.any(list(zones.values()), axis=0)
    # In a whole piece the fibres run along the wall; a field may lie any way round.
    tissues.draw_stroma(canvas, ~glass, 1 if glass.any() else canvas.headings(1)[0])
    if "lymphocytes" in zones:
        tissues.draw_lymphocytes(canvas, zones["lymphocytes"])
    tissues.draw_vessels(canvas, ~glass)
    if "glands" in zones:
        tissues.draw_glands(canvas, zones["glands"], glass)
    if "fat" in zones:
        tissues.draw_fat(canvas, zones["fat"])
    if glass.any():
        tissues.draw_edges(canvas, glass, zones.get("glands", np.zeros_like(glass)))
    _roughen(canvas)
    density = cv2.transform(cv2.GaussianBlur(canvas.dyes, (3, 3), 0.7), stain.T / _DENSEST)
    return np.asarray(cv2.LUT(density, _TRANSMITTED), np.uint8)


def _roughen(canvas: Canvas) -> None:
    """Bends every outline a little, and adds chromatin, granules and uneven thickness."""
    xs = np.arange(canvas.width, dtype=np.float32) + 0.9 * canvas.noise(9)
    ys = np.arange(canvas.height, dtype=np.float32)[:, None] + 0.9 * canvas.noise(9)
    bent = cv2.remap(canvas.dyes, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    thickness = 1 + 0.06 * canvas.noise(120) + 0.07 * canvas.noise(6)
    chromatin, granules = (
        cv2.convertScaleAbs(thickness + depth * canvas.noise(2.2), alpha=128)
        for depth in (0.2, 0.12)
    )
    canvas.dyes = cv2.multiply(bent, cv2.merge([chromatin, granules, granules]), scale=1 / 128)


def mark_synthetic(pixels: Pixels, scale: float) -> None:
    """Writes the word in the bottom left corner, so that no copy can pass for a patient's."""
    word, font, weight = "SYNTHETIC", cv2.FONT_HERSHEY_SIMPLEX, max(1, round(2 * scale))
    (width, height), _ = cv2.getTextSize(word, font, scale, weight)
    pad, bottom = height // 3 + 1, len(pixels)
    pixels[-height - 2 * pad :, : width + 2 * pad] = _GLASS
    cv2.putText(pixels, word, (pad, bottom - pad), font, scale, (90, 90, 90), weight, cv2.LINE_AA)
