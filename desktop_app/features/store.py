"""The model folder: downloaded weights and the graphs built from them, shared by all catalogs."""

import os
from pathlib import Path
from typing import Literal

import platformdirs

from desktop_app.bundled import MODELS
from desktop_app.features.cards import Card

Precision = Literal["int8", "float16"]
# A ViT is cut after its last texture block, so that tiles do not pay for the rest.
Part = Literal["early", "late"]
PARTS: tuple[Part, ...] = ("early", "late")
# The pictures that a float16 graph takes in one call. An int8 graph takes one.
ACCELERATOR_BATCH = 16


def models_folder() -> Path:
    chosen = os.environ.get("SLIDEKIN_MODELS")
    if chosen:
        return Path(chosen).expanduser()
    return platformdirs.user_cache_path("slidekin", appauthor=False) / "models"


def weights_path(card: Card) -> Path:
    if card.revision:
        return _stored(f"{card.sha256[:16]}.safetensors")
    return Path(card.source, card.file)


def graph_path(card: Card, part: Part, precision: Precision = "int8") -> Path:
    return _stored(f"{card.key}-{part}-{precision}.onnx")


def _stored(name: str) -> Path:
    """A packaged application brings the default model with it, beside the cards."""
    return MODELS / name if (MODELS / name).is_file() else models_folder() / name
