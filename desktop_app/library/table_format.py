"""The table of tags and cases: reading it as people save it, and writing it for spreadsheets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from desktop_app.errors import SlidekinError
from desktop_app.files import replacing

MAX_BYTES = 256 * 2**20
TAG_SEPARATOR = "|"

_DELIMITERS = ",;\t"
_HEADER_WITHIN = 100  # rows
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HOW_TO_SAVE = "In the spreadsheet program, choose Save As and the format “CSV UTF-8”."

# Matched against a header in lower case, without its spaces and punctuation.
_PATH = re.compile(r"(file)?paths?")
_FILE = re.compile(r"file(name)?s?")
_TAGS = re.compile(r"tags?\d*")
_CASE = re.compile(r"case(s|id)?")
_ABOUT_FILES = re.compile(r"path\b|file|image|slide|photo|picture", re.IGNORECASE)
_FILE_ENDING = re.compile(r"\.[a-z]\w{1,4}$", re.IGNORECASE)

# An apostrophe keeps a formula from running. A spreadsheet set to semicolons ignores our quotes,
# so a cell may also begin after a semicolon, a tab or a line break.
_CELL_START = r"(?<![^;\t\r\n])"
_FORMULA_AHEAD = r"""(?=['" ]*+[-+=@])"""
_NEEDS_GUARD = re.compile(_CELL_START + _FORMULA_AHEAD)
_GUARD = re.compile(_CELL_START + "'" + _FORMULA_AHEAD)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Table(NamedTuple):
    path: Path
    header: list[str]
    rows: list[Row]


class Columns(NamedTuple):
    """Positions in the header. With no path, a row speaks for every item of its case."""

    path: int | None
    tags: tuple[int, ...]
    case: int | None


class Entry(NamedTuple):
    line: int
    path: str
    tags: list[str]
    case: str


def read_table(path: Path) -> Table:
    """The header and the rows below it that hold anything, whatever the columns are called."""
    lines = _read_lines(path)
    delimiters = _DELIMITERS
    if lines and (stated := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0], re.IGNORECASE)):
        delimiters, lines[0] = stated[1], "\n"
    delimiter, header = _find_header(path, lines, delimiters)
    rows = [
        row
        for row in _rows(path, lines, delimiter)
        if row.line > header.line and row.cells != header.cells
    ]
    return Table(path, header.cells, rows)


def usual_columns(table: Table) -> Columns:
    """The columns headed path, tags and case, where they leave no doubt."""
    paths, tags, cases = _named_columns(table.header)
    name = table.path.name
    for columns, meaning in (paths, "path"), (cases, "case"):
        if len(columns) > 1:
            raise SlidekinError(f"{name} has {len(columns)} columns for the {meaning}. Keep one.")
    others = [i for i, title in enumerate(table.header) if title and i not in paths + tags + cases]
    # Beside a column that is not understood, a missing one may only be there by another name.
    has_tags = tags or (paths and cases and not others)
    has_items = paths or (cases and not any(_may_name_files(table, i) for i in others))
    if not (has_items and has_tags):
        found = ", ".join(" ".join(title.split())[:40] for title in table.header[:12])
        raise SlidekinError(
            f"{name} has no column headed “{'tags' if has_items else 'path'}”: its header reads "
            f"“{found}”. Head the columns path, tags and case, or pick them in the window."
        )
    return Columns(paths[0] if paths else None, tuple(tags), cases[0] if cases else None)


def likely_columns(table: Table) -> Columns:
    """A first guess for the user to correct: the usual headings, and a column of file names."""
    paths, tags, cases = _named_columns(table.header)
    top = table.rows[:_HEADER_WITHIN]
    paths = paths or [
        column
        for column in range(len(table.header))
        if column not in tags + cases
        and 2 * sum(bool(_FILE_ENDING.search(row.cell(column))) for row in top) > len(top)
    ]
    return Columns(next(iter(paths), None), tuple(tags), next(iter(cases), None))


def entries(table: Table, columns: Columns) -> list[Entry]:
    """What each row says. An ambiguous row refuses the table: its neighbours may hide its fault."""
    key, key_name = (columns.case, "case") if columns.path is None else (columns.path, "path")
    found = []
    for row in table.rows:
        if len(row.cells) > len(table.header):
            cause = (
                f"“{row.cells[-1][:40]}” stands under no heading. Put {TAG_SEPARATOR} between "
                "tags, and quotes around a cell that holds a comma or semicolon."
            )
            raise _at_line(table.path, row.line, cause)
        parts = (part.strip() for i in columns.tags for part in row.cell(i).split(TAG_SEPARATOR))
        tags = list(dict.fromkeys(filter(None, parts)))
        case = row.cell(columns.case)
        if any("\n" in text or "\r" in text for text in (*tags, case)):
            cause = f"a tag or case holds a line break. Put {TAG_SEPARATOR} between tags."
            raise _at_line(table.path, row.line, cause)
        if row.cell(key):
            found.append(Entry(row.line, row.cell(columns.path), tags, case))
        elif tags or case:
            cause = f"the {key_name} is empty. Fill it in, or delete the row."
            raise _at_line(table.path, row.line, cause)
    return found


