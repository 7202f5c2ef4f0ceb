"""Cases and tags that are written in files' paths. Paths here are below the imported folder."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from desktop_app.catalog.tags import MAX_NAME_LENGTH
from desktop_app.catalog.text import tidy
from desktop_app.errors import SlidekinError

# The case is the imported folder itself. As a regular expression, this is only a comment.
OWN_FOLDER = "(?#the imported folder)"

_PART, _GAP = r"[^/_\-. ]+", r"[_\-. ]+"


@dataclass(frozen=True)
class Rules:
    # The case is its first group, or its whole match.
    case_pattern: str | None = None
    # The folder names that may become tags, or True for them all. Some may be patients' names.
    folder_tags: frozenset[str] | bool = False

    def __post_init__(self) -> None:
        try:
            re.compile(self.case_pattern or "")
        except (re.error, OverflowError, RecursionError) as error:
            raise SlidekinError(f"The case pattern is no regular expression: {error}.") from error

    def case_of(self, path: str, folder: str = "") -> str:
        """`folder` is the imported folder's name."""
        if self.case_pattern == OWN_FOLDER:
            return tidy(folder)
        match = re.search(self.case_pattern, path) if self.case_pattern else None
        return tidy(match[1 if match.re.groups else 0] or "") if match else ""

    def tags_of(self, path: str) -> list[str]:
        """A folder that holds the case is never a tag."""
        approved = self.folder_tags
        if not approved:
            return []
        match = re.search(self.case_pattern, path) if self.case_pattern else None
        start, end = match.span(1 if match.re.groups else 0) if match else (0, 0)
        names = [
            tidy(folder[1]).strip(": ")
            for folder in re.finditer(r"([^/]+)/", path)
            if folder.end(1) <= start or folder.start() >= end
        ]
        names = [name.replace("|", "/")[:MAX_NAME_LENGTH] for name in names]
        return [name for name in names if name and (approved is True or name in approved)]


def below(source: Path, file: Path) -> str:
    """In composed form, which is how a pattern is typed, though macOS may store another."""
    path = file.relative_to(source).as_posix() if source in file.parents else file.name
    return unicodedata.normalize("NFC", path)


def folder_level_pattern(level: int) -> str:
    """The case is the folder at this depth, counted from 0."""
    return rf"^(?:[^/]+/){{{level}}}([^/]+)/"


def name_parts(path: str) -> list[str]:
    """The pieces of the file's name that a user can point at."""
    return re.findall(_PART, Path(path).stem)


def name_parts_pattern(first: int, last: int) -> str:
    """The case is these of the name's parts, both included."""
    skipped, case = f"(?:{_PART}{_GAP}){{{first}}}", f"(?:{_PART}{_GAP}){{{last - first}}}{_PART}"
    return rf"(?:^|/)(?:{_GAP})?{skipped}({case})[^/]*\.[^./]+$"


def possible_tags(paths: Iterable[str], case_pattern: str | None) -> dict[str, int]:
    """Each folder name that could be a tag, with its number of files."""
    rules, counts = Rules(case_pattern, folder_tags=True), dict[str, int]()
    for path in paths:
        for name in dict.fromkeys(rules.tags_of(path)):
            counts[name] = counts.get(name, 0) + 1
    return counts
