"""Finding the photos and slides under a folder."""

import os
import stat
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from desktop_app.imaging.companions import MULTI_FILE_SUFFIXES, companions, dicom_items, sidecars
from desktop_app.imaging.formats import SUFFIXES, suffix_of

_WINDOWS = os.name == "nt"
# Made by systems and file servers, and full of previews and deleted files.
_SYSTEM_FOLDERS = frozenset(
    {"__macosx", "@eadir", "#recycle", "#snapshot", "$recycle.bin", "system volume information"}
)


class Folder(NamedTuple):
    # The root, joined with the names that lead here.
    path: str
    # Name to size and modification time in nanoseconds.
    files: dict[str, tuple[int, int]]
    # The same of its XMP files.
    sidecars: dict[str, tuple[int, int]]
    # Why the folder could not be listed. Its files and subfolders are then unknown, not gone.
    problem: str | None = None


def walk(root: Path) -> Iterator[Folder]:
    """Every folder under `root` once, parents first. A file as root gives its folder with it."""
    if os.path.isfile(root):  # noqa: PTH113 (Path.is_file raises where access is denied)
        yield _alone(root)
        return
    pending = deque([(str(root), os.path.realpath(root))])
    seen = set()
    while pending:
        path, real = pending.pop()
        if real in seen:
            continue
        seen.add(real)
        folder, subfolders = _list(path)
        yield folder
        for entry in sorted(subfolders, key=lambda entry: entry.name, reverse=True):
            direct = f"{real.rstrip(os.sep)}{os.sep}{entry.name}"
            # Windows has junctions too, which are not symbolic links.
            target = os.path.realpath(entry) if _WINDOWS or entry.is_symlink() else direct
            if target == direct:
                pending.append((entry.path, target))
            elif not Path(real).is_relative_to(target):
                # Links come last, so that a folder is found under its own name if it can be.
                pending.appendleft((entry.path, target))


def _list(path: str) -> tuple[Folder, list[os.DirEntry[str]]]:
    files, xmp = {}, {}
    subfolders = []
    has_multi_file_slide = False
    try:
        with os.scandir(path) as entries:
            for entry in entries:
                name = entry.name
                if name[0] == "." or (_WINDOWS and _is_hidden(entry)):
                    continue
                suffix = name[name.rfind(".") :].lower()
                try:
                    if entry.is_dir():
                        subfolders.append(entry)
                    elif suffix in SUFFIXES and entry.is_file():
                        status = entry.stat()
                        files[name] = status.st_size, status.st_mtime_ns
                        has_multi_file_slide |= suffix in MULTI_FILE_SUFFIXES
                    elif suffix == ".xmp":
                        xmp[name] = _status(entry)
                except OSError as error:
                    # A link that leads nowhere, or a file just deleted, is simply not there.
                    if not (entry.is_symlink() or isinstance(error, FileNotFoundError)):
                        raise
    except OSError as error:
        return _unlisted(path, error), []
    skipped = _SYSTEM_FOLDERS
    if has_multi_file_slide:
        skipped |= companions(Path(path), files)
        items = dicom_items(Path(path), {name: size for name, (size, _) in files.items()})
        files = {
            name: status
            for name, status in files.items()
            if name.casefold() not in skipped and items.get(name, name) == name
        }
    subfolders = [sub for sub in subfolders if sub.name.casefold() not in skipped]
    return Folder(path, files, xmp), subfolders


def _alone(file: Path) -> Folder:
    folder, name = file.parent, file.name
    suffix = suffix_of(name)
    try:
        if suffix == ".dcm" and name[0] != ".":
            sizes = {path.name: path.stat().st_size for path in _dicom_files(folder)}
            name = dicom_items(folder, sizes).get(name, name) or ""
        if suffix not in SUFFIXES or not name or name.startswith("._"):
            return Folder(str(folder), {}, {})
        xmp = {path.name: _status(path) for path in sidecars(folder / name)}
        return Folder(str(folder), {name: _status(folder / name)}, xmp)
    except OSError as error:
        return _unlisted(str(folder), error)


def _status(file: Path | os.DirEntry[str]) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


def _dicom_files(folder: Path) -> Iterator[Path]:
    return (path for path in folder.glob("[!.]*.[dD][cC][mM]") if path.is_file())


def _unlisted(path: str, error: OSError) -> Folder:
    return Folder(path, {}, {}, f"The folder cannot be read: {error.strerror}.")


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    attributes = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0)
    return bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN)
