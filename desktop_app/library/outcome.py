"""The result of work that may succeed in part."""

from dataclasses import dataclass, field

from desktop_app.catalog.changes import Change


@dataclass
class Outcome:
    # How many files, rows or items were dealt with.
    done: int = 0
    # One line for each that was not, naming it and the cause.
    problems: list[str] = field(default_factory=list)
    change: Change = Change.NOTHING
