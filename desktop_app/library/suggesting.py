"""Tags that may fit an image or region. A suggestion is never a tag until it is accepted."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from desktop_app.catalog.tags import Tag, Vocabulary, with_descendants
from desktop_app.geometry import Rect
from desktop_app.learning.model import Suggestion as Guess
from desktop_app.library import browsing, training
from desktop_app.library.describing import Example, describe
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.search.knowledge import Knowledge

SHOWN = 5
# Of two parents that cover everything, one always has an even chance, so more is asked of them.
SURE_OF_PARENT = 0.6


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
    guesses = [g for g in model.suggest(description.row(library, model)) if g.tag_id in open_tags]
    found = [guess for guess in guesses if guess.shown]
    found += _parents(known, vocabulary, guesses, {*description.tags, *(g.tag_id for g in found)})
    found += [guess for guess in guesses if top is not None and not guess.shown]
    measured = model.tuning.calibration.measured
    return [
        Suggestion(vocabulary[s.tag_id], s.chance, measured, *_evidence(known, s.evidence))
        for s in found[: SHOWN if top is None else top or None]
    ]


def _parents(
    known: Knowledge, vocabulary: Vocabulary, guesses: list[Guess], said: set[int]
) -> list[Guess]:
    """Parents that are likely though no tag nested in them is: "malignant", but of which kind?

    The model knows a parent only once it has been applied itself. Until then its chance is the sum
    of its children's, which is right where they exclude each other.
    """
    examples, by_tag = known.lessons.examples, {guess.tag_id: guess for guess in guesses}

    def is_telling(parent: int) -> bool:
        """A heading over every tagged image, such as "diagnosis", is not."""
        columns = np.isin(examples.tag_ids, list(with_descendants(vocabulary, [parent])))
        return not (examples.labels[examples.tagged][:, columns] > 0).any(axis=1).all()

    found: list[Guess] = []
    below: dict[int | None, list[Guess]] = defaultdict(list)
    covered: set[int | None] = {*said}
    # Children first, as the narrowest parent says most.
    for tag in reversed(vocabulary.values()):
        parts = sorted(below[tag.id], key=lambda guess: -guess.chance)
        chance = min(sum(guess.chance for guess in parts), 1)
        evidence = tuple(dict.fromkeys(key for guess in parts for key in guess.evidence))
        likely = chance >= SURE_OF_PARENT and evidence and tag.id not in by_tag
        if likely and tag.id not in covered and is_telling(tag.id):
            found.append(Guess(tag.id, chance, True, evidence))
            covered.add(tag.id)
        if tag.id in covered:
            covered.add(tag.parent)
        below[tag.parent] += [by_tag[tag.id]] if tag.id in by_tag else parts
    return sorted(found, key=lambda guess: -guess.chance)


def _evidence(known: Knowledge, keys: tuple[int, ...]) -> tuple[list[Spot], int]:
    lessons = known.lessons
    spots: dict[tuple[int, int], Spot] = {}
    for at in lessons.examples.keys.searchsorted(np.array(keys, np.int64)):
        item, region = int(lessons.items[at]), int(lessons.regions[at])
        rect = Rect(*lessons.rects[at].tolist()) if region else None
        spots.setdefault((item, region), Spot(item, rect))
    cases = {known.roster.case[spot.item] for spot in spots.values()} - {0}
    return list(spots.values()), len(cases)
