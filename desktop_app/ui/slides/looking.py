"""Ways to look more closely: the ruler, a second picture, and the slide's label."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel

from desktop_app.catalog.items import Item
from desktop_app.library.pictures import open_item
from desktop_app.ui.commands import Command
from desktop_app.ui.pixels import to_qimage
from desktop_app.ui.slides.on_view import OnView
from desktop_app.ui.widgets import dialogs, plain
from desktop_app.ui.window import Window

_LABEL_SIZE = 600, 240


class Looking(QObject):
    def __init__(self, window: Window, on_view: OnView) -> None:
        super().__init__(window)
        self._window, self._on_view = window, on_view
        self._label: dialogs.Dialog | None = None
        viewer = window.viewer

        def may_show_label() -> bool:
            item = on_view.item
            return item is not None and item.kind == "slide" and not window.state.hide_names

        window.commands.add(
            Command(
                "slide.ruler",
                "Measure",
                viewer.ruler.toggle,
                "Slide",
                40,
                "M",
                "ruler",
                enabled=on_view.is_open,
                checked=lambda: viewer.ruler.in_use,
            ),
            Command(
                "slide.beside",
                "Keep this picture beside the next",
                lambda: viewer.close_beside() if viewer.beside.path else self._keep_beside(),
                "Slide",
                40,
                "S",
                "compare",
                enabled=lambda: on_view.is_open() or viewer.beside.path is not None,
                checked=lambda: viewer.beside.path is not None,
                contexts=("picture",),
            ),
            Command(
                "slide.label",
                "Show the slide's label",
                self._read_label,
                "Slide",
                40,
                enabled=may_show_label,
                contexts=("picture",),
            ),
        )
        viewer.beside_changed.connect(window.commands.refresh)
        window.state.hide_names_changed.connect(self._follow_hide_names)
        on_view.changed.connect(self._put_label_away)

    def _keep_beside(self) -> None:
        self._window.viewer.keep_beside()
        self._window.status.say("Now open a result, or press Page Down, to compare it.")

    def _follow_hide_names(self) -> None:
        if self._window.state.hide_names:
            self._put_label_away()
            # It may be a private one.
            self._window.viewer.close_beside()

    def _read_label(self) -> None:
        if item := self._on_view.item:
            self._window.tasks.query(lambda: _label_pictures(item), self._show_label, key=self)

    def _show_label(self, images: dict[str, QImage]) -> None:
        if not images:
            self._window.status.say("This slide holds no picture of its label.")
            return
        views = []
        for name, image in images.items():
            views.append(QLabel(alignment=Qt.AlignmentFlag.AlignCenter))
            views[-1].setPixmap(QPixmap(image))
            views[-1].setAccessibleName(name.capitalize())
        note = plain.label("It may name the patient. Slidekin never keeps or exports it.", "muted")
        self._label = dialogs.Dialog(self._window, "Slide label", *views, note, dismiss="Close")
        self._label.finished.connect(self._forget_label)
        self._label.open()

    def _forget_label(self) -> None:
        self._label = None

    def _put_label_away(self) -> None:
        self._window.tasks.discard(self)
        if self._label:
            self._label.reject()


def _label_pictures(item: Item) -> dict[str, QImage]:
    how = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    with open_item(item) as picture:
        found = picture.label_pictures()
    return {name: to_qimage(pixels).scaled(*_LABEL_SIZE, *how) for name, pixels in found.items()}
