"""Settings chosen by cross-validation on the user's own tags, leaving cases out whole."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from desktop_app.learning import onse
from desktop_app.learning.arrays import (
    TINY,
    Flags,
    Floats,
    Storable,
    Views,
    count,
    join,
    sample,
    take,
)
from desktop_app.learning.calibration import Calibration
from desktop_app.learning.examples import Examples
from desktop_app.learning.folds import Groups, seen_elsewhere
from desktop_app.learning.interrelation import Exact
from desktop_app.learning.measures import precisions, share_a_tag
from desktop_app.learning.ranking import agreement, blend
from desktop_app.learning.similarity import Graph, Similarity
from desktop_app.learning.space import Space
from desktop_app.progress import Report, silent

STAGE = "Checking what works best"
CALIBRATED_EXAMPLES = 4500
SEARCHED_EXAMPLES = 1500
FEWEST_TO_CHOOSE_BY = 40
GRAPH_ANCHORS = 2000
GRAPH_USELESS_AT = 600  # examples; with more, tags say more than chains of neighbours do
BACKGROUND_ROWS = 400
COLOUR_SHARE = 0.15


@dataclass(frozen=True)
class Tuning(Storable):
    """Nothing here belongs to one tag. `Tuning()` is safe before any tuning."""

    similarity: Similarity = field(default_factory=lambda: Similarity({}))
    ridge: float = 0.1
    bias: float = 0.0  # the interrelation paper's βN / 2
    calibration: Calibration = field(default_factory=Calibration)
    appearance: float = 0.15
    background: Views = field(default_factory=dict)  # what a lone tag is contrasted with

    def for_views(self, space: Space, views: Views) -> "Tuning":
        """This tuning if it was made for these views, or else the defaults for them."""
        if self.similarity.weights.keys() == views.keys():
            return self
        return Tuning(Similarity(_weights(space, views, COLOUR_SHARE)))


def tune(space: Space, examples: Examples, background: Views, report: Report = silent) -> Tuning:
    """`background` is a random sample of the catalog's rows, tagged or not."""
    tuning = Tuning().for_views(space, examples.views)
    tuning = replace(
        tuning, background=take(background, sample(count(background), BACKGROUND_ROWS))
    )
    taught = np.flatnonzero(examples.tagged)
    # Rows that can be judged come first, since the others only help to train.
    truthful = examples.truthful[taught]
    chosen = taught[truthful][sample(int(truthful.sum()), CALIBRATED_EXAMPLES)]
    others = taught[~truthful][sample(int((~truthful).sum()), CALIBRATED_EXAMPLES - len(chosen))]
    examples = examples.take(np.union1d(chosen, others))
    if not len(examples):
        return tuning

    trial = Trial(examples, Groups.of(examples))
    if trial.judged.any(axis=1).sum() >= FEWEST_TO_CHOOSE_BY and not examples.all_alike:
        tuning = _search(space, trial.smaller(), tuning, report)
    report(STAGE, 3, 5)
    tuning = _with_graph(tuning, background, len(taught))
    if examples.all_alike or not trial.judged.any():
        return tuning
    kernel, profiles = trial.kernel_scores(tuning), trial.onse_profiles(space)
    report(STAGE, 4, 5)
    cosines = trial.cosines(tuning)
    nearest = cosines.max(axis=1)
    calibration = Calibration.fit(kernel, profiles, nearest, trial.tags, trial.judged)
    appearance = _appearance(trial, calibration.chances(kernel, profiles, nearest), cosines)
    return replace(tuning, calibration=calibration, appearance=appearance or tuning.appearance)


class Trial:
    """Tagged examples, each scored as if its group had never been tagged."""

    def __init__(self, examples: Examples, groups: Groups) -> None:
        self.examples, self.groups = examples, groups
        self.tags = examples.labels > 0
        known = seen_elsewhere(self.tags, groups.ids)
        # A tag with no example left could not have been suggested, so it is no miss.
        self.judged: Flags = known & (examples.truthful & (known & self.tags).any(axis=1))[:, None]

    def smaller(self) -> "Trial":
        rows = sample(len(self.examples), SEARCHED_EXAMPLES)
        ids = np.unique(self.groups.ids[rows], return_inverse=True)[1]
        return Trial(self.examples.take(rows), replace(self.groups, ids=ids))

    def kernel_scores(self, tuning: Tuning) -> Floats:
        points = tuning.similarity.points(self.examples.views)
        exact = Exact(tuning.similarity.between(points, points), tuning.ridge)
        scores, lifts = exact.held_out(self.tags, self.groups.ids)
        return scores + tuning.bias * lifts

    def onse_profiles(self, space: Space) -> Floats:
        words = space.word_shares(self.examples.views)
        scores = np.zeros(self.tags.shape, np.float32)
        blank = onse.Embedding.blank(self.tags.shape[1], words.shape[1])
        for held in self.groups.folds(self.tags, 4 if len(words) > 500 else 16):
            basis = blank.learn(words[~held], self.tags[~held]).basis
            scores[held] = words[held] @ onse.pseudo_inverse(basis, self.tags[~held].any(axis=0))
        return onse.tag_profiles(scores)

    def cosines(self, tuning: Tuning) -> Floats:
        """Between all examples, with -inf within a group."""
        vectors = join(self.examples.views, tuning.similarity.weights)
        cosines = vectors @ vectors.T
        cosines[self.groups.ids[:, None] == self.groups.ids] = -np.inf
        return cosines

    def errors(self, tuning: Tuning) -> Floats:
        """Each group's squared error, once the scores are stretched to fit as well as they can."""
        scores = self.kernel_scores(tuning).clip(0, 1)[self.judged]
        powers = np.stack([scores, scores**2, scores**3], axis=1).astype(np.float64)
        truth = self.tags[self.judged]
        fitted = powers @ np.linalg.lstsq(powers.T @ powers, truth @ powers)[0]
        groups = self.groups.ids[np.nonzero(self.judged)[0]]
        return np.bincount(groups, (fitted - truth) ** 2).astype(np.float32)


