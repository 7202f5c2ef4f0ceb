import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from desktop_app.catalog.tags import Tag
from desktop_app.library import tagging
from desktop_app.ui.tags.chips import completions
from desktop_app.ui.tags.suggestions import hit_rate_text
from tests.ui.driving import CONTROL, SHIFT


def test_tagging_by_keyboard_alone_with_completion(user):
    user.press("Right")
    user.tag("colon::adenoma")
    user.press("Right", "Shift+Right")
    user.tag("ade")
    assert [user.tags_of(at) for at in range(4)] == [["colon::adenoma"]] * 3 + [[]]
    assert user.grid.hasFocus()


def test_a_name_inside_another_tag_makes_a_new_tag(user):
    user.click_image(0)
    user.tag("fibroadenoma")
    user.press("Right")
    user.tag("adenoma")
    assert user.tags_of(1) == ["adenoma"]


def test_completions_put_the_tag_of_that_name_first():
    names = ["fibroadenoma", "adenomatous", "adenoma"]
    vocabulary = {n: Tag(n, None, name, name, None, False, None) for n, name in enumerate(names)}
    assert completions(vocabulary, "ADENOMA") == ["adenoma", "adenomatous", "fibroadenoma"]


def test_a_tag_on_part_of_a_selection_says_so_and_one_undo_takes_back_the_rest(user):
    user.click_image(2)
    user.tag("H&E")
    user.click_image(0)
    user.click_image(4, SHIFT)
    assert user.chips == ["H&E  1 of 5"]
    user.tag("h&e")
    assert user.chips == ["H&E"]
    user.press("Ctrl+Z")
    assert [user.tags_of(at) for at in range(5)] == [[], [], ["H&E"], [], []]
    user.click_button("Remove H&E")
    assert user.tags_of(2) == []


def test_an_image_stays_in_untagged_while_it_is_selected(user):
    user.choose("Untagged")
    user.click_image(0)
    first = user.item(0).id
    user.tag("fat")
    user.tag("teaching")
    assert user.tags_of(0) == ["fat", "teaching"]
    user.press("Right")
    user.tag("fat")
    assert first not in user.grid.ids
    assert user.sidebar()["Untagged"] == 22


def test_a_number_key_asks_once_for_its_tag(user):
    user.click_image(0)
    user.tag("Ki-67 >20%")
    user.press("Right", "3")
    user.answer("Apply")
    user.click_image(5, CONTROL)
    user.press("3")
    assert user.tags_of(1) == user.tags_of(5) == ["Ki-67 >20%"]


def test_suggestions_are_answered_by_key_and_a_rejection_can_be_withdrawn(user):
    user.tag_most()
    user.click_image(6)
    user.press("Y", "Right")
    assert user.suggested == ["fat"]
    user.press("X")
    assert (user.tags_of(6), user.tags_of(7), user.suggested) == (["fat"], [], [])
    user.click_button("Rejected: fat")
    assert user.suggested == ["fat"]


def test_evidence_opens_the_tagged_image(user):
    user.tag_most()
    user.click_image(6)
    user.click(user.app.suggestions.cards[0].thumbs[0])
    assert user.window.viewer.isVisible()
    assert user.chips == ["fat"]


@pytest.mark.parametrize(("chance", "words"), [(0.62, "about 6 times"), (1.0, "over 9 times")])
def test_a_hit_rate_never_claims_certainty(chance, words):
    assert words in hit_rate_text(chance)


def test_a_note_is_saved_on_leaving_and_on_quitting(user, start):
    user.click_image(0)
    user.press("Ctrl+N")
    user.type("Ask about the margin")
    user.click_image(1)
    assert (user.item(0).note, user.item(1).note) == ("Ask about the margin", "")
    user.press("Ctrl+N")
    QTest.keyClicks(user.tags_pane.note, "Recut")
    catalog = user.library.folder
    user.quit()
    assert start(catalog).item(1).note == "Recut"


def test_the_vocabulary_is_reshaped_from_the_sidebar(user):
    for position, name in enumerate(["adenoma", "polyp", "PAS"]):
        user.click_image(position)
        user.tag(name)
    user.choose("polyp")
    user.menu("Tags", "Merge")
    user.answer("Merge")
    assert user.sidebar()["adenoma"] == 2
    assert len(user.grid.ids) == 2, "the tag that it became is shown"

    user.choose("adenoma")
    user.menu("Tags", "Nest")
    user.answer("Nest", "colon")
    user.press("F2")
    user.answer("Rename", "<b>villous</b>")
    user.menu("Tags", "Colour", "Green")
    assert user.tags_of(0) == ["colon::<b>villous</b>"]
    assert user.state.vocabulary[user.state.filter.tag].colour == "#4f9e57"

    user.choose("PAS")
    user.menu("Tags", "Filter only")
    assert user.state.vocabulary[user.state.filter.tag].filter_only
    user.menu("Tags", "Delete")
    user.answer("Delete")
    assert "PAS" not in user.sidebar()
    user.press("Ctrl+Z")
    assert user.sidebar()["PAS"] == 1


def test_a_nested_tag_is_chosen_from_a_list_by_typing_its_own_name(user):
    user.click_image(0)
    user.tag("benign::adenosis|malignant::papillary|malignant::ductal")
    user.press("Right", "1")
    QTest.keyClicks(user.dialog().findChild(QComboBox), "pap")
    user.answer("Apply")
    assert user.tags_of(1) == ["malignant::papillary"]


def test_the_tag_field_stays_in_sight_among_many_tags(user):
    user.press("Ctrl+A")
    user.window.edit(tagging.add, user.state.targets(), "|".join(f"keyword {n}" for n in range(40)))
    user.settle()
    assert len(user.chips) == 40 and not user.tags_pane.field.visibleRegion().isEmpty()
