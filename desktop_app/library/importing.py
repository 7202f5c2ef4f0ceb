"""Adding folders to the catalog, and keeping up with their files. Indexing follows separately."""

# Path's own tests raise where access is denied or a name is too long.
# ruff: noqa: PTH110, PTH112

from collections.abc import Sequence
from os.path import exists, isdir
from pathlib import Path

from desktop_app.catalog import filters, locations
from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.catalog.locations import File
from desktop_app.catalog.text import natural
from desktop_app.errors import SlidekinError
from desktop_app.files import holding_lock
from desktop_app.imaging.walking import Folder, walk
from desktop_app.library import file_keywords, lookalikes, naming, relocating, sources
from desktop_app.library.admission import SCAN_WRITES, Admission
from desktop_app.library.library import Library
from desktop_app.library.naming import Rules
from desktop_app.library.outcome import Outcome
from desktop_app.progress import Report, silent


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
    roots = list(dict.fromkeys(map(_root_for, existing(paths))))
    with library.catalog.writing(SCAN_WRITES) as db:
        watched = sources.read(db)
        sources.watch(db, roots, rules)
    return _scan(library, roots, Admission(library, watched, rules_for_all=bool(rules)), report)


def rescan(library: Library, report: Report = silent) -> Outcome:
    """Finds what is new, moved, edited or missing in every imported folder. It never deletes."""
    with library.catalog.reading() as db:
        watched = sources.read(db)
    return _scan(library, list(watched), Admission(library, watched), report)


def out_of_reach(library: Library) -> int:
    """How many items are missing because an imported folder is gone as a whole."""
    lost: set[int] = set()
    with library.catalog.reading() as db:
        for root in filter(relocating.is_gone, sources.read(db)):
            lost.update(filters.matching(db, Filter(Shelf.MISSING, folder=root)).tolist())
    return len(lost)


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


def _root_for(path: Path) -> Path:
    """Any file of a slide that has several stands for the one by which the slide is known."""
    names = [] if isdir(path) else next(walk(path)).files
    return path.with_name(next(iter(names))) if names else path


def _scan(library: Library, roots: list[Path], admission: Admission, report: Report) -> Outcome:
    outcome = Outcome(change=SCAN_WRITES)
    # Two scans at once would both take a new file for new.
    with holding_lock(library.folder / "scan.lock", "Waiting for another import", report):
        lookalikes.check(library, roots, report)
        arrivals, chosen = [], set(roots)
        with_sidecars: list[Folder] = []
        for root in roots:
            # A folder inside another one is surveyed too, as it may be hidden, but counts once.
            counted = outcome if sources.holding(chosen, root) == [root] else Outcome()
            arrivals += _survey(library, root, counted, with_sidecars, report)
        if arrivals:
            admission.admit(list(dict.fromkeys(arrivals)), report)
            lookalikes.check(library, roots, report)  # Notes the new directories' times.
        file_keywords.follow_sidecars(library, with_sidecars, report)
    return outcome


def _survey(
    library: Library, root: Path, outcome: Outcome, with_sidecars: list[Folder], report: Report
) -> list[File]:
    """Notes which known files are there, and returns those that are new or changed."""
    arrivals: list[File] = []
    here: dict[bool, list[int]] = {True: [], False: []}
    with library.catalog.reading() as db:
        unvisited = locations.directories_of(db, root)
        only = root.name if root.name and root.parent in unvisited else None
        for folder in walk(root) if exists(root) else []:
            report("Looking for images", outcome.done, 0)
            outcome.done += len(folder.files)
            if folder.sidecars:
                with_sidecars.append(folder._replace(files={}))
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
                if found.get(name) == location.file:
                    del found[name]
                    if not location.present:
                        here[True].append(location.id)
                elif location.present and name not in found:
                    here[False].append(location.id)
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
