"""Tags and cases, from a table and to one."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from sqlite_utils import Database

from desktop_app.catalog import filters, items, locations, marks, tags
from desktop_app.catalog.filters import Filter
from desktop_app.catalog.sqlite_file import integers, scalar
from desktop_app.catalog.text import fold
from desktop_app.errors import SlidekinError
from desktop_app.library import table_format
from desktop_app.library.identity import file_at
from desktop_app.library.importing import canonical
from desktop_app.library.library import Library
from desktop_app.library.outcome import Outcome
from desktop_app.library.table_format import Entry

_LONGEST_PATH = 32_767
_PAGE = 5000


def import_entries(library: Library, table: Path, entries: list[Entry]) -> Outcome:
    """Adds the tags and sets the cases, as one step of undo. Rows that fit nothing are named."""
    outcome = Outcome()
    tagged: dict[str, list[int]] = defaultdict(list)
    cases: dict[int, Entry] = {}
    with library.catalog.reading() as db:
        finder = _Finder(db, table.parent.resolve())
        for entry in entries:
            try:
                for path in entry.tags:
                    tags.parse_path(path)
                found = finder.items_for(entry)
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
        named: dict[str, list[int]] = defaultdict(list)
        for tag in tags.read_vocabulary(db).values():
            named[fold(tag.name)].append(tag.id)
        for path, ids in tagged.items():
            # As in typing, a nested tag's own name is enough where no other tag has it.
            known = named[fold(path)]
            id = known[0] if len(known) == 1 else tags.ensure(db, path)
            marks.put_unless_decided(db, ids, id)
        for item, entry in cases.items():
            items.assign(db, [item], "case_id", items.ensure_case(db, entry.case))

    outcome.change = library.catalog.edit("Import table", write)
    return outcome


def export(library: Library, path: Path) -> int:
    """Writes every item's tags and case, and returns the number of rows."""
    with library.catalog.reading() as db:
        ids, vocabulary = filters.matching(db, Filter()), tags.read_vocabulary(db)
        pages = (ids[start : start + _PAGE] for start in range(0, len(ids), _PAGE))
        rows = (
            (item.locations[0], [vocabulary[tag].path for tag in item.tags], item.case or "")
            for page in pages
            for item in items.read_items(db, page).values()
        )
        table_format.write_table(path, rows)
    return len(ids)


def item_named(db: Database, base: Path, text: str) -> int:
    """The item at a path that is absolute, relative to `base`, or a unique name or ending."""
    return _Finder(db, base).item(text)


class _Finder:
    def __init__(self, db: Database, base: Path) -> None:
        self._db, self._base = db, base
        # Thousands of rows may share a file name, each in its own folder.
        self._endings = lru_cache(10_000)(self._read_endings)

    def items_for(self, entry: Entry) -> list[int]:
        if entry.path:
            return [self.item(entry.path)]
        case = scalar(self._db, "SELECT id FROM cases WHERE key = ?", [fold(entry.case)])
        sql = "SELECT id FROM items WHERE case_id = ? AND NOT removed"
        if found := integers(self._db, sql, [case])[0].tolist():
            return found
        raise SlidekinError(f"no item in the catalog has the case {entry.case}.")

    def item(self, text: str) -> int:
        if "\0" in text or len(text) > _LONGEST_PATH:
            raise SlidekinError("that is no path.")
        # A table is UTF-8, so bytes of a name that are not were written as escapes.
        text = re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda escape: chr(int(escape[1], 16)), text)
        for spelling in dict.fromkeys([text, text.replace("\\", "/")]):
            path = Path(os.path.normpath(self._base / spelling))
            # No file has a name that the system cannot spell.
            with suppress(UnicodeEncodeError):
                if at := locations.at(self._db, path) or locations.at(self._db, canonical(path)):
                    return at.item

        given = PureWindowsPath(text)
        folders = [fold(part) for part in given.parent.parts[bool(given.anchor) :] if part != ".."]
        endings, inside_out = self._endings(fold(given.name)), tuple(reversed(folders))
        # The catalog may know the file in another letter case, where the disk ignores that.
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            same = endings.get(_folders_of(canonical(path)), set())
            known = items.read_items(self._db, same).values()
            if found := [item for item in known if file_at(item.path) and item.path.samefile(path)]:
                return found[0].id
            raise SlidekinError(f"{text} is not in the catalog. Import it first.")
        # A path from another computer has another start, but the file's own folder must agree.
        least = min(len(folders), 1) if given.anchor else len(folders)
        for length in range(len(folders), least - 1, -1):
            if len(fitting := endings.get(inside_out[:length], set())) > 1:
                count = len(fitting)
                raise SlidekinError(
                    f"{text} is ambiguous: {count} files fit. Give more of its path."
                )
            if fitting:
                return next(iter(fitting))
        if endings:
            raise SlidekinError(f"the catalog has {given.name}, but not in the folder of {text}.")
        raise SlidekinError(f"no file in the catalog is called {text}.")

    def _read_endings(self, name: str) -> dict[tuple[str, ...], set[int]]:
        """The items with that file name or stem, under each run of the folders above them."""
        shown = "(SELECT NOT removed AND (present OR missing) FROM items WHERE id = item_id)"
        namesakes = locations.read(self._db, f"key = ? AND {shown}", [name]) or [
            location
            for location in locations.read(
                self._db, f"key > ? AND key < ? AND {shown}", [name + ".", name + "/"]
            )
            if fold(location.file.path.stem) == name
        ]
        endings = defaultdict(set)
        for location in namesakes:
            folders = _folders_of(location.file.path)
            for length in range(len(folders) + 1):
                endings[folders[:length]].add(location.item)
        return endings


def _folders_of(file: Path) -> tuple[str, ...]:
    """Innermost first."""
    return tuple(fold(part) for part in reversed(file.parent.parts))
