"""What the user is looking at. Controllers change it here and follow its signals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from desktop_app.catalog.filters import Filter
from desktop_app.catalog.items import Item
from desktop_app.catalog.marks import Target
from desktop_app.catalog.tags import Vocabulary
from desktop_app.library.browsing import Summary
from desktop_app.library.describing import Example
from desktop_app.library.finding import Query
from desktop_app.library.pictures import Spot

Ids = NDArray[np.int64]
NO_IDS: Ids = np.zeros(0, np.int64)


class Targets(Sequence[Target]):
    """A selection as the library takes it, spelt out only by the worker that reads it."""

    def __init__(self, ids: Ids, region: int | None) -> None:
        self._ids, self._region = ids, region

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, position: Any) -> Any:
        return Target(int(self._ids[position]), self._region)

    def __iter__(self) -> Iterator[Target]:
        return (Target(item, self._region) for item in self._ids.tolist())


class State(QObject):
    filter_changed = Signal()
    selection_changed = Signal()
    query_changed = Signal()
    opened_changed = Signal()
    vocabulary_changed = Signal()
    summary_changed = Signal()
    hide_names_changed = Signal()
    # The catalog changed, here or in another program. Carries the Change.
    changed = Signal(object)
    # The same, for the user's own edits alone.
    edited = Signal(object)
    # Indexing or training went further, so that results may be better now.
    learned = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.filter = Filter()
        self.selection = NO_IDS
        # One of the selection. With a rectangle, it is all that is selected.
        self.current: Spot | None = None
        # The saved region that `current` is, if it is one.
        self.region: int | None = None
        # It has no examples until something is clicked.
        self.query = Query(())
        # What the viewer shows.
        self.opened: Spot | None = None
        # What Previous and Next go through there, where that is not the grid.
        self.opened_among: Sequence[Spot] = ()
        self.vocabulary: Vocabulary = {}
        self.summary: Summary | None = None
        self.hide_names = False

    def set_filter(self, filter: Filter) -> None:
        self.filter = filter
        self.filter_changed.emit()

    def select(
        self, current: Spot | None, ids: Ids | None = None, *, region: int | None = None
    ) -> None:
        """Make `ids`, or else `current` alone, what the Tags pane shows and tags."""
        if ids is None:
            ids = np.array([current.item]) if current else NO_IDS
        same = (current, region) == (self.current, self.region)
        if not (same and np.array_equal(ids, self.selection)):
            self.current, self.region, self.selection = current, region, ids
            self.selection_changed.emit()

    def targets(self) -> Targets:
        """Empty for a part of an item that is not yet a region."""
        unsaved = self.current and self.current.rect and not self.region
        return Targets(NO_IDS if unsaved else self.selection, self.region)

    def find(self, *examples: Example) -> None:
        """Fill the Similar pane with what looks like these."""
        self.set_query(replace(self.query, examples=examples, more=(), less=()))

    def set_query(self, query: Query) -> None:
        if query != self.query:
            self.query = query
            self.query_changed.emit()

    def open(self, spot: Spot | None, among: Sequence[Spot] = ()) -> None:
        """Show it in the viewer and select it, leaving the query alone. None closes the viewer."""
        self.opened, self.opened_among = spot, among
        if spot:
            self.select(spot)
        self.opened_changed.emit()

    def set_vocabulary(self, vocabulary: Vocabulary) -> None:
        if vocabulary != self.vocabulary:
            self.vocabulary = vocabulary
            self.vocabulary_changed.emit()

    def set_summary(self, summary: Summary) -> None:
        self.summary = summary
        self.summary_changed.emit()

    def set_hide_names(self, hidden: bool) -> None:
        self.hide_names = hidden
        self.hide_names_changed.emit()

    def name_of(self, item: Item) -> str:
        return f"{item.kind.capitalize()} {item.id}" if self.hide_names else item.name

    def case_name(self, case_id: int | None, name: str | None) -> str:
        return f"Case {case_id}" if name and self.hide_names else name or ""

    def case_title(self, item: Item) -> str:
        """The item's case, in words that make plain what it is. Empty for none."""
        name = self.case_name(item.case_id, item.case)
        return f"Case {name}" if name and "case" not in name.lower() else name
