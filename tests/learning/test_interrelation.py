import numpy as np
import pytest
from scipy.optimize import minimize

from desktop_app.learning import distances, interrelation
from desktop_app.learning.interrelation import (
    Exact,
    choose_landmarks,
    closed_form,
    landmark_weights,
)
from desktop_app.learning.similarity import Similarity
from desktop_app.vectors import taken
from tests.learning.worlds import World

RIDGE = 0.3


def problem(size=30):
    random = np.random.default_rng(0)
    points = random.normal(size=(size, 4)).astype(np.float32)
    return np.exp(-distances.euclidean(points, points)), random.random((size, 3)) < 0.4


def test_the_closed_form_minimises_the_papers_objective():
    similarities, tags = problem(12)
    s, y, beta, lam, n = similarities.astype(float), tags.T.astype(float), 0.2, 0.01, 12

    def equation_6(flat):
        m = flat.reshape(y.shape)
        bias = np.trace((1 - y).T @ m) - np.trace(y.T @ m)
        return ((y - m @ s) ** 2).sum() / n + beta * bias + lam * (m**2).sum()

    expected = minimize(equation_6, np.zeros(y.size), tol=1e-9).x.reshape(y.shape)
    found = closed_form(s @ s.T, s @ y.T, 2 * y.T - 1, lam * n, beta * n / 2)
    assert pytest.approx(expected, abs=1e-3) == found.T


def test_the_exact_form_is_the_closed_form_with_the_ridge_on_the_diagonal():
    similarities, tags = problem()
    s = similarities.astype(float) + RIDGE * np.eye(len(tags))
    signs = 2.0 * tags - 2 * tags.mean(axis=1, keepdims=True)
    expected = np.linalg.solve(s @ s.T, s @ tags + 0.7 * signs)
    assert Exact(similarities, RIDGE).weights(tags, 0.7) == pytest.approx(expected, abs=1e-4)


def test_held_out_scores_are_those_of_fitting_again_without_each_group():
    similarities, tags = problem()
    groups = np.minimum(np.arange(30) % 9, 6)
    scores, lifts = Exact(similarities.copy(), RIDGE).held_out(tags, groups)
    for group in range(7):
        held = groups == group
        weights = Exact(similarities[~held][:, ~held].copy(), RIDGE).weights(tags[~held], 0.7)
        expected = similarities[held][:, ~held] @ weights
        assert (scores + 0.7 * lifts)[held] == pytest.approx(expected, abs=1e-4)


def test_a_rejection_is_a_negative_for_its_own_tag_only():
    s, tags = problem()
    rejected = np.zeros((10, 3), bool)
    rejected[:6, 0] = rejected[4:, 1] = True
    exact = Exact(s[:20, :20].copy(), RIDGE)
    weights = exact.with_rejections(
        exact.weights(tags[:20], 0), s[:20, 20:], s[20:, 20:], rejected, RIDGE
    )
    for tag in range(3):
        rows = np.append(np.arange(20), 20 + np.flatnonzero(rejected[:, tag]))
        system = s[np.ix_(rows, rows)] + RIDGE * np.eye(len(rows))
        expected = s[:, rows] @ np.linalg.solve(system, tags[rows, tag] & (rows < 20))
        assert s @ weights[:, tag] == pytest.approx(expected, abs=1e-4)


def test_landmark_weights_are_regularised_least_squares_on_each_tags_own_rows():
    world = World.make(120)
    labels = world.labels(slice(100))
    labels[100:, 2] = -1
    examples, similarity = world.examples(labels), Similarity({"texture": 1.0})
    landmarks = np.arange(0, 100, 3)
    weights = landmark_weights(similarity, examples, landmarks, np.arange(100, 120), RIDGE, 0)
    s = similarity.between(
        *(similarity.points(taken(world.views, r)) for r in (slice(None), landmarks))
    )
    penalty = RIDGE * (s[landmarks] + RIDGE * np.eye(len(landmarks)))
    for tag, rows in ((0, slice(100)), (2, slice(120))):
        expected = np.linalg.solve(
            s[rows].T @ s[rows] + penalty, s[rows].T @ (labels[rows, tag] > 0)
        )
        assert weights[:, tag] == pytest.approx(expected, abs=1e-3)


def test_landmarks_keep_rare_tags_whole():
    tags = np.zeros((1000, 3), bool)
    tags[:600, 0] = tags[600:995, 1] = tags[995:, 2] = True
    chosen = tags[choose_landmarks(tags, 100)].sum(axis=0)
    assert chosen[2] == 5
    assert chosen.sum() == 100
    assert chosen[:2].min() > 30


def test_beyond_the_exact_limit_landmarks_serve_as_well(monkeypatch):
    monkeypatch.setattr(interrelation, "EXACT_LIMIT", 100)
    monkeypatch.setattr(interrelation, "MOST_LANDMARKS", 60)
    world, kinds = World.make(), np.arange(40) % 4
    model = world.model(world.labels())
    assert len(model.kernel.keys) == 60
    assert (
        model.tag_scores(world.queries(model, kinds), "interrelation").argmax(axis=1) == kinds
    ).all()


def test_distances_and_their_mean():
    first, second = np.random.default_rng(0).random((2, 6, 9), np.float32)
    first[first < 0.3] = second[second < 0.3] = 0
    gaps, sums = first[:, None] - second, first[:, None] + second
    expected = {
        distances.euclidean: np.sqrt((gaps**2).sum(axis=2)),
        distances.manhattan: np.abs(gaps).sum(axis=2),
        distances.chi_squared: (gaps**2 / np.where(sums, sums, 1)).sum(axis=2),
    }
    for distance, values in expected.items():
        assert distance(first, second) == pytest.approx(values, abs=1e-4)
    kinds = dict(zip("abc", expected, strict=True))
    mean = distances.MeanDistance.fit(dict.fromkeys(kinds, second), kinds)
    scaled = [values / distance(second, second).max() for distance, values in expected.items()]
    found = mean.between(dict.fromkeys(kinds, first), dict.fromkeys(kinds, second))
    assert found == pytest.approx(np.exp(-np.mean(scaled, axis=0) / 0.34), abs=1e-4)
