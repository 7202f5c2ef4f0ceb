"""What a dropped or pasted thing means: folders are imported, and a picture is searched for."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtWidgets import QApplication

from desktop_app.imaging.formats import SUFFIXES
from desktop_app.ui.commands import Command
from desktop_app.ui.intake.importer import Importer
from desktop_app.ui.similar.steering import MAX_EXAMPLES, Steering
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window

# Other controllers take these.
_NOT_PICTURES = {".csv", ".tsv", ".txt", ".geojson", ".json"}


class Dropping(QObject):
    def __init__(self, window: Window, importer: Importer, steering: Steering) -> None:
        super().__init__(window)
        self._window, self._importer, self._steering = window, importer, steering
        window.dropped.connect(self._take)
        window.state.query_changed.connect(lambda: window.banners.withdraw("outside"))
        window.commands.add(
            Command(
                "find.file",
                "Find similar to a file…",
                self._choose_file,
                "Find",
                20,
                "Ctrl+Shift+F",
            ),
            Command(
                "find.paste", "Find similar to the clipboard", self._paste, "Find", 20, "Ctrl+V"
            ),
        )

    def _paste(self) -> None:
        self._take(QApplication.clipboard().mimeData() or QMimeData())

    def _choose_file(self) -> None:
        kinds = f"Images ({' '.join('*' + suffix for suffix in sorted(SUFFIXES))})"
        dialogs.choose_file(
            self._window, "Find similar to a file", kinds, lambda path: self._search([path])
        )

    def _take(self, data: QMimeData) -> None:
        dropped = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        paths = [path for path in dropped if path.suffix.lower() not in _NOT_PICTURES]
        if not dropped:
            self._steering.find_picture(data)
        elif paths:
            # On a sleeping network drive even this question takes seconds.
            self._window.tasks.query(
                lambda: any(map(Path.is_dir, paths)), partial(self._sort_out, paths)
            )

    def _sort_out(self, paths: list[Path], has_folders: bool) -> None:
        nothing_to_search = self._window.page is self._importer.welcome
        if has_folders or nothing_to_search or len(paths) > MAX_EXAMPLES:
            self._importer.preview(paths)
        elif len(paths) == 1:
            self._search(paths)
        else:
            answers = {
                "Import them": partial(self._importer.preview, paths),
                "Find similar": partial(self._search, paths),
            }
            text = "Add them to the catalog, or search with them as one example?"
            dialogs.ask(self._window, f"{len(paths)} files", text, answers)

    def _search(self, paths: list[Path]) -> None:
        def add() -> None:
            self._window.banners.withdraw("outside")
            self._importer.add(paths, None, None)

        self._steering.find_outside(paths)
        text = "Searching with a file. That does not add it to the catalog."
        self._window.banners.post("outside", text, {"Import it": add})
