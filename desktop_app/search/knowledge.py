"""All that a search needs, as it stood at one moment. Nothing in it ever changes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from desktop_app.catalog.catalog import Revisions
from desktop_app.catalog.roster import Roster
from desktop_app.learning.arrays import Labels
from desktop_app.learning.examples import Examples
from desktop_app.learning.model import Model
from desktop_app.learning.model import Rows as Described
from desktop_app.search import sieve
from desktop_app.search.index import Index, Subject
from desktop_app.search.scorer import Scorer
from desktop_app.search.shortlist import Probe, shortlist
from desktop_app.search.table import Rows, Table

# Up to this many rows are all scored; of more, only a short list is.
ALL_SCORED = 6000


@dataclass(frozen=True, eq=False)
class Lessons:
    """The examples to learn from, and where each comes from."""

    examples: Examples
    items: Rows
    # 0 for a whole item.
    regions: Rows
    rects: NDArray[np.int64]


@dataclass(eq=False)
class Learned:
    model: Model
    # Of the examples that it was learned from, and of those that it was tuned on.
    digest: str
    tuned_digest: str
    # How many examples, marks, tags and rows there were at that tuning.
    tuned_on: tuple[int, ...]
    saved: bool = False
    _scorers: dict[str, Scorer] = field(default_factory=dict, init=False)

    def scorer(self, table: Table) -> Scorer:
        return self._scorers.setdefault(table.stem.name, Scorer(self.model))


@dataclass(frozen=True, eq=False)
class Knowledge:
    index: Index
    roster: Roster
    revisions: Revisions
    lessons: Lessons
    learned: dict[Subject, Learned]

    def model(self, subject: Subject) -> Model:
        return self.learned[subject].model

    def runs(self, table: Table, items: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The table's runs that belong to these items, as their files are now."""
        live = self._live[table.stem.name]
        return live & items.take(table.items, mode="clip")

    def whole_row(self, item: int) -> Rows:
        """The item's row among the wholes, or no row if it has not been indexed."""
        rows = np.flatnonzero(self.index.wholes.items == item)
        return rows[self._live["wholes"][rows]]

    def candidates(
        self, table: Table, runs: NDArray[np.bool_], probes: Callable[[], list[Probe]], most: int
    ) -> Rows:
        """Every row of a few runs, or if `most` is 0; of many, the best for each probe."""
        if not most or table.count(runs) <= max(ALL_SCORED, most):
            return table.rows_of(runs)
        return shortlist(table, self._segments[table.stem.name], runs, probes())

    def described(self, subject: Subject, table: Table, rows: Rows) -> Described:
        learned, views = self.learned[subject], table.views(rows, self.index.table(subject).widths)
        profiles = learned.scorer(table).profiles(table, rows, views)
        batches = table.runs["batch"][table.run_of(rows)]
        return Described(views, profiles, self._labels(batches))

    def _labels(self, batches: Rows) -> Labels:
        examples = self.lessons.examples
        labels = np.zeros((len(batches), len(examples.tag_ids)), np.int8)
        if len(examples):
            at = examples.keys.searchsorted(batches).clip(max=len(examples) - 1)
            taught = examples.keys[at] == batches
            labels[taught] = examples.labels[at[taught]]
        return labels

    @cached_property
    def _segments(self) -> dict[str, list[sieve.Segment]]:
        return {table.stem.name: sieve.segments(table) for table in self.index.tables}

    @cached_property
    def _live(self) -> dict[str, NDArray[np.bool_]]:
        return {t.stem.name: live_runs(t, self.roster) for t in self.index.tables}


def live_runs(table: Table, roster: Roster) -> NDArray[np.bool_]:
    """Those not left over from before a file was edited."""
    return roster.content.take(table.items, mode="clip") == table.runs["content"]
