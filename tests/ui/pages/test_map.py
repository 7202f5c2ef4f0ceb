import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from desktop_app.catalog.tags import Tag
from desktop_app.library import curating
from desktop_app.ui.pages.map import colours_of
from desktop_app.ui.pages.map_geometry import inside, place_pictures
from tests.ui.driving import CONTROL, LEFT, NO_KEY


def lasso(user, view, corners):
    points = [QPoint(*map(round, corner)) for corner in corners]
    QTest.mousePress(view, LEFT, NO_KEY, points[0])
    for point in points[1:]:
        QTest.mouseMove(view, point)
    QTest.mouseRelease(view, LEFT, NO_KEY, points[-1])
    user.settle()


def test_a_lasso_selects_what_it_holds_for_tagging_and_the_map_takes_the_colour(user):
    fat = user.grid.ids[:8]
    user.press("Ctrl+M")
    page = user.app.pages.map
    user.click(page.pictures)
    before = page.view.points()
    dots = before[np.isin(page.view.items, fat)]
    (left, top), (right, bottom) = dots.min(axis=0) - 6, dots.max(axis=0) + 6
    unselected = page.view.grab().toImage()
    lasso(user, page.view, [(left, top), (right, top), (right, bottom), (left, bottom)])
    assert page.view.grab().toImage() != unselected
    assert sorted(user.state.selection) == sorted(fat)
    user.tag("fat")
    assert user.sidebar()["fat"] == 8 and user.window.page is page
    assert [entry.text() for entry in page.legend.widgets] == ["fat  8", "Untagged  16"]
    user.click(page.legend.widgets[1])
    assert len(user.state.selection) == 16


def test_a_selection_is_seen_as_thumbnails_and_a_stray_left_out(user):
    user.press("Ctrl+M")
    chosen = user.grid.ids[[1, 2, 9]]
    user.app.pages.map.view.picked.emit(chosen)
    user.press("Return")
    assert user.grid.isVisible() and user.grid.ids.tolist() == chosen.tolist()
    user.click_image(2, CONTROL)
    user.tag("fat")
    assert [user.tags_of(position) for position in range(3)] == [["fat"], ["fat"], []]
    user.choose("All images")
    assert len(user.grid.ids) == 24


def test_a_new_tag_leaves_the_colours_of_the_others():
    old, new = Tag(1, None, "z", "z", None, False, None), Tag(2, None, "a", "a", None, False, None)
    assert colours_of([new, old])[1] == colours_of([old])[0]


def test_pointing_shows_an_image_and_a_click_finds_its_like(user):
    user.choose("Map")
    page = user.app.pages.map
    user.click(page.pictures)
    at = QPoint(*map(round, page.view.points()[3]))
    QTest.mouseMove(page.view, at)
    user.wait(lambda: page.view.hovered is not None)
    item = page.view.items[page.view.hovered]
    user.click(page.view, at)
    assert user.state.selection.tolist() == [item] and user.results.spots
    user.window.edit(curating.set_private, [item], True)
    user.settle()
    assert len(page.view.items) == 23 and item not in page.view.items


def test_going_round_twice_holds_the_same_dots():
    square = np.array([(0, 0), (4, 0), (4, 4), (0, 4)], float)
    dots = np.array([(2, 2), (5, 2), (-1, 2)], float)
    for outline in square, square[::-1], np.vstack([square, square]):
        assert inside(dots, outline).tolist() == [True, False, False]


def test_pictures_stay_in_view_and_apart():
    points, size = np.random.default_rng(0).random((500, 2)) * (600, 400), np.array([600.0, 400])
    middles = np.array([points[row] + by for row, by in place_pictures(points, size, 40).items()])
    gaps = np.abs(middles[:, None] - middles).max(axis=2) + 100 * np.eye(len(middles))
    assert len(middles) > 10 and gaps.min() >= 40
    assert (middles >= 20).all() and (middles <= size - 20).all()
