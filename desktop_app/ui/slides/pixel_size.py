"""Typing in the pixel size of a selection or of a folder."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject

from desktop_app.catalog.changes import Change
from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.errors import SlidekinError
from desktop_app.library import browsing, curating
from desktop_app.library.library import Library
from desktop_app.ui.commands import Command
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window
from desktop_app.wording import counted

_SIZE = re.compile(r"(\d+|\d*[.,]\d+)\s*(?:(?:[uµμ]m|microns?|mpp)(?:\s*/\s*(?:px|pixel))?)?", re.I)
_HINT = (
    "In microns a pixel, as measured with a stage micrometer. Leave it blank for the file's own."
)


def parse_size(text: str) -> float | None:
    if not text:
        return None
    if not (match := _SIZE.fullmatch(text)):
        raise SlidekinError("Type the pixel size as a number of microns, such as 0.25.")
    return float(match[1].replace(",", "."))


class PixelSize(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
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
            f"Pixel size of {counted(len(ids), 'image')}",
            lambda library, mpp: curating.set_pixel_size(library, ids, mpp),
            text=f"{item.mpp:g}" if item and item.mpp else "",
        )

    def _ask_for_folder(self) -> None:
        folder = self._state.filter.folder
        self._ask(
            "Pixel size of the images in this folder",
            lambda library, mpp: _set_for_folder(library, folder, mpp),
            hint=f"{_HINT} Slides keep the size that their scanner gave.",
        )

    def _ask(
        self,
        heading: str,
        assign: Callable[[Library, float | None], Change],
        text: str = "",
        hint: str = _HINT,
    ) -> None:
        def answered(typed: str) -> None:
            self._window.edit(lambda library: assign(library, parse_size(typed)))

        dialogs.ask_text(self._window, heading, "Set", answered, text=text, hint=hint)


def _set_for_folder(library: Library, folder: Path | None, mpp: float | None) -> Change:
    slides = browsing.each_item(
        library, browsing.item_ids(library, Filter(Shelf.SLIDES, folder=folder))
    )
    measured = {slide.id for slide in slides if slide.mpp and not slide.mpp_is_typed}
    ids = set(browsing.item_ids(library, Filter(folder=folder)).tolist())
    return curating.set_pixel_size(library, ids - measured, mpp)
