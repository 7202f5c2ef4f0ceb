"""Steering, doubts, duplicates and the map."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from desktop_app.learning import layout, neighbours
from desktop_app.learning.arrays import largest, unit
from desktop_app.learning.doubts import doubted_tags
from desktop_app.learning.duplicates import near_duplicates
from desktop_app.learning.steering import steer, steering_probe
from desktop_app.learning.tuning import Tuning
from desktop_app.vectors import stacked, taken
from tests.learning.worlds import FIRST_KEY, FIRST_TAG, World, described


@pytest.mark.parametrize("tagged", [0, 4])
def test_marks_steer_the_search_to_what_was_liked(tagged):
    world = World.make(400, noise=2.0)
    model = world.model(world.labels(slice(tagged)))
    rows = described(model, world.views)
    liked, disliked = rows.take([100, 101, 105, 109, 113]), rows.take([104, 108, 112])
    unseen = np.arange(120, 400)
    probe = steering_probe(model, liked.views, disliked.views)
    for scores, kind in (
        (steer(model, liked.take([0]), rows.take(slice(0)), rows), 0),
        (steer(model, liked, disliked, rows), 1),
        (sum(world.views[name] @ probe[name][0] for name in probe), 1),
    ):
        assert np.bincount(world.kinds[unseen[largest(scores[unseen], 10)]]).argmax() == kind


def test_wrong_tags_lead_the_doubts():
    world, wrong = World.make(300), np.arange(0, 300, 21)
    labels = world.labels()
    labels[wrong] = np.roll(labels[wrong], 1, axis=1)
    doubts = doubted_tags(world.space, world.examples(labels), Tuning())
    assert len(doubts) == 300
    found = {(d.key - FIRST_KEY, d.rather - FIRST_TAG) for d in doubts if d.chance < 0.5}
    assert found == set(zip(wrong, world.kinds[wrong], strict=True))


@pytest.mark.parametrize("tagged", [0, 1, 4])
def test_a_tag_with_no_other_example_is_not_doubted(tagged):
    world = World.make(20)
    assert doubted_tags(world.space, world.examples(world.labels(slice(tagged))), Tuning()) == []


@pytest.mark.parametrize("exact_below", [10_000, 100])
def test_near_copies_are_paired(monkeypatch, exact_below):
    monkeypatch.setattr(neighbours, "EXACT_BELOW", exact_below)
    random, views = np.random.default_rng(0), World.make(3000, kinds=20).views
    copies = {n: unit(v[:50] + 0.01 * random.normal(size=v[:50].shape)) for n, v in views.items()}
    pairs, similarities = near_duplicates(stacked([views, copies]))
    assert sorted(pairs.tolist()) == [[row, 3000 + row] for row in range(50)]
    assert (np.diff(similarities) <= 0).all()


def test_many_identical_images_give_few_pairs():
    pairs, _ = near_duplicates(taken(World.make(8).views, [0] * 500))
    assert len(pairs) <= 1500
    assert len(np.unique(pairs)) == 500


def test_the_grid_gives_t_snes_repulsion():
    places = np.random.default_rng(0).normal(0, 4, (300, 2)).astype(np.float32)
    points = places[:, 0] + 1j * places[:, 1]
    gaps = points[:, None] - points
    kernel = 1 / (1 + np.abs(gaps) ** 2)
    expected = 300 * (gaps * kernel**2).sum(axis=1) / (kernel.sum() - 300)
    assert np.linalg.norm(layout._repulsion(points) - expected) < 0.1 * np.linalg.norm(expected)


def test_the_map_keeps_kinds_apart():
    world = World.make(600, kinds=10)
    places = layout.layout(world.views["texture"])
    nearest = largest(-cdist(places, places), 20)
    assert (world.kinds[nearest] == world.kinds[:, None]).mean() > 0.98


@pytest.mark.parametrize("rows", [[], [0], [0, 1], [0, 1, 2, 3], [0] * 30])
def test_any_collection_fits_the_map(rows):
    places = layout.layout(World.make(8).views["texture"][rows])
    assert places.shape == (len(rows), 2)
    assert ((places >= 0) & (places <= 1)).all()
