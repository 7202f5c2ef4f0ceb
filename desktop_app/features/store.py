"""The model folder: downloaded weights and the graphs built from them, shared by all catalogs."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import platformdirs

from desktop_app.features.cards import Card

Precision = Literal["int8", "float16"]
# A ViT is cut after its last texture block, so that tiles do not pay for the rest.
Part = Literal["early", "late"]


def models_folder() -> Path:
    chosen = os.environ.get("SLIDEKIN_MODELS")
    if chosen:
        return Path(chosen).expanduser()
    return platformdirs.user_cache_path("slidekin", appauthor=False) / "models"


def weights_path(card: Card) -> Path:
    if card.revision:
        return models_folder() / f"{card.sha256[:16]}.safetensors"
    return Path(card.source, card.file)


def graph_path(card: Card, part: Part, precision: Precision) -> Path:
    return models_folder() / f"{card.key}-{part}-{precision}.onnx"


@contextmanager
def appearing_whole(path: Path) -> Iterator[Path]:
    """A scratch file that becomes `path` on success, so that no reader ever meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".part-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        draft.replace(path)
