"""Reshaping the tree of tags. Each call is one step of undo."""

from sqlite_utils import Database

from desktop_app.catalog import tags
from desktop_app.catalog.catalog import GONE
from desktop_app.catalog.changes import Change
from desktop_app.errors import SlidekinError
from desktop_app.library.library import Library


def rename(library: Library, tag: int, path: str) -> Change:
    """Gives the tag this full path, which may nest it. If a tag is there already, they merge."""
    *above, name = tags.parse_path(path)
    return library.catalog.edit(
        "Rename tag", lambda db: _move(db, tag, tags.ensure_path(db, above), name)
    )


def nest(library: Library, tag: int, parent: str) -> Change:
    """Under the tag with this path, which is made if need be. A blank is the top level."""
    above = tags.parse_path(parent) if parent.strip() else []
    return library.catalog.edit(
        "Nest tag", lambda db: _move(db, tag, tags.ensure_path(db, above), _existing(db, tag).name)
    )


def merge(library: Library, tag: int, into: int) -> Change:
    def write(db: Database) -> None:
        kept = _existing(db, into)
        _move(db, tag, kept.parent, kept.name)

    return library.catalog.edit("Merge tags", write)


def delete(library: Library, tag: int) -> Change:
    """The tag and those nested in it, from every item."""

    def write(db: Database) -> None:
        vocabulary = tags.read_vocabulary(db)
        family = tags.with_descendants(vocabulary, [tag])
        for id in filter(family.__contains__, reversed(vocabulary)):
            tags.drop(db, id)

    return library.catalog.edit("Delete tag", write)


def set_colour(library: Library, tag: int, colour: str | None) -> Change:
    sql = "UPDATE tags SET colour = ? WHERE id = ?"
    return library.catalog.edit("Colour tag", lambda db: db.execute(sql, [colour, tag]))


def set_filter_only(library: Library, tag: int, filter_only: bool) -> Change:
    """Ranking and suggestions do not learn from such a tag, nor from those nested in it."""
    sql = "UPDATE tags SET filter_only = ? WHERE id = ?"
    return library.catalog.edit("Filter only", lambda db: db.execute(sql, [filter_only, tag]))


def set_favourite(library: Library, tag: int, key: int | None) -> Change:
    """Gives the tag a number key, taking it from any tag that has it."""
    sql = "UPDATE tags SET favourite = iif(id = ?1, ?2, NULL) WHERE id = ?1 OR favourite = ?2"
    return library.catalog.edit("Set number key", lambda db: db.execute(sql, [tag, key]))


def _move(db: Database, tag: int, parent: int | None, name: str) -> None:
    if parent in tags.with_descendants(tags.read_vocabulary(db), [tag]):
        raise SlidekinError("A tag cannot go inside itself.")
    _existing(db, tag)
    tags.place(db, tag, parent, name)
    for moved in tags.read_vocabulary(db).values():
        tags.parse_path(moved.path)  # Refuses a tree that has grown too deep.


def _existing(db: Database, tag: int) -> tags.Tag:
    if found := tags.read_vocabulary(db).get(tag):
        return found
    raise SlidekinError(GONE)
