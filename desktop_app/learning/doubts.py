"""Applied tags that the other examples speak against."""

from dataclasses import dataclass, replace

import numpy as np

from desktop_app.learning.arrays import Floats, blocks
from desktop_app.learning.calibration import Calibration
from desktop_app.learning.examples import Examples
from desktop_app.learning.folds import Groups
from desktop_app.learning.space import Space
from desktop_app.learning.trial import Trial
from desktop_app.learning.tuning import CALIBRATED_EXAMPLES, Tuning
from desktop_app.progress import Report, silent

# Larger than for ranking, so that one wrong tag does not cast doubt on its right neighbours.
RIDGE = 1.0


@dataclass(frozen=True)
class Doubt:
    key: int
    tag_id: int
    chance: float  # of the tag, had the model not been told of it
    rather: int | None  # a tag that the image lacks and more probably shows


def doubted_tags(
    space: Space, examples: Examples, tuning: Tuning, report: Report = silent
) -> list[Doubt]:
    """Every applied tag that has other examples to be checked against, most doubted first."""
    tuning = tuning.for_views(space, examples.views)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(examples.tagged))
    parts = max(1, -(-len(rows) // CALIBRATED_EXAMPLES))
    doubts: list[Doubt] = []
    for block in blocks(len(rows), len(rows) // parts + 1):
        report("Checking tags", block.start, len(rows))
        some = examples.take(rows[block])
        # Tags accepted in bulk are the ones most worth checking.
        some = replace(some, trusted=np.ones_like(some.trusted))
        trial = Trial(some, Groups(np.arange(len(some)), optimistic=True))
        if trial.judged.any():
            doubts += _doubts(trial, _chances(space, trial, tuning))
    return sorted(doubts, key=lambda doubt: doubt.chance)


def _chances(space: Space, trial: Trial, tuning: Tuning) -> Floats:
    scores = trial.kernel_scores(tuning.similarity, RIDGE)[0]
    clues = scores, trial.onse_profiles(space), trial.specific
    return Calibration.fit(*clues, trial.tags, trial.judged).chances(*clues)


def _doubts(trial: Trial, chances: Floats) -> list[Doubt]:
    examples = trial.examples
    others = np.where(examples.labels == 0, chances, 0)
    rivals, strengths = examples.tag_ids[others.argmax(axis=1)], others.max(axis=1)
    return [
        Doubt(
            int(examples.keys[row]),
            int(examples.tag_ids[column]),
            float(chances[row, column]),
            int(rivals[row]) if strengths[row] > max(0.5, chances[row, column]) else None,
        )
        for row, column in zip(*np.nonzero(trial.tags & trial.judged), strict=True)
    ]
