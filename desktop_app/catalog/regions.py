"""Outlined parts of items."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from sqlite_utils import Database

from desktop_app.catalog.text import EACH, each
from desktop_app.errors import SlidekinError
from desktop_app.geometry import Outline, Point, Rect

MAX_POINTS = 100_000


@dataclass(frozen=True)
class Region:
    id: int
    item: int
    outline: list[Point]
    tags: list[int]
    rejected: list[int]

    @property
    def rect(self) -> Rect:
        return Rect.around(self.outline)


def read_regions(db: Database, items: Iterable[int]) -> list[Region]:
    wanted = [each(items)]
    regions = {
        id: Region(id, item, [(x, y) for x, y in json.loads(outline)], [], [])
        for id, item, outline in db.execute(
            f"SELECT id, item_id, outline FROM regions WHERE item_id IN {EACH} ORDER BY id", wanted
        )
    }
    for region, tag, origin in db.execute(
        f"SELECT region_id, tag_id, origin FROM marks WHERE item_id IN {EACH} AND region_id", wanted
    ):
        (regions[region].rejected if origin == "rejected" else regions[region].tags).append(tag)
    return list(regions.values())


def ensure(db: Database, item: int, outline: Outline) -> int:
    """The region with that outline, made if need be."""
    values = [int(item), _as_text(outline)]
    sql = """
        SELECT id FROM regions
        WHERE item_id = ?1 AND substr(outline, 1, 40) = substr(?2, 1, 40) AND outline = ?2
    """
    if found := db.execute(sql, values).fetchone():
        return found[0]
    return db.execute("INSERT INTO regions (item_id, outline) VALUES (?, ?)", values).lastrowid or 0


def reshape(db: Database, region: int, outline: Outline) -> None:
    db.execute("UPDATE regions SET outline = ? WHERE id = ?", [_as_text(outline), region])


def delete(db: Database, regions: Iterable[int]) -> None:
    wanted = [each(regions)]
    db.execute(f"DELETE FROM marks WHERE region_id IN {EACH}", wanted)
    db.execute(f"DELETE FROM regions WHERE id IN {EACH}", wanted)


def _as_text(outline: Outline) -> str:
    if len(outline) > MAX_POINTS:
        raise SlidekinError(f"A region has at most {MAX_POINTS:,} points.")
    if len(outline) < 3 or not Rect.around(outline).area:
        raise SlidekinError("A region needs three corners that enclose something.")
    return json.dumps([(round(float(x), 2), round(float(y), 2)) for x, y in outline])
