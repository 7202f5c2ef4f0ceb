from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from desktop_app.library import curating
from desktop_app.library.sample.sections import draw_field
from desktop_app.ui.pixels import pixels_of
from desktop_app.ui.similar.results import Heading
from tests.ui.driving import CONTROL


def click_result(user, line, at=None):
    user.results.scrollToItem(user.results.item(user.results.lines.index(line)))
    box = user.result_box(line)
    user.click(user.results.viewport(), at(box) if at else box.center())


def test_the_own_case_comes_last_and_folded(user):
    user.click_image(0)
    assert "P01" not in {item.case for item in user.result_items()}
    last = user.results.lines[-1]
    assert isinstance(last, Heading)
    assert (last.title, last.offer) == ("Case P01 (the same)", "Show 5 results")
    click_result(user, last)
    assert [item.case for item in user.result_items()[-5:]] == ["P01"] * 5


def test_the_scope_and_the_filter_limit_the_results(user):
    user.click_image(0)
    user.similar_pane.scope.setFocus()
    user.press("End")
    assert {item.case for item in user.result_items()} == {"P01"}
    user.press("Home")
    user.click_button("Search options")
    user.similar_pane.within.click()
    user.search("glands")
    assert {item.path.parts[-3] for item in user.result_items()} == {"glands"}


def test_a_result_opens_and_the_list_holds_still(user):
    user.click_image(0)
    spots, query = user.results.spots, user.state.query
    click_result(user, spots[1])
    assert user.window.viewer.canvas.path == user.result_items()[1].path
    user.tag("fat")
    user.press("PgDown")
    assert (user.state.opened, user.results.spots, user.state.query) == (spots[2], spots, query)


def test_more_and_less_steer_and_back_takes_them_back(user):
    user.click_image(0)
    before = user.results.spots
    click_result(user, before[0], lambda box: user.results.steering_box(box, False).center())
    assert user.state.query.less == (before[0],)
    assert before[0] not in user.results.spots
    user.results.setFocus()
    user.results.setCurrentRow(1)
    liked = user.results.current_spot
    user.press("=")
    assert user.state.query.more == (liked,)
    user.press("Alt+Left", "Alt+Left")
    assert user.results.spots == before
    user.press("Alt+Right")
    assert (user.state.query.more, user.state.query.less) == ((), (before[0],))


def test_several_images_are_one_query(user):
    user.click_image(0)
    user.click_image(2, CONTROL)
    assert [spot.item for spot in user.state.query.examples] == user.grid.ids[[0, 2]].tolist()
    assert {item.case for item in user.result_items()} == {"P03", "P04"}


def test_a_pasted_picture_is_a_query(user):
    pixels = draw_field("glands", 999, side=223)
    image = QImage(pixels.tobytes(), 223, 223, 3 * 223, QImage.Format.Format_RGB888).copy()
    assert (pixels_of(image) == pixels).all()
    QApplication.clipboard().setImage(image)
    user.press("Ctrl+V")
    QApplication.clipboard().clear()
    assert "glands" in user.result_items()[0].name
    assert user.tags_pane.name.text() == "Pasted picture"


def test_a_dropped_file_that_is_no_picture_gets_its_reason(user, tmp_path):
    (tmp_path / "letter.png").write_text("Dear colleague")
    user.click_image(0)
    user.drop(tmp_path / "letter.png")
    assert not user.results.isVisible()
    assert user.similar_pane.hint.text() not in ("", "Searching…", "This search failed.")


def test_a_private_image_leaves_the_results(user):
    user.click_image(0)
    first = user.results.spots[0]
    click_result(user, first)
    user.menu("Edit", "Private")
    assert first not in user.results.spots


def test_the_list_may_shrink_from_under_the_highlighted_result(user):
    user.click_image(0)
    click_result(user, user.results.lines[-1])
    last, first = user.results.spots[-1], user.results.spots[0]
    user.results.setCurrentRow(user.results.lines.index(last))
    user.window.edit(curating.remove, [spot.item for spot in user.results.spots[:4]])
    user.settle()
    assert first not in user.results.spots and user.results.current_spot == last
    assert not QApplication.activeModalWidget()
