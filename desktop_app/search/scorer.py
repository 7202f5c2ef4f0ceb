"""One model's opinion of one table's rows, worked out only for the rows that a search reaches."""

import threading

import numpy as np

from desktop_app.learning.arrays import Floats
from desktop_app.learning.model import Model
from desktop_app.search.table import Rows, Table
from desktop_app.vectors import Views

_REMEMBERED_BYTES = 200_000_000


class Scorer:
    """Profiles go stale with every edit, so they live as long as the model and are never saved."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._lock = threading.Lock()
        self._slot_of_row = np.zeros(0, np.int32)
        self._profiles = np.zeros((0, 0), np.float32)
        self._used = 0

    def profiles(self, table: Table, rows: Rows, views: Views) -> Floats:
        """`views` are those of the rows. The table may have grown since the last call."""
        with self._lock:
            if len(self._slot_of_row) < len(table):
                growth = len(table) - len(self._slot_of_row)
                self._slot_of_row = np.pad(self._slot_of_row, (0, growth), constant_values=-1)
            slots = self._slot_of_row[rows]
            new = np.flatnonzero(slots < 0)
            fresh = self.model.profiles({name: view[new] for name, view in views.items()})
            if not self._profiles.size:
                capacity = _REMEMBERED_BYTES // max(4 * fresh.shape[1], 64)
                self._profiles = np.empty((capacity, fresh.shape[1]), np.float32)
            profiles = self._profiles[slots.clip(min=0)]
            profiles[new] = fresh
            self._remember(rows[new], fresh)
            return profiles

    def _remember(self, rows: Rows, profiles: Floats) -> None:
        if len(rows) > len(self._profiles):
            return
        if self._used + len(rows) > len(self._profiles):
            self._slot_of_row[:], self._used = -1, 0
        self._slot_of_row[rows] = np.arange(self._used, self._used + len(rows))
        self._profiles[self._used : self._used + len(rows)] = profiles
        self._used += len(rows)
