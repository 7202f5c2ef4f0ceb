import threading
from datetime import date
from itertools import combinations
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QTreeWidget

from desktop_app.catalog.marks import Target
from desktop_app.errors import SlidekinError
from desktop_app.library import backups, demo, encoders, importing, tagging
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.progress import Cancelled
from desktop_app.ui import theme
from desktop_app.ui.upkeep.recovery import recover
from desktop_app.ui.widgets.plain import tooltip
from tests.catalogs import draw_picture
from tests.ui.driving import CASES

MANUAL = Path(__file__).parents[2] / "docs" / "shortcuts.md"


def test_hide_names_leaves_no_name_anywhere(user):
    user.choose("Cases")
    user.choose("fields")
    user.click_image(0)
    user.press("Ctrl+N")
    user.type("P01 has a sister")
    user.search("P01")
    user.click_image(0)
    user.press("Return")

    def shown():
        described = [user.window.tiles.describe(Spot(int(id))) for id in user.grid.ids]
        return "\n".join([user.texts(), *described])

    secrets = [*CASES, "fields", ".jpg", "sister"]
    assert all(secret in shown() for secret in secrets)
    user.click_button("Hide names")
    user.wait(lambda: len(user.grid.ids) == 24)
    user.settle()
    assert [secret for secret in secrets if secret in shown()] == []
    assert user.item(0).note == "P01 has a sister"


def test_hide_names_hides_a_reason_that_names_a_file(user, tmp_path):
    picture = draw_picture(tmp_path / "more" / "P77.png", 1)
    picture.with_suffix(".xmp").write_text("<broken")
    user.app.importer.add([picture.parent], None, None)
    user.settle()
    user.choose("Partly read")
    user.click_image(0)
    assert "P77.xmp" in user.tags_pane.trouble.text()
    user.click_button("Hide names")
    assert "P77" not in user.texts() + user.window.tiles.describe(user.state.current)


def test_users_text_is_never_markup(user):
    name = "<img src=x> H&E"
    user.click_image(0)
    user.tag(name)
    user.choose(name)
    labels = [each for each in user.window.findChildren(QLabel) if name in each.text()]
    assert labels
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in labels)
    assert QTextDocumentFragment.fromHtml(tooltip(name)).toPlainText() == name


def test_another_programs_changes_appear(user):
    user.click_image(0)
    with Library(user.library.folder) as other:
        tagging.add(other, [Target(user.item(0).id)], "from the command line")
    user.wait(lambda: user.chips == ["from the command line"])
    user.wait(lambda: user.app.trainer.summary.text() == "Learned from 1 tag")


def test_an_unexpected_error_is_told_once_and_logged_without_its_message(user):
    header = "FAKE-PATIENT-123"

    def fail(library):
        raise ValueError(header)

    user.window.edit(fail)
    user.window.edit(fail)
    user.settle()
    assert user.dialog().heading.text() == "Something went wrong"
    log = Path(user.texts().partition("The details are in ")[2].splitlines()[0][:-1]).read_text()
    user.answer("Close")
    assert "ValueError" in log
    assert header not in log
    user.click_image(0)
    user.tag("still works")
    assert user.tags_of(0) == ["still works"]


def test_a_backup_goes_to_the_chosen_folder_and_is_restored_as_a_new_catalog(user, tmp_path):
    (tmp_path / "stick").mkdir()
    user.click_image(0)
    user.tag("kept")
    user.menu("File", "Backups", "Choose")
    user.pick_file(tmp_path / "stick")
    user.tag("later")
    user.menu("File", "Backups", "Restore")
    choices = user.dialog().findChild(QComboBox)
    assert choices.count() == 2 and str(date.today().year) in choices.currentText()
    choices.setCurrentText("Another file…")
    user.answer("Continue")
    user.pick_file(next((tmp_path / "stick").iterdir()))
    user.answer("Cancel")
    user.menu("File", "Backups", "Restore")
    user.answer("Continue")
    user.answer("Restore")
    user.wait(lambda: user.library.folder.name == "catalog restored")
    user.settle()
    assert user.tags_of(0) == ["kept"]
    user.menu("File", "Recent catalogs", "catalog")
    assert user.tags_of(0) == ["kept", "later"]


@pytest.mark.parametrize("answer", ["Restore it", "Quit"])
def test_a_catalog_that_will_not_open_offers_its_latest_backup(user, start, answer):
    user.click_image(0)
    user.tag("kept")
    backups.back_up(user.library)
    catalog = user.library.folder
    user.quit()
    (catalog / "catalog.sqlite").write_bytes(b"overwritten" * 1000)
    with pytest.raises(SlidekinError) as refusal:
        Library(catalog)
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().buttons[answer].click())
    restored = recover(catalog, refusal.value)
    assert restored == (answer == "Restore it") == any(catalog.glob("damaged-*"))
    if restored:
        assert start(catalog).tags_of(0) == ["kept"]


