"""Every row's nearest other rows, in time that grows little faster than their number."""

import numpy as np

from desktop_app.learning.arrays import Floats, Ints, blocks, largest, members, sample
from desktop_app.learning.space import spherical_means
from desktop_app.progress import Report, silent

EXACT_BELOW = 6000
CELL_ROWS = 300
CELLS_SEARCHED = 4


def nearest_neighbours(vectors: Floats, most: int, report: Report = silent) -> tuple[Ints, Floats]:
    """Positions and cosines, nearest first. Where too few are found, cosines are -inf.

    In a large set, a row is compared only with the rows of the k-means cells nearest to it.
    """
    size = len(vectors)
    if size < EXACT_BELOW:
        cells = np.zeros((size, 1), np.int64)
    else:
        means = spherical_means(vectors[sample(size, size // 5)], size // CELL_ROWS)
        cells = np.vstack(
            [largest(vectors[block] @ means.T, CELLS_SEARCHED) for block in blocks(size, 4096)]
        )
    found = np.zeros((cells.size, most), np.int64)
    cosines = np.full((cells.size, most), -np.inf, np.float32)
    done = 0
    for visits in members(cells.ravel()):
        visitors, turn = np.divmod(visits, cells.shape[1])
        residents = visitors[turn == 0]
        for block in blocks(len(visits), 1024):
            report("Comparing images", done + block.start, cells.size)
            alike = vectors[visitors[block]] @ vectors[residents].T
            alike[visitors[block, None] == residents] = -np.inf
            top = largest(alike, most)
            found[visits[block], : top.shape[1]] = residents[top]
            cosines[visits[block], : top.shape[1]] = np.take_along_axis(alike, top, axis=1)
        done += len(visits)
    found, cosines = found.reshape(size, -1), cosines.reshape(size, -1)
    top = largest(cosines, most)
    return np.take_along_axis(found, top, axis=1), np.take_along_axis(cosines, top, axis=1)
