"""The vocabulary: a tree of tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from desktop_app.catalog import marks
from desktop_app.catalog.marks import Target
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import fold, natural, tidy
from desktop_app.errors import SlidekinError

NESTING = "::"
MAX_NAME_LENGTH = 200
MAX_DEPTH = 12
# No name holds a `|`.
_FREE_NAME = "UPDATE tags SET key = '|' || id"


@dataclass(frozen=True)
class Tag:
    id: int
    parent: int | None
    name: str
    # The names from the root down, joined by `::`.
    path: str
    colour: str | None
    # True also where a parent is filter-only.
    filter_only: bool
    # The number key that applies it.
    favourite: int | None


# By id, each parent before its children, siblings in natural order.
Vocabulary = dict[int, Tag]


def read_vocabulary(db: Database) -> Vocabulary:
    children: dict[int | None, list[tuple]] = {}
    for row in db.execute("SELECT id, parent_id, name, colour, filter_only, favourite FROM tags"):
        children.setdefault(row[1], []).append(row)
    vocabulary: Vocabulary = {}

    def descend(parent: Tag | None) -> None:
        rows = children.get(parent.id if parent else None, [])
        for id, above, name, colour, filter_only, key in sorted(rows, key=lambda r: natural(r[2])):
            path = parent.path + NESTING + name if parent else name
            unlearned = bool(filter_only or (parent and parent.filter_only))
            vocabulary[id] = Tag(id, above, name, path, colour, unlearned, key)
            descend(vocabulary[id])

    descend(None)
    return vocabulary


def with_descendants(vocabulary: Vocabulary, ids: Iterable[int]) -> set[int]:
    family = set(ids)
    for tag in vocabulary.values():
        if tag.parent in family:
            family.add(tag.id)
    return family


def parse_path(text: str) -> list[str]:
    """The names in `colon::adenoma`, root first."""
    # A colon at either end of a name would run into the `::` beside it.
    names = [name for part in text.split(NESTING) if (name := tidy(part).strip(": "))]
    if not names:
        raise SlidekinError("A tag needs a name.")
    if any("|" in name for name in names):
        raise SlidekinError("A tag cannot contain |, which separates tags.")
    if len(names) > MAX_DEPTH:
        raise SlidekinError(f"Tags nest at most {MAX_DEPTH} deep.")
    if max(map(len, names)) > MAX_NAME_LENGTH:
        raise SlidekinError(f"A tag's name has at most {MAX_NAME_LENGTH} characters.")
    return names


def child_named(db: Database, parent: int | None, name: str) -> int | None:
    sql = "SELECT id FROM tags WHERE ifnull(parent_id, 0) = ? AND key = ?"
    return scalar(db, sql, [parent or 0, fold(name)])


def ensure_path(db: Database, names: Sequence[str]) -> int | None:
    """The tag at that path, made if need be; None for the empty path, which is the root."""
    tag = None
    for name in names:
        tag = (
            child_named(db, tag, name)
            or db.execute(
                "INSERT INTO tags (parent_id, name, key) VALUES (?, ?, ?)", [tag, name, fold(name)]
            ).lastrowid
        )
    return tag


def ensure(db: Database, path: str) -> int:
    tag = ensure_path(db, parse_path(path))
    assert tag is not None
    return tag


def called(vocabulary: Vocabulary, text: str) -> list[int]:
    """The tag with that full path or, failing that, every tag whose path ends so."""
    wanted = fold(NESTING.join(tidy(part).strip(": ") for part in text.split(NESTING)))
    paths = {tag.id: fold(tag.path) for tag in vocabulary.values()}
    exact = [id for id, path in paths.items() if path == wanted]
    return exact or [id for id, path in paths.items() if path.endswith(NESTING + wanted)]


def place(db: Database, tag: int, parent: int | None, name: str) -> None:
    """Renames or nests the tag. If another is in that place, the tag merges into it."""
    twin = child_named(db, parent, name)
    if twin is None or twin == tag:
        sql = "UPDATE tags SET parent_id = ?, name = ?, key = ? WHERE id = ?"
        db.execute(sql, [parent, name, fold(name), tag])
        return
    # One of its own children may be about to take its name.
    db.execute(f"{_FREE_NAME} WHERE id = ?", [tag])
    for child in db.execute("SELECT id, name FROM tags WHERE parent_id = ?", [tag]).fetchall():
        place(db, child[0], twin, child[1])
    # Where one tag was applied and the other rejected, the merged tag applies.
    db.execute(
        """
        INSERT OR IGNORE INTO marks (item_id, region_id, tag_id, origin)
        SELECT item_id, region_id, ?, origin FROM marks WHERE tag_id = ?
        """,
        [twin, tag],
    )
    sql = "SELECT item_id, region_id, origin FROM taggings WHERE tag_id = ?"
    for item, region, origin in db.execute(sql, [tag]).fetchall():
        marks.put(db, [Target(item, region)], twin, origin)
    drop(db, tag)


def set_aside(db: Database, parent: int | None, key: str, *, for_tag: int) -> int | None:
    """Frees a name, and returns the other tag that had it, which then has to be placed again."""
    sql = f"{_FREE_NAME} WHERE ifnull(parent_id, 0) = ? AND key = ? AND id != ? RETURNING id"
    return scalar(db, sql, [parent or 0, key, for_tag])


def drop(db: Database, tag: int) -> None:
    db.execute("DELETE FROM marks WHERE tag_id = ?", [tag])
    db.execute("DELETE FROM tags WHERE id = ?", [tag])
