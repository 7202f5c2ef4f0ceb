"""The interrelation model as fitted to a catalog: its landmarks, and their weight for each tag."""

from dataclasses import dataclass, replace

import numpy as np

from desktop_app.learning import interrelation
from desktop_app.learning.arrays import (
    Flags,
    Floats,
    Ints,
    count,
    largest,
    locate,
    rearranged,
    sample,
)
from desktop_app.learning.examples import Examples
from desktop_app.learning.interrelation import RIDGE
from desktop_app.learning.measures import share_a_tag
from desktop_app.learning.space import Space
from desktop_app.learning.tuning import Tuning
from desktop_app.progress import Report
from desktop_app.vectors import taken

MOST_REJECTIONS = 2000
MOST_NEWCOMERS = 200
LOCAL_LANDMARKS = 300
WEAK_RIDGE = 2 * RIDGE
NO_KEY = np.iinfo(np.int64).min


@dataclass(frozen=True)
class Kernel:
    seen: Ints  # the keys of all the examples that the weights account for
    keys: Ints  # NO_KEY for a row of the untagged background
    points: Floats
    remoteness: Floats
    tags: Flags
    weights: Floats
    solved: Flags  # False for a tag that is newer than the weights
    precision: Floats  # the inverse covariance of the vectors, for linear probes

    @classmethod
    def solve(cls, space: Space, examples: Examples, tuning: Tuning, report: Report) -> "Kernel":
        tagged = np.flatnonzero(examples.tagged)
        rejecting = np.flatnonzero(~examples.tagged & examples.labels.any(axis=1))
        rejecting = rejecting[sample(len(rejecting), MOST_REJECTIONS if len(tagged) else 0)]
        similarity = tuning.similarity
        if len(tagged) > interrelation.EXACT_LIMIT:
            most = interrelation.landmark_count(len(tagged))
            rows = interrelation.choose_landmarks(examples.labels > 0, min(most, len(tagged)))
            keys, tags = examples.keys[rows], examples.labels[rows] > 0
            points = similarity.points(taken(examples.views, rows))
            weights = interrelation.landmark_weights(
                similarity, examples, rows, rejecting, RIDGE, tuning.bias, report
            )
        else:
            keys, points, tags, weights = _exact(
                examples.take(tagged), examples.take(rejecting), tuning
            )
        vectors = similarity.vectors(points)
        scatter = vectors.T @ vectors + np.eye(vectors.shape[1], dtype=np.float32)
        remoteness = rearranged(space.remoteness(examples.views), locate(keys, examples.keys), 0)
        return cls(
            examples.keys,
            keys,
            points,
            remoteness,
            tags,
            weights,
            tags.sum(axis=0) > 0,
            np.linalg.inv(scatter),
        )

    def relabelled(
        self, space: Space, examples: Examples, tuning: Tuning, columns: Ints
    ) -> "Kernel":
        """Under today's tags, with new examples fitted against their nearest landmarks only."""
        fresh = np.flatnonzero(~np.isin(examples.keys, self.seen))[:MOST_NEWCOMERS]
        solved = rearranged(self.solved, columns, 0)
        rows = locate(self.keys, examples.keys)
        of_new_tags = np.flatnonzero(examples.labels[:, ~solved].max(axis=1, initial=0) > 0)
        fresh = np.union1d(fresh, np.setdiff1d(of_new_tags, rows)[:MOST_NEWCOMERS])
        newcomers = examples.take(fresh)
        points = tuning.similarity.points(newcomers.views)
        tags = rearranged(examples.labels, np.append(rows, fresh), 0) > 0
        weights = rearranged(self.weights, columns, 1)

        across = tuning.similarity.between(self.points, points)
        near = largest(across.max(axis=1, initial=0), LOCAL_LANDMARKS)
        system = tuning.similarity.between(self.points[near], self.points[near])
        explained = np.linalg.solve(system + RIDGE * np.eye(len(near)), across[near])
        covariance = tuning.similarity.between(points, points) - across[near].T @ explained
        known = (newcomers.labels != 0) | newcomers.tagged[:, None] & ~_unasked(newcomers, tags)
        misses = (newcomers.labels > 0) - across.T @ weights
        extra = interrelation.corrections(covariance, misses, known & solved, RIDGE)
        weights[near] -= explained @ extra
        return replace(
            self,
            seen=np.append(self.seen, newcomers.keys),
            keys=np.append(self.keys, newcomers.keys),
            points=np.vstack([self.points, points]),
            remoteness=np.append(self.remoteness, space.remoteness(newcomers.views)),
            tags=tags,
            weights=np.vstack([weights, extra]),
            solved=solved,
        )

    def own_pull(self, landmark: int, cosines: Floats, tuning: Tuning) -> Floats:
        """What a landmark adds to its own scores, judged from its nearest fellows."""
        near = largest(cosines, 200)
        points = self.points[np.append(near[near != landmark], landmark)]
        system = tuning.similarity.between(points, points) + RIDGE * np.eye(len(points))
        unexplained = np.linalg.cholesky(system)[-1, -1] ** 2 - RIDGE
        return np.float32(unexplained) * self.weights[landmark]


