"""How each kind of tissue is drawn. Zones are masks that span the canvas at a coarse resolution."""

import cv2
import numpy as np

from desktop_app.library.sample.canvas import CLEAR, Canvas, Dye, Mask, Points, circle, ovals

_DARK_NUCLEUS: Dye = (165, 50, 0)
_CYTOPLASM: Dye = (38, 78, 0)
_COLLAGEN: Dye = (14, 92, 4)
_MUCIN: Dye = (21, 9, 0)
_RED_CELL: Dye = (8, 105, 70)


def draw_stroma(canvas: Canvas, zone: Mask, heading: complex) -> None:
    """Wavy collagen everywhere, as the ground for other tissues, and fibroblasts in `zone`."""
    rng = canvas.rng
    xs = np.arange(canvas.width, dtype=np.float32)
    ys = np.arange(canvas.height, dtype=np.float32)[:, None]
    cos, sin = float(heading.real), float(heading.imag)
    along = xs * cos + ys * sin + 7 * canvas.noise(45)
    # Fibres are the level lines of `across`: they sweep widely, and crimp in bundles.
    across = ys * cos - xs * sin + 34 * canvas.noise(280)
    across += np.sin(along * rng.uniform(0.13, 0.19)) * (2.2 + 1.3 * canvas.noise(70))
    canvas.dyes = cv2.remap(
        _straight_fibres(rng), along, across, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
    )
    centres = canvas.scatter(zone, rng.uniform(38, 54))
    here = canvas.at(across, centres)
    slope = canvas.at(across, centres + 3) - here + 1j * (canvas.at(across, centres + 3j) - here)
    lie = 1j * np.exp(1j * np.angle(slope))
    lengths, widths = rng.uniform(15, 32, len(lie)), rng.uniform(3, 7, len(lie))
    canvas.fill(ovals(centres, lengths * 1.7, widths + 1, lie), _CYTOPLASM, 0.1)
    canvas.fill(ovals(centres, lengths, widths, lie), (135, 50, 0), 0.18)
    _round_cells(canvas, canvas.scatter(zone, 130))


