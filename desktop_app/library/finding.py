"""Finding what is like an example."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.catalog.filters import Filter
from desktop_app.catalog.items import Item, read_items
from desktop_app.catalog.regions import read_regions
from desktop_app.catalog.tags import read_vocabulary
from desktop_app.errors import SlidekinError
from desktop_app.learning.model import Model
from desktop_app.library import browsing, training
from desktop_app.library.describing import Description, Example, describe
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.library.sampling import holds
from desktop_app.search import ranking
from desktop_app.search.index import Subject
from desktop_app.search.knowledge import Knowledge
from desktop_app.search.ranking import Hit, Ranking, Wish
from desktop_app.search.scales import nearest_scale

Scope = Literal["all", "other-cases", "same-case"]

_FURTHER_ROUNDS = 4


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
    marked = {*query.more, *query.less}
    allowed[[spot.item for spot in marked if spot.rect is None]] = False
    search = _Search(library, known, query, liked, disliked)
    wanted = top and top + len(marked)
    found, coverage = search.run(allowed, wanted)
    hits = ranking.page(found, known.roster.case, wanted, per_case)
    # A few slides may fill the whole short list. Then the rest are searched without them.
    for _ in range(_FURTHER_ROUNDS if per_case else 0):
        if not 0 < len(hits) < wanted:
            break
        allowed[found.items] = False
        more = search.run(allowed, wanted)[0]
        if not len(more.items):
            break
        found = ranking.merged(found, more)
        hits = ranking.page(found, known.roster.case, wanted, per_case)
    unmarked = [hit for hit in hits if Spot(hit.item, hit.rect) not in marked]
    return Answer(unmarked[: top or None], cases, coverage)


@dataclass
class _Search:
    library: Library
    known: Knowledge
    query: Query
    liked: list[Description]
    disliked: list[Description]

    def run(self, allowed: NDArray[np.bool_], top: int) -> tuple[Ranking, Coverage | None]:
        known, index, slides = self.known, self.known.index, self.known.roster.slides
        marks = self.liked + self.disliked
        has_parts = any(mark.is_part for mark in marks)
        kind = slides if not has_parts and all(m.is_slide for m in self.liked) else ~slides
        wholes = index.wholes, known.runs(index.wholes, allowed & kind)
        tiles = known.runs(index.tiles, allowed)
        has_every_view = all(mark.views.keys() == index.wholes.widths.keys() for mark in marks)
        if kind is slides or (has_every_view and not tiles.any()):
            return self._rank("images", [wholes], top), None

        microns = self.liked[0].microns
        nearest, matching = nearest_scale(index.tiles, tiles, known.roster.mpp, microns)
        found = self._rank("tiles", [wholes, (index.tiles, nearest)], top)
        if not has_parts:
            found = ranking.with_images_reordered(found, self._rank("images", [wholes], top))
        in_scope = allowed & slides
        searched = int(in_scope[np.unique(index.tiles.items[matching])].sum())
        return found, Coverage(searched, int(in_scope.sum())) if in_scope.any() else None

    def _rank(self, subject: Subject, pools: list[ranking.Pool], top: int) -> Ranking:
        model = self.known.model(subject)
        wish = wish_for(self.library, model, self.query, self.liked, self.disliked)
        return ranking.rank(self.known, subject, pools, wish, top)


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
