"""The files of the sample collection, and the table that tags about half of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from desktop_app.files import replacing
from desktop_app.library.sample.sections import TISSUES, draw_field
from desktop_app.library.sample.slides import draw_slide
from desktop_app.library.table_format import write_table
from desktop_app.progress import Report, silent

CASES = 10
_MIXTURES = ("glands+stroma", "glands+lymphocytes", "stroma+fat", "stroma+lymphocytes")
_QUERY_TISSUE = "glands+lymphocytes"


class Sample(NamedTuple):
    table: Path
    # One of the collection's own fields, with no tags.
    query: Path


class Field(NamedTuple):
    case: int
    number: int
    tissue: str
    is_tagged: bool

    @property
    def path(self) -> str:
        return _path(self.case, f"field {self.number:02}.jpg")


class Slide(NamedTuple):
    case: int
    tiles: tuple[int, int]
    mpp: float

    @property
    def path(self) -> str:
        return _path(self.case, "slide.svs")


SLIDES = Slide(CASES + 1, (11, 7), 0.5), Slide(CASES + 2, (9, 6), 0.25)


def fields() -> Iterator[Field]:
    """Each case has two fields of each tissue, one of them tagged, and each mixture once."""
    for case in range(1, CASES + 1):
        kinds = [(tissue, tagged) for tissue in TISSUES for tagged in (True, False)]
        kinds += [(mixture, (case + i) % 2 == 1) for i, mixture in enumerate(_MIXTURES)]
        for number, i in enumerate(np.random.default_rng(case).permutation(len(kinds)), 1):
            yield Field(case, number, *kinds[i])


def draw_collection(folder: Path, report: Report = silent) -> Sample:
    """Draws into `folder` whatever it does not hold yet."""
    _draw_fields(folder, report)
    _draw_slides(folder, report)
    rows = [
        (field.path, field.tissue.split("+") if field.is_tagged else [], _case_name(field.case))
        for field in fields()
    ]
    rows += [(slide.path, [], _case_name(slide.case)) for slide in SLIDES]
    table = folder / "synthetic tags.csv"
    write_table(table, rows)
    query = next(f for f in fields() if f.tissue == _QUERY_TISSUE and not f.is_tagged)
    return Sample(table, folder / query.path)


def _draw_fields(folder: Path, report: Report) -> None:
    missing = [field for field in fields() if not (folder / field.path).exists()]
    for done, field in enumerate(missing):
        report("Drawing synthetic fields", done, len(missing))
        pixels = draw_field(field.tissue, 100 * field.case + field.number, case=field.case)
        with replacing(folder / field.path) as draft:
            Image.fromarray(pixels).save(draft, quality=90)


def _draw_slides(folder: Path, report: Report) -> None:
    missing = [slide for slide in SLIDES if not (folder / slide.path).exists()]
    for done, slide in enumerate(missing):
        report("Drawing synthetic slides", done, len(missing))
        (folder / slide.path).parent.mkdir(exist_ok=True)
        draw_slide(folder / slide.path, slide.case, slide.tiles, slide.mpp)


def _case_name(case: int) -> str:
    return f"Synthetic case {case:02}"


def _path(case: int, name: str) -> str:
    return f"{_case_name(case)}/synthetic {case:02} {name}"
