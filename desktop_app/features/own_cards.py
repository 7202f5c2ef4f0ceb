"""Cards for the user's own encoder: a hub id, a folder with a ViT, or an ONNX file with a card.

Each is remembered in the model folder. That pins a hub model to the revision first seen, and saves
hashing a gigabyte of weights at every start.
"""

import hashlib
import json
import os
import re
import tomllib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.errors import SlidekinError
from desktop_app.features.cards import Card, file_sha256, unsupported
from desktop_app.features.store import models_folder
from desktop_app.features.vit_configs import Fields, describe_vit, normalisation
from desktop_app.files import replacing

if TYPE_CHECKING:
    from desktop_app.features.hub import Repository

WEIGHTS = "model.safetensors"
_HUB_ID = re.compile(r"(?:https://huggingface\.co/|hf[-_]hub:)?(\w[\w.-]*/\w[\w.-]*)/?", re.ASCII)
_ONNX_REQUIRED = {"side", "mean", "std", "texture_output"}
_ONNX_TEXTS = {"title", "licence", "texture_output", "object_output"}
LARGEST_ONNX_SIDE = 2048


def find_own_card(name: str) -> Card:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
    try:
        if name and path.exists():
            return _local_card(path.resolve())
    except OSError as error:
        raise SlidekinError(f"Cannot read {error.filename or name}: {error.strerror}.") from error
    hub_id = _HUB_ID.fullmatch(name)
    # A model whose drive is unplugged still works from the graphs that were built from it.
    if card := _recall(hub_id[1] if hub_id else name):
        return card
    # The name of a file, or of something in a folder that is here, is a mistyped path, and is
    # nobody else's business.
    if hub_id and path.suffix not in (".onnx", ".safetensors") and not path.parent.is_dir():
        return _remember(_hub_card(hub_id[1]))
    raise SlidekinError(
        f"There is no encoder, folder or file called “{name}”. "
        "Give dinov2, dct, a hub id such as google/vit-base-patch16-224, or a model's folder."
    )


def _hub_card(repo: str) -> Card:
    from desktop_app.features.hub import Repository

    files = Repository(repo)
    fields = _vit_fields(repo, files)
    sha256, size = files.identify(WEIGHTS) or ("", 0)
    source = {"source": repo, "revision": files.revision, "download_bytes": size}
    return Card.from_fields({**fields, **source, "title": repo, "sha256": sha256})


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def has(self, file: str) -> bool:
        return (self._path / file).is_file()

    def read(self, file: str) -> bytes:
        return (self._path / file).read_bytes()


def _vit_fields(name: str, files: "Repository | _Folder") -> Fields:
    if not files.has("config.json"):
        raise unsupported(name, "it has no config.json")
    configs = (file for file in ("config.json", "preprocessor_config.json") if files.has(file))
    fields = describe_vit(name, *map(files.read, configs))
    if files.has(WEIGHTS):
        return {**fields, "name": name, "kind": "vit", "file": WEIGHTS}
    if files.has("pytorch_model.bin"):
        raise unsupported(name, "its weights are only in a pickle, which can run code when opened")
    if files.has(f"{WEIGHTS}.index.json"):
        raise unsupported(name, f"its weights are in several files, not in one {WEIGHTS}")
    raise unsupported(name, f"it has no {WEIGHTS}")


def _local_card(path: Path) -> Card:
    if path.is_file() and path.suffix in (".onnx", ".toml"):
        return _onnx_card(path.with_suffix(".onnx"))
    if path.is_file() and path.name not in (WEIGHTS, "config.json"):
        raise unsupported(str(path), "it is neither an ONNX file nor a model's folder")
    folder = path if path.is_dir() else path.parent
    graphs = [graph for graph in folder.glob("*.onnx") if not graph.name.startswith(".")]
    if len(graphs) == 1 and not (folder / WEIGHTS).is_file():
        return _onnx_card(graphs[0])
    fields = _vit_fields(str(folder), _Folder(folder))
    return _hashed({**fields, "title": folder.name, "source": str(folder)}, [folder / WEIGHTS])


def _onnx_card(graph: Path) -> Card:
    path = graph.with_suffix(".toml")
    if not path.is_file():
        raise SlidekinError(
            f"{graph} needs a card, {path.name}, beside it, giving its side, mean, std and "
            "texture_output."
        )
    try:
        given = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise SlidekinError(f"{path} is not TOML in UTF-8: {error}.") from error
    if unknown := given.keys() - _ONNX_REQUIRED - _ONNX_TEXTS:
        raise SlidekinError(f"{path} has a setting that cards do not have: {min(unknown)}.")
    if missing := _ONNX_REQUIRED - given.keys():
        raise SlidekinError(f"{path} does not give {', '.join(sorted(missing))}.")
    if not isinstance(given["side"], int) or not 8 <= given["side"] <= LARGEST_ONNX_SIDE:
        raise SlidekinError(f"In {path}, side must be a whole number, 8 to {LARGEST_ONNX_SIDE}.")
    for setting in sorted(_ONNX_TEXTS & given.keys()):
        if not given[setting] or not isinstance(given[setting], str):
            raise SlidekinError(f"In {path}, {setting} must be text in quotation marks.")
    try:
        given |= normalisation(given["mean"], given["std"])
    except (ValueError, TypeError) as error:
        raise SlidekinError(f"In {path}, mean and std need three numbers, std above 0.") from error
    place = {"name": str(graph), "kind": "onnx", "source": str(graph.parent), "file": graph.name}
    # Exporters put the weights of a large graph in a second file.
    beside = [graph.with_name(graph.name + ending) for ending in (".data", "_data")]
    return _hashed({"title": graph.stem, **given, **place}, [graph, *filter(Path.is_file, beside)])


def _hashed(fields: Fields, files: list[Path]) -> Card:
    stamp = repr((fields, [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]))
    if card := _recall(fields["name"], stamp):
        return card
    card = Card.from_fields({**fields, "sha256": "".join(map(file_sha256, files))})
    if card.kind == "onnx":
        _try_out(card)
    return _remember(card, stamp)


def _try_out(card: Card) -> None:
    """A graph that does not match its card is refused now, and not once for every image."""
    import numpy as np

    from desktop_app.features.encoder import load_encoder

    load_encoder(card).encode([np.full((card.side, card.side, 3), 128, np.uint8)], whole=True)


def _record_path(name: str) -> Path:
    return models_folder() / f"card-{hashlib.sha256(ascii(name).encode()).hexdigest()[:16]}.json"


def _recall(name: str, stamp: str | None = None) -> Card | None:
    try:
        record = json.loads(_record_path(name).read_bytes())
    except (OSError, ValueError):
        return None
    return Card.from_fields(record["card"]) if stamp in (None, record["stamp"]) else None


def _remember(card: Card, stamp: str = "") -> Card:
    # A model folder that cannot be written is reported by `prepare`, if it matters.
    with suppress(OSError), replacing(_record_path(card.name)) as draft:
        draft.write_text(json.dumps({"stamp": stamp, "card": asdict(card)}, indent=1), "utf-8")
        draft.chmod(0o644)
    return card
