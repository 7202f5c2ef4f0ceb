"""Pictures of several files: which one stands for the picture, and which only belong to it."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

from desktop_app.imaging.formats import suffix_of

MULTI_FILE_SUFFIXES = frozenset({".dcm", ".mrxs", ".vsi", ".vms", ".vmu"})

_SERIES_UID = 0x0020000E
_INDEX_BYTES = 1 << 16


def companions(folder: Path, names: Iterable[str]) -> set[str]:
    """The case-folded names of files and folders that are parts of the slides among `names`."""
    parts: set[str] = set()
    for name in names:
        suffix, stem = suffix_of(name), name.rpartition(".")[0]
        if suffix == ".mrxs":
            parts.add(stem)
        elif suffix == ".vsi":
            parts.add(f"_{stem}_")
        elif suffix in (".vms", ".vmu"):
            parts.update(_named_in(folder / name))
    return {part.casefold() for part in parts}


def sidecar_names(name: str) -> tuple[str, str]:
    """darktable and digiKam write a.jpg.xmp, and Lightroom a.xmp."""
    return f"{name}.xmp", f"{name.rpartition('.')[0] or name}.xmp"


def sidecars(path: Path) -> list[Path]:
    found = []
    for name in sidecar_names(path.name):
        spellings = path.with_name(name), path.with_name(name).with_suffix(".XMP")
        found += list(islice(filter(os.path.isfile, spellings), 1))
    return found


def dicom_items(folder: Path, sizes: Mapping[str, int]) -> dict[str, str | None]:
    """For each DICOM file, the one that stands for its series: the largest, which is its finest
    level. A series of labels alone has none."""
    series = defaultdict(list)
    for name, size in sizes.items():
        if suffix_of(name) == ".dcm":
            uid, flavour = _dicom_header(folder / name)
            series[uid or name].append((flavour == "VOLUME", size, name, flavour))
    items: dict[str, str | None] = {}
    for files in series.values():
        *_, chosen, flavour = max(files)
        for _, _, name, _ in files:
            items[name] = None if flavour in ("LABEL", "OVERVIEW") else chosen
    return items


def _named_in(index: Path) -> Iterable[str]:
    try:
        with index.open(encoding="utf-8", errors="surrogateescape") as file:
            lines = file.read(_INDEX_BYTES).splitlines()
    except OSError:
        return ()
    return {line.partition("=")[2].strip() for line in lines} - {index.name}


def _dicom_header(path: Path) -> tuple[str, str]:
    """The series, and the kind of image. A damaged file has neither, and so is listed alone."""
    from pydicom.filereader import read_partial

    # The warnings quote header fields.
    warnings.filterwarnings("ignore", module="pydicom")
    try:
        with path.open("rb") as file:
            header = read_partial(file, lambda tag, *_: tag > _SERIES_UID)
            kinds = list(header.get("ImageType") or [])
            return str(header.get("SeriesInstanceUID", "")), kinds[2] if len(kinds) > 2 else ""
    except Exception:
        return "", ""
