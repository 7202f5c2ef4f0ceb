"""Copying or saving the Similar pane as a sheet, after a look at what will be on it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel

from desktop_app.library.pictures import Spot
from desktop_app.ui.commands import Command
from desktop_app.ui.pages import sheet_picture
from desktop_app.ui.pages.sheet_picture import Panels
from desktop_app.ui.similar.finder import Finder
from desktop_app.ui.slides.snapshot import save
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.plain import STRETCH, row
from desktop_app.ui.window import Window

_PREVIEW = QSize(760, 480)


class SheetDialog(dialogs.Dialog):
    def __init__(self, window: Window, panels: Panels) -> None:
        preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        tags, names = QCheckBox("Show tags"), QCheckBox("Show file names and cases")
        options = row(tags, names, STRETCH, spacing=16)
        answers = {"Copy": self._copy, "Save…": self._choose_file}
        super().__init__(window, "The query and its results", preview, options, answers=answers)
        self._window, self._panels, self._preview = window, panels, preview
        self.tags, self.names, self.image = tags, names, QImage()
        preview.setAccessibleName("Preview of the sheet")
        names.setEnabled(not window.state.hide_names)
        for option in tags, names:
            option.toggled.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        tags, names = self.tags.isChecked(), self.names.isChecked()
        self.image = sheet_picture.draw(self._panels, tags=tags, names=names)
        ratio = self.devicePixelRatio()
        small = QPixmap.fromImage(self.image).scaled(
            _PREVIEW * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        small.setDevicePixelRatio(ratio)
        self._preview.setPixmap(small)

    def _copy(self) -> None:
        QApplication.clipboard().setImage(self.image)
        self._window.status.say("The sheet is copied.")

    def _choose_file(self) -> None:
        window, image = self._window, self.image

        def write(path: Path) -> None:
            window.tasks.write(partial(save, image, path), lambda _: window.status.say("Saved."))

        kinds = "Pictures (*.png *.jpg)"
        dialogs.choose_destination(window, "Save the sheet", kinds, "similar.png", write)


class Sheet(QObject):
    def __init__(self, window: Window, finder: Finder) -> None:
        super().__init__(window)
        self._window, self._finder = window, finder
        window.commands.add(
            Command(
                "find.sheet",
                "Copy or save a sheet of the results…",
                self._gather,
                "Find",
                80,
                enabled=lambda: finder.found is not None,
                contexts=("result",),
            )
        )

    def _gather(self) -> None:
        window, found = self._window, self._finder.found
        assert found is not None
        # As in the pane, the query's own case comes last.
        own = {spot for group in found.groups if group.own_case for spot in group.spots}
        ranked = [Spot(hit.item, hit.rect) for hit in found.answer.hits]
        spots = sorted(ranked, key=own.__contains__)
        work = partial(sheet_picture.gather, window.library, list(found.query.examples), spots)
        window.tasks.job("Drawing the sheet", work, lambda got: SheetDialog(window, got).open())