def _exact(
    tagged: Examples, rejecting: Examples, tuning: Tuning
) -> tuple[Ints, Floats, Flags, Floats]:
    similarity = tuning.similarity
    keys, points, tags = tagged.keys, similarity.points(tagged.views), tagged.labels > 0
    if not len(keys):
        return keys, points, tags, np.zeros(tags.shape, np.float32)
    ridges = np.full(len(keys), RIDGE, np.float32)
    targets = _targets(tagged, points, tuning)
    if tagged.all_alike and count(tuning.background):
        # With nothing to tell the tag from, the rest of the catalog stands in, as weak negatives.
        others = _unlike(similarity.points(tuning.background), points, tuning)
        keys = np.append(keys, np.full(len(others), NO_KEY))
        ridges = np.append(ridges, np.full(len(others), WEAK_RIDGE, "f4"))
        points, tags = np.vstack([points, others]), np.pad(tags, ((0, len(others)), (0, 0)))
        targets = np.pad(targets, ((0, len(others)), (0, 0)))
    exact = interrelation.Exact(similarity.between(points, points), ridges)
    weights = exact.weights(targets, tuning.bias)
    if len(rejecting):
        further = similarity.points(rejecting.views)
        across, among = similarity.between(points, further), similarity.between(further, further)
        weights = exact.with_rejections(weights, across, among, rejecting.labels < 0, RIDGE)
        keys, points = np.append(keys, rejecting.keys), np.vstack([points, further])
        tags = np.pad(tags, ((0, len(further)), (0, 0)))
    return keys, points, tags, np.ascontiguousarray(weights)


def _unasked(examples: Examples, tags: Flags) -> Flags:
    """The tags that a row accepted only in bulk may have too: those seen beside all of its own."""
    own = examples.labels > 0
    in_bulk = examples.tagged & ~(own & examples.trusted).any(axis=1)
    unasked = np.zeros(own.shape, bool)
    if in_bulk.any():
        apart = ~share_a_tag(tags.T, tags.T)
        unasked[in_bulk] = ~share_a_tag(own[in_bulk], apart)
    return unasked & (examples.labels == 0)


def _targets(tagged: Examples, points: Floats, tuning: Tuning) -> Floats:
    """1 for a tag and 0 for its absence, but the other rows' guess where nobody was asked."""
    tags = tagged.labels > 0
    unasked, targets = _unasked(tagged, tags), tags.astype(np.float32)
    unsure = unasked.sum(axis=1) > 0
    if 0 < unsure.sum() < len(unsure):
        sure = points[~unsure]
        exact = interrelation.Exact(tuning.similarity.between(sure, sure), RIDGE)
        guesses = tuning.similarity.between(points[unsure], sure) @ exact.weights(tags[~unsure], 0)
        targets[unsure] += unasked[unsure] * guesses.clip(0, 1)
    return targets


def _unlike(background: Floats, examples: Floats, tuning: Tuning) -> Floats:
    """The background, less the quarter that is most like the examples and may well be more."""
    likeness = tuning.similarity.between(background, examples)
    closest = np.sort(likeness, axis=1)[:, -5:].mean(axis=1)
    return background[closest <= np.quantile(closest, 0.75)]
