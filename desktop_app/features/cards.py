"""A card names an encoder: everything that decides its vectors, and where it comes from."""

import hashlib
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from desktop_app.bundled import MODELS
from desktop_app.errors import SlidekinError

ViewKind = Literal["embedding", "histogram"]

# Part of every key. Raise it when a change to the code makes new vectors unlike stored ones.
RECIPE = 1


@dataclass(frozen=True)
class Card:
    # What `find_card` takes to give this card again.
    name: str
    title: str
    kind: Literal["vit", "onnx", "dct"]
    # Pictures are scaled to a square of this many pixels.
    side: int
    licence: str = "not stated"

    # A hub id, with its revision, or a folder on this computer, with none.
    source: str = ""
    revision: str = ""
    file: str = ""
    # Of the weights, or of the vocabulary.
    sha256: str = ""
    download_bytes: int = 0

    mean: tuple[float, ...] = (0.0, 0.0, 0.0)
    std: tuple[float, ...] = (1.0, 1.0, 1.0)

    # The shape of a ViT. Blocks count from 1.
    depth: int = 0
    width: int = 0
    heads: int = 0
    epsilon: float = 1e-6
    activation: str = "gelu"
    texture_blocks: tuple[int, ...] = ()
    # How its makers resample the position embedding, where `side` is not the trained size.
    antialias: bool = False

    # The outputs of an ONNX file that give the two views.
    texture_output: str = ""
    object_output: str = ""

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        frozen: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in fields.items()
        }
        return cls(**frozen)

    @property
    def key(self) -> str:
        """Safe in a file name, and equal for two cards only if their vectors can be compared."""
        deciding = (
            *(RECIPE, self.sha256, self.side, self.mean, self.std),
            *(self.heads, self.epsilon, self.activation, self.texture_blocks, self.antialias),
            *(self.texture_output, self.object_output),
        )
        return f"{self.kind}-{hashlib.sha256(repr(deciding).encode()).hexdigest()[:12]}"

    @property
    def views(self) -> dict[str, ViewKind]:
        """What a whole image gets. A histogram comes as the square roots of its shares."""
        if self.kind == "dct":
            return {"words": "histogram", "colour": "histogram"}
        if self.kind == "onnx" and not self.object_output:
            return {"texture": "embedding", "colour": "histogram"}
        return {"texture": "embedding", "object": "embedding", "colour": "histogram"}

    @property
    def tile_views(self) -> dict[str, ViewKind]:
        return {view: kind for view, kind in self.views.items() if view != "object"}

    @property
    def needs_vocabulary(self) -> bool:
        """True until `with_vocabulary` has supplied one."""
        return self.kind == "dct" and not self.file

    def with_vocabulary(self, path: Path) -> Self:
        path = Path(path).absolute()
        try:
            sha256 = file_sha256(path)
        except OSError as error:
            raise SlidekinError(f"Cannot read the vocabulary {path}: {error.strerror}.") from error
        return replace(self, source=str(path.parent), file=path.name, sha256=sha256)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def built_in_cards() -> dict[str, Card]:
    return {
        path.stem: Card.from_fields({"name": path.stem, **tomllib.loads(path.read_text("utf-8"))})
        for path in sorted(MODELS.glob("*.toml"))
    }


def find_card(name: str) -> Card:
    """A built-in name, a folder or file on this computer, or a hub id.

    Only a hub id that this computer has never seen needs the network.
    """
    name = name.strip()
    for card in built_in_cards().values():
        if name and name.casefold() in (card.name, card.source):
            return card
    from desktop_app.features.own_cards import find_own_card

    return find_own_card(name)


def unsupported(name: str, reason: str) -> SlidekinError:
    return SlidekinError(
        f"{name} is not supported as an encoder: {reason}. "
        "Use a standard ViT in safetensors, or an ONNX file with a card."
    )