def _weights(space: Space, views: Views, colour: float, leader: str = "") -> dict[str, float]:
    """The narrowest histogram is the colour view. The others share the rest of the weight."""
    histograms = [name for name in views if space.projections[name].histogram]
    minor = min(histograms, key=lambda name: views[name].shape[1], default=None)
    parts = {name: 4.0 if name == leader else 1.0 for name in views if name != minor}
    if minor is None or not parts:
        return {name: parts.get(name, 1) / (sum(parts.values()) or 1) for name in views}
    scale = (1 - colour) / sum(parts.values())
    return {name: parts[name] * scale if name in parts else colour for name in views}


def _search(space: Space, trial: Trial, tuning: Tuning, report: Report) -> Tuning:
    """One kind of setting at a time, leaving each as it is unless another is clearly better."""
    views, errors = trial.examples.views, trial.errors(tuning)

    def varied(**changes: object) -> Tuning:
        return replace(tuning, similarity=replace(tuning.similarity, **changes))  # type: ignore[arg-type]

    def best(options: Iterable[Tuning]) -> tuple[Tuning, Floats]:
        found = [(option, trial.errors(option)) for option in options]
        clear = [pair for pair in found if _clearly_positive(errors - pair[1])]
        return min(clear, key=lambda pair: float(pair[1].sum()), default=(tuning, errors))

    report(STAGE, 0, 5)
    mixes = [_weights(space, views, c, name) for c in (0, COLOUR_SHARE, 0.35) for name in views]
    distinct = {tuple(mix.values()): mix for mix in mixes if mix != tuning.similarity.weights}
    tuning, errors = best(varied(weights=mix) for mix in distinct.values())
    report(STAGE, 1, 5)
    tuning, errors = best(varied(sharpness=sharpness) for sharpness in (0.75, 3.0))
    report(STAGE, 2, 5)
    pairs = ((0.03, 0.0), (0.1, 0.1), (0.5, 0.0), (0.5, 0.25), (0.5, 1.0))
    return best(replace(tuning, ridge=ridge, bias=bias) for ridge, bias in pairs)[0]


def _clearly_positive(gains: Floats) -> bool:
    """Whether the mean of the groups' gains is above its standard error."""
    return bool(gains.mean() > gains.std() / max(len(gains) - 1, TINY) ** 0.5)


def _with_graph(tuning: Tuning, background: Views, examples: int) -> Tuning:
    """With few examples and many untagged images, let tags spread along chains of neighbours."""
    rows = count(background)
    spread = 0.6 * (1 - examples / min(GRAPH_USELESS_AT, max(rows, 1) / 2))
    if spread <= 0 or rows < 100:
        return tuning
    anchors = join(take(background, sample(rows, GRAPH_ANCHORS)), tuning.similarity.weights)
    similarity = replace(tuning.similarity, spread=spread, graph=Graph.fit(anchors))
    return replace(tuning, similarity=similarity)


def _appearance(trial: Trial, chances: Floats, cosines: Floats) -> float | None:
    """The share of looks that ranks best, with a first page no worse than that of looks alone."""
    truthful = np.flatnonzero(trial.examples.truthful)
    queries = np.flatnonzero(trial.judged.any(axis=1))
    if len(queries) < 2.5 * FEWEST_TO_CHOOSE_BY:
        return None
    queries = queries[sample(len(queries), 300)]
    looks, labels = cosines[queries][:, truthful], trial.examples.labels[truthful]
    guesses = chances[truthful]
    agreed = np.stack(
        [agreement(chances[q], guesses, labels, row) for q, row in zip(queries, looks, strict=True)]
    )
    relevant = share_a_tag(trial.tags[queries], trial.tags[truthful])
    quality = {
        share: np.mean(precisions(blend(agreed, looks, share), relevant), axis=1)
        for share in (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 1.0)
    }
    safe = [share for share in quality if quality[share][1] >= quality[1.0][1]]
    return max(safe, key=lambda share: quality[share].sum())
