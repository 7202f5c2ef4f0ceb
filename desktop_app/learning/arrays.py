"""The array types that learning passes around, and how its results are saved."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, Self, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from desktop_app.vectors import Views

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Labels = NDArray[np.int8]  # rows x tags: 1 tagged, -1 rejected, 0 nothing said

TINY = 1e-12


def unit(rows: NDArray[Any]) -> Floats:
    """Rows scaled to length 1. A row of zeros stays so."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return (rows / np.maximum(lengths, TINY)).astype(np.float32, copy=False)


def shares(rows: NDArray[Any]) -> Floats:
    """Non-negative rows scaled to sum to 1. A row of zeros stays so."""
    rows = rows.astype(np.float32, copy=False)
    return rows / np.maximum(rows.sum(axis=-1, keepdims=True), TINY)


def count(views: Views) -> int:
    return len(next(iter(views.values()))) if views else 0


def join(views: Views, weights: Mapping[str, float]) -> Floats:
    """One vector a row, whose inner products are the weighted mean of the views' cosines."""
    return np.hstack([views[name] * weight**0.5 for name, weight in weights.items() if weight])


def blocks(length: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))


def sample(length: int, most: int, seed: int = 0) -> Ints:
    """Up to `most` positions, in order, the same every time."""
    if length <= most:
        return np.arange(length)
    return np.sort(np.random.default_rng(seed).choice(length, most, replace=False))


def largest(scores: NDArray[Any], most: int) -> Ints:
    """Positions of the largest values along the last axis, largest first."""
    if most >= scores.shape[-1]:
        return np.argsort(-scores, axis=-1, kind="stable")
    top = np.argpartition(scores, -most, axis=-1)[..., -most:]
    order = np.argsort(-np.take_along_axis(scores, top, axis=-1), axis=-1, kind="stable")
    return np.take_along_axis(top, order, axis=-1)


def members(groups: Ints) -> Iterator[Ints]:
    """The positions that hold each value, a value at a time."""
    order = np.argsort(groups, kind="stable")
    return iter(np.split(order, np.flatnonzero(np.diff(groups[order])) + 1))


def locate(wanted: Ints, among: Ints) -> Ints:
    """Where each wanted id stands among the others, or -1."""
    if not len(among):
        return np.full(len(wanted), -1)
    order = np.argsort(among, kind="stable")
    found = order[np.searchsorted(among, wanted, sorter=order).clip(max=len(among) - 1)]
    return np.where(among[found] == wanted, found, -1)


def rearranged(array: NDArray[Any], positions: Ints, axis: int, fill: float = 0) -> NDArray[Any]:
    """A copy with the given positions along an axis, and `fill` where a position is -1."""
    if not array.shape[axis]:
        shape = (*array.shape[:axis], len(positions), *array.shape[axis + 1 :])
        return np.full(shape, fill, array.dtype)
    if np.array_equal(positions, np.arange(array.shape[axis])):
        return array.copy()
    result = array.take(positions, axis=axis)
    np.moveaxis(result, axis, 0)[positions < 0] = fill
    return result


class Storable:
    """A dataclass of arrays, plain values, dicts and other such classes, fit for `np.savez`."""

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return dict(_flatten(self, ""))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return _restore(cls, arrays, "")


def _flatten(value: Any, path: str) -> Iterator[tuple[str, NDArray[Any]]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(getattr(value, field.name), f"{path}.{field.name}")
    elif isinstance(value, dict):
        yield path, np.array(list(value), dtype=str)
        for name, item in value.items():
            yield from _flatten(item, f"{path}.{name}")
    else:
        yield path, np.asarray(value)


def _restore(kind: Any, arrays: Mapping[str, NDArray[Any]], path: str) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        names = [field.name for field in fields(kind)]
        return kind(**{name: _restore(hints[name], arrays, f"{path}.{name}") for name in names})
    if get_origin(kind) is dict:
        item = get_args(kind)[1]
        return {name: _restore(item, arrays, f"{path}.{name}") for name in arrays[path].tolist()}
    return arrays[path].item() if kind in (bool, int, float, str) else arrays[path]
