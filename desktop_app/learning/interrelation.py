"""Image-label interrelation (He, Wang, Xiang and Pan): tag scores that are linear in similarities.

Images are rows, so `weights` is the paper's Mᵀ and a query's scores are `similarities @ weights`.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from desktop_app.learning.arrays import Flags, Floats, Ints, blocks, members
from desktop_app.learning.examples import Examples
from desktop_app.learning.similarity import Similarity
from desktop_app.progress import Report, silent
from desktop_app.vectors import taken

RIDGE = 0.3
EXACT_LIMIT = 6000
MOST_LANDMARKS = 5000
LANDMARK_WORK = 1e12  # images x landmarks², which is what the landmark form costs


def closed_form(
    gram: NDArray[Any], moments: NDArray[Any], signs: NDArray[Any], ridge: float, bias: float
) -> Floats:
    """Equation 8, from SSᵀ, SYᵀ and (Y - Ŷ)ᵀ, with `ridge` for λN and `bias` for βN / 2."""
    return _solve(_factor(gram, ridge), moments + bias * signs).astype(np.float32)


def signs_of(tags: Flags | Floats) -> Floats:
    """Y - Ŷ, less each image's mean, which would shift all of a query's scores alike."""
    signs = 2 * tags.astype(np.float32)
    return signs - signs.mean(axis=1, keepdims=True)


class Exact:
    """Equation 8 with the ridge on the diagonal of S rather than of SSᵀ.

    Then M = (Y + bias (Y - Ŷ) S⁻¹) S⁻¹, which needs no product of two N x N matrices, is well
    conditioned in single precision, and has a closed form for leaving examples out.
    """

    def __init__(self, similarities: Floats, ridge: float | Floats) -> None:
        """`similarities` is overwritten."""
        self._factor = _factor(similarities, ridge)

    def weights(self, tags: Flags | Floats, bias: float) -> Floats:
        targets = tags.astype(np.float32)
        if bias:
            targets += bias * _solve(self._factor, signs_of(tags))
        return _solve(self._factor, targets)

    def with_rejections(
        self, weights: Floats, across: Floats, among: Floats, rejected: Flags, ridge: float
    ) -> Floats:
        """Weights for the examples and then for further rows, each a negative for some tags only.

        `across` is examples x further rows, and `among` compares the further rows themselves.
        """
        explained = _solve(self._factor, across)
        extra = corrections(among - across.T @ explained, -across.T @ weights, rejected, ridge)
        return np.vstack([weights - explained @ extra, extra])

    def held_out(self, tags: Flags, groups: Ints) -> tuple[Floats, Floats]:
        """Each row's scores had its group been left out, and what a bias of 1 would add."""
        from scipy.linalg import lapack

        inverse = lapack.spotri(self._factor, lower=True)[0].T
        inverse += np.triu(inverse, 1).T
        plain, signed = inverse @ tags.astype(np.float32), inverse @ signs_of(tags)
        twice = inverse @ signed
        scores, lifts = np.empty_like(plain), np.empty_like(plain)
        for rows in members(groups):
            strip = inverse[rows]
            back = np.linalg.inv(strip[:, rows])
            scores[rows] = tags[rows] - back @ plain[rows]
            lifts[rows] = back @ (strip @ strip.T @ back @ signed[rows] - twice[rows])
        return scores, lifts


def landmark_count(images: int) -> int:
    return int(np.clip((LANDMARK_WORK / images) ** 0.5, 1000, MOST_LANDMARKS))


def choose_landmarks(tags: Flags, most: int) -> Ints:
    """Rows chosen tag by tag, rare tags first and whole, then the others in equal numbers."""
    random = np.random.default_rng(0)
    rows, columns = np.nonzero(tags)
    # Each tagging draws a ticket below its tag's count, so every tag has as many low tickets.
    tickets = random.random(len(rows)) * tags.sum(axis=0)[columns]
    lowest = np.full(len(tags), np.inf)
    np.minimum.at(lowest, rows, tickets)
    return np.sort(np.argsort(lowest)[:most])


def landmark_weights(
    similarity: Similarity,
    examples: Examples,
    landmarks: Ints,
    rejections: Ints,
    ridge: float,
    bias: float,
    report: Report = silent,
) -> Floats:
    """Weights for the landmarks alone, fitted to every tagged example and the given rejections."""
    from scipy.linalg import blas, solve_triangular

    points = similarity.points(taken(examples.views, landmarks))
    root = _factor(similarity.between(points, points), ridge)

    def features(rows: Ints) -> Floats:
        """Landmarks x rows, whitened so that the ridge means what it does in the exact form."""
        alike = similarity.between(similarity.points(taken(examples.views, rows)), points)
        return solve_triangular(root, alike.T, lower=True, overwrite_b=True, check_finite=False)

    tagged = np.flatnonzero(examples.tagged)
    gram = np.zeros((len(points), len(points)), np.float32, order="F")
    moments = np.zeros((len(points), len(examples.tag_ids)), np.float32)
    for block in blocks(len(tagged), 2000):
        report("Learning from your tags", block.start, len(tagged))
        some = features(tagged[block])
        gram = blas.ssyrk(1, some, beta=1, c=gram, lower=True, overwrite_c=True)
        moments += some @ (examples.labels[tagged[block]] > 0).astype(np.float32)
    precise = gram.T.astype(np.float64)
    signs = solve_triangular(root, signs_of(examples.labels[landmarks] > 0), lower=True)
    factor = _factor(precise, ridge)
    weights = _solve(factor, moments + bias * signs)
    if len(rejections):
        further = features(rejections)
        explained = ridge * _solve(factor, further)
        rejected = examples.labels[rejections] < 0
        weights += explained @ corrections(
            further.T @ explained, -further.T @ weights, rejected, ridge
        )
    return solve_triangular(root, weights, lower=True, trans="T").astype(np.float32)


def corrections(covariance: Floats, misses: Floats, known: Flags, ridge: float) -> Floats:
    """Weights for further rows that make up their `misses`, each tag using only its known rows."""
    extra = np.zeros(misses.shape, np.float32)
    tags_by_rows = defaultdict(list)
    for column, rows in enumerate(known.T):
        tags_by_rows[rows.tobytes()].append(column)
    for columns in tags_by_rows.values():
        rows = np.flatnonzero(known[:, columns[0]])
        system = covariance[np.ix_(rows, rows)] + ridge * np.eye(len(rows))
        cells = np.ix_(rows, np.array(columns))
        extra[cells] = np.linalg.solve(system, misses[cells])
    return extra


def _factor(matrix: NDArray[Any], ridge: float | Floats) -> NDArray[Any]:
    """The Cholesky factor of matrix + ridge, in place, from the upper triangle."""
    from scipy.linalg import cholesky

    matrix[np.diag_indices_from(matrix)] += ridge
    return cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)


def _solve(factor: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    from scipy.linalg import cho_solve

    return cho_solve((factor, True), right, check_finite=False)
