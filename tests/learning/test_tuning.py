from dataclasses import replace

import numpy as np
import pytest

from desktop_app.learning.arrays import unit
from desktop_app.learning.calibration import Calibration
from desktop_app.learning.folds import Groups
from desktop_app.learning.ranking import NEAR_PULL
from desktop_app.learning.similarity import Graph
from desktop_app.learning.tuning import tune
from desktop_app.vectors import taken
from tests.learning.worlds import World


@pytest.mark.parametrize(("silent", "leader"), [("texture", "object"), ("object", "texture")])
def test_the_view_that_tells_tags_apart_leads(silent, leader):
    world = World.make(400, cases=10, noise=2.0, silent=[silent, "colour"])
    weights = world.model(world.labels()).tuning.similarity.weights
    assert weights[leader] > 2 * weights[silent]


def test_colour_counts_where_it_is_the_signal():
    world = World.make(400, cases=10, silent=["texture", "object"])
    assert world.model(world.labels()).tuning.similarity.weights["colour"] > 0


def test_chances_hold_for_new_cases():
    options = {"noise": 1.5, "tint": 2.5}
    world = World.make(800, cases=25, **options)
    model, new_cases = world.model(world.labels()), 100 + np.arange(1000) % 100
    chances = model.chances(world.queries(model, new_cases % 4, new_cases, **options))
    right, likely = np.eye(4, dtype=bool)[new_cases % 4], chances > 0.5
    assert 0.6 < right[likely].mean() < 0.95
    assert chances[likely].mean() == pytest.approx(right[likely].mean(), abs=0.08)


def test_calibration_recovers_a_known_curve():
    random = np.random.default_rng(0)
    clues = *random.random((2, 20_000, 3), np.float32) ** 3, np.ones(3, np.float32)
    chances = Calibration(np.array([6, 1, -3, 2, -3], np.float32)).chances(*clues)
    fitted = Calibration.fit(*clues, random.random(chances.shape) < chances, chances >= 0)
    assert fitted.weights == pytest.approx([6, 1, -3, 2, -3], abs=0.25)


def test_tags_accepted_in_bulk_are_never_the_truth():
    world = World.make(200)
    examples = world.examples(world.labels())
    tuning = tune(world.space, replace(examples, trusted=~examples.trusted), world.views)
    assert np.array_equal(tuning.calibration.weights, Calibration().weights)


def test_cases_stay_whole_in_folds():
    world = World.make(200, cases=5)
    examples = world.examples(world.labels())
    groups = Groups.of(examples)
    folds = groups.folds(examples.labels > 0, 5)
    assert not groups.optimistic
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(not set(world.cases[held]) & set(world.cases[~held]) for held in folds)
    assert all(len(set(world.kinds[held])) == 4 for held in folds)


def test_without_cases_look_alikes_and_copies_stay_together():
    world = World.make(200, cases=10, tint=2.0, noise=0.8)
    examples = replace(world.examples(world.labels()), cases=np.full(200, -1))
    groups = Groups.of(examples)
    assert groups.optimistic
    assert all(len(set(groups.ids[world.cases == case])) == 1 for case in range(40))
    copied = replace(examples, views=taken(examples.views, np.maximum(np.arange(200), 1)))
    assert len(set(Groups.of(copied).ids[:2])) == 1


def test_a_single_case_for_each_tag_is_too_few_to_leave_out():
    world = World.make(80, cases=1)
    groups = Groups.of(world.examples(world.labels()))
    assert groups.optimistic
    assert groups.ids.max() > 4


def test_the_graph_follows_a_chain_rather_than_a_shortcut():
    along = np.tile(np.linspace(0, 1.2, 150), 2)
    side = np.repeat([-0.15, 0.15], 150)
    views = {"texture": unit(np.column_stack([np.cos(along), np.sin(along), side]))}
    vectors, places = views["texture"], Graph.fit(views, {"texture": 1.0}).places
    far_along, across = 60, 150
    assert vectors[0] @ vectors[across] > vectors[0] @ vectors[far_along]
    assert places[0] @ places[far_along] > places[0] @ places[across] + 0.05


def test_near_neighbours_are_favoured_as_far_as_the_catalog_is_untagged(monkeypatch):
    def pull(tagged):
        examples = world.examples(world.labels(np.arange(tagged)))
        return tune(world.space, examples, world.views).neighbourhood.pull

    world = World.make(600)
    assert pull(60) == pytest.approx(NEAR_PULL * 0.9**2, abs=0.05)
    assert pull(300) == pytest.approx(NEAR_PULL * 0.5**2, abs=0.05)
    assert pull(600) == 0
    monkeypatch.setattr("desktop_app.learning.tuning.CALIBRATED_EXAMPLES", 200)
    assert pull(600) == pytest.approx(0, abs=0.01)
