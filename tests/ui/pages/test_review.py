import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from desktop_app.library import browsing, curating, reviewing, vocabulary
from desktop_app.ui.pages import board
from desktop_app.ui.pages.review import number_keys
from tests.catalogs import tag_id


def look(user):
    review = user.app.pages.review
    user.wait(lambda: review.page and all(map(review.board.is_seen, review.board.spots)))
    return review


@pytest.fixture
def full_pages(monkeypatch):
    """Wrong pictures are offered beside the right ones, so that there is something to reject."""
    monkeypatch.setattr(reviewing, "FAINT", float("inf"))


@pytest.fixture
def review(user, full_pages):
    user.tag_most()
    user.choose("fat")
    user.press("Ctrl+E")
    return look(user)


def answers(user):
    """What review has said, as (item, tag name): origin."""
    sql = (
        "SELECT item_id, name, origin FROM marks JOIN tags ON tags.id = tag_id WHERE marks.id > 18"
    )
    with user.library.catalog.reading() as db:
        return {(item, name): origin for item, name, origin in db.execute(sql)}


def click(user, review, position):
    user.click(review.board, review.board.cell_rect(position).center())


def test_with_no_tags_review_says_how_to_begin(user):
    user.click_button("Review")
    assert "Tag a few images first" in user.texts()
    user.press("Return", "X")
    assert user.library.catalog.undo_label is None


def test_a_page_is_answered_by_single_keys_and_undone_as_one(user, review):
    items = [spot.item for spot in review.board.spots]
    assert ["fat" in browsing.item(user.library, id).name for id in items] == [1, 1, 0, 0, 0, 0]
    user.press("Y", "Right", "X", "2", "S")
    click(user, review, 5)
    assert not answers(user)
    marks = dict(review.marks)
    user.press("Return")
    assert answers(user) == {
        (items[0], "fat"): "accepted",
        (items[1], "fat"): "bulk",
        (items[2], "fat"): "rejected",
        (items[3], "fat"): "rejected",
        (items[3], "glands"): "typed",
        (items[5], "fat"): "rejected",
    }
    assert "Nothing is left to review" in user.texts()
    user.press("Ctrl+Z")
    assert not answers(user)
    assert [spot.item for spot in review.board.spots] == items and review.marks == marks


def test_the_rest_can_be_rejected_and_stays_rejected(user, review):
    user.press("Y", "Y", "Shift+Return")
    assert sorted(answers(user).values()) == ["accepted"] * 2 + ["rejected"] * 4
    user.press("Esc", "Ctrl+E")
    assert "Nothing is left to review" in user.texts()


def test_the_surest_tags_come_in_turn_until_all_is_tagged(user):
    user.tag_most()
    user.choose("Review")
    while user.app.pages.review.page:
        review = look(user)
        name = user.state.vocabulary[review.page.tag].name
        assert review.title.text() == f"{name}?"
        for position, spot in enumerate(review.board.spots):
            if name not in browsing.item(user.library, spot.item).name:
                click(user, review, position)
        user.press("Return")
    assert user.sidebar()["Untagged"] == 0


def test_a_picture_that_was_not_drawn_is_not_accepted(user, full_pages, monkeypatch):
    user.tag_most()
    unseen, pixmap = user.item(7), user.window.previews.pixmap
    monkeypatch.setattr(
        user.window.previews,
        "pixmap",
        lambda item, *rest: None if item.id == unseen.id else pixmap(item, *rest),
    )
    user.choose("fat")
    user.press("Ctrl+E")
    review = user.app.pages.review
    user.wait(lambda: sum(map(review.board.is_seen, review.board.spots)) == 5)
    user.press("Return")
    assert len(answers(user)) == 5 and (unseen.id, "fat") not in answers(user)


def test_enter_pressed_again_at_once_accepts_nothing(user, review, monkeypatch):
    monkeypatch.setattr(board, "GLANCE_SECONDS", 600)
    user.press("Return", "Y")
    assert not answers(user) and not review.marks


def test_enter_pressed_twice_in_one_breath_records_one_page(user, review):
    for keys in "Return", "Shift+Return":
        combination = QKeySequence(keys)[0]
        QTest.keyClick(review.board, combination.key(), combination.keyboardModifiers())
    user.settle()
    assert set(answers(user).values()) == {"bulk"}


def test_enter_in_the_sidebar_or_the_search_accepts_nothing(user, review):
    for elsewhere in user.window.sidebar, user.app.browser.search:
        user.window.show_page(review)
        look(user)
        elsewhere.setFocus()
        user.press("Return")
        assert not answers(user)


def test_the_page_moves_on_when_its_tag_is_deleted(user):
    user.tag_most()
    user.choose("Review")
    first = look(user).page.tag
    user.window.edit(vocabulary.delete, first)
    user.settle()
    assert look(user).page.tag != first


def test_every_picture_stays_in_sight_when_there_is_less_room(user, review):
    user.press("X", "+", "+", "+", "+")
    user.window.resize(760, 520)
    user.settle()
    assert review.board.capacity < len(review.board.spots) == 6
    assert all(review.board.rect().contains(review.board.cell_rect(p)) for p in range(6))


def test_marks_outlast_a_closer_look_and_what_turns_private_goes(user, review):
    user.press("X", "Space")
    second = review.board.spots[1]
    assert user.state.opened == second
    user.window.edit(curating.set_private, [second.item], True)
    user.press("Esc")
    assert user.window.page is review and user.state.current is None
    assert second not in review.board.spots and list(review.marks.values()) == ["rejected"]


def test_a_tag_is_chosen_from_the_list(user, review):
    place = review.choice.findText("glands")
    review.choice.activated.emit(place)
    user.settle()
    assert review.page.tag == tag_id(user.library, "glands")


def test_a_new_kind_is_typed_in_the_viewer_and_the_number_keys_stay(user, review):
    first, second = review.board.spots[:2]
    keys = number_keys(user.state.vocabulary)
    user.press("T")
    assert user.state.query.examples == (first,)
    user.type("brown fat")
    user.press("Return", "PgDown")
    assert user.state.query.examples == (second,)
    user.press("Esc")
    assert answers(user) == {(first.item, "brown fat"): "typed"}
    assert first not in review.board.spots
    assert number_keys(user.state.vocabulary).items() > keys.items()


def test_a_tag_in_the_search_box_is_the_one_reviewed(user):
    user.tag_most()
    user.search("lymphocytes")
    user.press("Ctrl+E")
    review = look(user)
    assert review.choice.currentText() == "lymphocytes" and review.accept_rest.primary


def test_on_a_page_of_long_shots_rejecting_is_what_stands_out(review):
    assert review.reject_rest.primary and not review.accept_rest.primary
