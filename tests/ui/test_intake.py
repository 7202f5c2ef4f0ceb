import shutil
import time

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QRadioButton

from desktop_app.catalog.filters import Filter
from desktop_app.errors import NotSetUp
from desktop_app.features.store import weights_path
from desktop_app.library import browsing, encoders, importing, indexing
from desktop_app.library.library import Library
from desktop_app.library.sample.sections import draw_field
from desktop_app.ui.status_bar import time_left
from tests.features.samples import TinyVit

pytestmark = pytest.mark.usefixtures("quick_workers")


@pytest.fixture
def folder(collection, tmp_path):
    """Four fields of fat, in a folder for each of two cases."""
    for case in ("P01", "P02"):
        shutil.copytree(collection / "fat" / case, tmp_path / "fields" / "fat" / case)
    return tmp_path / "fields"


@pytest.fixture
def catalog(tmp_path):
    with Library(tmp_path / "catalog") as library:
        encoders.choose(library, encoders.named("dct"))
    return tmp_path / "catalog"


def waiting(user):
    return len(indexing.backlog(user.library).whole)


def test_a_dropped_folder_is_previewed_and_only_ticked_folders_become_tags(start, catalog, folder):
    table = folder.parent / "labels.csv"
    user = start(catalog)
    user.drop(folder)
    preview = user.dialog()
    assert preview.heading.text() == "Import 4 images from “fields”"
    height = preview.height()
    user.click(preview.picker.folders[1])
    assert preview.height() < height, "the case's folders are no longer offered as tags"
    user.click(preview.picker.parts[0])
    user.click(preview.picker.parts[1])
    assert preview.cases.text() == "2 cases: P01_fat, P02_fat."
    user.click(preview.picker.parts[1])
    preview.folder_tags.item(0).setCheckState(Qt.CheckState.Checked)

    table.write_bytes("path,tags\nP01_fat_0.jpg,né".encode("latin-1"))
    user.click_button("Choose…", preview)
    user.pick_file(table)
    assert "UTF-8" in preview.table_note.text()
    table.write_text("path,tags\nP01_fat_0.jpg,CK5/6\nnowhere.jpg,x")
    user.click_button("Choose…", preview)
    user.pick_file(table)
    user.answer("Import")

    assert [tag.path for tag in user.state.vocabulary.values()] == ["CK5/6", "fat"]
    assert [user.item(at).case for at in range(4)] == ["P01", "P01", "P02", "P02"]
    user.click_button("Show")
    assert "line 3" in user.texts()


def test_folders_dropped_together_can_each_be_a_case(start, catalog, folder):
    user = start(catalog)
    user.drop(folder / "fat" / "P01", folder / "fat" / "P02")
    preview = user.dialog()
    user.click(preview.picker.imported)
    assert preview.cases.text() == "2 cases: P01, P02."
    user.answer("Import")
    assert [user.item(at).case for at in range(4)] == ["P01", "P01", "P02", "P02"]


def test_a_later_import_shows_its_own_images(start, catalog, folder):
    user = start(catalog, [folder / "fat" / "P01"])
    user.drop(folder / "fat" / "P02")
    user.answer("Import")
    user.wait(lambda: user.sidebar()["All images"] == 4)
    assert [browsing.item(user.library, id).path.parent.name for id in user.grid.ids] == ["P02"] * 2


