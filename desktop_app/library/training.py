"""Keeping what is learned up with the tags: at once for a search, and thoroughly in `train`."""

import hashlib
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from desktop_app.catalog.changes import TEACHES
from desktop_app.catalog.roster import SLIDE, Roster
from desktop_app.learning.arrays import blocks, sample
from desktop_app.learning.examples import Examples
from desktop_app.learning.model import Model
from desktop_app.learning.tuning import Tuning, tune
from desktop_app.library import lessons
from desktop_app.library.library import Encoding, Library
from desktop_app.progress import Report, silent
from desktop_app.search import arrays_file, sieve
from desktop_app.search.arrays_file import Arrays
from desktop_app.search.index import Index, Subject, published_folder
from desktop_app.search.knowledge import ALL_SCORED, Knowledge, Learned, Lessons, live_runs

_RETUNE_RATIO = 1.25
_BACKGROUND_ROWS = 3000
# A space this small is fitted again in the time that a click may take.
_TINY_INDEX = 300
_WARMED_AT_ONCE = 256


class Effort(IntEnum):
    # One step of ONSE, for a search that is waiting.
    INSTANT = 0
    # Every model, and their blend too where the catalog has changed by a quarter.
    ROUTINE = 1
    # The blend whenever any tag has changed.
    THOROUGH = 2
    # Everything from nothing.
    AFRESH = 3


class Trained(NamedTuple):
    """How much there was to learn from."""

    taggings: int = 0
    items: int = 0
    tags: int = 0


def current(library: Library) -> Knowledge | None:
    """Reflects every edit so far, and never waits for `train`. None until something is indexed."""
    encoding = library.encoding()
    with encoding.updating:
        known = _advance(library, encoding, encoding.knowledge, Effort.INSTANT, silent)
        _adopt(encoding, known)
        return known


def train(library: Library, report: Report = silent, effort: Effort = Effort.ROUTINE) -> Trained:
    """Learns from what has changed, and saves it. Searches go on meanwhile."""
    encoding = library.encoding()
    with encoding.training:
        lessons.encode_regions(library, encoding, report)
        if effort < Effort.AFRESH:
            _share_first_index(encoding, report)
        with encoding.updating:  # A search may be in the middle of replacing the index.
            before = encoding.knowledge
        known = _advance(library, encoding, before, effort, report)
        if known is None:
            return Trained()
        with encoding.updating:
            _adopt(encoding, known)
    taught = known.lessons.examples.labels > 0
    _, first = np.unique(np.stack([known.lessons.items, known.lessons.regions]), True, axis=1)
    items = np.unique(known.lessons.items[taught.any(axis=1)])
    return Trained(int(taught[first].sum()), len(items), int(taught.any(axis=0).sum()))


def warm_up(library: Library) -> None:
    """Does ahead of time what the next click would otherwise wait for."""
    if known := current(library):
        for subject in known.learned:
            for table in dict.fromkeys([known.index.table(subject), known.index.wholes]):
                if len(table) <= ALL_SCORED:
                    for block in blocks(len(table), _WARMED_AT_ONCE):
                        known.described(subject, table, np.arange(len(table))[block])


def examples_for(subject: Subject, taught: Lessons, index: Index, roster: Roster) -> Examples:
    """A tag on a whole slide says nothing of any one tile, so the tiles' model never sees it."""
    if subject == "images":
        return taught.examples
    examples = taught.examples.take((taught.regions > 0) | ~roster.having(SLIDE)[taught.items])
    return replace(examples, views={name: examples.views[name] for name in index.tiles.widths})


def _share_first_index(encoding: Encoding, report: Report) -> None:
    """A search that found none would fit its own, and publishing that would delete this one."""
    with encoding.updating:
        if _sound_index(encoding, encoding.knowledge) is None and (index := _fit(encoding, report)):
            index.publish()


def _adopt(encoding: Encoding, known: Knowledge | None) -> None:
    before, encoding.knowledge = encoding.knowledge, known
    if known and not (before and before.index.folder == known.index.folder):
        known.index.publish()


def _advance(
    library: Library, encoding: Encoding, before: Knowledge | None, effort: Effort, report: Report
) -> Knowledge | None:
    """Another program may publish an index meanwhile, which deletes ours. Then we start again."""
    while True:
        published = published_folder(encoding.folder)
        try:
            return _advance_once(library, encoding, before, effort, report)
        # As files vanish, in the words of the system, NumPy and FAISS.
        except (OSError, ValueError, RuntimeError):
            if published_folder(encoding.folder) == published:
                raise


