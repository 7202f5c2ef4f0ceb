import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.features.tiling import levels, tile_side, tiles
from desktop_app.features.tissue import TissueMask


def test_tiles_cover_the_same_microns_whatever_the_scanner():
    assert [tile_side(0, mpp) for mpp in (0.5, 0.25, None)] == [224, 448, 224]
    assert [tile_side(3, mpp) for mpp in (0.5, 0.25, None)] == [1792, 3584, 1792]


def test_levels_are_neither_much_enlarged_nor_larger_than_the_picture():
    assert levels(80_000, 60_000, 0.25) == range(8)
    assert levels(700, 460, None) == range(2)
    assert levels(2000, 1000, 1.0) == range(4)
    assert levels(2000, 1000, 4.0) == range(2, 6)
    assert not levels(200, 900, None)


@given(st.integers(1, 3000), st.integers(1, 3000), st.integers(50, 900))
def test_tiles_are_square_inside_in_order_and_leave_only_a_sliver(width, height, side):
    found = tiles(TissueMask(np.ones((7, 5), bool), width, height), side)
    assert found.dtype == np.int32 and found.shape[1] == 4
    assert bool(len(found)) == (side <= min(width, height))
    if len(found):
        corners = [(y, x) for x, y in found[:, :2].tolist()]
        assert corners == sorted(set(corners)) and corners[0] == (0, 0)
        assert (found[:, 2:] == side).all()
        left_over = (width, height) - found[-1, :2] - side
        assert (left_over >= 0).all() and (left_over <= side / 5).all()


def test_tiles_are_those_a_quarter_covered():
    cells = np.random.default_rng(0).random((30, 40)) < 0.25
    fine = cells.repeat(10, axis=0).repeat(10, axis=1)
    expected = [
        [x, y, 33, 33]
        for y in range(0, 268, 33)
        for x in range(0, 368, 33)
        if fine[y : y + 33, x : x + 33].mean() >= 0.25
    ]
    assert tiles(TissueMask(cells, 400, 300), 33).tolist() == expected


def test_a_small_biopsy_has_a_tile_at_every_level_and_glass_has_none():
    cells = np.zeros((100, 100), bool)
    assert not len(tiles(TissueMask(cells, 10_000, 10_000), 224))
    cells[10:12, 60:62] = True
    assert tiles(TissueMask(cells, 10_000, 10_000), 5000).tolist() == [[5000, 0, 5000, 5000]]
