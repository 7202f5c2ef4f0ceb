"""A map of the collection: t-SNE (van der Maaten and Hinton, 2008), with repulsion on a grid."""

import numpy as np

from desktop_app.learning.arrays import TINY, Floats, Ints, sample, shares, unit
from desktop_app.learning.neighbours import nearest_neighbours
from desktop_app.progress import Report, silent

NEIGHBOURS = 12
DIMENSIONS = 96
GRID = 128
# Steps, and how much attraction is exaggerated in them. Ending above 1 keeps clusters apart.
PHASES = ((80, 10.0), (320, 1.3))


def layout(vectors: Floats, report: Report = silent) -> Floats:
    """An x and y between 0 and 1 for each row, the same every time."""
    if len(vectors) < 2:
        return np.full((len(vectors), 2), 0.5, np.float32)
    centred = vectors - vectors.mean(axis=0)
    some = centred[sample(len(centred), 5000)]
    reduced = centred @ np.linalg.eigh(some.T @ some)[1][:, ::-1][:, :DIMENSIONS]
    # Points are complex numbers, which halves the indexing. The jitter parts identical images.
    jitter = np.random.default_rng(0).normal(0, 0.01, (len(vectors), 2))
    start = reduced[:, :2] / (reduced[:, 0].std() + TINY) + jitter
    points = (start[:, 0] + 1j * start[:, 1]).astype(np.complex64)
    if len(points) > 3:
        points = _settle(points, *_attractions(unit(reduced), report), report)
    places = np.column_stack([points.real, points.imag])
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return (places / (2 * np.abs(places).max()) + 0.5).clip(0, 1)


def _attractions(vectors: Floats, report: Report) -> tuple[Ints, Ints, Floats]:
    """Each edge's two ends and its strength, ordered by the first end."""
    from scipy.sparse import csr_array

    size = len(vectors)
    found, cosines = nearest_neighbours(vectors, min(NEIGHBOURS, size // 3), report)
    strengths = shares(np.isfinite(cosines) / np.sqrt(1 + np.arange(found.shape[1]))) / 2 + TINY
    rows = np.repeat(np.arange(size), found.shape[1])
    edges = csr_array((strengths.ravel(), (rows, found.ravel())), (size, size))
    edges = (edges + edges.T).tocoo()
    return edges.row.astype(np.int64), edges.col.astype(np.int64), edges.data


def _settle(
    points: np.ndarray, rows: Ints, others: Ints, strengths: Floats, report: Report
) -> np.ndarray:
    firsts = np.searchsorted(rows, np.arange(len(points)))
    velocity = np.zeros_like(points)
    exaggerations = [factor for steps, factor in PHASES for _ in range(steps)]
    for step, exaggeration in enumerate(exaggerations):
        report("Drawing the map", step, len(exaggerations))
        gaps = points[others] - points[rows]
        pull = np.add.reduceat(gaps * (strengths / (1 + gaps.real**2 + gaps.imag**2)), firsts)
        force = pull + _repulsion(points) / exaggeration
        velocity = 0.85 * velocity + 0.7 * force / np.maximum(np.abs(force), 1)
        points = points + velocity
    return points


def _repulsion(points: np.ndarray) -> np.ndarray:
    """Spread the points on a grid, convolve it with t-SNE's kernel, and read the push back."""
    from scipy.fft import fft2, ifft2

    places = np.stack([points.real, points.imag])
    places -= places.min(axis=1, keepdims=True)
    spacing = np.float32(places.max() / (GRID - 1.001) + TINY)
    (x, y), (right, up) = np.divmod(places / spacing, 1)
    side = 2 * GRID  # padded, since the transform wraps round
    corners = (x * side + y).astype(np.int64) + np.array([[0], [1], [side], [side + 1]])
    parts = np.stack([(1 - right) * (1 - up), (1 - right) * up, right * (1 - up), right * up])
    density = np.bincount(corners.ravel(), parts.ravel(), side**2).astype(np.float32)
    spectrum = fft2(density.reshape(side, side))

    steps = np.fft.fftfreq(side, 1 / side).astype(np.float32) * spacing
    offsets = steps[:, None] + 1j * steps
    kernel = 1 / (1 + offsets.real**2 + offsets.imag**2)
    push = ifft2(spectrum * fft2(offsets * kernel**2)).ravel()
    # By Parseval's theorem, the kernel summed over all pairs. It includes each point with itself.
    total = float((np.abs(spectrum) ** 2 * fft2(kernel).real).sum()) / side**2
    return (push[corners] * parts).sum(axis=0) * (len(points) / max(total - len(points), total / 4))
