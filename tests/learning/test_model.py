import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from desktop_app.learning.measures import retrieval
from desktop_app.learning.model import METHODS, Model
from desktop_app.learning.space import Space
from desktop_app.learning.tuning import Tuning, tune
from desktop_app.progress import Cancelled
from desktop_app.vectors import taken
from tests.learning.worlds import FIRST_KEY, FIRST_TAG, World, all_scores, described

ASKED = np.arange(80) % 4


@pytest.fixture(scope="module")
def world():
    return World.make(400)


@pytest.fixture(scope="module")
def model(world):
    return world.model(world.labels(slice(300)))


def shown(model, queries):
    return [
        [s.tag_id - FIRST_TAG for s in model.suggest(queries.take([row])) if s.shown]
        for row in range(len(queries))
    ]


def test_with_no_tags_every_method_is_visual(world):
    model = world.model(world.labels(slice(0)))
    rows = described(model, world.views)
    vectors = model.vectors(world.views)
    for method in METHODS:
        assert model.score(rows.take([0]), rows, method) == pytest.approx(
            vectors @ vectors[0], abs=1e-5
        )
    assert model.suggest(rows.take([0])) == []


@given(
    st.integers(0, 3).flatmap(lambda tags: arrays(np.int8, (9, tags), elements=st.integers(-1, 1)))
)
def test_any_small_set_of_tags_gives_sound_answers(labels):
    world = World.make(9)
    model = world.model(labels)
    rows = described(model, world.views, labels)
    assert all(np.isfinite(all_scores(model, rows, rows, method)).all() for method in METHODS)
    assert ((model.chances(rows) >= 0) & (model.chances(rows) <= 1)).all()
    for row in range(9):
        offered = {s.tag_id - FIRST_TAG for s in model.suggest(rows.take([row]))}
        assert offered == set(np.flatnonzero((labels[row] == 0) & (labels > 0).any(axis=0)))


@pytest.mark.parametrize("method", ["best", "onse", "interrelation"])
def test_tags_improve_the_ranking(method):
    world = World.make(400, noise=2.5)
    model = world.model(world.labels())
    queries, rows = (
        world.queries(model, ASKED, noise=2.5),
        described(model, world.views, world.labels()),
    )
    learned, visual = (
        retrieval(all_scores(model, queries, rows, m), ASKED[:, None] == world.kinds)
        for m in (method, "visual")
    )
    assert learned.map > visual.map + 0.2


def test_three_examples_a_tag_do_not_spoil_the_first_page():
    world, pages = World.make(400, noise=2.0), []
    for start in range(0, 60, 12):
        labels = world.labels(slice(start, start + 12))
        model = world.model(labels)
        queries, rows = (
            world.queries(model, ASKED, noise=2.0),
            described(model, world.views, labels),
        )
        pages.append(
            [
                retrieval(
                    all_scores(model, queries, rows, m), ASKED[:, None] == world.kinds
                ).p_at_10
                for m in ("best", "visual")
            ]
        )
    best, visual = np.mean(pages, axis=0)
    assert best >= visual


@pytest.mark.parametrize("appearance", [None, 0])
def test_within_a_tag_closer_images_come_first(world, model, appearance):
    query, rows = world.queries(model, [1]), described(model, world.views, world.labels())
    best, looks = (
        model.score(query, rows, m, appearance)[world.kinds == 1] for m in ("best", "visual")
    )
    assert (np.diff(looks[np.argsort(best)]) > -1e-4).all()


def test_own_tags_and_rejections_count_in_the_ranking(world, model):
    query, rows = world.queries(model, [1]), described(model, world.views, world.labels(slice(300)))
    tagged_otherwise = replace(query, labels=np.array([[0, 0, 1, 0]], np.int8))
    assert (world.kinds[np.argsort(-model.score(tagged_otherwise, rows))[:20]] == 2).all()
    before = model.score(query, rows)[301]
    rows.labels[301, 1] = -1
    assert model.score(query, rows)[301] < before - 0.3


