"""What the user said about a tag on an item or region: that it applies, and how, or that not."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sqlite_utils import Database

Origin = Literal["typed", "imported", "accepted", "bulk", "confirmed", "rejected"]


class Target(NamedTuple):
    """What a tag goes on: an item, or one region of it."""

    item: int
    region: int | None = None


def put(db: Database, targets: Iterable[Target], tag: int, origin: Origin) -> None:
    """A tag that is there keeps how it came, unless the user now vouches for it or rejects it."""
    db.conn.executemany(
        """
        INSERT INTO marks (item_id, region_id, tag_id, origin) VALUES (?, ?, ?, ?)
        ON CONFLICT (item_id, ifnull(region_id, 0), tag_id) DO UPDATE SET origin = excluded.origin
        WHERE origin IN ('rejected', 'bulk') OR excluded.origin IN ('confirmed', 'rejected')
        """,
        [(int(item), region, tag, origin) for item, region in targets],
    )


def put_unless_decided(db: Database, items: Iterable[int], tag: int) -> None:
    """For tags from files, folders and tables, which must not overrule a rejection."""
    db.conn.executemany(
        "INSERT OR IGNORE INTO marks (item_id, tag_id, origin) VALUES (?, ?, 'imported')",
        [(item, tag) for item in items],
    )


def erase(db: Database, targets: Iterable[Target], tag: int, *, rejections: bool = False) -> None:
    db.conn.executemany(
        """
        DELETE FROM marks WHERE item_id = ? AND ifnull(region_id, 0) = ? AND tag_id = ?
        AND (origin = 'rejected') = ?
        """,
        [(int(item), region or 0, tag, rejections) for item, region in targets],
    )