def test_a_folder_with_no_catalog_is_not_opened(user, collection):
    user.press("Ctrl+O")
    user.pick_file(collection)
    assert user.dialog().heading.text() == "There is no catalog in that folder"
    assert not list(collection.glob("*.sqlite"))


def test_a_new_catalog_keeps_apart_from_other_files_and_is_placed_behind(
    user, tmp_path, monkeypatch
):
    listed_in, iterdir = set(), Path.iterdir

    def listing(folder):
        listed_in.add(threading.current_thread())
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", listing)
    user.menu("File", "New catalog")
    user.pick_file(tmp_path)
    user.wait(lambda: user.library.folder == tmp_path / "Slidekin catalog")
    assert listed_in and threading.main_thread() not in listed_in


def test_the_layout_and_theme_are_remembered(user, start):
    user.app.browser.size.setValue(1)
    user.window.columns.moveSplitter(180, 1)
    user.menu("View", "Theme", "Dark")
    assert theme.colour("panel").name() == theme.DARK.panel
    catalog = user.library.folder
    user.quit()
    again = start(catalog)
    assert again.window.sidebar.width() == 180
    assert (again.app.browser.size.value(), again.window.settings.value("theme")) == (1, "dark")


def test_the_sample_collection_opens_in_a_catalog_of_its_own(
    start, tmp_path, collection, monkeypatch, quick_workers
):
    def fill(library, report):
        encoders.choose(library, encoders.named("dct"))
        importing.add(library, [collection / "fat"])

    monkeypatch.setattr(demo, "catalog_folder", lambda: tmp_path / "sample")
    monkeypatch.setattr(demo, "fill", fill)
    user = start(tmp_path / "mine")
    user.click_button("Try the sample collection")
    user.wait(user.result_items)
    assert (user.library.folder.name, len(user.grid.ids)) == ("sample", 8)
    user.drop(collection)
    assert user.dialog().heading.text() == "This is the sample collection"
    user.answer("Cancel")
    user.click_button("Go to my catalog")
    assert user.library.folder.name == "mine"
    assert user.app.importer.welcome.isVisible()


def test_cancelling_the_sample_goes_back(start, tmp_path, monkeypatch):
    drawn = []

    def fill(library, report):
        drawn.append(library.folder.name)
        raise Cancelled

    monkeypatch.setattr(demo, "catalog_folder", lambda: tmp_path / "sample")
    monkeypatch.setattr(demo, "fill", fill)
    user = start(tmp_path / "mine")
    user.app.importer.sample_button.click()
    user.wait(lambda: drawn == ["sample"] and user.library.folder.name == "mine")


def test_f6_goes_round_the_panes(user):
    user.click_image(0)
    visited = []
    for _ in range(4):
        user.press("F6")
        visited.append(QApplication.focusWidget())
    assert visited == [user.tags_pane.field, user.results, user.window.sidebar, user.grid]


def test_every_button_has_a_name_and_the_window_fits_a_small_screen(user):
    user.tag_most()
    user.click_image(6)
    user.press("Return")
    buttons = [each for each in user.window.findChildren(QAbstractButton) if each.isVisible()]
    nameless = [
        b
        for b in buttons
        if not (b.text() or b.accessibleName() or b.parent().inherits("QLineEdit"))
    ]
    assert not nameless
    least = user.window.minimumSizeHint()
    assert least.width() <= 1280 and least.height() <= 640


def test_no_key_has_two_meanings_at_once_on_any_page(user):
    window = user.window
    user.tag_most()
    for page in map(window.pages.widget, range(window.pages.count())):
        window.go_home()
        user.click_image(6)
        if page is window.viewer:
            user.press("Return")
        window.show_page(page)
        user.settle()
        live = [c for c in window.commands if c.enabled() and (c.within or window).isVisible()]
        for one, other in combinations(live, 2):
            together = one.within is other.within or None in (one.within, other.within)
            assert not (together and set(one.keys) & set(other.keys)), (one.id, other.id)


def test_every_shortcut_is_on_the_sheet_and_in_the_manual(user):
    user.press("F1")
    sheet = user.dialog().findChild(QTreeWidget)
    (skip,) = sheet.findItems("Skip the pair for now", Qt.MatchFlag.MatchRecursive)
    assert skip.parent().text(0).endswith("Near duplicates"), "a page's keys are under its name"
    manual = MANUAL.read_text(encoding="utf-8").splitlines()
    for command in user.window.commands:
        if command.shortcut:
            title = command.title.rstrip("…")
            assert sheet.findItems(title, Qt.MatchFlag.MatchRecursive)
            line = next((line for line in manual if line.startswith(f"| {title} |")), "")
            for keys in command.shortcut.split(" | "):
                assert f"`{keys}`" in line, f"docs/shortcuts.md lacks: | {title} | `{keys}` |"
