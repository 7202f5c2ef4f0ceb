"""The default ranking of results, and the order of suggestions."""

from dataclasses import dataclass

import numpy as np

from desktop_app.learning.arrays import Flags, Floats, Ints, Labels, largest
from desktop_app.learning.measures import ANNOTATIONS

QUERY_TAGS = 24  # the query's likeliest tags; the rest are too unlikely to change a ranking
CORRELATION = 1.8  # how fast two images' tags come to agree as their cosine grows
FURTHER_TAGS = 0.2  # the share of the score that is for having more than one tag in common
# A query unlike anything tagged may still be of a tagged kind, so tags rule out only this much.
RULED_OUT = 0.5
NEAR_SHARE, NEAR_PULL = 0.1, 3.0  # a stronger pull costs tagged kinds more than others gain
WORTH_SUGGESTING = 0.1
SHORT_LIST = 15


def beliefs(chances: Floats, labels: Labels) -> Floats:
    """The chance that each row has each tag, where what the user said overrules the model."""
    tagged = (labels > 0).any(axis=1, keepdims=True)
    return np.where(tagged | (labels < 0), labels > 0, chances)


def specificity(tags: Flags) -> Floats:
    """1 for most tags, but near 0 for one that nearly every image has beside others, as a stain."""
    alongside = tags[tags.sum(axis=1) > 1].sum(axis=0) / max(len(tags), 1)
    weights = np.interp(alongside, (0.6, 0.9), (1, 0.05)).astype(np.float32)
    return (weights / weights[tags.any(axis=0)].max(initial=0.05)).clip(max=1)


def agreement(
    query: Floats, chances: Floats, labels: Labels, cosines: Floats, specific: Floats
) -> Floats:
    """Mostly the chance that each candidate shares a tag with the query, given its beliefs.

    The model errs alike on images that look alike, so their tags are taken as correlated. Where
    tags are certain that changes nothing; where they are guesses, looks decide.
    """
    likely = largest(query, QUERY_TAGS)
    tagged = labels.max(axis=1, initial=0) > 0
    said = labels[:, likely].T
    ours = query[likely, None]
    theirs = np.where(tagged | (said < 0), said > 0, chances[:, likely].T)
    correlation = (CORRELATION * cosines).clip(0, 1)
    both = _together(ours, theirs, correlation) * specific[likely, None]
    expected = float(query @ specific)
    # Neither may have any of the tags, and then only looks can tell whether they belong together.
    free = 1 - RULED_OUT * (specific[likely] @ theirs).clip(max=1)
    neither = _together(max(0.0, 1 - expected), free, correlation)
    one = 1 - (1 - both).prod(axis=0) + neither * correlation
    many = both.sum(axis=0) / max(expected, 1)
    return (1 - FURTHER_TAGS) * one + FURTHER_TAGS * many


def _together(ours: Floats | float, theirs: Floats, correlation: Floats) -> Floats:
    return ours * theirs + correlation * (np.minimum(ours, theirs) - ours * theirs)


def blend(agreed: Floats, cosines: Floats, appearance: float) -> Floats:
    # Never quite zero, so that closer-looking images come first within a tag.
    share = max(appearance, 0.01)
    return (1 - share) * agreed + share * cosines


@dataclass(frozen=True)
class Neighbourhood:
    """Favours a query's near neighbours, as far as the catalog is untagged.

    The query may then be of a kind that has no tag yet. The model takes it for the nearest tagged
    kind, and would fill the first page with that.
    """

    edge: float = 1.0  # the cosine at which it begins
    pull: float = 0.0

    @classmethod
    def fit(cls, cosines: Floats, untagged_share: float) -> "Neighbourhood":
        """From the cosines between random pairs of the catalog's rows."""
        return cls(float(np.quantile(cosines, 1 - NEAR_SHARE)), NEAR_PULL * untagged_share**2)

    def favoured(self, scores: Floats, cosines: Floats, appearance: float) -> Floats:
        pull = self.pull * (1 - appearance)
        return (scores + pull * (cosines - self.edge).clip(min=0)) / (1 + pull * (1 - self.edge))


def suggestion_worth(chances: Floats, counts: Ints) -> Floats:
    """What suggesting each tag is worth, among each row's likeliest few.

    A right suggestion tells more, and a wrong one costs more, the rarer the tag.
    """
    worth = (chances - WORTH_SUGGESTING) / np.sqrt(counts + 1, dtype=np.float32)
    cut = np.sort(chances, axis=1)[:, -SHORT_LIST:][:, :1]
    return np.where(chances >= cut, worth, chances - 2)


def suggestion_order(chances: Floats, worth: Floats) -> Ints:
    """One row's tags by worth, except that the first five are put likeliest first."""
    order = np.argsort(-worth, kind="stable")
    first = order[:ANNOTATIONS]
    likeliest = np.argsort(-np.where(np.isfinite(worth), chances, -1)[first], kind="stable")
    return np.append(first[likeliest], order[ANNOTATIONS:])