def test_a_tag_that_everything_has_does_not_drown_the_others():
    world = World.make(400, noise=2.5)
    labels = np.column_stack([world.labels(), np.ones(400, np.int8)])
    model = world.model(labels)
    scores = all_scores(
        model,
        world.queries(model, ASKED, noise=2.5),
        described(model, world.views, labels),
        "best",
        0.3,
    )
    assert retrieval(scores, ASKED[:, None] == world.kinds).map > 0.9


def test_suggestions_come_with_their_evidence(world, model):
    queries = world.queries(model, ASKED)
    assert (
        np.mean([tags == [kind] for tags, kind in zip(shown(model, queries), ASKED, strict=True)])
        > 0.9
    )
    first = model.suggest(queries.take([2]))[0]
    assert set(world.kinds[np.array(first.evidence) - FIRST_KEY]) == {2}


def test_an_image_unlike_anything_tagged_gets_no_suggestion(world, model):
    strangers = {
        name: 3 * np.random.default_rng(0).normal(size=(30, len(p.centre))).astype(np.float32)
        for name, p in world.space.projections.items()
    }
    assert not any(shown(model, described(model, world.space.project(strangers))))


@pytest.mark.parametrize("tags", [1, 2])
def test_kinds_with_no_tag_yet_are_not_given_anothers(world, tags):
    model = world.model(world.labels(slice(80))[:, :tags])
    offered = np.array([bool(tags) for tags in shown(model, world.queries(model, ASKED))])
    assert offered[tags > ASKED].mean() > 0.7
    assert offered[tags <= ASKED].mean() < 0.1


def test_a_tagged_image_is_offered_the_tag_it_lacks_but_not_a_rival(world):
    labels = world.labels(slice(200))
    labels = np.column_stack([labels, labels[:, 0]])
    labels[0, 4] = 0
    labels[1] = [0, 0, 1, 0, 0]
    model = world.model(labels)
    assert shown(model, described(model, taken(world.views, [0, 1]), labels[:2])) == [[4], []]


def test_rejections_push_their_like_down_in_review():
    world = World.make(400, kinds=4, cases=4, tint=1.0)
    labels, spurned = world.labels(slice(16)), world.cases == 4
    rows = np.flatnonzero(spurned)
    labels[spurned] = 0
    before = world.model(labels)
    labels[rows[:8], 0] = -1
    after = Model.learn(world.space, world.examples(labels), before.tuning, before)
    scores = [
        m.chances(described(m, taken(world.views, rows[8:])))[:, 0].mean() for m in (before, after)
    ]
    assert scores[1] < 0.6 * scores[0]


def test_probes_gather_the_right_rows(world, model):
    def products(probe):
        return sum(world.views[name] @ probe[name][0] for name in probe)

    query = world.queries(model, [3])
    visual = model.score(query, described(model, world.views), "visual")
    assert products(model.visual_probe(query.views)) == pytest.approx(visual, abs=1e-5)
    assert (world.kinds[np.argsort(-products(model.tag_probe(2)))[:50]] == 2).all()


def test_an_edit_changes_only_its_own_tag(world, model):
    later = Model.learn(world.space, world.examples(world.labels(slice(301))), model.tuning, model)
    moved = (later.memory.embedding.basis != model.memory.embedding.basis).any(axis=1)
    assert moved.tolist() == [True, False, False, False]


@pytest.mark.parametrize("edit", ["removed", "replaced"])
def test_what_is_withdrawn_is_forgotten(world, edit):
    right = world.examples(world.labels(slice(40)))
    if edit == "removed":
        labels = world.labels(slice(40))
        labels[world.kinds == 1] = [1, 0, 0, 0]
        wrong = world.examples(labels)
    else:
        wrong = replace(right, views=taken(world.views, slice(1, 41)))
    misled = Model.learn(world.space, wrong, Tuning())
    mended, fresh = (
        Model.learn(world.space, right, Tuning(), before).memory.embedding.basis
        for before in (misled, None)
    )
    assert np.abs(mended - fresh).sum(axis=1).max() < 0.02
    assert np.abs(misled.memory.embedding.basis - fresh).sum(axis=1).max() > 0.5


