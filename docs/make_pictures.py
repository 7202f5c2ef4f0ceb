"""Makes the manual's pictures, by following the guide on the synthetic sample collection.

uv run python -m docs.make_pictures [FOLDER]
"""

import os
import sys
import tempfile
from pathlib import Path

from PIL import ImageQt
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from desktop_app.features import cards, fetching
from desktop_app.geometry import Rect
from desktop_app.library.library import DEFAULT_ENCODER
from desktop_app.library.sample.collection import draw_collection
from desktop_app.ui import theme
from tests.ui import driving
from tests.ui.slides.conftest import Pathologist

SLIDE, BOX = "synthetic 11 slide.svs", Rect(1150, 1280, 400, 400)
# Long enough for the last thumbnails, tiles and fades.
STILL_MS = 1500


def follow_guide(user, collection, save):
    sample = draw_collection(collection)
    user.drop(collection)
    preview = user.dialog()
    user.click(preview.picker.folders[0])
    preview.use_table(sample.table)
    save("import.png", preview)
    user.answer("Import")
    user.wait(lambda: user.state.vocabulary and user.window.tasks.idle)
    user.press("Ctrl+R")

    user.click_image(user.grid.ids.tolist().index(user.named(sample.query.name).id))
    save("window.png")

    user.press("Ctrl+E")
    save("review.jpg")
    user.press("Ctrl+M")
    save("map.jpg")
    user.press("Esc")

    user.open(SLIDE)
    user.box("B", BOX)
    user.press("H")
    save("slide.jpg")
    user.press("H", "Esc")

    theme.apply("dark")
    user.click_image(5)
    user.press("Ctrl+Shift+H")
    save("dark.jpg")


def main(pictures):
    def save(name, widget=None):
        user.settle()
        user.qtbot.wait(STILL_MS)
        user.settle()
        picture = ImageQt.fromqpixmap((widget or user.window).grab()).convert("RGB")
        picture.save(pictures / name, optimize=True, quality=82, subsampling=0)

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    driving.PATIENCE_MS = 600_000
    fetching.prepare(cards.find_card(DEFAULT_ENCODER))
    pictures.mkdir(exist_ok=True)
    qt_api.set_qt_api("pyside6")
    QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        theme.apply("light")
        user = Pathologist(driving.User(QtBot(None), Path(scratch, "catalog")))
        try:
            follow_guide(user, Path(scratch, "Synthetic sample"), save)
        finally:
            user.quit()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("pictures"))
