import shutil

from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from desktop_app.library import albums, curating
from desktop_app.ui.pages import sheet_picture
from desktop_app.ui.pages.album_show import Screen
from desktop_app.ui.pages.column_picker import CASE, FILE, IGNORED, TAGS
from tests.catalogs import tags_by_name


def test_an_export_reads_back_to_the_same_tags(user, start, indexed_catalog, tmp_path):
    user.tag_most()
    user.click_image(0)
    user.tag("=stain::H&E")
    user.menu("File", "Export tags as CSV")
    user.pick_file(tmp_path / "out.csv")
    expected = tags_by_name(user.library)
    user.quit()
    other = start(shutil.copytree(indexed_catalog, tmp_path / "other"))
    other.drop(tmp_path / "out.csv")
    assert [choice.currentText() for choice in other.dialog().choices] == [FILE, TAGS, CASE]
    other.answer("Import")
    assert tags_by_name(other.library) == expected


def test_a_table_of_cases_is_imported_by_picking_columns(user, tmp_path):
    table = tmp_path / "cases.csv"
    table.write_text("Accession;Age;Diagnosis\nP01;61;adenoma\nP99;40;polyp\n")
    user.menu("File", "Import tags from a table")
    user.pick_file(table)
    picker = user.dialog()
    assert not picker.buttons["Import"].isEnabled()
    for place, role in (1, CASE), (0, CASE), (2, TAGS):
        picker.choices[place].setCurrentText(role)
    assert picker.choices[1].currentText() == IGNORED
    user.answer("Import")
    tagged = {name for name, tags in tags_by_name(user.library).items() if tags == {"adenoma"}}
    assert len(tagged) == 6 and all(name.startswith("P01") for name in tagged)
    problems = user.dialog().findChild(QPlainTextEdit).toPlainText()
    assert "line 3" in problems and "P99" in problems
    user.answer("Close")
    user.press("Ctrl+Z")
    assert not any(tags_by_name(user.library).values())


def test_a_sheet_carries_no_names_unless_asked(user, tmp_path):
    user.click_image(0)
    user.menu("Find", "Copy or save a sheet")
    dialog = user.dialog()
    plain = dialog.image
    user.click(dialog.names)
    assert dialog.image != plain
    user.click(dialog.names)
    user.answer("Save…")
    user.pick_file(tmp_path / "sheet.png")
    with Image.open(tmp_path / "sheet.png") as saved:
        assert saved.size == (plain.width(), plain.height()) and not saved.text

    panels = dialog_panels(user)
    nameless = sheet_picture.Panels(
        *([panel._replace(names="", tags="") for panel in part] for part in panels)
    )
    draw = sheet_picture.draw
    assert draw(nameless, tags=False, names=False) == draw(panels, tags=False, names=False)
    user.menu("Find", "Copy or save a sheet")
    user.answer("Copy")
    assert QApplication.clipboard().image().size() == plain.size()
    QApplication.clipboard().clear()


def dialog_panels(user, spots=None):
    examples, spots = list(user.state.query.examples), spots or user.results.spots
    return sheet_picture.gather(user.library, examples, spots, lambda *_: None)


def test_private_images_stay_off_a_sheet(user):
    user.click_image(0)
    spots = user.results.spots[:3]
    user.window.edit(curating.set_private, [spots[0].item], True)
    user.settle()
    assert len(dialog_panels(user, spots).results) == 2
    user.window.edit(curating.set_private, [user.item(0).id], True)
    user.settle()
    user.menu("Find", "Copy or save a sheet")
    assert "marked private" in user.texts()
    user.answer("Close")


def test_an_album_is_shown_in_order_with_its_tags_hidden(user):
    user.tag_most()
    glands, private, fat = map(user.item, (8, 1, 0))
    user.window.edit(albums.add, "Quiz", [glands.id, private.id, fat.id])
    user.window.edit(curating.set_private, [private.id], True)
    user.settle()
    user.choose("Quiz")
    user.press("F9")
    screen = user.dialog(Screen)
    screen.activateWindow()
    assert QTest.qWaitForWindowActive(screen) and screen.isFullScreen()
    assert (screen.canvas.path, screen.tags.text()) == (glands.path, "")
    user.press("T")
    assert screen.tags.text() == "glands"
    user.press("Right", "Right")
    assert (screen.canvas.path, screen.tags.text(), screen.place.text()) == (fat.path, "", "2 of 2")
    user.press("Esc")
    assert not QApplication.activeModalWidget()
