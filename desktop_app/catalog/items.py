"""Items as the user sees them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from sqlite_utils import Database

from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import EACH, each, fold, tidy


# Not frozen, which would make a long listing a fifth slower.
@dataclass
class Item:
    id: int
    # Changes whenever the file does. Thumbnails and vectors are kept under it.
    content: int
    kind: Literal["image", "slide"]
    # None until the file has been indexed.
    width: int | None
    height: int | None
    mpp: float | None
    mpp_is_typed: bool
    case_id: int | None
    case: str | None
    note: str
    # Why the file gives no picture.
    problem: str | None
    # Damage that costs a part of the file only.
    warning: str | None
    missing: bool
    fine: bool
    looks_changed: bool
    private: bool
    removed: bool
    # Every copy, those that exist first.
    locations: list[str] = field(default_factory=list)
    # Ids of the tags on the whole item, and of those rejected for it.
    tags: list[int] = field(default_factory=list)
    rejected: list[int] = field(default_factory=list)

    @cached_property
    def path(self) -> Path:
        return Path(self.locations[0])

    @property
    def name(self) -> str:
        return tidy(self.path.name)

    @property
    def status(self) -> Literal["ok", "missing", "unreadable"]:
        return "missing" if self.missing else "unreadable" if self.problem else "ok"


def read_items(db: Database, ids: Iterable[int]) -> dict[int, Item]:
    wanted = [each(ids)]
    items = {
        row[0]: Item(*row)
        for row in db.execute(
            f"""
            SELECT items.id, content, kind, width, height, ifnull(typed_mpp, file_mpp),
                typed_mpp IS NOT NULL, case_id, cases.name, ifnull(notes.text, ''), problem,
                warning, missing, fine, looks_changed, private, removed
            FROM items LEFT JOIN cases ON cases.id = case_id LEFT JOIN notes USING (id)
            WHERE items.id IN {EACH}
            """,
            wanted,
        )
    }
    for item, directory, name in db.execute(
        f"""
        SELECT item_id, path, name FROM locations JOIN directories ON directories.id = directory_id
        WHERE item_id IN {EACH} ORDER BY present DESC, locations.id
        """,
        wanted,
    ):
        items[item].locations.append(os.fsdecode(os.path.join(directory, name)))  # noqa: PTH118
    for item, tag, origin in db.execute(
        f"SELECT item_id, tag_id, origin FROM marks WHERE item_id IN {EACH} "
        "AND +region_id IS NULL ORDER BY id",
        wanted,
    ):
        (items[item].rejected if origin == "rejected" else items[item].tags).append(tag)
    return items


def assign(db: Database, ids: Iterable[int], column: str, value: object) -> None:
    db.execute(
        f"UPDATE items SET {column} = ? WHERE {column} IS NOT ? AND id IN {EACH}",
        [value, value, each(ids)],
    )


def ensure_case(db: Database, name: str) -> int | None:
    """The case of that name, made if need be; None for a blank."""
    if not (key := fold(name)):
        return None
    if case := scalar(db, "SELECT id FROM cases WHERE key = ?", [key]):
        # A case that nothing is in any more takes the new spelling.
        unused = "NOT EXISTS (SELECT 1 FROM items WHERE case_id = ?1)"
        db.execute(f"UPDATE cases SET name = ?2 WHERE id = ?1 AND {unused}", [case, tidy(name)])
        return case
    return db.execute("INSERT INTO cases (name, key) VALUES (?, ?)", [tidy(name), key]).lastrowid