def _straight_fibres(rng: np.random.Generator, side: int = 768) -> np.ndarray:
    def streaks(length: int, width: int) -> np.ndarray:
        coarse = rng.standard_normal((side // width, side // length), np.float32)
        return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)

    bundles = streaks(80, 12) + 0.7 * streaks(40, 4)
    solid = np.clip(bundles * 1.3 + rng.uniform(1.3, 2.1), 0.06, 1)
    density = solid * (1 + 0.1 * bundles + 0.17 * streaks(30, 2))
    return cv2.merge([cv2.convertScaleAbs(density, alpha=amount) for amount in _COLLAGEN])


def draw_vessels(canvas: Canvas, zone: Mask) -> None:
    rng = canvas.rng
    for centre in canvas.scatter(zone, 330):
        radius, heading = rng.uniform(8, 21), canvas.headings(1)
        ring = _wobbly_ring(rng, 0.07)
        ring = (ring.real * rng.uniform(1, 1.9) + 1j * ring.imag) * heading
        canvas.fill(centre + ring * (radius * 1.25 + 3), (24, 100, 4))
        canvas.fill(centre + ring * radius, (1, 6, 0))
        count = int(radius**2 / 13)
        cells = centre + rng.choice(ring, count) * (radius - 4) * np.sqrt(rng.random(count))
        discs = ovals(cells, 11, rng.uniform(5, 11, count), canvas.headings(count))
        canvas.fill(discs, _RED_CELL, 0.22)
        lining = rng.choice(len(ring), int(radius / 4), replace=False)
        nuclei = ovals(centre + ring[lining] * (radius + 1), 15, 5, _tangents(ring)[lining])
        canvas.fill(nuclei, _DARK_NUCLEUS, 0.15)


def draw_lymphocytes(canvas: Canvas, zone: Mask) -> None:
    """Sheets of small dark cells that thin out into their surroundings."""
    rng = canvas.rng
    density = cv2.GaussianBlur(zone.astype(np.float32), (0, 0), 3)
    canvas.wash(density * 0.75, (26, 42, 0))
    centres = canvas.lattice(rng.uniform(13, 15), 0.23)
    _round_cells(canvas, centres[rng.random(len(centres)) < canvas.at(density, centres) * 0.93])
    _open_cells(canvas, canvas.scatter(zone, 75), 17)


def _round_cells(canvas: Canvas, centres: Points) -> None:
    sizes = canvas.rng.normal(10.8, 1.2, len(centres))
    widths = sizes * canvas.rng.uniform(0.75, 1, len(centres))
    canvas.fill(ovals(centres, sizes, widths, canvas.headings(len(centres))), (150, 50, 0), 0.18)


def _open_cells(canvas: Canvas, centres: Points, size: float) -> None:
    sizes, headings = (
        size * canvas.rng.uniform(0.8, 1.2, len(centres)),
        canvas.headings(len(centres)),
    )
    canvas.fill(ovals(centres, sizes * 1.6, sizes * 1.2, headings), (26, 66, 0), 0.15)
    nuclei = ovals(centres, sizes, sizes * 0.72, headings)
    canvas.fill(nuclei, (72, 40, 0), 0.2)
    canvas.stroke(nuclei, (135, 45, 0))
    canvas.fill(ovals(centres + headings, 3, 3, headings), _DARK_NUCLEUS)


def draw_fat(canvas: Canvas, zone: Mask) -> None:
    """Empty, rounded Voronoi cells, with the ground showing between them as membranes."""
    rng = canvas.rng
    spacing = rng.uniform(82, 112)
    seeds = canvas.lattice(spacing, 0.38)
    seeds = seeds[rng.random(len(seeds)) < 0.92]
    margin = int(3 * spacing)
    plane = cv2.Subdiv2D((-margin, -margin, canvas.width + 2 * margin, canvas.height + 2 * margin))
    plane.insert([(seed.real, seed.imag) for seed in seeds])
    core = cv2.erode(zone.astype(np.uint8), np.ones((13, 13)))
    canvas.wash(cv2.blur(core.astype(np.float32), (5, 5)) * 0.7, (24, 88, 0))
    nuclei = []
    for facet in plane.getVoronoiFacetList([])[0]:
        outline = np.asarray(facet) @ np.array([1, 1j])
        centre = outline.mean(keepdims=True)
        if abs(outline - centre).max() > 1.5 * spacing or not canvas.at(zone, centre)[0]:
            continue
        for cut in rng.uniform(0.1, 0.24), 0.25, 0.25:
            step = (np.roll(outline, -1) - outline) * cut
            outline = np.column_stack([outline + step, np.roll(outline, -1) - step]).ravel()
        outline -= (outline - centre) / abs(outline - centre) * rng.uniform(1, 2.2)
        canvas.fill(outline, CLEAR)
        if rng.random() < 0.55:
            i = rng.integers(len(outline))
            nuclei.append((outline[i], _tangents(outline)[i]))
    places, lie = np.array(nuclei, complex).reshape(-1, 2).T
    canvas.fill(ovals(places, rng.uniform(12, 20, len(lie)), 5.5, lie), _DARK_NUCLEUS, 0.15)


def draw_glands(canvas: Canvas, zone: Mask, glass: Mask) -> None:
    """Colonic crypts, cut across or obliquely, in a cellular lamina propria."""
    rng = canvas.rng
    canvas.wash(cv2.blur(zone.astype(np.float32), (5, 5)) * 0.5, (26, 58, 0))
    _open_cells(canvas, canvas.scatter(zone, 34), 12)
    _round_cells(canvas, canvas.scatter(zone, rng.uniform(22, 32)))
    spacing, goblet_share = rng.uniform(145, 175), rng.uniform(0.6, 0.98)
    axes = canvas.headings(1) * np.array([rng.uniform(1.03, 1.45), 1j])
    room = zone & ~cv2.dilate(glass.astype(np.uint8), np.ones((27, 27))).astype(bool)
    centres = canvas.lattice(spacing, 0.08, axes)
    middle = complex(canvas.width, canvas.height) / 2
    offsets = centres - middle
    in_sight = (abs(offsets.real) < middle.real + 100) & (abs(offsets.imag) < middle.imag + 100)
    for centre in centres[in_sight & canvas.at(room, centres)]:
        ring = _wobbly_ring(rng, 0.03) * spacing * rng.uniform(0.35, 0.44)
        _crypt(canvas, centre, ring.real * axes[0] + ring.imag * axes[1], goblet_share)


def _crypt(canvas: Canvas, centre: complex, ring: Points, goblet_share: float) -> None:
    rng = canvas.rng
    perimeter = abs(ring - np.roll(ring, 1)).sum()

    def spokes(count: float) -> tuple[Points, Points]:
        """Places round the basement membrane, from the centre, and their outward directions."""
        n = int(count)
        steps = (np.arange(n) + rng.uniform(-0.25, 0.25, n) + rng.random()) * len(ring) / n
        places = np.interp(steps, np.arange(len(ring)), ring, period=len(ring))
        return places, places / abs(places)

    canvas.fill(centre + ring * 1.07, (20, 66, 0), 0.15)
    retraction = np.roll(ring, rng.integers(len(ring)))[: rng.integers(4, 24)]
    canvas.stroke(centre + retraction * 1.04, (7, 26, 0), 2, closed=False)
    sheath = rng.choice(len(ring), 6, replace=False)
    canvas.fill(ovals(centre + ring[sheath] * 1.1, 19, 4, _tangents(ring)[sheath]), _DARK_NUCLEUS)
    canvas.fill(centre + ring, (54, 76, 0), 0.06)
    canvas.fill(centre + ring * 0.76, _CYTOPLASM, 0.06)
    lumen = rng.uniform(0.12, 0.27)

    places, outward = spokes(perimeter / 10)
    canvas.stroke(centre + np.outer(places, [lumen, 0.98]), (26, 52, 0), closed=False)
    lengths = rng.uniform(12, 19, len(places))
    basal = centre + places - outward * (lengths / 2 + rng.uniform(1.5, 6, len(places)))
    tilt = np.exp(1j * rng.normal(0, 0.16, len(places)))
    nuclei = ovals(basal, lengths, rng.uniform(6, 9, len(places)), outward * tilt)
    canvas.fill(nuclei, (112, 48, 0), 0.24)
    canvas.stroke(nuclei, (148, 50, 0))

    # The cut passes through the wide cups of some goblet cells and the necks of others.
    for pitch, depth, length, width in (36, lumen + 0.17, 0.36, 14), (30, 0.56, 0.36, 19):
        places, outward = spokes(perimeter / pitch)
        kept = rng.random(len(places)) < goblet_share
        places, outward = places[kept], outward[kept]
        sizes = rng.uniform(0.65, 1.2, len(places))
        centres = centre + places * rng.normal(depth, 0.045, len(places))
        cups = ovals(centres, abs(places) * length * sizes, width * sizes, outward)
        canvas.fill(cups, _MUCIN, 0.28)
        canvas.stroke(cups, (46, 62, 0))

    opening = centre + ring * lumen * abs(_wobbly_ring(rng, 0.09))
    canvas.fill(opening, (3, 3, 0), 0.6)
    canvas.stroke(opening, (32, 84, 0), 2)


def draw_edges(canvas: Canvas, glass: Mask, mucosa: Mask) -> None:
    """Clears the glass, and lines the tissue: with columnar cells over mucosa, else with serosa."""
    rng = canvas.rng
    contours, _ = cv2.findContours(
        (~glass).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    steps = max(contours, key=len)[:, 0] @ np.array([1, 1j]) * canvas.width / glass.shape[1]
    edge = np.mean([np.roll(steps, shift) for shift in range(-4, 5)], axis=0)
    frame = np.array([0, canvas.width, complex(canvas.width, canvas.height), 1j * canvas.height, 0])
    canvas.fill(np.concatenate([frame, edge, edge[:1]]), CLEAR)
    inward = -1j * _tangents(edge)
    lined = canvas.at(mucosa, edge + 30 * inward)
    canvas.fill(ovals((edge + 26 * inward)[lined], 56, 20, inward[lined]), _CYTOPLASM, 0.1)
    canvas.stroke(edge, (26, 86, 0), 6)
    edge, inward = edge[lined], inward[lined]
    basal = edge + rng.uniform(35, 42, len(edge)) * inward
    canvas.fill(ovals(basal, rng.uniform(14, 21, len(edge)), 7, inward), (135, 50, 0), 0.2)
    goblet = rng.random(len(edge)) < 0.15
    canvas.fill(ovals((edge + 11 * inward)[goblet], 27, 16, inward[goblet]), _MUCIN, 0.25)


def _wobbly_ring(rng: np.random.Generator, wobble: float) -> Points:
    ring = circle(48)
    waves = np.arange(2, 6)
    weights = rng.normal(0, wobble, (4, 2)) @ np.array([1, 1j]) * 2 / waves
    return ring * (1 + (ring[:, None] ** waves @ weights).real)


def _tangents(outline: Points) -> Points:
    return np.exp(1j * np.angle(np.roll(outline, -1) - np.roll(outline, 1)))