def _advance_once(
    library: Library, encoding: Encoding, before: Knowledge | None, effort: Effort, report: Report
) -> Knowledge | None:
    revisions = {s: number for s, number in library.catalog.revisions().items() if s in TEACHES}
    index = _index(encoding, before, effort, report)
    if index is None:
        return None
    if before and (before.index, before.revisions, effort) == (index, revisions, Effort.INSTANT):
        return before
    if effort > Effort.INSTANT:
        for table in index.tables:
            sieve.extend(table, report)
    roster = library.roster()
    taught = lessons.gather(library, encoding, index, roster)
    in_memory = before.learned if before and before.index.folder == index.folder else {}
    learned: dict[Subject, Learned] = {}
    for subject in ("images", "tiles") if len(index.tiles) else ("images",):
        path = index.folder / f"{subject}.npz"
        previous = in_memory.get(subject) or arrays_file.load(path, _restored)
        examples = examples_for(subject, taught, index, roster)
        learned[subject] = now = _learn(index, subject, roster, examples, previous, effort, report)
        if effort > Effort.INSTANT and not now.saved:
            arrays_file.save(path, _stored(now))
            now.saved = True
    return Knowledge(index, roster, revisions, taught, learned)


def _index(
    encoding: Encoding, before: Knowledge | None, effort: Effort, report: Report
) -> Index | None:
    if effort < Effort.AFRESH and (index := _sound_index(encoding, before)):
        index = index.caught_up(encoding.vectors, report)
        tiny = len(index.wholes) + len(index.tiles) < _TINY_INDEX
        # A search must not replace the index that training is working on.
        may_fit = effort > Effort.INSTANT or (tiny and not encoding.training.locked())
        if not (index.outgrown and may_fit):
            return index
    return _fit(encoding, report)


def _sound_index(encoding: Encoding, before: Knowledge | None) -> Index | None:
    if before and before.index.is_sound(encoding.vectors):
        return before.index
    index = Index.published(encoding.folder)
    return index if index and index.is_sound(encoding.vectors) else None


def _fit(encoding: Encoding, report: Report) -> Index | None:
    card = encoding.card
    return Index.fit(encoding.folder, encoding.vectors, card.views, card.tile_views, report)


def _learn(
    index: Index,
    subject: Subject,
    roster: Roster,
    examples: Examples,
    previous: Learned | None,
    effort: Effort,
    report: Report,
) -> Learned:
    table, digest = index.table(subject), _digest(examples)
    size = len(examples), int(np.count_nonzero(examples.labels)), len(examples.tag_ids), len(table)
    model = previous.model if previous else None
    if effort > Effort.INSTANT and _needs_tuning(previous, digest, size, effort):
        rows = table.rows_of(
            live_runs(table, roster) & roster.findable.take(table.items, mode="clip")
        )
        background = table.views(rows[sample(len(rows), _BACKGROUND_ROWS)])
        tuning = tune(index.space, examples, background, report)
        return Learned(
            Model.learn(index.space, examples, tuning, model, report), digest, digest, size
        )
    if previous is None:
        return Learned(Model.learn(index.space, examples, Tuning()), digest, "", (0,) * len(size))
    quick = effort == Effort.INSTANT
    if previous.digest == digest and (quick or previous.model.complete):
        return previous
    model = Model.learn(index.space, examples, previous.model.tuning, model, report, quick)
    return Learned(model, digest, previous.tuned_digest, previous.tuned_on)


def _needs_tuning(
    learned: Learned | None, digest: str, size: tuple[int, ...], effort: Effort
) -> bool:
    if learned is None or (effort >= Effort.THOROUGH and learned.tuned_digest != digest):
        return True
    pairs = zip(learned.tuned_on, size, strict=True)
    return any(max(pair) > _RETUNE_RATIO * min(pair) for pair in pairs)


def _digest(examples: Examples) -> str:
    digest = hashlib.sha256()
    for array in examples.keys, examples.tag_ids, examples.labels, examples.trusted, examples.cases:
        digest.update(array.tobytes())
    return digest.hexdigest()


def _stored(learned: Learned) -> Arrays:
    digests = np.array([learned.digest, learned.tuned_digest])
    return {**learned.model.to_arrays(), "digests": digests, "tuned_on": np.array(learned.tuned_on)}


def _restored(arrays: Arrays) -> Learned:
    digest, tuned_digest = arrays["digests"].tolist()
    tuned_on = tuple(arrays["tuned_on"].tolist())
    return Learned(Model.from_arrays(arrays), digest, tuned_digest, tuned_on, saved=True)
