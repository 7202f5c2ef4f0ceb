import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from desktop_app.catalog.changes import Change
from desktop_app.ui import previews
from desktop_app.ui.sidebar import Entry, in_runs
from tests.ui.driving import CONTROL, LEFT, NO_KEY, SHIFT, TISSUES


def names(user):
    return [user.item(position).name for position in range(len(user.grid.ids))]


def test_the_sidebar_and_the_search_box_narrow_the_grid(user):
    user.choose("Cases")
    user.choose("P02")
    assert len(names(user)) == 6
    user.search("NOT fat AND NOT name:_1")
    assert names(user) == ["P02_glands_0.jpg", "P02_lymphocytes_0.jpg"]
    user.search("nothing like it")
    assert user.app.browser.page.empty.title.text() == "Nothing matches"
    user.search("x " * 60)
    assert "at most 50 terms" in user.app.browser.page.empty.text.text()


def test_folders_nest_with_their_counts(user):
    sidebar = user.window.sidebar
    sidebar.findItems("fields", Qt.MatchFlag.MatchRecursive)[0].setExpanded(True)
    assert [user.sidebar()[name] for name in ("fields", *TISSUES)] == [24, 8, 8, 8]
    user.choose("glands")
    assert {name.split("_")[1] for name in names(user)} == {"glands"}


def test_a_long_list_comes_in_runs_that_hold_every_entry():
    runs = in_runs("cases", 50_001, lambda place: Entry(place, str(place)))
    assert len(runs) < 400
    assert runs[1].title == f"From {runs[1].children[0].title}"
    assert [entry.key for run in runs for entry in run.children] == list(range(50_001))


def test_what_a_filter_hides_is_no_longer_selected(user):
    user.press("Ctrl+A")
    user.search("P01")
    user.tag("seen")
    assert user.sidebar()["seen"] == 6


def test_sorting_keeps_the_selection(user):
    user.click_image(2)
    user.menu("View", "Sort", "By name")
    assert names(user) == sorted(names(user))
    assert user.item(user.grid.position).name == "P02_fat_0.jpg"


def test_a_tag_search_can_add_probable_matches_marked_as_such(user):
    user.tag_most()
    tagged, untagged = user.grid.ids[:6].tolist(), set(user.grid.ids[6:8].tolist())
    user.search("tag:fat")
    assert user.grid.ids.tolist() == tagged
    user.search("")
    user.choose("fat")
    user.press("Ctrl+P")
    shown = user.grid.ids.tolist()
    assert (shown[:6], set(shown[6:]), user.grid.guesses) == (tagged, untagged, untagged)
    user.click_image(7)
    user.press("Y")
    assert (user.grid.ids.tolist(), user.grid.guesses) == (shown, {shown[6]})


def test_a_selection_of_thousands_is_tagged_as_one_step(user):
    with user.library.catalog.writing(Change.ITEMS) as db:
        for _ in range(9):
            db.execute(
                "INSERT INTO items (fingerprint, content, missing) SELECT x'00', 1, 1 FROM items"
            )
        db.execute("""
            INSERT INTO locations
                (item_id, directory_id, name, key, sort_key, size, mtime_ns, present)
            SELECT id, 1, CAST(id AS BLOB), id, id, 0, 0, 0 FROM items WHERE missing
        """)
    user.wait(lambda: len(user.grid.ids) == 12_288)
    user.press("Ctrl+A")
    user.tag("archive")
    assert (user.chips, user.sidebar()["archive"]) == (["archive"], 12_288)
    user.press("Ctrl+Z")
    assert (user.chips, user.sidebar()["Untagged"]) == ([], 12_288)


def test_selecting_by_clicks_and_by_dragging(user):
    grid = user.grid
    user.click_image(1)
    user.click_image(3, SHIFT)
    user.click_image(2, CONTROL)
    assert user.state.selection.tolist() == grid.ids[[1, 3]].tolist()
    columns = grid.model().columnCount()
    QTest.mousePress(grid.viewport(), LEFT, NO_KEY, grid.cell_rect(0).center())
    QTest.mouseMove(grid.viewport(), grid.cell_rect(columns + 1).center())
    QTest.mouseRelease(grid.viewport(), LEFT, NO_KEY, grid.cell_rect(columns + 1).center())
    assert user.state.selection.tolist() == grid.ids[[0, 1, columns, columns + 1]].tolist()


def test_a_million_ids_load_only_what_is_on_screen(user, monkeypatch):
    asked = set()
    monkeypatch.setattr(user.window.previews, "item", asked.add)
    user.grid.show_ids(np.arange(1, 1_000_001))
    user.grid.scrollToBottom()
    user.grid.grab()
    assert 1_000_000 in asked
    assert len(asked) < 100


def test_the_thumbnail_cache_is_bounded(user, monkeypatch):
    monkeypatch.setattr(previews, "MAX_BYTES", 3_000_000)
    for size in range(5, 8):
        user.app.browser.size.setValue(size)
        user.settle()
        user.press("End", "Home")
    assert 0 < user.window.previews.bytes_held <= 3_000_000


def test_the_viewer_steps_through_the_grid(user):
    QTest.mouseDClick(user.grid.viewport(), LEFT, NO_KEY, user.grid.cell_rect(0).center())
    user.settle()
    user.press("PgDown", "PgDown", "PgUp")
    assert user.window.viewer.canvas.path == user.item(1).path
    user.tag("fat")
    user.press("Esc")
    assert user.grid.hasFocus()
    assert (user.grid.position, user.tags_of(1)) == (1, ["fat"])


def test_removal_is_undoable_and_touches_no_file(user):
    user.click_image(0)
    user.tag("fat")
    path = user.item(0).path
    user.press("Del")
    assert (user.sidebar()["Removed"], len(user.grid.ids), user.grid.position) == (1, 23, 0)
    assert path.exists()
    user.press("Ctrl+Z")
    assert (user.item(0).path, user.tags_of(0)) == (path, ["fat"])

    user.click_image(0)
    user.press("Del")
    user.choose("Removed")
    user.click_image(0)
    user.grid.menu_wanted.emit(QPoint())
    assert QApplication.activePopupWidget()
    user.menu("Restore")
    assert user.sidebar()["All images"] == 24


def test_a_case_is_set_on_a_selection_and_shown_whole(user):
    user.click_image(0)
    user.click_image(2, SHIFT)
    user.press("Ctrl+K")
    user.answer("Set case", "P-0412")
    user.menu("View", "Show the whole case")
    assert [user.item(at).case for at in range(len(user.grid.ids))] == ["P-0412"] * 3


def test_an_album_keeps_the_order_that_it_is_given(user):
    chosen = user.grid.ids[[5, 1]].tolist()
    for position in (5, 1):
        user.click_image(position)
        user.press("Ctrl+B")
        user.answer("Add", "Teaching")
    user.choose("Teaching")
    assert user.grid.ids.tolist() == chosen
    user.click_image(0)
    user.press("Ctrl+]")
    assert user.grid.ids.tolist() == chosen[::-1]
    assert "Full screen" in user.texts()
    user.press("Del")
    assert user.grid.ids.tolist() == chosen[1:] and "Removed" not in user.sidebar()
