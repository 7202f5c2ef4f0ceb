"""What encoding runs on."""

import os

from desktop_app.features.cards import Card


def device_name() -> str:
    return "CPU"


def worker_count(card: Card) -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
