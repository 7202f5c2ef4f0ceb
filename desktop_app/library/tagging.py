"""Putting tags on items and regions, and answering suggestions. Each call is one step of undo."""

from collections.abc import Iterable, Sequence

from sqlite_utils import Database

from desktop_app.catalog import marks, tags
from desktop_app.catalog.changes import Change
from desktop_app.catalog.marks import Target
from desktop_app.library.library import Library


def add(library: Library, targets: Sequence[Target], text: str) -> Change:
    """Applies the tags in `text`, which `|` separates and `::` nests, making those that are new."""

    def write(db: Database) -> None:
        for tag in typed_tags(db, text):
            marks.put(db, targets, tag, "typed")

    return library.catalog.edit("Add tag", write)


def remove(library: Library, targets: Sequence[Target], tag: int) -> Change:
    return library.catalog.edit("Remove tag", lambda db: marks.erase(db, targets, tag))


def accept(library: Library, target: Target, tag: int) -> Change:
    return library.catalog.edit("Accept tag", lambda db: marks.put(db, [target], tag, "accepted"))


def reject(library: Library, target: Target, tag: int) -> Change:
    """The tag comes off, if it is on, and is never suggested for the target again."""
    return library.catalog.edit("Reject tag", lambda db: marks.put(db, [target], tag, "rejected"))


def withdraw_rejection(library: Library, target: Target, tag: int) -> Change:
    return library.catalog.edit(
        "Withdraw rejection", lambda db: marks.erase(db, [target], tag, rejections=True)
    )


def typed_tags(db: Database, text: str) -> Iterable[int]:
    """A nested tag's own name is enough to type, where no other tag has it."""
    vocabulary = tags.read_vocabulary(db)
    for path in [part for part in text.split("|") if part.strip()]:
        known = tags.called(vocabulary, path)
        yield known[0] if len(known) == 1 else tags.ensure(db, path)
