import numpy as np
import pytest

from desktop_app.learning.arrays import unit
from desktop_app.learning.space import DIMENSIONS, Space
from desktop_app.vectors import taken
from tests.learning.worlds import KINDS, World, raw_views


@pytest.mark.parametrize("size", [1, 2, 5, 40])
def test_a_tiny_catalog_still_tells_like_from_unlike(size):
    random = np.random.default_rng(0)
    raw = 1 + random.normal(size=(size + 1, 700)).astype(np.float32)
    space = Space.fit({"texture": raw[:size]}, KINDS)
    near_copy = raw[:1] + 0.1 * random.normal(size=700).astype(np.float32)
    first, copy, stranger = space.project({"texture": np.vstack([raw[:1], near_copy, raw[-1:]])})[
        "texture"
    ]
    assert len(first) == DIMENSIONS
    assert first @ first == pytest.approx(1, abs=1e-5)
    assert first @ copy > 0.95
    assert first @ stranger < 0.5


def test_identical_images_make_a_usable_space():
    raw = taken(raw_views([0]), [0] * 20)
    assert all(
        np.isfinite(view).all() for view in Space.fit(raw, KINDS).project_query(raw).values()
    )


def test_the_axes_are_the_principal_ones():
    random = np.random.default_rng(0)
    raw = unit(random.normal(size=(500, 400)) * 0.9 ** np.arange(400) + 1)
    expected = np.linalg.svd(raw - raw.mean(axis=0))[2][:5]
    found = unit(Space.fit({"texture": raw}, KINDS).projections["texture"].axes.T[:5])
    assert np.abs((found * expected).sum(axis=1)) == pytest.approx(1, abs=0.01)


def test_views_may_have_different_numbers_of_rows():
    raw = raw_views(np.arange(50) % 4)
    space = Space.fit(raw | {"object": raw["object"][:3]}, KINDS)
    tiles = space.project_query({name: raw[name] for name in ("texture", "colour")})
    assert {name: len(view) for name, view in tiles.items()} == {"texture": 50, "colour": 50}


def test_foreign_colours_give_way_to_the_usual_ones():
    world, kinds = World.make(noise=0.5), np.arange(40) % 4
    raw = raw_views(kinds, seed=1, noise=0.5)
    raw["colour"] = 3 * raw_views((kinds + 1) % 4, seed=2, noise=0.5)["colour"] - 12

    def nearest_kinds(views):
        return world.kinds[(views["colour"] @ world.views["colour"].T).argmax(axis=1)]

    assert (nearest_kinds(world.space.project(raw)) != kinds).all()
    assert (nearest_kinds(world.space.project_query(raw)) == kinds).all()
