"""Adding folders to the catalog, and keeping up with their files. Indexing follows separately."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os.path import exists, isdir
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from sqlite_utils import Database

from desktop_app.catalog import items, locations, marks, tags
from desktop_app.catalog.changes import Change
from desktop_app.catalog.locations import File
from desktop_app.catalog.text import natural
from desktop_app.errors import SlidekinError
from desktop_app.imaging.walking import walk
from desktop_app.library import identity, naming
from desktop_app.library.identity import Sighting
from desktop_app.library.library import Library
from desktop_app.library.naming import Rules
from desktop_app.library.outcome import Outcome
from desktop_app.progress import Report, silent

_SAVE_EVERY_SECONDS = 0.2
_SCAN_WRITES = Change.ITEMS | Change.MARKS | Change.TAGS


class Source(NamedTuple):
    path: Path
    rules: Rules


def canonical(path: Path) -> Path:
    """One spelling for each folder. A file that is a link keeps its own name."""
    return path.resolve() if isdir(path) else path.parent.resolve() / path.name


def preview(paths: Sequence[Path], report: Report = silent) -> list[str]:
    """The files that an import would take, as `naming` wants them. Nothing is changed."""
    found: list[str] = []
    for source in existing(paths):
        for folder in walk(source):
            report("Looking for images", len(found), 0)
            found += [naming.below(source, Path(folder.path, name)) for name in folder.files]
    return found


def add(
    library: Library, paths: Sequence[Path], rules: Rules | None = None, report: Report = silent
) -> Outcome:
    """Watches these files and folders from now on, and scans them. With no rules, old ones stay."""
    paths = existing(paths)
    with library.catalog.writing(Change.ITEMS) as db:
        for path in paths:
            sql = "INSERT OR IGNORE INTO sources (path) VALUES (?)"
            if db.execute(sql, [os.fsencode(path)]).rowcount:
                known = locations.read(db, *locations.at_or_below(path))
                items.assign(db, [location.item for location in known], "removed", False)
    chosen = set(paths)
    if rules:
        changed = [s.path for s in _sources(library) if s.path in chosen and s.rules != rules]
        _adopt(library, [Source(path, rules) for path in changed])
    return _scan(library, [s for s in _sources(library) if s.path in chosen], report)


def rescan(library: Library, report: Report = silent) -> Outcome:
    """Finds what is new, moved, edited or missing in every imported folder. It never deletes."""
    return _scan(library, _sources(library), report)


def files_named(paths: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """The files given and those in the folders given, and a line for each path that gives none."""
    files, problems = [], []
    for path in map(canonical, paths):
        found = [Path(f.path, n) for f in walk(path) for n in sorted(f.files, key=natural)]
        files += found if isdir(path) else [path]
        if isdir(path) and not found:
            problems.append(f"There are no images or slides in {path}.")
    return files, problems


def existing(paths: Sequence[Path]) -> list[Path]:
    for path in paths:
        if not exists(path):
            raise SlidekinError(f"There is no file or folder {path}. Check its name and its drive.")
    return list(dict.fromkeys(map(canonical, paths)))


def _sources(library: Library) -> list[Source]:
    """Inner folders first, so that their rules are the ones that their files get."""
    with library.catalog.reading() as db:
        rows = db.execute("SELECT path, case_pattern, folder_tags FROM sources").fetchall()
    sources = [
        Source(Path(os.fsdecode(path)), Rules(pattern, names is True or frozenset(names) or False))
        for path, pattern, stored in rows
        for names in [json.loads(stored)]
    ]
    return sorted(sources, key=lambda source: -len(source.path.parts))


def _adopt(library: Library, sources: list[Source]) -> None:
    """Keeps new rules for files yet to come, and applies them to those already known."""
    with library.catalog.writing(_SCAN_WRITES) as db:
        for source in sources:
            names = source.rules.folder_tags
            stored = json.dumps(names is True or sorted(names or []))
            db.execute(
                "UPDATE sources SET case_pattern = ?, folder_tags = ? WHERE path = ?",
                [source.rules.case_pattern, stored, os.fsencode(source.path)],
            )
            for location in locations.read(db, *locations.at_or_below(source.path)):
                _apply_rules(db, source, location.item, location.file, overrule=True)


def _apply_rules(db: Database, source: Source, item: int, file: File, *, overrule: bool) -> None:
    path = naming.below(source.path, file.path)
    if case := items.ensure_case(db, source.rules.case_of(path)):
        sql = "UPDATE items SET case_id = ? WHERE id = ? AND (? OR case_id IS NULL)"
        db.execute(sql, [case, item, overrule])
    for name in source.rules.tags_of(path):
        marks.put_unless_decided(db, [item], tags.ensure(db, name))


def _scan(library: Library, sources: list[Source], report: Report) -> Outcome:
    outcome = Outcome(change=_SCAN_WRITES)
    with _alone(library, report):
        arrivals: dict[File, Source] = {}
        for source in sources:
            for file in _survey(library, source.path, outcome, report):
                arrivals.setdefault(file, source)
        _admit(library, arrivals, report)
    return outcome


@contextmanager
def _alone(library: Library, report: Report) -> Iterator[None]:
    """Two scans at once would both take a new file for new."""
    lock = FileLock(library.folder / "scan.lock")
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
            break
        report("Waiting for another import", 0, 0)
    try:
        yield
    finally:
        lock.release()


def _survey(library: Library, root: Path, outcome: Outcome, report: Report) -> list[File]:
    """Notes which known files are there, and returns those that are new or changed."""
    arrivals: list[File] = []
    here: dict[bool, list[int]] = {True: [], False: []}
    with library.catalog.reading() as db:
        unvisited = locations.directories_of(db, root)
        only = root.name if root.parent in unvisited else None
        for folder in walk(root) if exists(root) else []:
            report("Looking for images", outcome.done, 0)
            outcome.done += len(folder.files)
            if folder.problem:
                outcome.problems.append(f"{folder.path}: {folder.problem}")
            directory = unvisited.pop(Path(folder.path), None)
            if directory and not only and locations.stats_in(db, directory) == folder.files:
                continue
            found = {
                name: File(Path(folder.path, name), *folder.files[name])
                for name in sorted(folder.files, key=natural)
            }
            for location in locations.in_directory(db, directory, only):
                name = location.file.path.name
                if location.present != (name in found):
                    here[name in found].append(location.id)
                if found.get(name) == location.file:
                    del found[name]
            arrivals += found.values()
        for directory in unvisited.values():
            here[False] += [
                at.id for at in locations.in_directory(db, directory, only) if at.present
            ]
    if any(here.values()):
        with library.catalog.writing(Change.ITEMS) as db:
            for present, ids in here.items():
                locations.set_present(db, ids, present)
    return arrivals


def _admit(library: Library, arrivals: dict[File, Source], report: Report) -> None:
    batch: dict[bytes, Sighting] = {}
    saved_at = time.monotonic()

    def save() -> None:
        with library.catalog.writing(_SCAN_WRITES) as db:
            for sighting in batch.values():
                item, newcomer = identity.record(db, sighting)
                if newcomer:
                    _apply_rules(db, arrivals[sighting.file], item, sighting.file, overrule=False)
        batch.clear()

    for done, file in enumerate(arrivals):
        fingerprint = identity.fingerprint(file)
        # A copy can only be recognised once its twin is saved.
        if fingerprint in batch or time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
            save()
            saved_at = time.monotonic()
            report("Adding images", done, len(arrivals))
        with library.catalog.reading() as db:
            batch[fingerprint] = identity.recognise(db, file, fingerprint)
    save()
