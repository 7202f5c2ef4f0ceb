"""Importing folders, checking them for changes, and the welcome for an empty catalog."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.library import browsing, demo, importing, tables
from desktop_app.library.library import default_folder
from desktop_app.library.naming import Rules
from desktop_app.library.outcome import Outcome
from desktop_app.library.pictures import Spot
from desktop_app.progress import Cancelled, Report
from desktop_app.ui import theme
from desktop_app.ui.commands import Command
from desktop_app.ui.intake.indexer import Indexer
from desktop_app.ui.intake.preview import ImportPreview, Table
from desktop_app.ui.upkeep.errors import list_problems
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.empty import EmptyPane
from desktop_app.ui.widgets.plain import button
from desktop_app.ui.window import Window
from desktop_app.wording import counted


class Importer(QObject):
    def __init__(self, window: Window, indexer: Indexer) -> None:
        super().__init__(window)
        self._window, self._library, self._indexer = window, window.library, indexer
        self._is_sample = window.library.folder == demo.catalog_folder().absolute()
        self.import_button = button("Import a folder", self._choose_folder, primary=True)
        self.sample_button = button("Try the sample collection", self._open_sample)
        self.welcome = EmptyPane(
            "Where have I seen this before?",
            "Slidekin finds similar images and slide regions, and learns from your tags.\n"
            "Drop a folder here to begin. Your files stay where they are, on this computer.",
            self.import_button,
            self.sample_button,
            icon=theme.app_icon(),
        )
        self.welcome.setFocusProxy(self.import_button)
        window.add_page(self.welcome, panes=False)
        window.state.summary_changed.connect(self._welcome_if_empty)
        window.page_changed.connect(self._follow_page)
        window.commands.add(
            Command(
                "file.import",
                "Import a folder…",
                self._choose_folder,
                "File",
                10,
                "Ctrl+I",
                "folder-plus-outline",
                toolbar="Import",
            ),
            Command("file.rescan", "Check the folders for changes", self._check, "File", 10, "F5"),
            Command(
                "file.sample",
                "Open the sample collection",
                self._open_sample,
                "Help",
                20,
                enabled=lambda: not self._is_sample,
            ),
        )

    def start(self, folders: list[Path]) -> None:
        """Takes up what was left unfinished, and looks for changes made while it was closed."""
        if self._is_sample:
            self._show_sample()
        if folders:
            self.add(folders, None, None)
        self._scan("Checking for changes", partial(importing.rescan, self._library), quiet=True)
        self._indexer.run()

    def preview(self, paths: list[Path]) -> None:
        if not self._is_sample:
            self._preview(paths)
            return
        dialogs.ask(
            self._window,
            "This is the sample collection",
            "Your images would be mixed with synthetic ones. Import them in your own catalog.",
            {"Go to my catalog": self._leave_sample, "Import here": partial(self._preview, paths)},
        )

    def _preview(self, paths: list[Path]) -> None:
        def work(report: Report) -> tuple[list[str], list[str]]:
            sources = importing.existing(paths)
            folders = [(path if path.is_dir() else path.parent).name for path in sources]
            return folders, importing.preview(paths, report)

        def show(found: tuple[list[str], list[str]]) -> None:
            (folders, files), window = found, self._window
            if files:
                start = partial(self.add, paths)
                ImportPreview(window, window.tasks, paths, folders, files, start).open()
            else:
                kinds = "JPEG, PNG, TIFF, WebP, AVIF, JPEG 2000 and BMP, and whole slides"
                dialogs.tell(self._window, "There are no images there", f"Slidekin reads {kinds}.")

        self._window.tasks.job("Looking for images", work, show, lane="previews")

    def add(self, paths: list[Path], rules: Rules | None, table: Table | None) -> None:
        def work(report: Report) -> Outcome:
            outcome = importing.add(self._library, paths, rules, report)
            if table:
                outcome.problems += tables.import_entries(self._library, *table).problems
            folders.extend(importing.canonical(path) for path in paths if path.is_dir())
            return outcome

        def show_folder() -> None:
            """After all the older images, the new ones would be out of sight."""
            undisturbed = state.filter == Filter() and state.current == current and not state.opened
            if had_images and undisturbed and len(folders) == len(paths) == 1:
                state.set_filter(Filter(folder=folders[0]))

        state, folders = self._window.state, list[Path]()
        if state.filter != Filter():
            state.set_filter(Filter())
        current, had_images = state.current, state.summary and not self._is_empty()
        self._scan("Adding images", work, then=show_folder)

    def _scan(
        self,
        title: str,
        work: Callable[[Report], Outcome],
        quiet: bool = False,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        window = self._window

        def finish(outcome: Outcome) -> None:
            window.watch.look()
            lost = partial(importing.out_of_reach, self._library)
            window.tasks.query(lost, self._tell_out_of_reach, pool="import")
            if quiet:
                self._indexer.run()
            else:
                self._indexer.resume()
                window.status.say(f"{counted(outcome.done, 'file')} found")
            then()
            if outcome.problems:
                heading = f"{counted(len(outcome.problems), 'problem')} with folders or table rows"
                listing = partial(list_problems, window, heading, outcome.problems)
                window.banners.post("problems", f"{heading}.", {"Show": listing})

        def stop(error: Exception) -> None:
            window.tasks.fail(error)
            if isinstance(error, Cancelled) and not quiet:
                window.status.say("Stopped. F5 takes it up again, and so does the next start.")
            elif isinstance(error, Cancelled) and self._is_sample:
                self._leave_sample()

        window.tasks.job(title, work, finish, stop, lane="import")

    def _tell_out_of_reach(self, count: int) -> None:
        self._window.banners.withdraw("away")
        if count:
            text = f"Cannot reach {counted(count, 'image')}. Is a drive unplugged? No tag is lost."
            answers = {"Check again": self._check, "Find the folder…": self._choose_folder}
            self._window.banners.post("away", text, answers)

    def _check(self) -> None:
        self._scan("Checking for changes", partial(importing.rescan, self._library))

    def _choose_folder(self) -> None:
        dialogs.choose_folder(self._window, "Import a folder", lambda path: self.preview([path]))

    def _open_sample(self) -> None:
        self._window.catalog_wanted.emit(demo.catalog_folder())

    def _leave_sample(self) -> None:
        own = Path(str(self._window.settings.value("catalog", default_folder())))
        self._window.catalog_wanted.emit(own)

    def _show_sample(self) -> None:
        def fill(report: Report) -> Outcome:
            demo.fill(self._library, report)
            untagged.extend(browsing.item_ids(self._library, Filter(Shelf.UNTAGGED))[:1].tolist())
            return Outcome()

        def show_one() -> None:
            """So that both right panes show what they are for."""
            if untagged and not window.state.query.examples:
                spot = Spot(untagged.pop())
                window.state.select(spot)
                window.state.find(spot)

        window, untagged = self._window, list[int]()
        window.state.learned.connect(show_one)
        self.welcome.say("Drawing the sample collection…", "It takes a few seconds.")
        self.import_button.hide()
        self.sample_button.hide()
        text = "This sample is synthetic tissue, kept apart from your own images."
        window.banners.post("sample", text, {"Go to my catalog": self._leave_sample})
        self._scan("Drawing the sample collection", fill, quiet=True)

    def _is_empty(self) -> bool:
        summary = self._window.state.summary
        return bool(summary and not summary.shelves[Shelf.ALL] + summary.shelves[Shelf.REMOVED])

    def _welcome_if_empty(self) -> None:
        if self._is_empty():
            self._window.show_page(self.welcome)
        elif self._window.page is self.welcome:
            self._window.go_home()

    def _follow_page(self) -> None:
        if self._is_empty():
            self._window.show_page(self.welcome)
        self._window.sidebar.setVisible(self._window.page is not self.welcome)
