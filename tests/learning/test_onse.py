from itertools import islice

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import kl_div

from desktop_app.learning import nse, onse
from desktop_app.learning.arrays import shares
from desktop_app.learning.measures import retrieval, share_a_tag


def counts_and_tags(images=400, words=12, tags=3):
    random = np.random.default_rng(0)
    flags = random.random((images, tags)) < 0.3
    flags[np.arange(images), np.arange(images) % tags] = True
    counts = random.poisson(shares(flags) @ random.gamma(2, 10, (tags, words)))
    return counts.astype(np.float32), flags


def least_divergence(words, tags):
    """By a general optimiser on SciPy's divergence, sharing no code with the product."""
    words, tags, shape = words.astype(float), tags.astype(float), (tags.shape[1], words.shape[1])
    start = np.full(shape, np.log(words.mean())).ravel()
    return minimize(
        lambda logs: kl_div(words, tags @ np.exp(logs.reshape(shape))).sum() / len(words), start
    ).fun


def test_batch_nse_falls_steadily_to_the_optimum():
    counts, flags = counts_and_tags()
    tags = flags.astype(np.float32)
    found = [nse.divergence(counts, tags, b) for b in islice(nse.batch_passes(counts, tags), 150)]
    assert (np.diff(found) < 1e-4).all()
    assert found[-1] == pytest.approx(least_divergence(counts, tags), rel=1e-3)


def test_the_stable_step_nears_the_optimum_in_two_epochs():
    counts, flags = counts_and_tags(1500)
    words, tags = shares(counts), shares(flags)
    basis = onse.Embedding.blank(3, 12).learn(words, flags, epochs=2).basis
    assert nse.divergence(words, tags, basis) < 1.05 * least_divergence(words, tags)


def test_the_papers_step_nears_the_optimum():
    counts, flags = counts_and_tags()
    tags = flags.astype(np.float32)
    basis = nse.settle(nse.Schedule(1.0, 0.05).epochs(counts, tags), counts, tags)
    assert nse.divergence(counts, tags, basis) < 1.05 * least_divergence(counts, tags)


def test_one_stable_step_is_the_gradient_scaled_entry_by_entry():
    basis = np.array([[0.2, 0.8], [0.6, 0.4]], np.float32)
    words, tags, mass = np.array([0.9, 0.1]), np.array([0.5, 0.5]), np.array([2, 5], np.float32)
    gradient = np.outer(tags, words / (tags @ basis) - 1)
    expected = basis + basis * gradient / (mass * onse.FADE**tags + tags)[:, None]
    stepped = onse.Embedding(basis, mass).learn(words[None].astype(np.float32), tags[None] > 0)
    assert stepped.basis == pytest.approx(expected, rel=1e-5)


def test_a_word_missing_from_the_first_example_can_still_be_learned():
    words, flags = np.eye(2, dtype=np.float32), np.ones((1, 1), bool)
    embedding = onse.Embedding.blank(1, 2).learn(words[:1], flags).learn(words[1:], flags)
    assert embedding.basis[0] == pytest.approx([0.5, 0.5], abs=0.01)


def test_the_pseudo_inverse_is_ridge_regression():
    random = np.random.default_rng(0)
    basis, words = random.random((4, 30), np.float32), random.random(30)
    beta = onse.RIDGE * (basis**2).sum() / 4
    stacked = np.vstack([basis.T, beta**0.5 * np.eye(4)])
    expected = np.linalg.lstsq(stacked, np.append(words, np.zeros(4)))[0]
    assert words @ onse.pseudo_inverse(basis, np.ones(4, bool)) == pytest.approx(expected, abs=1e-5)


def test_histogram_intersection():
    first, second = np.random.default_rng(0).random((2, 5, 7), np.float32)
    expected = np.minimum(first[:, None], second).sum(axis=2)
    assert nse.intersection(first, second) == pytest.approx(expected, abs=1e-5)


def test_the_tuned_schedule_ranks_by_tag():
    counts, flags = counts_and_tags(150)
    schedule, tags = nse.tune_schedule(counts, flags), flags.astype(np.float32)
    basis = nse.settle(schedule.epochs(counts, tags), counts, tags)
    scores = nse.semantic_scores(counts, counts, basis, schedule.ridge)
    assert retrieval(scores, share_a_tag(flags, flags)).map > 0.95
