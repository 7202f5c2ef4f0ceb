"""Settings chosen by cross-validation on the user's own tags, leaving cases out whole."""

from dataclasses import dataclass, field, replace

import numpy as np

from desktop_app.learning.arrays import TINY, Flags, Floats, Storable, count, join, sample
from desktop_app.learning.calibration import Calibration
from desktop_app.learning.examples import Examples
from desktop_app.learning.familiarity import FEWEST_UNTAGGED, Familiarity
from desktop_app.learning.folds import STAND_IN_CASES, Groups
from desktop_app.learning.interrelation import RIDGE
from desktop_app.learning.measures import precisions, share_a_tag, tag_rates, tags_to_give, top_tags
from desktop_app.learning.ranking import Neighbourhood, agreement, blend
from desktop_app.learning.similarity import SAME_IMAGE, Graph, Similarity
from desktop_app.learning.space import Space
from desktop_app.learning.trial import Trial
from desktop_app.progress import Report, silent
from desktop_app.vectors import Views, taken

STAGE = "Checking what works best"
CALIBRATED_EXAMPLES = 4500
SEARCHED_EXAMPLES = 1500
FEWEST_TO_CHOOSE_BY = 40
GRAPH_ANCHORS = 2000
GRAPH_USELESS_AT = 600  # examples; with more, tags say more than chains of neighbours do
BACKGROUND_ROWS = 400
COMPARED_ROWS = 1000
COLOUR_SHARE = 0.2
SHARPNESSES = (0.75, 3.0)
BIASES = (0.0, 0.25, 0.5)  # more would lift rare tags further, but spoil the ranking


@dataclass(frozen=True)
class Tuning(Storable):
    """Nothing here belongs to one tag. `Tuning()` is safe before any tuning."""

    looks: dict[str, float] = field(default_factory=dict)  # each view's share of a visual score
    similarity: Similarity = field(default_factory=lambda: Similarity({}))
    bias: float = 0.0  # the interrelation paper's βN / 2
    calibration: Calibration = field(default_factory=Calibration)
    familiarity: Familiarity = field(default_factory=Familiarity)
    appearance: float = 0.45
    neighbourhood: Neighbourhood = field(default_factory=Neighbourhood)
    background: Views = field(default_factory=dict)  # what a lone tag is contrasted with

    def for_views(self, space: Space, views: Views) -> "Tuning":
        """This tuning if it was made for these views, or else the defaults for them."""
        if self.looks.keys() == views.keys():
            return self
        # Colour is part of how a thing looks, but gives the slide away: tags must earn it.
        return Tuning(_weights(space, views, COLOUR_SHARE), Similarity(_weights(space, views, 0)))


def tune(space: Space, examples: Examples, background: Views, report: Report = silent) -> Tuning:
    """`background` is a random sample of the catalog's rows, tagged or not."""
    tuning = Tuning().for_views(space, examples.views)
    kept = sample(count(background), BACKGROUND_ROWS)
    tuning = replace(tuning, background=taken(background, kept))
    taught, examples = int(examples.tagged.sum()), examples.to_judge(CALIBRATED_EXAMPLES)
    if not len(examples):
        return tuning

    trial = Trial(examples, Groups.of(examples))
    judged = trial.judged.any(axis=1)
    if judged.sum() >= FEWEST_TO_CHOOSE_BY and not examples.all_alike:
        tuning = replace(tuning, similarity=_search(space, examples, tuning, report))
    report(STAGE, 2, 4)
    tuning = _with_graph(tuning, background, taught)
    if not judged.any():
        return tuning
    held_out = trial.cosines(tuning.similarity.weights).max(axis=1)[judged]
    untagged = _nearest_example(examples, background, tuning.similarity)
    tuning = replace(tuning, familiarity=Familiarity.fit(held_out, untagged))
    if len(untagged) >= FEWEST_UNTAGGED:
        some = join(tuning.background, tuning.looks)
        among_these = 1 - len(untagged) / min(count(background), COMPARED_ROWS)
        share = max(0.0, 1 - among_these * taught / len(examples))
        tuning = replace(tuning, neighbourhood=Neighbourhood.fit(some @ some.T, share))
    if examples.all_alike:
        return tuning

    scores, lifts = trial.kernel_scores(tuning.similarity, RIDGE)
    report(STAGE, 3, 4)
    bias = _bias(scores[judged], lifts[judged], trial.tags[judged])
    clues = scores + bias * lifts, trial.onse_profiles(space), trial.specific
    calibration = Calibration.fit(*clues, trial.tags, trial.judged)
    appearance = _appearance(trial, calibration.chances(*clues), trial.cosines(tuning.looks))
    return replace(tuning, bias=bias, calibration=calibration, appearance=appearance)


