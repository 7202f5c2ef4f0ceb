"""How long work tells its caller where it is, and how the caller stops it."""

from collections.abc import Callable

# Called with a stage in the user's words, the steps done, and the steps in all (0 if unknown).
# It raises Cancelled to stop the work, so work calls it only where stopping is safe.
Report = Callable[[str, int, int], None]


class Cancelled(Exception):
    """The user stopped the work."""


def silent(stage: str, done: int, total: int) -> None:
    """The report for work that nobody is watching."""
