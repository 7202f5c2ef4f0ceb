"""Getting an encoder ready: the one download, and the graphs that are built from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from desktop_app.errors import NotSetUp, SlidekinError
from desktop_app.features.cards import Card, file_sha256
from desktop_app.features.devices import verdict_path
from desktop_app.features.store import PARTS, Precision, graph_path, models_folder, weights_path
from desktop_app.files import holding_lock, replacing
from desktop_app.progress import Report, silent


def is_ready(card: Card) -> bool:
    """Whether the card can be loaded without `prepare`."""
    return card.kind != "vit" or all(graph_path(card, part).is_file() for part in PARTS)


def needs_download(card: Card) -> bool:
    return not is_ready(card) and bool(card.revision) and not _has_weights(card)


def prepare(card: Card, report: Report = silent) -> None:
    """Fetch and build whatever is missing, and try any accelerator that has not been tried."""
    if is_ready(card) and not _untried_accelerators(card):
        return
    try:
        with _sole_writer(card, report):
            if not is_ready(card):
                build_graphs(card, "int8", report)
            _choose_device(card, report)
    except OSError as error:
        # A read-only model folder leaves no room for a trial, but the CPU needs none.
        if not is_ready(card):
            raise NotSetUp(
                f"Could not set up {card.title} in {models_folder()}: {error.strerror}.",
                "Set SLIDEKIN_MODELS to another folder, or use --encoder dct, which needs none.",
            ) from error


def build_graphs(card: Card, precision: Precision, report: Report = silent) -> None:
    weights = _checked_weights(card, report)
    stage = f"Preparing {card.title}"
    report(stage, 0, len(PARTS))

    from desktop_app.features.vit_graph import build_graph
    from desktop_app.features.vit_weights import read_vit

    vit = read_vit(weights, card)
    for done, part in enumerate(PARTS, 1):
        with _publishing(graph_path(card, part, precision)) as draft:
            draft.write_bytes(build_graph(vit, card, part, precision).SerializeToString())
        report(stage, done, len(PARTS))


def _has_weights(card: Card) -> bool:
    try:
        return file_sha256(weights_path(card)) == card.sha256
    except OSError:
        return False


def _checked_weights(card: Card, report: Report) -> Path:
    path = weights_path(card)
    if _has_weights(card):
        return path
    if not card.revision:
        raise SlidekinError(f"The weights {path} have changed or gone. Choose the encoder again.")
    from desktop_app.features import hub

    with _publishing(path) as draft:
        hub.download_weights(card, draft, report)
    return path


def _untried_accelerators(card: Card) -> list[str]:
    if card.kind != "vit" or not weights_path(card).is_file():
        return []
    from desktop_app.features import runtime

    offered = [name for name in runtime.ACCELERATORS if name in runtime.offered_providers()]
    # A trial builds graphs from the weights, and is no reason to download them again.
    return offered if offered and not verdict_path(card).exists() and _has_weights(card) else []


def _choose_device(card: Card, report: Report) -> None:
    providers = _untried_accelerators(card)
    if not providers:
        return
    from desktop_app.features.trial import passes_trial

    if not all(graph_path(card, part, "float16").is_file() for part in PARTS):
        build_graphs(card, "float16", report)
    report("Trying the graphics processor", 0, 0)
    # Written first, so that a driver which brings the process down does so only once.
    verdict_path(card).touch()
    with _publishing(verdict_path(card)) as draft:
        draft.write_text(
            next((name for name in providers if passes_trial(card, name)), ""), "utf-8"
        )


@contextmanager
def _sole_writer(card: Card, report: Report) -> Iterator[None]:
    folder = models_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with holding_lock(folder / "writing.lock", f"Waiting to set up {card.title}", report):
        for abandoned in folder.glob(".draft-*"):
            abandoned.unlink(missing_ok=True)
        yield


@contextmanager
def _publishing(path: Path) -> Iterator[Path]:
    """A model holds nothing private, and other users may share the folder."""
    with replacing(path) as draft:
        yield draft
        draft.chmod(0o644)