def test_nothing_is_downloaded_unasked_and_a_failure_offers_dct(
    start, folder, tmp_path, monkeypatch
):
    tries = []

    def offline(card, path, report):
        tries.append(card.name)
        raise NotSetUp("There is no connection.", "Use --encoder dct.")

    monkeypatch.setenv("SLIDEKIN_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr("desktop_app.features.hub.download_weights", offline)
    user = start(tmp_path / "catalog", [folder])
    assert user.dialog().heading.text().startswith("Download DINOv2")
    user.answer("Not now")
    user.click_image(0)
    user.tag("fat")
    assert (tries, waiting(user), user.tags_of(0)) == ([], 4, ["fat"])
    user.click_image(1)
    assert "once the images are indexed" in user.app.suggestions.hint.text()

    user.click_button("Set it up…")
    user.answer("Download")
    assert "There is no connection." in user.texts() and "--encoder" not in user.texts()
    assert (tries, encoders.current(user.library).name) == (["dinov2"], "dinov2")
    user.answer("Use the basic method")
    assert (encoders.current(user.library).name, waiting(user)) == ("dct", 0)
    user.wait(user.result_items)


def test_damaged_weights_are_not_downloaded_again_unasked(start, folder, tmp_path, monkeypatch):
    tries = []
    monkeypatch.setenv("SLIDEKIN_MODELS", str(tmp_path))
    monkeypatch.setattr("desktop_app.features.hub.download_weights", lambda *_: tries.append(1))
    weights_path(encoders.named("dinov2")).write_bytes(b"half a copy")
    user = start(tmp_path / "catalog", [folder])
    assert user.dialog().heading.text().startswith("Download DINOv2") and not tries
    user.answer("Not now")


def test_a_missing_model_is_offered_even_when_all_is_indexed(
    start, indexed_catalog, tmp_path, monkeypatch
):
    monkeypatch.setattr(encoders, "needs_download", lambda card: True)
    user = start(shutil.copytree(indexed_catalog, tmp_path / "copied"))
    assert waiting(user) == 0 and user.dialog().heading.text().startswith("Download")
    user.answer("Not now")


def test_indexing_is_cancelled_and_resumed(start, catalog, folder, monkeypatch):
    def endless(library, report):
        while True:
            report("Indexing", 1, 4)
            time.sleep(0.01)

    user = start(catalog)
    with monkeypatch.context() as patch:
        patch.setattr(indexing, "index", endless)
        user.app.importer.add([folder], None, None)
        view = user.window.status.job_views[0]
        user.wait(lambda: view.isVisible() and view.text.text() == "Indexing 1 of 4")
        user.click_button("Pause", view)
    assert waiting(user) == 4
    user.click_button("Resume")
    assert waiting(user) == 0


def test_a_start_finishes_the_work_and_follows_the_files(start, catalog, folder):
    with Library(catalog) as library:
        importing.add(library, [folder])
    user = start(catalog)
    assert waiting(user) == 0
    user.press("Ctrl+A")
    user.tag("fat")
    moved, gone, replaced = (user.item(at).path for at in range(3))
    user.quit()

    moved.rename(folder / "renamed.jpg")
    gone.unlink()
    Image.fromarray(draw_field("lymphocytes", 5, side=224)).save(replaced)
    user = start(catalog)
    user.wait(lambda: user.sidebar().get("Changed") == 1)
    assert (user.item(0).name, user.tags_of(0)) == ("renamed.jpg", ["fat"])
    assert (user.sidebar()["Missing"], user.sidebar()["fat"]) == (1, 4)
    user.choose("Changed")
    user.click_image(0)
    user.click_button("Another: clear tags and case")
    assert (user.sidebar()["Changed"], user.sidebar()["fat"]) == (0, 3)

    user.state.set_filter(Filter())
    (folder / "renamed.jpg").unlink()
    user.press("F5")
    user.wait(lambda: user.sidebar()["Missing"] == 2)


def test_an_unplugged_drive_is_announced_until_it_is_back_or_found(start, catalog, folder):
    user = start(catalog, [folder])
    away = folder.rename(folder.with_name("away"))
    user.press("F5")
    assert "Cannot reach 4 images" in user.texts()
    away.rename(folder)
    user.click_button("Check again")
    assert "Cannot reach" not in user.texts()
    folder.rename(away)
    user.press("F5")
    user.click_button("Find the folder…")
    user.pick_file(away)
    user.answer("Import")
    assert "Cannot reach" not in user.texts() and len(user.grid.ids) == 4


def test_changing_the_encoder_indexes_again_and_keeps_the_tags(
    start, catalog, folder, tmp_path, monkeypatch
):
    monkeypatch.setenv("SLIDEKIN_MODELS", str(tmp_path / "models"))
    TinyVit("vit").save(tmp_path / "own")
    user = start(catalog, [folder])
    user.click_image(0)
    user.tag("fat")
    user.menu("File", "Change the image model")
    user.answer("Change", str(tmp_path / "own"))
    assert encoders.current(user.library).kind == "vit"
    assert (waiting(user), user.tags_of(0)) == (0, ["fat"])

    user.quit()
    shutil.rmtree(tmp_path / "own")
    shutil.rmtree(tmp_path / "models")
    user = start(catalog)
    user.answer("Close")
    user.menu("File", "Change the image model")
    user.dialog().findChildren(QRadioButton)[1].click()
    user.answer("Change")
    assert encoders.current(user.library).name == "dct", "a lost model can be replaced"


@pytest.mark.parametrize(
    ("seconds", "words"), [(3, "a few seconds"), (22, "20 s"), (59, "1 min"), (9000, "2.5 h")]
)
def test_time_left_is_rounded_as_people_say_it(seconds, words):
    assert time_left(seconds) == f"{words} left"