def test_a_quick_step_takes_in_a_new_tag_and_drops_an_old_one(world):
    labels = world.labels(slice(360))
    before = world.model(labels[:, :3])
    examples = world.examples(labels)
    examples = replace(
        examples,
        tag_ids=examples.tag_ids[1:],
        labels=examples.labels[:, 1:],
        trusted=examples.trusted[:, 1:],
    )
    quick = Model.learn(world.space, examples, before.tuning, before, quick=True)
    assert not quick.complete
    found = shown(quick, world.queries(quick, ASKED))
    assert np.mean([tags == [kind] for tags, kind in zip(found, ASKED, strict=True) if kind]) > 0.8
    assert all(0 not in tags for tags in found)


def test_a_quick_step_learns_new_examples_much_as_a_full_one(world, model):
    labels = world.labels(slice(300))
    labels[300:320:4], labels[301:321:4] = [0, 1, 0, 0], [0, -1, 0, 0]
    examples = world.examples(labels)
    quick, full = (
        Model.learn(world.space, examples, model.tuning, model, quick=q) for q in (True, False)
    )
    before, patched, exact = (
        m.tag_scores(described(m, world.views), "interrelation") for m in (model, quick, full)
    )
    assert np.abs(patched - exact).max() < 0.2 * np.abs(before - exact).max()


def test_accepting_one_tag_in_bulk_does_not_deny_those_that_go_with_it(world):
    labels = world.labels(slice(200))
    labels = np.column_stack([labels, labels[:, 0]])
    labels[40:, 4] = 0
    examples = world.examples(labels)
    scores = []
    for trusted in (True, False):
        examples.trusted[40:] = trusted
        model = Model.learn(world.space, examples, Tuning())
        scores.append(
            model.tag_scores(world.queries(model, [0] * 20), "interrelation")[:, 4].mean()
        )
    assert scores[1] > scores[0] + 0.2


def test_a_model_of_another_space_is_not_built_on(world, model):
    other = World.make(100, seed=5)
    examples = other.examples(other.labels())
    built, fresh = (
        Model.learn(other.space, examples, Tuning(), before) for before in (model, None)
    )
    assert np.array_equal(built.to_tags, fresh.to_tags)


def test_training_can_be_cancelled(world):
    def cancel(*_):
        raise Cancelled

    examples = world.examples(world.labels())
    with pytest.raises(Cancelled):
        tune(world.space, examples, world.views, cancel)
    with pytest.raises(Cancelled):
        Model.learn(world.space, examples, Tuning(), report=cancel)


def test_saved_arrays_give_the_same_answers(world):
    model, file = world.model(world.labels(slice(20))), io.BytesIO()
    np.savez(file, **model.to_arrays())
    file.seek(0)
    loaded = Model.from_arrays(np.load(file, allow_pickle=False))
    assert np.array_equal(loaded.profiles(world.views), model.profiles(world.views))
    assert Space.from_arrays(world.space.to_arrays()).colour == "colour"


def test_loading_and_asking_do_not_import_scipy(model, tmp_path):
    np.savez(tmp_path / "model.npz", **model.to_arrays())
    script = """
import sys, numpy as np
from desktop_app.learning.model import Model, Rows
model = Model.from_arrays(np.load(sys.argv[1]))
views = model.space.project_query({n: p.centre[None] for n, p in model.space.projections.items()})
rows = Rows(views, model.profiles(views), np.array([[1, 0, 0, 0]], np.int8))
model.score(rows, rows), model.suggest(rows), model.tag_probe(0)
sys.exit("scipy" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "model.npz"], check=True)
