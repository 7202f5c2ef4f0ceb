from dataclasses import replace

import numpy as np
import pytest

from desktop_app.errors import SlidekinError
from desktop_app.learning.evaluation import evaluate
from desktop_app.learning.measures import annotation, retrieval
from desktop_app.learning.model import METHODS
from desktop_app.learning.tuning import Tuning, tune
from tests.learning.worlds import FIRST_TAG, World


def evaluated(world, examples):
    return evaluate(world.space, examples, tune(world.space, examples, world.views))


def test_retrieval_measures_on_a_worked_example():
    scores = np.array([[4, 3, 2, 1, -np.inf]], np.float32)
    found = retrieval(scores, np.array([[True, False, True, False, True]]))
    assert (found.map, found.p_at_10) == pytest.approx(((1 + 2 / 3) / 2, 2 / 4))


def test_annotation_measures_on_a_worked_example():
    truth = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 0]], bool)
    found = annotation(np.array([[1, 0, 1], [0, 0, 0], [0, 0, 1]], bool), truth)
    assert (found.precision, found.recall, found.f1) == pytest.approx((1 / 2, 1 / 4, 1 / 3))
    assert found.recalled_tags == 1


def test_queries_never_see_their_own_case():
    world = World.make(400, cases=10, tint=2.0, silent=["texture", "object", "colour"])
    result = evaluated(world, world.examples(world.labels()))
    assert (result.cases, result.optimistic) == (40, False)
    assert all(result.methods[method].p_at_10 < 0.45 for method in METHODS)


def test_it_names_the_tags_that_are_confused():
    world = World.make(400, kinds=3)
    labels = np.column_stack([world.labels(), np.zeros(400, np.int8)])
    labels[2::6] = [0, 0, 0, 1]
    result = evaluated(world, world.examples(labels))
    assert result.optimistic
    assert result.tags[0].hit_rate > 0.95
    assert result.tags[3].hit_rate < 0.7
    assert result.tags[3].confused_with[0][0] == FIRST_TAG + 2


def test_quality_grows_with_the_examples():
    world = World.make(400, noise=2.5)
    result = evaluated(world, world.examples(world.labels()))
    assert result.curve[0].examples < result.curve[-1].examples
    assert result.curve[0].map < result.curve[-1].map


def test_tags_accepted_in_bulk_are_not_judged_against():
    world = World.make(200)
    labels = world.labels()
    labels[180:] = np.roll(labels[180:], 1, axis=1)
    examples = world.examples(labels)
    examples.trusted[180:] = False
    result = evaluated(world, examples)
    assert result.examples == sum(tag.examples for tag in result.tags) == 180
    assert result.methods["best"].f1 > 0.97


@pytest.mark.parametrize("rows", [slice(0), slice(4), slice(0, None, 4)])
def test_too_few_tags_are_refused_plainly(rows):
    world = World.make(80)
    with pytest.raises(SlidekinError, match="too little"):
        evaluate(world.space, world.examples(world.labels(rows)), Tuning())


def test_six_examples_are_enough():
    world = World.make(6, kinds=2)
    examples = replace(world.examples(world.labels()), cases=np.array([0, 0, 1, 1, -1, -1]))
    assert evaluated(world, examples).examples == 6
