"""Vectors by view, and their 8-bit form."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# One matrix for each way of looking at the same pictures, with a row for each picture.
Views = dict[str, NDArray[np.float32]]


def to_bytes(rows: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Codes, and the scale of each row."""
    scales = np.maximum(np.abs(rows).max(axis=1, initial=0), 1e-12).astype(np.float32) / 127
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def from_bytes(codes: NDArray[np.int8], scales: NDArray[np.float32]) -> NDArray[np.float32]:
    rows = codes.astype(np.float32)
    rows *= scales[:, None]
    return rows


def stacked(parts: Sequence[Views]) -> Views:
    """Each view's rows, from those parts that have the view."""
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: np.concatenate([p[name] for p in parts if name in p]) for name in names}


def taken(views: Views, rows: Any) -> Views:
    return {name: view[rows] for name, view in views.items()}


def averaged(views: Views) -> Views:
    return {name: view.mean(axis=0, keepdims=True) for name, view in views.items()}
