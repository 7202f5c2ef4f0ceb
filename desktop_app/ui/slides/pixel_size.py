"""Typing in the pixel size of a selection or of a folder."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt

from desktop_app.catalog.changes import Change
from desktop_app.errors import SlidekinError
from desktop_app.library import curating, pixel_sizes
from desktop_app.library.library import Library
from desktop_app.ui.commands import Command
from desktop_app.ui.slides.on_view import OnView
from desktop_app.ui.widgets import dialogs, plain
from desktop_app.ui.window import Window
from desktop_app.wording import counted

_HINT = (
    "In microns a pixel: about 0.25 for a 40× scan, and 0.5 for 20×. For a microscope's camera, "
    "measure it with a stage micrometer. Leave it blank for the file's own."
)


class PixelSize(QObject):
    def __init__(self, window: Window, on_view: OnView) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        link = plain.link("Set the pixel size…", self._ask_for_selection)
        link.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        offer = plain.frame("card", plain.row(link, margins=4))
        corner = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft
        window.viewer.canvas.float_over(offer, corner)
        offer.hide()

        def follow_view() -> None:
            item = on_view.item
            offer.setVisible(item is not None and item.kind == "slide" and not item.mpp)

        on_view.changed.connect(follow_view)
        window.commands.add(
            Command(
                "slide.pixel_size",
                "Set the pixel size…",
                self._ask_for_selection,
                "Slide",
                60,
                enabled=lambda: len(self._state.selection) > 0,
                contexts=("item", "picture"),
            ),
            Command(
                "slide.pixel_size_folder",
                "Set the pixel size of this folder…",
                self._ask_for_folder,
                "Slide",
                60,
                enabled=lambda: self._state.filter.folder is not None,
                contexts=("folder",),
            ),
        )

    def _ask_for_selection(self) -> None:
        ids = self._state.selection
        item = self._window.previews.item(int(ids[0])) if len(ids) == 1 else None
        self._ask(
            f"Pixel size of {counted(len(ids), 'image') if len(ids) > 1 else 'this image'}",
            lambda library, mpp: curating.set_pixel_size(library, ids, mpp),
            text=f"{item.mpp:g}" if item and item.mpp else "",
        )

    def _ask_for_folder(self) -> None:
        folder = self._state.filter.folder
        self._ask(
            "Pixel size of the images in this folder",
            lambda library, mpp: pixel_sizes.set_for_folder(library, folder, mpp),
            hint=f"{_HINT} Slides keep the size that their scanner gave.",
        )

    def _ask(
        self,
        heading: str,
        assign: Callable[[Library, float | None], Change],
        text: str = "",
        hint: str = _HINT,
        fault: str = "",
    ) -> None:
        def answered(typed: str) -> None:
            try:
                self._window.edit(assign, pixel_sizes.parse(typed))
            except SlidekinError as error:
                self._ask(heading, assign, typed, hint, str(error))

        dialogs.ask_text(self._window, heading, "Set", answered, text=text, hint=hint, fault=fault)
