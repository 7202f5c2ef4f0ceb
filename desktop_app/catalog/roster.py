"""The few facts about every item that ranking and indexing need, as arrays indexed by item id."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_app.catalog.sqlite_file import integers, scalar

_FLAGS = ["kind = 'slide'", "inspected", "problem IS NOT NULL", "missing", "fine"]
_FLAGS += ["looks_changed", "private", "removed"]
SLIDE, INSPECTED, UNREADABLE, MISSING, FINE, LOOKS_CHANGED, PRIVATE, REMOVED = (
    1 << bit for bit in range(len(_FLAGS))
)
_PACKED_FLAGS = " | ".join(f"(({flag}) << {bit})" for bit, flag in enumerate(_FLAGS))
_MPP_STEPS = 1_000_000


@dataclass(frozen=True)
class Roster:
    revision: int = -1
    # Rows: content, case, pixel size in millionths, flags. An unused id has a content of 0.
    facts: NDArray[np.int64] = field(default_factory=lambda: np.zeros((4, 1), np.int64))

    def __len__(self) -> int:
        return self.facts.shape[1]

    @property
    def content(self) -> NDArray[np.int64]:
        return self.facts[0]

    @property
    def case(self) -> NDArray[np.int64]:
        """0 where unknown."""
        return self.facts[1]

    @cached_property
    def mpp(self) -> NDArray[np.float64]:
        """0 where unknown."""
        return self.facts[2] / _MPP_STEPS

    @property
    def tiling(self) -> NDArray[np.int64]:
        """Each item's `tiling_of`."""
        return self.content + self.facts[2]

    @cached_property
    def findable(self) -> NDArray[np.bool_]:
        return self.without(PRIVATE | REMOVED)

    @cached_property
    def slides(self) -> NDArray[np.bool_]:
        return self.having(SLIDE)

    def having(self, flags: int) -> NDArray[np.bool_]:
        return (self.facts[3] & flags) != 0

    def without(self, flags: int) -> NDArray[np.bool_]:
        return ~self.having(flags) & (self.content != 0)

    def refreshed(self, db: Database) -> "Roster":
        """Reads only the items that are new or were touched since."""
        revision = scalar(db, "SELECT number FROM revisions WHERE subject = 'ITEMS'") or 0
        if revision == self.revision:
            return self
        select = f"""
            SELECT id, content, ifnull(case_id, 0),
                CAST(coalesce(typed_mpp, file_mpp, 0) * {_MPP_STEPS} AS INTEGER),
                {_PACKED_FLAGS}
            FROM items
        """
        rows = integers(
            db,
            f"{select} WHERE id >= ?1 UNION ALL {select} WHERE touched > ?2 AND +id < ?1",
            [len(self), self.revision],
            width=5,
        )
        facts = np.zeros((4, max(len(self), rows[0].max(initial=0) + 1)), np.int64)
        facts[:, : len(self)] = self.facts
        facts[:, rows[0]] = rows[1:]
        return Roster(revision, facts)


def tiling_of(content: int, mpp: float | None) -> int:
    """Changes with the content and with the pixel size: with either, other tiles are cut."""
    return content + int((mpp or 0) * _MPP_STEPS)
