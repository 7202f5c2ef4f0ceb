"""Tags and cases, from a table and to one."""

import os
import re
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from sqlite_utils import Database

from desktop_app.catalog import filters, items, locations, marks, tags
from desktop_app.catalog.filters import Filter
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import fold
from desktop_app.errors import SlidekinError
from desktop_app.library import browsing, table_format
from desktop_app.library.importing import canonical
from desktop_app.library.library import Library
from desktop_app.library.outcome import Outcome
from desktop_app.library.table_format import Entry


def import_entries(library: Library, table: Path, entries: list[Entry]) -> Outcome:
    """Adds the tags and sets the cases, as one step of undo. Rows that fit nothing are named."""
    outcome = Outcome()
    tagged: dict[str, list[int]] = defaultdict(list)
    cases: dict[int, Entry] = {}
    with library.catalog.reading() as db:
        for entry in entries:
            try:
                for path in entry.tags:
                    tags.parse_path(path)
                found = _items_for(db, table.absolute().parent, entry)
                if entry.path and entry.case:
                    first = cases.setdefault(found[0], entry)
                    if fold(first.case) != fold(entry.case):
                        raise SlidekinError(f"line {first.line} gives this picture another case.")
            except SlidekinError as error:
                outcome.problems.append(f"{table.name}, line {entry.line}: {error}")
                continue
            outcome.done += 1
            for path in entry.tags:
                tagged[path] += found

    def write(db: Database) -> None:
        for path, ids in tagged.items():
            marks.put_unless_decided(db, ids, tags.ensure(db, path))
        for item, entry in cases.items():
            items.assign(db, [item], "case_id", items.ensure_case(db, entry.case))

    outcome.change = library.catalog.edit("Import table", write)
    return outcome


def export(library: Library, path: Path) -> int:
    """Writes every item's tags and case, and returns the number of rows."""
    ids, vocabulary = browsing.item_ids(library, Filter()), browsing.vocabulary(library)
    table_format.write_table(
        path,
        (
            (item.locations[0], [vocabulary[tag].path for tag in item.tags], item.case or "")
            for item in browsing.each_item(library, ids)
        ),
    )
    return len(ids)


def item_named(db: Database, base: Path, text: str) -> int:
    """The item at a path that is absolute, relative to `base`, or a unique name or ending."""
    # A table is UTF-8, so bytes of a name that are not were written as escapes.
    text = re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda escape: chr(int(escape[1], 16)), text)
    for spelling in dict.fromkeys([text, text.replace("\\", "/")]):
        path = Path(os.path.normpath(base / spelling))
        if location := locations.at(db, path) or locations.at(db, canonical(path)):
            return location.item
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise SlidekinError(f"{text} is not in the catalog. Import it first.")

    given = PureWindowsPath(text)
    folders = [fold(part) for part in given.parent.parts[bool(given.anchor) :] if part != ".."]
    name = fold(given.name)
    namesakes = locations.read(db, "key = ?", [name]) or [
        location
        for location in locations.read(db, "key > ? AND key < ?", [name + ".", name + "/"])
        if fold(location.file.path.stem) == name
    ]
    agreeing: dict[int, set[int]] = defaultdict(set)
    for location in namesakes:
        above = [fold(part) for part in location.file.path.parent.parts]
        agreeing[len(os.path.commonprefix([folders[::-1], above[::-1]]))].add(location.item)
    # A path from another computer has another start, but the file's own folder must agree.
    if not agreeing or max(agreeing) < (min(len(folders), 1) if given.anchor else len(folders)):
        raise SlidekinError(f"no file in the catalog is {text}.")
    best = agreeing[max(agreeing)]
    if len(best) > 1:
        raise SlidekinError(f"{text} is ambiguous: {len(best)} files fit. Give more of its path.")
    return best.pop()


def _items_for(db: Database, base: Path, entry: Entry) -> list[int]:
    if entry.path:
        return [item_named(db, base, entry.path)]
    case = scalar(db, "SELECT id FROM cases WHERE key = ?", [fold(entry.case)])
    if found := case and filters.matching(db, Filter(case=case)).tolist():
        return found
    raise SlidekinError(f"no item in the catalog has the case {entry.case}.")
