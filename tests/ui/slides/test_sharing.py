import threading

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication, QLabel

from desktop_app.catalog.marks import Target
from desktop_app.geometry import Rect
from desktop_app.library import tagging
from desktop_app.ui.slides import snapshot
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.dialogs import Dialog
from tests.slide_files import MAGENTA, SECRET


def test_a_saved_region_has_a_true_scale_bar_and_no_names(user, tmp_path):
    user.open("a.svs")
    user.box("R", Rect(50, 100, 800, 600))
    user.press("Ctrl+S")
    user.pick_file(tmp_path / "talk.png")
    with Image.open(tmp_path / "talk.png") as image:
        assert image.size == user.state.current.rect[2:] and not image.text
        pixels = np.asarray(image.convert("RGB"))
    # The bar of 50 microns is the longest white run in the corner.
    assert abs((pixels[-40:, :200] == 255).all(axis=2).sum(axis=1).max() - 100) <= 2
    content = (tmp_path / "talk.png").read_bytes()
    assert SECRET.encode() not in content and b"a.svs" not in content


def test_the_view_is_copied_unless_the_picture_is_private(user):
    clipboard = QApplication.clipboard()
    user.open("photo.png")
    user.press("Ctrl+C")
    assert clipboard.image().size().toTuple() == (896, 896)
    clipboard.clear()
    user.menu("Edit", "Private")
    user.press("Ctrl+C")
    assert clipboard.image().isNull() and not user.can("slide.save")


def test_the_label_is_shown_on_request_and_never_with_names_hidden(user):
    user.open("a.svs")
    user.menu("Slide", "Show the slide's label")
    images = [it.pixmap().toImage() for it in user.dialog().findChildren(QLabel) if it.pixmap()]
    assert [image.pixelColor(5, 5).getRgb()[:3] for image in images] == [MAGENTA] * 2
    user.state.set_hide_names(True)
    user.settle()
    assert not any(dialog.isVisible() for dialog in user.window.findChildren(Dialog))
    assert not user.can("slide.label")


def test_tagging_does_not_wait_for_a_picture_to_be_saved(user, tmp_path, monkeypatch):
    tagged = threading.Event()
    monkeypatch.setattr(snapshot, "save", lambda *_: tagged.wait(60))
    monkeypatch.setattr(dialogs, "choose_destination", lambda *asked: asked[-1](tmp_path / "a.png"))
    user.open("a.svs")
    user.window.commands.action("slide.save").trigger()
    user.window.edit(
        tagging.add, [Target(user.named("a.svs").id)], "x", done=lambda _: tagged.set()
    )
    user.wait(tagged.is_set)
    user.settle()
    assert user.said == "Saved." and user.named("a.svs").tags
