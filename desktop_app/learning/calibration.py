"""Blending the two models' scores into the chance that a tag is right."""

from dataclasses import dataclass, field

import numpy as np

from desktop_app.learning.arrays import Flags, Floats

# Weights of `_clues`. They serve until there are examples to hold out, and steady a fit on few.
PRIOR = (4.0, 2.0, -2.0, 1.0, -4.0)
PRIOR_SPREAD = 2.0
# A higher score must never lower a chance, whatever a few unlucky cases suggest.
BOUNDS = ((1, None), (0, None), (None, 0), (0, None), (None, None))
MOST_NEGATIVES = 100_000
FEWEST_TO_MEASURE_BY = 20


@dataclass(frozen=True)
class Calibration:
    """One logistic curve for all tags, so that it holds when tags come and go."""

    weights: Floats = field(default_factory=lambda: np.array(PRIOR, np.float32))
    # False where too few examples could be held out for the chances to be more than a guess.
    measured: bool = False

    @classmethod
    def fit(
        cls, kernel: Floats, onse: Floats, specific: Floats, truth: Flags, judged: Flags
    ) -> "Calibration":
        """From held-out scores, of which only the `judged` ones count."""
        from scipy.optimize import minimize
        from scipy.special import expit

        if not (judged & truth).any():
            return cls()
        # Most pairs are plain negatives. A sample of those, weighted up, stands for them all.
        plain = ~truth & (kernel < 0.05)
        stride = max(1, int((judged & plain).sum()) // MOST_NEGATIVES)
        used = judged & (~plain | (np.random.default_rng(0).random(truth.shape) * stride < 1))
        clues = np.stack([clue[used] for clue in _clues(kernel, onse, specific)], axis=1).astype(
            np.float64
        )
        right, counts = truth[used], np.where(plain[used], stride, 1)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds, moved = clues @ weights, (weights - PRIOR) / PRIOR_SPREAD
            surprise = counts @ (np.logaddexp(0, odds) - right * odds)
            slope = (counts * (expit(odds) - right)) @ clues
            return surprise + moved @ moved / 2, slope + moved / PRIOR_SPREAD

        weights = minimize(loss, PRIOR, jac=True, bounds=BOUNDS).x.astype(np.float32)
        return cls(weights, measured=bool(right.sum() >= FEWEST_TO_MEASURE_BY))

    def chances(self, kernel: Floats, onse: Floats, specific: Floats) -> Floats:
        odds = np.zeros_like(kernel)
        for weight, clue in zip(self.weights, _clues(kernel, onse, specific), strict=True):
            odds += weight * clue
        return 1 / (1 + np.exp(-odds.clip(-30, 30)))


def _clues(kernel: Floats, onse: Floats, specific: Floats) -> list[Floats]:
    """The score, its sign softly, the best other tag's score, ONSE's opinion, and a constant."""
    ranked = np.partition(np.pad(kernel * specific, ((0, 0), (0, 2))), -2, axis=1)
    best, second = ranked[:, -1:], ranked[:, -2:-1]
    rival = np.where(kernel * specific == best, second, best) * specific
    return [kernel, np.tanh(kernel / 0.15), rival, np.sqrt(onse), np.ones_like(kernel)]
