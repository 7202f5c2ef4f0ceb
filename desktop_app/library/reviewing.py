"""Tagging by the page: the likeliest untagged images and regions for a tag, and the answers."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from desktop_app.catalog import marks, regions, tags
from desktop_app.catalog.changes import Change
from desktop_app.catalog.marks import Target
from desktop_app.catalog.regions import Region
from desktop_app.catalog.roster import LOOKS_CHANGED, MISSING, PRIVATE, REMOVED, SLIDE
from desktop_app.catalog.sqlite_file import integers
from desktop_app.catalog.tags import Vocabulary, with_descendants
from desktop_app.geometry import Rect
from desktop_app.learning.arrays import sample
from desktop_app.learning.model import SHOWN_CHANCE
from desktop_app.library import browsing, training
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.library.sampling import holds
from desktop_app.search.knowledge import ALL_SCORED, Knowledge, Subject
from desktop_app.search.ranking import Ranking
from desktop_app.search.ranking import page as best_hits
from desktop_app.search.shortlist import Probe
from desktop_app.search.table import Rows, Table

MOST_PROBABLE = 2000
# No slide gives more than this share of a page.
SLIDE_SHARE = 1 / 3
# An offer whose lead is below this is a long shot.
FAINT = 0.15
_SHORTLIST = 600
_EXAMPLES_SHOWN = 4
_TAGS_TRIED = 8
_NEVER_OFFERED = PRIVATE | REMOVED | LOOKS_CHANGED

# A number is another tag, which the spot gets in place of the page's.
Answer = Literal["accepted", "bulk", "rejected"] | int
Flags = NDArray[np.bool_]


class Offer(NamedTuple):
    spot: Spot
    # How far the tag scores above its strongest rival: 1 for a sure case, 0 for a toss-up.
    lead: float


@dataclass(frozen=True)
class Page:
    tag: int
    # Likeliest first.
    offers: list[Offer]
    # A few that have the tag already, to compare with.
    examples: list[Spot]

    @property
    def spots(self) -> list[Spot]:
        return [offer.spot for offer in self.offers]


def probable(library: Library, tag: int) -> NDArray[np.int64]:
    """Untagged images that probably show the tag, or one nested in it. Likeliest first."""
    if not (known := training.current(library)):
        return np.zeros(0, np.int64)
    return _Review(library, known, tag).images(MOST_PROBABLE, SHOWN_CHANCE).items


def page(
    library: Library, tag: int | None, size: int, passed: Collection[Spot] = ()
) -> Page | None:
    """Up to `size` offers, none of them `passed` over. None if there is nothing to offer.

    With no tag, the page is for the tag that the model is surest of.
    """
    if not (known := training.current(library)):
        return None
    choices = [tag] if tag else _surest_tags(known, browsing.vocabulary(library), size, passed)
    for each in choices[:_TAGS_TRIED]:
        review = _Review(library, known, each, passed)
        if offers := review.offers(size):
            return Page(each, offers, review.examples())
    return None


def still_open(library: Library, page: Page) -> Page:
    """The page without what has been answered, made private or removed since."""
    if not (known := training.current(library)):
        return replace(page, offers=[])
    review = _Review(library, known, page.tag)
    return replace(page, offers=[offer for offer in page.offers if review.is_open(offer.spot)])


def record(library: Library, tag: int, answers: Mapping[Spot, Answer]) -> Change:
    """One step of undo. A part of a slide that is answered becomes a region."""

    def write(db: Database) -> None:
        vocabulary = tags.read_vocabulary(db)
        kin = with_descendants(vocabulary, [tag]) | _ancestors(vocabulary, tag)
        for (item, rect), answer in answers.items():
            target = [Target(item, regions.ensure(db, item, rect.corners) if rect else None)]
            if isinstance(answer, str):
                marks.put(db, target, tag, answer)
                continue
            marks.put(db, target, answer, "typed")
            if answer not in kin:
                marks.put(db, target, tag, "rejected")

    return library.catalog.edit("Review page", write)


def _surest_tags(
    known: Knowledge, vocabulary: Vocabulary, size: int, passed: Collection[Spot]
) -> list[int]:
    """By how clear a page would be, parents last, since their children say more.

    Tags that have had many answers stand back: a tag that is left far behind the others ends
    up with its images offered under theirs.
    """
    examples, wholes, model = known.lessons.examples, known.index.wholes, known.model("images")
    applied = (examples.labels > 0).astype(np.float32)
    # What was tagged by hand is taken as complete. What was accepted in bulk may lack other tags.
    alone = np.count_nonzero(applied.T @ applied, axis=0) == 1
    items = known.roster.without(_NEVER_OFFERED | SLIDE)
    items[known.lessons.items[examples.truthful | (applied @ alone > 0)]] = False
    items[[spot.item for spot in passed]] = False
    rows = wholes.rows_of(known.runs(wholes, items))
    described = known.described("images", wholes, rows[sample(len(rows), ALL_SCORED // 2)])
    scores = model.tag_scores(described, "interrelation").clip(min=0) * (described.labels == 0)
    answers = np.count_nonzero(examples.labels, axis=0)
    promise = np.sort(scores, axis=0)[-size:].sum(axis=0) / (answers + size)
    taught = model.tag_ids[applied.any(axis=0)].tolist()
    parents = {parent for tag in taught for parent in _ancestors(vocabulary, tag)}
    order = np.lexsort([answers, -promise, np.isin(model.tag_ids, list(parents))])
    return [tag for tag in model.tag_ids[order].tolist() if tag in taught]


class _Review:
    """What is still open for one tag, as the catalog stood at one moment."""

    def __init__(
        self, library: Library, known: Knowledge, tag: int, passed: Collection[Spot] = ()
    ) -> None:
        self._library, self._known, self._passed = library, known, passed
        vocabulary, lessons = browsing.vocabulary(library), known.lessons
        tag_ids, applied = lessons.examples.tag_ids, lessons.examples.labels > 0
        family, above = with_descendants(vocabulary, [tag]), _ancestors(vocabulary, tag)
        self._columns = np.flatnonzero(np.isin(tag_ids, list(family)) & applied.any(axis=0))
        self._having = applied[:, self._columns].any(axis=1)
        # A rival is a tag that has never been seen beside this one. Either settles a picture.
        self._rivals = ~applied[self._having].any(axis=0) & ~np.isin(tag_ids, [*family, *above])
        self._settling = family | set(tag_ids[self._rivals].tolist())
        self._refusing = {tag, *above}

        settled = applied[:, np.isin(tag_ids, list(self._settling))].any(axis=1)
        settled |= (lessons.examples.labels[:, np.isin(tag_ids, [tag, *above])] < 0).any(axis=1)
        whole, slides = lessons.regions == 0, known.roster.having(SLIDE)
        self._wholes = known.roster.without(_NEVER_OFFERED) & self._having.any()
        self._wholes[lessons.items[settled & whole]] = False
        self._wholes[[spot.item for spot in passed if not spot.rect]] = False
        on_slide = whole & slides[lessons.items]
        if not (self._having & on_slide).any():
            self._wholes &= ~slides
        # A tag on whole slides says nothing of any one tile.
        self._slides = slides & known.roster.without(_NEVER_OFFERED | MISSING)
        self._slides &= "tiles" in known.learned and bool((self._having & ~on_slide).any())

    def examples(self) -> list[Spot]:
        lessons = self._known.lessons
        rows = np.flatnonzero(self._having)
        vouched = lessons.examples.trusted[rows][:, self._columns].all(axis=1)
        rows = rows[np.argsort(~vouched, kind="stable")][: 10 * _EXAMPLES_SHOWN]
        spots = {
            (item, region): Spot(item, Rect(*rect) if region else None)
            for item, region, rect in zip(
                *(part[rows].tolist() for part in (lessons.items, lessons.regions, lessons.rects)),
                strict=True,
            )
        }
        return list(spots.values())[:_EXAMPLES_SHOWN]

    def is_open(self, spot: Spot) -> bool:
        if not spot.rect:
            return bool(self._wholes[spot.item])
        outlined = self._answered_regions([spot.item])[spot.item]
        return bool(self._slides[spot.item]) and not _touching(np.array([spot.rect]), outlined)[0]

    def offers(self, size: int) -> list[Offer]:
        found = self.images(max(_SHORTLIST, size))
        best = zip(found.items[:size].tolist(), found.scores[:size].tolist(), strict=True)
        offers = [Offer(Spot(item), lead) for item, lead in best]
        offers += self._tiles(size, {offer.spot.item for offer in offers})
        offers = sorted(offers, key=lambda offer: -offer.lead)[:size]
        # Enter accepts a page, so a good one is left short rather than filled with long shots.
        surest = offers[0].lead if offers else 0
        return [offer for offer in offers if offer.lead >= surest / 2 or surest < FAINT]

    def images(self, each: int, least_chance: float = 0) -> Ranking:
        wholes = self._known.index.wholes
        rows = self._candidates("images", wholes, self._wholes, each)
        return self._ranked("images", wholes, rows, least_chance)

    def _tiles(self, size: int, taken: set[int]) -> Iterator[Offer]:
        """Slides that have had their share stand back, so that the next short list finds others."""
        slides, share = self._slides.copy(), max(1, int(size * SLIDE_SHARE))
        slides[list(taken)] = False
        if not slides.any():
            return
        tiles, covered = self._known.index.tiles, self._covered_rows()
        for _ in range(round(1 / SLIDE_SHARE)):
            rows = self._candidates("tiles", tiles, slides, _SHORTLIST + len(covered))
            found = self._ranked("tiles", tiles, np.setdiff1d(rows, covered))
            # With no cases, the limit for a case holds for each slide.
            hits = best_hits(found, np.zeros(len(slides), np.int64), size, share)
            yield from (Offer(Spot(item, rect), lead) for item, rect, lead in hits)
            slides[[hit.item for hit in hits]] = False
            if not (0 < len(hits) < size and slides.any()):
                return

    def _candidates(self, subject: Subject, table: Table, items: Flags, each: int) -> Rows:
        known, model = self._known, self._known.model(subject)
        runs = known.runs(table, items)
        return known.candidates(
            table, runs, lambda: [Probe(model.tag_probe(int(c)), each) for c in self._columns], each
        )

    def _ranked(
        self, subject: Subject, table: Table, rows: Rows, least_chance: float = 0
    ) -> Ranking:
        """By the lead over rivals. Chances order worse: they rest on the few tags given by hand."""
        model, described = self._known.model(subject), self._known.described(subject, table, rows)
        scores = np.where(described.labels < 0, 0, model.tag_scores(described, "interrelation"))
        leads = scores[:, self._columns].max(axis=1, initial=-1)
        leads -= scores[:, self._rivals].max(axis=1, initial=0)
        order = np.argsort(-leads, kind="stable")
        likely = model.chances(described)[:, self._columns].sum(axis=1) >= least_chance
        found = Ranking(table.items[table.run_of(rows)], table.rects(rows), leads)
        return found.take(order[likely[order]])

    def _covered_rows(self) -> Rows:
        """The tiles under regions that have been answered or skipped."""
        known, tiles = self._known, self._known.index.tiles
        with self._library.catalog.reading() as db:
            sql = "SELECT DISTINCT item_id FROM marks WHERE region_id IS NOT NULL"
            items = integers(db, sql)[0]
        covered, live = [np.zeros(0, np.int64)], known.runs(tiles, self._slides)
        for item, outlined in self._answered_regions(items.tolist()).items():
            rows = tiles.rows_of(live & (tiles.items == item))
            covered.append(rows[_touching(tiles.rects(rows), outlined)])
        return np.concatenate(covered)

    def _answered_regions(self, items: list[int]) -> dict[int, list[Region]]:
        answered = defaultdict(list)
        for item, rect in self._passed:
            if rect:
                answered[item].append(Region(0, item, rect.corners, [], []))
        with self._library.catalog.reading() as db:
            for region in regions.read_regions(db, items):
                if self._settling & {*region.tags} or self._refusing & {*region.rejected}:
                    answered[region.item].append(region)
        return answered


def _touching(rects: NDArray[np.int64], outlined: list[Region]) -> Flags:
    left, top, width, height = np.ascontiguousarray(rects.T)
    right, bottom = left + width, top + height
    touching = np.zeros(len(rects), bool)
    for region in outlined:
        box = region.rect
        near = (left < box.right) & (right > box.x) & (top < box.bottom) & (bottom > box.y)
        if region.outline != box.corners:
            shape = np.array(region.outline, np.float32)
            near[near] = [
                rect.intersection(box) == box
                or any(holds(shape, rect, [step]) for step in (0.5, 0.15, 0.85))
                for rect in map(Rect._make, rects[near].tolist())
            ]
        touching |= near
    return touching


def _ancestors(vocabulary: Vocabulary, tag: int) -> set[int]:
    parent = vocabulary[tag].parent if tag in vocabulary else None
    return {parent} | _ancestors(vocabulary, parent) if parent else set()
