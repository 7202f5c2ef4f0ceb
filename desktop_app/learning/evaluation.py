"""How well each method does on the user's own tags, with every query's case left out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from desktop_app.errors import SlidekinError
from desktop_app.learning.arrays import Flags, Floats, Ints, sample
from desktop_app.learning.examples import Examples
from desktop_app.learning.folds import Groups
from desktop_app.learning.measures import (
    annotation,
    precisions,
    share_a_tag,
    tags_to_give,
    top_tags,
)
from desktop_app.learning.model import METHODS, SHOWN_CHANCE, Model, Rows
from desktop_app.learning.ranking import specificity
from desktop_app.learning.space import Space
from desktop_app.learning.tuning import CALIBRATED_EXAMPLES, Tuning
from desktop_app.progress import Report, silent
from desktop_app.vectors import taken

FEWEST_EXAMPLES = 6
FOLDS = 5
QUERIES_A_FOLD = 100
CURVE_SHARES = (1 / 64, 1 / 16, 1 / 4)


@dataclass(frozen=True)
class MethodQuality:
    map: float
    p_at_10: float
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class TagQuality:
    tag_id: int
    examples: int
    cases: int
    suggested: int
    hit_rate: float | None  # how often it is right when suggested
    found: float  # the share of its images that it was suggested for
    confused_with: tuple[tuple[int, int], ...]  # tags wrongly suggested in its place, and how often


@dataclass(frozen=True)
class CurvePoint:
    examples: int
    map: float
    p_at_10: float
    first_right: float


@dataclass(frozen=True)
class Evaluation:
    examples: int
    cases: int
    optimistic: bool  # cases are unknown, or too few to leave out
    tags_given: int  # to each image, for precision, recall and F1
    methods: dict[str, MethodQuality]
    tags: list[TagQuality]
    curve: list[CurvePoint]


def evaluate(
    space: Space, examples: Examples, tuning: Tuning, report: Report = silent
) -> Evaluation:
    everything, examples = examples, examples.to_judge(CALIBRATED_EXAMPLES)
    truthful, tags = examples.truthful, examples.labels > 0
    if truthful.sum() < FEWEST_EXAMPLES or examples.take(truthful).all_alike:
        raise SlidekinError(
            f"There is too little to measure. Tag at least {FEWEST_EXAMPLES} images one by one, "
            "using two or more tags."
        )
    groups = Groups.of(examples)
    folds = [
        _Fold(space, examples, tuning, held)
        for held in groups.folds(tags, FOLDS)
        if (held & truthful).any() and (~held & truthful).any()
    ]
    if not folds:
        raise SlidekinError("The tagged images are too alike to measure by. Tag some others.")

    shares = [share for share in CURVE_SHARES if share * len(examples) >= FEWEST_EXAMPLES]
    runs: dict[float, list[_Run]] = {share: [] for share in [*shares, 1]}
    for done, fold in enumerate(folds):
        for share, finished in runs.items():
            report("Measuring on your tags", done, len(folds))
            finished.append(fold.run(share, METHODS if share == 1 else ("best",)))

    truth = np.vstack([fold.truth for fold in folds])
    given = tags_to_give(truth)
    shown = np.vstack([run.shown for run in runs[1]])
    return Evaluation(
        examples=int(everything.truthful.sum()),
        cases=_case_count(everything.cases[everything.truthful]),
        optimistic=groups.optimistic,
        tags_given=given,
        methods={method: _quality(runs[1], method, truth, given) for method in METHODS},
        tags=list(_tag_qualities(everything, truth, shown)),
        curve=[_curve_point(finished, truth) for finished in runs.values()],
    )


@dataclass(frozen=True)
class _Run:
    examples: int
    precisions: dict[str, Floats]  # for each method, 2 x queries
    tag_scores: dict[str, Floats]
    chances: Floats
    shown: Flags


class _Fold:
    """Held-out queries, and the other examples as the catalog that they search."""

    def __init__(self, space: Space, examples: Examples, tuning: Tuning, held: Flags) -> None:
        self._space, self._tuning = space, tuning
        self._queries, self._rest = examples.take(held & examples.truthful), examples.take(~held)
        self.truth = self._queries.labels > 0

    def run(self, share: float, methods: tuple[str, ...]) -> _Run:
        """As if only a share of the other examples had been tagged so far."""
        rest = self._rest
        taught = np.zeros(len(rest), bool)
        taught[
            np.random.default_rng(0).permutation(len(rest))[: max(1, round(share * len(rest)))]
        ] = True
        model = Model.learn(self._space, rest.take(taught), self._tuning)
        views, labels = taken(rest.views, rest.truthful), rest.labels * taught[:, None]
        candidates = Rows(views, model.profiles(views), labels[rest.truthful])
        views = self._queries.views
        queries = Rows(views, model.profiles(views), np.zeros_like(self._queries.labels))

        ranked = sample(len(queries), QUERIES_A_FOLD)
        # A tag that nearly every image has would make nearly every result relevant.
        telling = specificity(rest.labels > 0) > 0.5
        relevant = share_a_tag(self.truth[ranked] & telling, rest.labels[rest.truthful] > 0)
        found = {}
        for method in methods:
            scores = [model.score(queries.take([row]), candidates, method) for row in ranked]
            found[method] = np.stack(precisions(np.stack(scores), relevant))
        tag_scores = {method: model.tag_scores(queries, method) for method in methods}
        chances = model.chances(queries)
        return _Run(int(taught.sum()), found, tag_scores, chances, chances >= SHOWN_CHANCE)


def _retrieval(runs: list[_Run], method: str) -> list[float]:
    return np.hstack([run.precisions[method] for run in runs]).mean(axis=1).tolist()


def _quality(runs: list[_Run], method: str, truth: Flags, given: int) -> MethodQuality:
    mean_average, first_page = _retrieval(runs, method)
    named = annotation(top_tags(np.vstack([run.tag_scores[method] for run in runs]), given), truth)
    return MethodQuality(mean_average, first_page, named.precision, named.recall, named.f1)


def _curve_point(runs: list[_Run], truth: Flags) -> CurvePoint:
    mean_average, first_page = _retrieval(runs, "best")
    first = top_tags(np.vstack([run.chances for run in runs]), 1)
    examples = round(float(np.mean([run.examples for run in runs])))
    return CurvePoint(examples, mean_average, first_page, float(truth[first].mean()))


def _tag_qualities(examples: Examples, truth: Flags, shown: Flags) -> Iterator[TagQuality]:
    confusions = (truth & ~shown).T.astype(np.float32) @ (shown & ~truth).astype(np.float32)
    right, suggested, occurs = (flags.sum(axis=0) for flags in (truth & shown, shown, truth))
    for column in np.flatnonzero(occurs):
        having = (examples.labels[:, column] > 0) & examples.trusted[:, column]
        times = confusions[column]
        worst = [other for other in np.argsort(-times, kind="stable")[:3] if times[other]]
        yield TagQuality(
            tag_id=int(examples.tag_ids[column]),
            examples=int(having.sum()),
            cases=_case_count(examples.cases[having]),
            suggested=int(suggested[column]),
            hit_rate=float(right[column] / suggested[column]) if suggested[column] else None,
            found=float(right[column] / occurs[column]),
            confused_with=tuple((int(examples.tag_ids[o]), int(times[o])) for o in worst),
        )


def _case_count(cases: Ints) -> int:
    return len(np.unique(cases[cases >= 0]))
