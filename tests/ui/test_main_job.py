"""Import, browse, tag, train and search, through the real widgets."""

import shutil

from PIL import Image
from PySide6.QtCore import Qt

from desktop_app.library import encoders
from desktop_app.library.library import Library
from desktop_app.library.sample.sections import draw_field
from tests.ui.driving import SHIFT, TISSUES


def test_the_main_job_from_an_empty_window(start, collection, tmp_path):
    folder = shutil.copytree(collection, tmp_path / "fields")
    (folder / "torn.jpg").write_bytes(b"not a picture")
    with Library(tmp_path / "catalog") as library:
        encoders.choose(library, encoders.named("dct"))
    user = start(tmp_path / "catalog")

    user.click_button("Import a folder", user.app.importer.welcome)
    user.pick_file(folder)
    preview = user.dialog()
    user.click(preview.picker.folders[1])
    assert preview.cases.text().startswith("4 cases: P01, P02, P03")
    offered = [preview.folder_tags.item(row) for row in range(preview.folder_tags.count())]
    assert [row.text().split()[0] for row in offered] == list(TISSUES)
    assert all(row.checkState() == Qt.CheckState.Unchecked for row in offered)
    user.answer("Import")
    user.wait(lambda: user.sidebar().get("Unreadable") == 1)
    user.settle()
    assert user.sidebar()["All images"] == user.sidebar()["Untagged"] == 25

    user.click_button("Show why")
    user.click_image(0)
    assert user.item(0).name == "torn.jpg"
    assert user.tags_pane.trouble.text() == user.item(0).problem
    user.press("Del")
    user.choose("All images")

    user.click_image(0)
    assert "fat" in user.result_items()[0].name, "search is visual before there are any tags"
    assert not user.suggested
    user.press("Return")
    assert user.window.viewer.isVisible()
    assert user.window.viewer.canvas.path == user.item(0).path
    user.press("Esc")

    user.app.browser.size.setValue(1)
    for kind, tissue in enumerate(TISSUES):
        user.click_image(8 * kind)
        user.click_image(8 * kind + 5, SHIFT)
        user.tag(tissue)
    assert [user.sidebar()[name] for name in ("Untagged", *TISSUES)] == [6, 6, 6, 6]
    user.press("Ctrl+Z")
    assert user.sidebar()["Untagged"] == 12
    user.press("Ctrl+Shift+Z")
    user.wait(lambda: user.app.trainer.summary.text() == "Learned from 18 tags")
    user.click_button("Train on the tags now")
    assert "3 different tags on 18 images" in user.window.status.message.text()

    user.click_image(14)
    assert all("glands" in item.name for item in user.result_items()[:2])
    assert user.suggested == ["glands"]
    assert user.app.suggestions.cards[0].evidence.text() == "Like 6 tagged images from 3 cases"
    user.click_button("Accept glands")
    assert user.chips == user.tags_of(14) == ["glands"]
    user.press("Right")
    user.click_button("Reject glands")
    assert user.suggested == user.tags_of(15) == []

    outside = tmp_path / "outside.png"
    Image.fromarray(draw_field("lymphocytes", 999, side=224)).save(outside)
    user.drop(outside)
    assert "lymphocytes" in user.result_items()[0].name
    assert user.suggested == ["lymphocytes"]
    assert user.sidebar()["All images"] == 24

    user.quit()
    user = start(tmp_path / "catalog")
    user.wait(lambda: user.app.trainer.summary.text() == "Learned from 19 tags")
    user.click_image(15)
    assert user.suggested == [], "a rejection outlives a restart"
