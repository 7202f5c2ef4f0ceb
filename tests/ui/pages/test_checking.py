import pytest
from PIL import Image

from desktop_app.catalog.marks import Target
from desktop_app.library import tagging
from desktop_app.ui.pages.quality import OPTIMISTIC
from tests.catalogs import item_named


@pytest.fixture
def doubts(user):
    """The last field of fat is tagged as glands."""
    user.tag_most()
    user.window.edit(tagging.add, [Target(user.item(7).id)], "glands")
    user.settle()
    user.choose("Doubted tags")
    page = user.app.pages.doubts
    user.wait(lambda: page.queue and page.board.is_seen(page.board.current))
    assert page.board.current.item == user.item(7).id
    return page


@pytest.mark.parametrize(("key", "tags"), [("Y", ["glands"]), ("X", []), ("R", ["fat"])])
def test_one_key_answers_a_doubt_and_undo_brings_it_back(user, doubts, key, tags):
    first = doubts.queue[0]
    assert doubts.board.captions[0] == ("Tagged glands", "More like fat")
    user.press(key)
    assert user.tags_of(7) == tags and first not in doubts.queue
    user.press("Ctrl+Z")
    assert user.tags_of(7) == ["glands"] and doubts.queue[0] == first


def test_enter_keeps_every_tag_that_is_shown_in_one_undo(user, doubts):
    shown = doubts.queue
    user.wait(lambda: all(map(doubts.board.is_seen, doubts.board.spots)))
    user.press("Return")
    assert "No more doubts" in user.texts() and user.tags_of(7) == ["glands"]
    user.press("Ctrl+Z")
    assert doubts.queue == shown


def test_near_duplicates_are_settled_a_pair_at_a_time(user, tmp_path):
    original = user.item(0)
    Image.open(original.path).save(tmp_path / "P01 copy.png")
    user.window.edit(tagging.add, [Target(original.id)], "<b>fat</b>")
    user.app.importer.add([tmp_path / "P01 copy.png"], None, None)
    user.settle()
    user.choose("Near duplicates")
    page = user.app.pages.duplicates
    pair = page.shown.queue[0]
    assert [side.lines[0].text() for side in page.sides] == [original.name, "P01 copy.png"]
    user.press("Ctrl+Shift+H")
    assert "P01" not in user.texts()
    user.press("B")
    assert pair not in page.shown.queue
    user.press("Ctrl+Z", "2")
    assert item_named(user.library, "P01 copy.png").tags and user.sidebar()["Removed"] == 1


def test_quality_is_told_tag_by_tag_with_cases_left_out(user):
    user.choose("How well is it doing?")
    assert "too little to measure" in user.texts()
    user.press("Esc")
    user.tag_most()
    user.choose("How well is it doing?")
    page = user.app.pages.quality
    lines = map(page.table.topLevelItem, range(page.table.topLevelItemCount()))
    assert {(line.text(0), line.text(1), line.text(2)) for line in lines} == {
        (tissue, "6", "3") for tissue in ("fat", "glands", "lymphocytes")
    }
    assert "18 tagged images from 3 cases" in user.texts() and OPTIMISTIC not in user.texts()
    drawn = page.plot.listDataItems()[0].getData()[1].tolist()
    assert drawn == [point.p_at_10 for point in page.evaluation.curve]


def test_without_cases_quality_is_called_optimistic(user):
    user.tag_most()
    user.press("Ctrl+A", "Ctrl+K")
    user.answer("Set case", "")
    user.choose("How well is it doing?")
    assert OPTIMISTIC in user.texts()


def test_a_tag_on_every_image_is_said_to_flatter(user):
    user.tag_most()
    user.press("Ctrl+A")
    user.tag("H&E")
    user.choose("How well is it doing?")
    assert "Nearly every image is tagged H&E," in user.texts()
