"""Matching physical scales: a box is compared with each slide's tiles of the nearest size."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.search.table import Table

# Sizes on the ladder double, so within this ratio no other size is nearer.
SAME_SCALE = 2**0.5 + 0.01


def nearest_scale(
    tiles: Table, runs: NDArray[np.bool_], mpp: NDArray[np.float64], microns: float | None
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Of these runs, those to search, and those that really are at that scale.

    Where the query's or an item's pixel size is unknown, every size is searched.
    """
    if not microns:
        return runs, runs
    chosen = np.flatnonzero(runs)
    items = tiles.items[chosen]
    sizes = tiles.runs["side"][chosen] * mpp[items]
    gaps = np.abs(np.log(np.where(sizes > 0, sizes, microns) / microns))
    least = np.full(len(mpp), np.inf)
    np.minimum.at(least, items, gaps)
    nearest, matching = np.zeros_like(runs), np.zeros_like(runs)
    nearest[chosen] = gaps <= least[items]
    matching[chosen] = gaps <= np.log(SAME_SCALE)
    return nearest, matching
