"""Tags that may fit an image or region. A suggestion is never a tag until it is accepted."""

from dataclasses import dataclass

import numpy as np

from desktop_app.catalog.tags import Tag, with_descendants
from desktop_app.geometry import Rect
from desktop_app.library import browsing, training
from desktop_app.library.describing import Example, describe
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.search.knowledge import Knowledge

SHOWN = 5


@dataclass(frozen=True)
class Suggestion:
    tag: Tag
    # Of suggestions with this chance, about this share were right on held-out cases.
    chance: float
    # False while there are too few tags to hold any out, so that the chance is only a guess.
    measured: bool
    # The tagged images and regions that it is like, nearest first, and how many cases they span.
    evidence: list[Spot]
    cases: int


def suggest(library: Library, example: Example, top: int | None = None) -> list[Suggestion]:
    """Those worth showing or, given `top`, that many however weak. 0 is all."""
    if not (known := training.current(library)):
        return []
    # As it is: in the catalog's colours, what is unlike anything tagged would look familiar.
    description = describe(library, known, example, recolour=False)
    vocabulary = browsing.vocabulary(library)
    model = known.model("tiles" if description.is_part and "tiles" in known.learned else "images")
    # To reject a tag is to reject those nested in it.
    open_tags = vocabulary.keys() - with_descendants(vocabulary, description.rejected)
    found = [
        suggestion
        for suggestion in model.suggest(description.row(library, model))
        if (suggestion.shown or top is not None) and suggestion.tag_id in open_tags
    ]
    measured = model.tuning.calibration.measured
    return [
        Suggestion(vocabulary[s.tag_id], s.chance, measured, *_evidence(known, s.evidence))
        for s in found[: SHOWN if top is None else top or None]
    ]


def _evidence(known: Knowledge, keys: tuple[int, ...]) -> tuple[list[Spot], int]:
    lessons = known.lessons
    spots: dict[tuple[int, int], Spot] = {}
    for at in lessons.examples.keys.searchsorted(np.array(keys, np.int64)):
        item, region = int(lessons.items[at]), int(lessons.regions[at])
        rect = Rect(*lessons.rects[at].tolist()) if region else None
        spots.setdefault((item, region), Spot(item, rect))
    cases = {known.roster.case[spot.item] for spot in spots.values()} - {0}
    return list(spots.values()), len(cases)
