"""Finding what is like an example."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.catalog.filters import Filter
from desktop_app.catalog.items import Item, read_items
from desktop_app.catalog.regions import read_regions
from desktop_app.catalog.roster import SLIDE, UNREADABLE
from desktop_app.catalog.tags import read_vocabulary
from desktop_app.errors import SlidekinError
from desktop_app.learning.model import Model
from desktop_app.library import browsing, training
from desktop_app.library.describing import Description, Example, describe
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.library.sampling import holds
from desktop_app.search import ranking
from desktop_app.search.knowledge import Knowledge, Subject
from desktop_app.search.ranking import Hit, Wish
from desktop_app.search.scales import nearest_scale

Scope = Literal["all", "other-cases", "same-case"]


@dataclass(frozen=True)
class Query:
    examples: tuple[Example, ...]
    # Results that the user marked.
    more: tuple[Spot, ...] = ()
    less: tuple[Spot, ...] = ()
    scope: Scope = "all"
    method: str = "best"
    # From 0, same tags, to 1, looks alike. None leaves it to what was learned.
    appearance: float | None = None
    within: Filter | None = None


class Coverage(NamedTuple):
    # Slides in scope that have tiles at the query's magnification, and all slides in scope.
    searched: int
    slides: int


@dataclass(frozen=True)
class Answer:
    hits: list[Hit]
    # The ids of the examples' own cases.
    cases: frozenset[int] = frozenset()
    # None unless tiles of slides were searched.
    coverage: Coverage | None = None


def similar(library: Library, query: Query, top: int = 20, per_case: int = 0) -> Answer:
    """Best first. Examples and marked results are never among them. 0 is no limit.

    A whole slide finds slides. Anything else finds images, and regions of slides.
    """
    if not (known := training.current(library)):
        return Answer([])
    examples = [describe(library, known, example) for example in query.examples]
    liked = examples + [describe(library, known, spot) for spot in query.more]
    disliked = [describe(library, known, spot) for spot in query.less]
    cases = frozenset(e.item.case_id for e in examples if e.item and e.item.case_id)
    allowed = _allowed(library, known, query, examples, cases)
    slides, index = known.roster.having(SLIDE), known.index
    marked = {*query.more, *query.less}
    allowed[[spot.item for spot in marked if spot.rect is None]] = False
    # Some of the best will overlap, be marked already, or come from a case that has its fill.
    wanted = top and top + len(marked)

    def rank(subject: Subject, *pools: ranking.Pool) -> ranking.Ranking:
        wish = wish_for(library, known.model(subject), query, liked, disliked)
        return ranking.rank(known, subject, pools, wish, wanted)

    coverage = None
    parts = any(description.is_part for description in liked + disliked)
    if not parts and all(example.is_slide for example in examples):
        found = rank("images", (index.wholes, known.runs(index.wholes, allowed & slides)))
    else:
        images = index.wholes, known.runs(index.wholes, allowed & ~slides)
        in_scope = known.runs(index.tiles, allowed)
        if in_scope.any() or any(
            d.views.keys() != index.wholes.widths.keys() for d in liked + disliked
        ):
            runs, matching = nearest_scale(
                index.tiles, in_scope, known.roster.mpp, examples[0].microns
            )
            found = rank("tiles", images, (index.tiles, runs))
            if not parts:
                found = ranking.with_images_reordered(found, rank("images", images))
            searchable = allowed & slides & known.roster.without(UNREADABLE)
            searched = searchable[np.unique(index.tiles.items[matching])].sum()
            coverage = Coverage(int(searched), int(searchable.sum())) if searchable.any() else None
        else:
            found = rank("images", images)
    hits = ranking.page(found, known.roster.case, wanted, per_case)
    unmarked = [hit for hit in hits if Spot(hit.item, hit.rect) not in marked]
    return Answer(unmarked[: top or None], cases, coverage)


def with_details(library: Library, hits: list[Hit]) -> Iterator[tuple[Hit, Item, list[str]]]:
    """Each hit's item, and the paths of its tags: the item's, and those of regions that hold it."""
    with library.catalog.reading() as db:
        items, vocabulary = read_items(db, {hit.item for hit in hits}), read_vocabulary(db)
        regions = read_regions(db, {hit.item for hit in hits if hit.rect})
    for hit in hits:
        holding = [
            r for r in regions if r.item == hit.item and hit.rect and holds(r.outline, hit.rect)
        ]
        tags = [*items[hit.item].tags, *(tag for region in holding for tag in region.tags)]
        yield hit, items[hit.item], [vocabulary[tag].path for tag in dict.fromkeys(tags)]


def wish_for(
    library: Library,
    model: Model,
    query: Query,
    liked: list[Description],
    disliked: list[Description],
) -> Wish:
    rows = ranking.joined([description.row(library, model) for description in liked + disliked])
    split = slice(len(liked)), slice(len(liked), None)
    return Wish(rows.take(split[0]), rows.take(split[1]), query.method, query.appearance)


def _allowed(
    library: Library,
    known: Knowledge,
    query: Query,
    examples: list[Description],
    cases: frozenset[int],
) -> NDArray[np.bool_]:
    roster = known.roster
    allowed = roster.findable.copy()
    allowed[[e.item.id for e in examples if e.item and e.item.id < len(allowed)]] = False
    if query.scope == "same-case" and not cases:
        raise SlidekinError("This image has no case, so there is no same case to search.")
    if query.scope != "all" and cases:
        same = np.logical_or.reduce([roster.case == case for case in cases])
        allowed &= same if query.scope == "same-case" else ~same
    if query.within:
        allowed &= browsing.item_mask(library, query.within, len(allowed))
    return allowed
