"""Getting an encoder ready: the one download, and the graphs that are built from it."""

from pathlib import Path

from desktop_app.errors import SlidekinError
from desktop_app.features.cards import Card, file_sha256
from desktop_app.features.store import (
    Part,
    appearing_whole,
    graph_path,
    models_folder,
    weights_path,
)
from desktop_app.progress import Report, silent

PARTS: tuple[Part, ...] = ("early", "late")


def is_ready(card: Card) -> bool:
    """Whether `prepare` has nothing left to do."""
    return card.kind != "vit" or all(graph_path(card, part, "int8").is_file() for part in PARTS)


def prepare(card: Card, report: Report = silent) -> None:
    if is_ready(card):
        return
    try:
        _build(card, _checked_weights(card, report), report)
    except OSError as error:
        raise SlidekinError(
            f"Could not set up {card.title} in {models_folder()}: {error.strerror}. "
            "Set SLIDEKIN_MODELS to another folder, or use --encoder dct, which needs no model."
        ) from error


def _checked_weights(card: Card, report: Report) -> Path:
    path = weights_path(card)
    if path.is_file() and file_sha256(path) == card.sha256:
        return path
    from desktop_app.features import hub

    with appearing_whole(path) as draft:
        hub.download_weights(card, draft, report)
    return path


def _build(card: Card, weights: Path, report: Report) -> None:
    from desktop_app.features.vit_graph import build_graph
    from desktop_app.features.vit_weights import read_vit

    stage = f"Preparing {card.title}"
    report(stage, 0, len(PARTS))
    vit = read_vit(weights, card)
    for done, part in enumerate(PARTS, 1):
        with appearing_whole(graph_path(card, part, "int8")) as draft:
            draft.write_bytes(build_graph(vit, card, part, "int8").SerializeToString())
        report(stage, done, len(PARTS))
