"""A sample path, laid out as pieces. The user points at the piece that names the case."""

from functools import partial
from pathlib import PurePosixPath

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from desktop_app.catalog.text import tidy
from desktop_app.library import naming
from desktop_app.ui import theme
from desktop_app.ui.widgets.flow import Flow
from desktop_app.ui.widgets.plain import button

# The level of the imported folder itself.
_IMPORTED = -1


class CasePicker(Flow):
    """One folder can be chosen, or a run of the file name's parts."""

    changed = Signal()

    def __init__(self, sample: str, imported: str) -> None:
        """`imported` is the name of the folder that the sample's path starts from."""
        super().__init__()
        self._level: int | None = None
        self._run: range = range(0)
        self.imported = self._piece(imported, partial(self._choose_folder, _IMPORTED))
        self.folders = [
            self._piece(name, partial(self._choose_folder, level))
            for level, name in enumerate(PurePosixPath(sample).parts[:-1])
        ]
        self.parts = [
            self._piece(part, partial(self._choose_part, place))
            for place, part in enumerate(naming.name_parts(sample))
        ]
        self._choose(None, range(0))
        pieces: list[QWidget] = [self.imported, *self.folders, *self.parts]
        self.replace(pieces)

    @property
    def pattern(self) -> str | None:
        if self._level == _IMPORTED:
            return naming.OWN_FOLDER
        if self._level is not None:
            return naming.folder_level_pattern(self._level)
        return naming.name_parts_pattern(self._run[0], self._run[-1]) if self._run else None

    def _piece(self, text: str, clicked: partial) -> QPushButton:
        piece = button(tidy(text), clicked)
        piece.setProperty("role", "piece")
        piece.setCheckable(True)
        return piece

    def _choose_folder(self, level: int) -> None:
        self._choose(None if level == self._level else level, range(0))

    def _choose_part(self, place: int) -> None:
        run = self._run
        if not run:
            run = range(place, place + 1)
        elif place == run[0]:
            run = run[1:]
        elif place in run:
            run = range(run[0], place)
        else:
            run = range(min(place, run[0]), max(place, run[-1]) + 1)
        self._choose(None, run)

    def _choose(self, level: int | None, run: range) -> None:
        self._level, self._run = level, run
        for place, piece in enumerate([self.imported, *self.folders], _IMPORTED):
            piece.setChecked(place == level)
            piece.setIcon(theme.icon("folder-outline", "on_accent" if place == level else "muted"))
        for place, piece in enumerate(self.parts):
            piece.setChecked(place in run)
        self.changed.emit()
