"""What the user has said about images, as arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from desktop_app.learning.arrays import Flags, Ints, Labels, sample
from desktop_app.vectors import Views, taken


@dataclass(frozen=True)
class Examples:
    keys: Ints  # an id for each row that stays the same from one training to the next
    views: Views  # as Space.project gives them
    tag_ids: Ints
    labels: Labels
    trusted: Flags  # False for a tag accepted in bulk: it is learned from, but is never truth
    cases: Ints  # -1 where unknown

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Any) -> "Examples":
        return replace(
            self,
            keys=self.keys[rows],
            views=taken(self.views, rows),
            labels=self.labels[rows],
            trusted=self.trusted[rows],
            cases=self.cases[rows],
        )

    def to_judge(self, most: int) -> "Examples":
        """Up to `most` tagged rows. Truthful ones come first, since the others only teach."""
        truthful = self.truthful
        first, rest = np.flatnonzero(truthful), np.flatnonzero(self.tagged & ~truthful)
        first = first[sample(len(first), most)]
        return self.take(np.union1d(first, rest[sample(len(rest), most - len(first))]))

    @property
    def tagged(self) -> Flags:
        """Rows with a tag. The tags that such a row lacks count as absent."""
        return self.labels.max(axis=1, initial=0) > 0

    @property
    def truthful(self) -> Flags:
        """Rows that can be judged against: tagged, with no tag accepted in bulk."""
        return self.tagged & ~((self.labels > 0) & ~self.trusted).any(axis=1)

    @property
    def all_alike(self) -> bool:
        """Whether every row has the same tags, so that none is a negative for another's."""
        return bool(((self.labels > 0) == (self.labels[:1] > 0)).all())
