"""Named arrays in one file. No pickles, so opening one runs no code."""

import io
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from desktop_app.files import replacing

T = TypeVar("T")
Arrays = Mapping[str, NDArray[Any]]

# NumPy reads each header with `ast`, which in Python 3.11 fails if two threads are in it at once.
_loading = threading.Lock()


def save(path: Path, arrays: Arrays) -> None:
    with replacing(path) as draft:
        np.savez(draft, allow_pickle=False, **arrays)


def load(path: Path, restore: Callable[[Arrays], T]) -> T | None:
    """None for a file that is absent or damaged: whatever was in it can be worked out again."""
    try:
        with _loading:
            return restore(np.load(io.BytesIO(path.read_bytes())))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None