def read_entries(path: Path) -> list[Entry]:
    """For a table with the usual headings."""
    table = read_table(path)
    return entries(table, usual_columns(table))


def write_table(path: Path, rows: Iterable[tuple[str, Sequence[str], str]]) -> None:
    """Writes (path, tags, case) rows. An older file stays whole until the new one is."""
    try:
        # Excel takes a file for UTF-8 only by its byte-order mark.
        with (
            replacing(path) as draft,
            draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(["path", "tags", "case"])
            for item, tags, case in rows:
                cells = item, TAG_SEPARATOR.join(tags), case
                writer.writerow(_NEEDS_GUARD.sub("'", cell) for cell in cells)
    except OSError as error:
        raise SlidekinError(
            f"Cannot write {path}: {error.strerror}. Close it if it is open, or save elsewhere."
        ) from error


def _read_lines(path: Path) -> list[str]:
    not_utf8 = SlidekinError(f"{path.name} is not UTF-8 text. {_HOW_TO_SAVE}")
    try:
        if path.stat().st_size > MAX_BYTES:
            limit = f"{MAX_BYTES >> 20} MB"
            raise SlidekinError(f"{path.name} is over the limit of {limit} for a table. Split it.")
        with path.open("rb") as file:
            start = file.peek(4)
            if start.startswith(_WORKBOOK_SIGNATURES):
                raise SlidekinError(f"{path.name} is a workbook, not a CSV file. {_HOW_TO_SAVE}")
            if b"\0" in start:
                raise not_utf8
            return list(io.TextIOWrapper(file, encoding="utf-8-sig", newline=""))
    except UnicodeDecodeError as error:
        raise not_utf8 from error
    except OSError as error:
        raise SlidekinError(f"Cannot read {path}: {error.strerror}.") from error


def _rows(path: Path, lines: list[str], delimiter: str) -> Iterator[Row]:
    # The added line makes a quote that is left open on the last line span two, like any other.
    reader = csv.reader(chain(lines, ["\n"]), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                # Spaces may follow a closing quote, but an open one must not swallow rows.
                span = lines[line - 1 : reader.line_num]
                next(csv.reader(span, delimiter=delimiter, skipinitialspace=True, strict=True))
            cells = [_GUARD.sub("", cell.strip()) for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        limit = f"{csv.field_size_limit():,} characters"
        cause = f"a quotation mark is not closed, or a cell is over the limit of {limit}."
        raise _at_line(path, line, cause) from error


def _find_header(path: Path, lines: list[str], delimiters: str) -> tuple[str, Row]:
    """The row with most of the usual headings, or else the first that is as wide as the rest."""
    candidates = []
    for delimiter in delimiters:
        top: list[Row] = []
        # Quotes make no sense under a wrong delimiter. Under the right one, they fail again later.
        with suppress(SlidekinError):
            top.extend(islice(_rows(path, lines, delimiter), _HEADER_WITHIN))
        widths = Counter(len(row.cells) for row in top if len(row.cells) > 1)
        usual_width = max(widths, key=lambda width: (widths[width], width), default=1)
        for row in top:
            headings = sum(map(bool, _named_columns(row.cells)))
            is_wide = len(row.cells) >= usual_width
            rank = headings if headings > 1 else 0, widths.total(), is_wide, -row.line, usual_width
            candidates.append((rank, delimiter, row))
    if not candidates:
        next(_rows(path, lines, delimiters[0]), None)  # Names a fault in the first row.
        raise SlidekinError(f"{path.name} is empty. It needs a header such as path,tags,case.")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _named_columns(header: list[str]) -> tuple[list[int], list[int], list[int]]:
    names = [re.sub(r"[\W_]", "", title).lower() for title in header]

    def headed(pattern: re.Pattern[str]) -> list[int]:
        return [i for i, name in enumerate(names) if pattern.fullmatch(name)]

    return headed(_PATH) or headed(_FILE), headed(_TAGS), headed(_CASE)


def _may_name_files(table: Table, column: int) -> bool:
    return bool(_ABOUT_FILES.search(table.header[column])) or any(
        _FILE_ENDING.search(row.cell(column)) for row in table.rows
    )


def _at_line(path: Path, line: int, cause: str) -> SlidekinError:
    return SlidekinError(" ".join(f"{path.name}, line {line}: {cause}".split()))