def _weights(space: Space, views: Views, colour: float, leader: str = "") -> dict[str, float]:
    """Colour gets its share. The other views divide the rest, equally unless one leads."""
    parts = {name: 4.0 if name == leader else 1.0 for name in views if name != space.colour}
    scale = (1 - colour * (space.colour in views)) / sum(parts.values())
    return {name: parts[name] * scale if name in parts else colour for name in views}


def _search(space: Space, examples: Examples, tuning: Tuning, report: Report) -> Similarity:
    """The views and then the sharpness, each left as it is unless another is clearly better."""
    some = examples.to_judge(SEARCHED_EXAMPLES)
    # Coarser stand-ins for cases, since any leak between groups favours the wrong settings.
    trial = Trial(some, Groups.of(some, STAND_IN_CASES // 2))

    def best(options: list[Similarity], step: int) -> Similarity:
        losses = []
        for option in options:
            report(STAGE, step, 4)
            losses.append(trial.errors(trial.kernel_scores(option, RIDGE)[0]))
        return options[_clearly_least(losses)]

    usual, views = tuning.similarity, some.views
    mixes = [_weights(space, views, colour, name) for colour in (0, COLOUR_SHARE) for name in views]
    distinct = {tuple(mix.values()): mix for mix in [usual.weights, *mixes]}
    chosen = best([replace(usual, weights=mix) for mix in distinct.values()], 0)
    return best([chosen, *(replace(chosen, sharpness=other) for other in SHARPNESSES)], 1)


def _bias(scores: Floats, lifts: Floats, tags: Flags) -> float:
    """Judged as in the paper, by the precision and recall of each tag, however rare."""
    most = tags_to_give(tags)
    rates = [tag_rates(top_tags(scores + bias * lifts, most), tags) for bias in BIASES]
    return BIASES[_clearly_least([2 - precision - recall for precision, recall in rates])]


def _clearly_least(losses: list[Floats]) -> int:
    """The position of the best, among those two standard errors better than the first."""
    gains = losses[0] - np.stack(losses)
    errors = gains.std(axis=1) / max(gains.shape[1] - 1, TINY) ** 0.5
    return int(np.argmax(gains.mean(axis=1) * (gains.mean(axis=1) > 2 * errors)))


def _with_graph(tuning: Tuning, background: Views, examples: int) -> Tuning:
    """With few examples and many untagged images, let tags spread along chains of neighbours."""
    rows = count(background)
    spread = 0.6 * (1 - examples / min(GRAPH_USELESS_AT, max(rows, 1) / 2))
    if spread <= 0 or rows < 100:
        return tuning
    graph = Graph.fit(taken(background, sample(rows, GRAPH_ANCHORS)), tuning.looks)
    return replace(tuning, similarity=replace(tuning.similarity, spread=spread, graph=graph))


def _nearest_example(examples: Examples, background: Views, similarity: Similarity) -> Floats:
    """Its cosine, for those rows of the background that are not examples themselves."""
    if not count(background):
        return np.zeros(0, np.float32)
    some = join(taken(background, sample(count(background), COMPARED_ROWS)), similarity.weights)
    nearest = (some @ join(examples.views, similarity.weights).T).max(axis=1)
    return nearest[nearest < SAME_IMAGE]


def _appearance(trial: Trial, chances: Floats, cosines: Floats) -> float:
    """The share of looks that ranks best, with a first page no worse than that of looks alone."""
    truthful = np.flatnonzero(trial.examples.truthful)
    queries = np.flatnonzero(trial.judged.any(axis=1))
    if len(queries) < 2.5 * FEWEST_TO_CHOOSE_BY:
        # Too few to measure a first page by. The fewer a tag has, the more looks must count.
        each = trial.tags.sum() / trial.tags.any(axis=0).sum()
        return float(np.interp(each, (3, 10), (Tuning.appearance, 0.15)))
    queries = queries[sample(len(queries), 300)]
    looks, labels = cosines[queries][:, truthful], trial.examples.labels[truthful]
    guesses = chances[truthful]
    agreed = np.stack(
        [
            agreement(chances[q], guesses, labels, row, trial.specific)
            for q, row in zip(queries, looks, strict=True)
        ]
    )
    telling = trial.tags & (trial.specific > 0.5)
    relevant = share_a_tag(telling[queries], telling[truthful])
    quality = {
        share: np.mean(precisions(blend(agreed, looks, share), relevant), axis=1)
        for share in (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 1.0)
    }
    safe = [share for share in quality if quality[share][1] >= quality[1.0][1]]
    return max(safe, key=lambda share: quality[share].sum())
