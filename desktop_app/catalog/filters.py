"""Which items are shown, and in what order, as SQL."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_app.catalog import locations, search_text, tags
from desktop_app.catalog.search_text import Expression, Not, Term
from desktop_app.catalog.sqlite_file import integers
from desktop_app.catalog.text import EACH, each, fold

Condition = tuple[str, list[Any]]


class Shelf(Enum):
    ALL = "NOT removed"
    UNTAGGED = "NOT removed AND items.id NOT IN (SELECT item_id FROM taggings)"
    SLIDES = "NOT removed AND kind = 'slide'"
    MISSING = "NOT removed AND missing"
    UNREADABLE = "NOT removed AND NOT missing AND problem IS NOT NULL"
    PARTLY_READ = "NOT removed AND NOT missing AND problem IS NULL AND warning IS NOT NULL"
    LOOKS_CHANGED = "NOT removed AND looks_changed"
    PRIVATE = "NOT removed AND private"
    REMOVED = "removed"


class Order(Enum):
    IMPORTED = "items.id"
    LAST_IMPORTED = "items.id DESC"
    NAME = "(SELECT min(sort_key) FROM locations WHERE item_id = items.id), items.id"
    CASE = "case_id IS NULL, (SELECT key FROM cases WHERE id = case_id), items.id"
    NEWEST_FILE = "(SELECT max(mtime_ns) FROM locations WHERE item_id = items.id) DESC, items.id"


@dataclass(frozen=True)
class Filter:
    shelf: Shelf = Shelf.ALL
    tag: int | None = None
    folder: Path | None = None
    case: int | None = None
    # An album keeps its own order.
    album: int | None = None
    # These items alone, such as a selection from the map.
    among: tuple[int, ...] | None = None
    text: str = ""
    order: Order = Order.IMPORTED


def matching(db: Database, filter: Filter) -> NDArray[np.int64]:
    vocabulary = tags.read_vocabulary(db)
    conditions: list[Condition] = [(filter.shelf.value, [])]
    source, order = "items", filter.order.value
    if filter.tag is not None:
        conditions.append(_tagged(vocabulary, [filter.tag]))
    if filter.folder is not None:
        below, values = locations.at_or_below(filter.folder)
        # A copy that has gone from the folder counts only while no other is left.
        below += " AND (present OR (SELECT missing FROM items WHERE id = item_id))"
        conditions.append((f"items.id IN (SELECT item_id FROM locations WHERE {below})", values))
    if filter.case is not None:
        conditions.append(("case_id = ?", [filter.case]))
    if filter.among is not None:
        conditions.append((f"items.id IN {EACH}", [each(filter.among)]))
    if filter.album is not None:
        source, order = "items JOIN album_items ON item_id = items.id", "position"
        conditions.append(("album_id = ?", [filter.album]))
    names = [name for tag in vocabulary.values() for name in (tag.name, tag.path)]
    if expression := search_text.parse(filter.text, names):
        conditions.append(_compile(expression, vocabulary))
    where, values = _joined("AND", conditions)
    # The LIMIT keeps SQLite from dropping the order when it joins the ids into text.
    sql = f"SELECT items.id FROM {source} WHERE {where} ORDER BY {order} LIMIT -1"
    return integers(db, sql, values)[0]


def _compile(expression: Expression, vocabulary: tags.Vocabulary) -> Condition:
    if isinstance(expression, Term):
        return _term(expression, vocabulary)
    if isinstance(expression, Not):
        sql, values = _compile(expression.operand, vocabulary)
        return f"NOT {sql}", values
    return _joined(expression.operator, [_compile(e, vocabulary) for e in expression.operands])


def _term(term: Term, vocabulary: tags.Vocabulary) -> Condition:
    key = fold(term.text)
    # A whole name means that tag alone, so that `adenoma` does not find `fibroadenoma`.
    named = [tag.id for tag in vocabulary.values() if fold(tag.name) == key]
    named = named or tags.called(vocabulary, key)
    named = named or [tag.id for tag in vocabulary.values() if key in fold(tag.path)]
    fields: dict[str, Condition] = {
        "tag": _tagged(vocabulary, named),
        "case": ("ifnull(case_id, 0) IN (SELECT id FROM cases WHERE instr(key, ?))", [key]),
        "name": ("items.id IN (SELECT item_id FROM locations WHERE instr(key, ?))", [key]),
        "note": ("items.id IN (SELECT id FROM notes WHERE instr(key, ?))", [key]),
    }
    return _joined("OR", [fields[term.field]] if term.field else list(fields.values()))


def _tagged(vocabulary: tags.Vocabulary, ids: list[int]) -> Condition:
    family = each(tags.with_descendants(vocabulary, ids))
    return f"items.id IN (SELECT item_id FROM taggings WHERE tag_id IN {EACH})", [family]


def _joined(operator: str, conditions: list[Condition]) -> Condition:
    sql = f" {operator} ".join(sql for sql, _ in conditions)
    return f"({sql})", [value for _, values in conditions for value in values]
