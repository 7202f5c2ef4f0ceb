"""Python's cycle collector, kept to the main thread.

Left alone it runs in whichever thread allocates. If that destroys a Qt object in a worker, the
worker can hold Qt's signal lock and want the GIL, while the main thread does the opposite.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_EVERY_MS = 250


def collect_on_main_thread(owner: QObject) -> None:
    gc.disable()
    timer = QTimer(owner, interval=_EVERY_MS)
    timer.timeout.connect(_collect_if_due)
    timer.start()


def _collect_if_due() -> None:
    counts, thresholds = gc.get_count(), gc.get_threshold()
    if counts[0] > thresholds[0]:
        gc.collect(max(age for age in range(3) if counts[age] > thresholds[age]))
