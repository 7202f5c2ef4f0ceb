"""Regions in and out as GeoJSON, and a part of a picture out as a picture."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from desktop_app.library import browsing, geojson
from desktop_app.library.geojson import RegionImport
from desktop_app.library.outcome import Outcome
from desktop_app.ui.commands import Command
from desktop_app.ui.slides import snapshot
from desktop_app.ui.slides.on_view import OnView
from desktop_app.ui.upkeep.errors import list_problems
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window
from desktop_app.wording import counted


class Exchange(QObject):
    def __init__(self, window: Window, on_view: OnView) -> None:
        super().__init__(window)
        self._window, self._on_view = window, on_view

        window.dropped.connect(self._take_dropped)

        def shareable() -> bool:
            return on_view.item is not None and not on_view.item.private

        def subject() -> str:
            return "view" if window.viewer.regions.selected is None else "region"

        window.commands.add(
            Command(
                "slide.copy",
                "Copy the view or region as a picture",
                self._copy,
                "Slide",
                70,
                "Ctrl+C",
                enabled=shareable,
                contexts=("picture",),
                within=window.viewer,
                live_title=lambda: f"Copy the {subject()} as a picture",
            ),
            Command(
                "slide.save",
                "Save the view or region as a picture…",
                self._save,
                "Slide",
                70,
                "Ctrl+S",
                enabled=shareable,
                contexts=("picture",),
                live_title=lambda: f"Save the {subject()} as a picture…",
            ),
            Command(
                "slide.import_onto",
                "Import GeoJSON onto this picture…",
                self._import_onto,
                "Slide",
                80,
                enabled=on_view.is_open,
            ),
            Command(
                "slide.import_regions",
                "Import a folder of GeoJSON…",
                lambda: dialogs.choose_folder(window, "Import regions", self._import),
                "Slide",
                80,
            ),
            Command(
                "slide.export_regions",
                "Export all regions as GeoJSON…",
                lambda: dialogs.choose_folder(window, "Export regions to", self._export),
                "Slide",
                80,
            ),
        )

    def _snapshot(self) -> Callable[[], QImage]:
        """The work of drawing what is selected or in view now."""
        library, viewer, item = self._window.library, self._window.viewer, self._on_view.item
        region = viewer.regions.selected
        rect = region.rect if region else viewer.canvas.visible_rect
        assert item is not None and rect is not None
        return lambda: snapshot.snapshot(browsing.item(library, item.id), rect)

    def _copy(self) -> None:
        def copied(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._window.status.say("Copied.")

        self._window.tasks.query(self._snapshot(), copied, pool="snapshots")

    def _save(self) -> None:
        window, draw = self._window, self._snapshot()

        def save(path: Path) -> None:
            window.tasks.job(
                "Saving the picture",
                lambda _: snapshot.save(draw(), path),
                lambda _: window.status.say("Saved."),
                lane="snapshots",
            )

        dialogs.choose_destination(
            window, "Save picture", "Pictures (*.png *.jpg)", "picture.png", save
        )

    def _take_dropped(self, data: QMimeData) -> None:
        for url in data.urls():
            if (path := Path(url.toLocalFile())).suffix.lower() in geojson.SUFFIXES:
                self._import(path)

    def _import_onto(self) -> None:
        if item := self._on_view.item:
            dialogs.choose_file(
                self._window,
                "Import regions",
                f"GeoJSON (*{' *'.join(geojson.SUFFIXES)})",
                lambda path: self._import(path, item.id),
            )

    def _import(self, source: Path, onto: int | None = None) -> None:
        window = self._window

        def imported(outcome: RegionImport) -> None:
            window.watch.look()
            self._tell(outcome.summary, outcome.problems)

        window.tasks.job(
            "Reading regions",
            lambda report: geojson.import_regions(window.library, source, report, onto=onto),
            imported,
        )

    def _export(self, folder: Path) -> None:
        def exported(outcome: Outcome) -> None:
            news = f"Exported the regions of {counted(outcome.done, 'image')}."
            empty = not (outcome.done or outcome.problems)
            self._tell("There are no regions to export." if empty else news, outcome.problems)

        self._window.tasks.job(
            "Exporting regions",
            lambda report: geojson.export_regions(self._window.library, folder, report),
            exported,
        )

    def _tell(self, news: str, problems: list[str]) -> None:
        if problems:
            list_problems(self._window, f"{news} These were left out:", problems)
        else:
            self._window.status.say(news)
