"""What encoding runs on, and how many processes should share it."""

import hashlib
import os
import platform
from pathlib import Path

from desktop_app.features.cards import Card, find_card
from desktop_app.features.store import (
    ACCELERATOR_BATCH,
    PARTS,
    graph_path,
    models_folder,
    weights_path,
)

# What a worker needs for Python, its libraries and a decoded photo, before any model.
WORKER_BYTES = 300_000_000
# Enough to keep an accelerator fed. Each one holds a copy of the model in its memory.
ACCELERATOR_WORKERS = 4
# Python refuses a larger pool of processes on Windows.
_MOST_WORKERS = 61


def verdict_path(card: Card) -> Path:
    """Names the provider that passed its trial here, or is empty if none did.

    A model folder may be copied or shared, so a verdict is for one computer and one runtime.
    """
    from desktop_app.features import runtime

    setup = repr((platform.node(), runtime.VERSION, runtime.offered_providers()))
    return models_folder() / f"{card.key}-{hashlib.sha256(setup.encode()).hexdigest()[:8]}.device"


def chosen_provider(card: Card) -> str | None:
    if not graph_path(card, "early", "float16").is_file():
        return None
    verdict = verdict_path(card)
    return (verdict.read_text("utf-8") or None) if verdict.is_file() else None


def device_name(card: Card | None = None) -> str:
    """Where the card, or else the default one, encodes once it has been prepared."""
    provider = chosen_provider(card or find_card("dinov2"))
    if provider is None:
        return "CPU"
    from desktop_app.features.runtime import ACCELERATORS

    return ACCELERATORS.get(provider, "CPU")


def batch_size(card: Card) -> int:
    """How many pictures `encode` should be given at once to run at full speed."""
    return ACCELERATOR_BATCH if chosen_provider(card) else 1


def worker_count(card: Card) -> int:
    return (
        min(cpu_workers(card), ACCELERATOR_WORKERS) if chosen_provider(card) else cpu_workers(card)
    )


def cpu_workers(card: Card) -> int:
    """One for each core that this process may use, as far as half of the memory goes."""
    import psutil

    files = (
        [graph_path(card, part) for part in PARTS] if card.kind == "vit" else [weights_path(card)]
    )
    # ONNX Runtime holds the weights twice while it lays them out for the processor.
    each = WORKER_BYTES + 2 * sum(path.stat().st_size for path in files if path.is_file())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, _MOST_WORKERS, psutil.virtual_memory().total // 2 // each))
