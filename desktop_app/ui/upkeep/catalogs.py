"""Other catalogs, and this one's backups."""

from functools import partial
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from desktop_app.catalog.backup_files import SUFFIX
from desktop_app.catalog.opening import FILE_NAME
from desktop_app.library import backups, demo
from desktop_app.library.library import default_folder
from desktop_app.ui.commands import Command
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window

_RECENT = 6
_BACKUP_CHECK_MS = 5 * 60_000
BACKUP_KINDS = f"Slidekin backups (*{SUFFIX})"


def catalog_title(folder: Path) -> str:
    known = {default_folder(): "My catalog", demo.catalog_folder(): "Sample collection"}
    return known.get(folder, folder.name)


def when(backup: backups.Backup) -> str:
    return f"{backup.made.day} {backup.made:%B %Y, %H:%M}"


class Catalogs(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._library = window, window.library
        self._offer_last_catalog()
        self._add_catalog_commands()
        self._add_backup_commands()
        self._timer = QTimer(self, interval=_BACKUP_CHECK_MS)
        self._timer.timeout.connect(self.back_up_if_due)
        self._timer.start()
        window.state.hide_names_changed.connect(self._name_window)
        self._name_window()

    def back_up_if_due(self) -> None:
        def warn(error: Exception) -> None:
            text = "The last backup failed. Is its drive plugged in?"
            answers = {
                "Try again": self._back_up,
                "Choose another folder…": self._choose_backup_folder,
            }
            self._window.banners.post("backup", text, answers)

        work = partial(backups.back_up_if_due, self._library)
        self._window.tasks.query(work, failed=warn, pool="backups")

    def _offer_last_catalog(self) -> None:
        """Slidekin starts on its usual catalog, which after a restore is not the one wanted."""
        last = Path(str(self._window.settings.value("catalog", default_folder())))
        if self._library.folder == default_folder() != last and (last / FILE_NAME).exists():
            text = "Last time you worked in another catalog."
            self._window.banners.post("last catalog", text, {"Open it": partial(self._open, last)})

    def _name_window(self) -> None:
        named = not self._window.state.hide_names and self._library.folder != default_folder()
        self._window.setWindowTitle(
            f"{catalog_title(self._library.folder)} – Slidekin" if named else "Slidekin"
        )

    def _add_catalog_commands(self) -> None:
        window, here = self._window, self._library.folder
        stored = window.settings.value("recent catalogs", [], list)
        assert isinstance(stored, list)
        recent = [path for path in map(Path, stored) if path != here][:_RECENT]
        window.settings.setValue("recent catalogs", [str(path) for path in (here, *recent)])
        if here != demo.catalog_folder():
            window.settings.setValue("catalog", str(here))

        def reopener(number: int, folder: Path) -> Command:
            return Command(
                f"file.recent.{number}",
                "Recent catalog",
                partial(self._open, folder),
                "File/Recent catalogs",
                20,
                live_title=lambda: (
                    f"Catalog {number}" if window.state.hide_names else catalog_title(folder)
                ),
            )

        window.commands.add(
            Command(
                "file.new",
                "New catalog…",
                lambda: dialogs.choose_folder(
                    window, "Choose a folder for the new catalog", self._create
                ),
                "File",
                20,
            ),
            Command(
                "file.open",
                "Open a catalog…",
                lambda: dialogs.choose_folder(window, "Open a catalog", self._open),
                "File",
                20,
                "Ctrl+O",
            ),
            *(reopener(number, folder) for number, folder in enumerate(recent, 1)),
        )

    def _add_backup_commands(self) -> None:
        menu = "File/Backups"
        self._window.commands.add(
            Command("backup.now", "Back up now", self._back_up, menu, 30),
            Command(
                "backup.folder", "Choose the backup folder…", self._choose_backup_folder, menu, 30
            ),
            Command("backup.restore", "Restore a backup…", self._choose_backup, menu, 30),
        )

    def _open(self, folder: Path) -> None:
        if (folder / FILE_NAME).exists():
            self._window.catalog_wanted.emit(folder)
        else:
            text = "To add a folder of images to this catalog, use Import instead."
            dialogs.tell(self._window, "There is no catalog in that folder", text)

    def _create(self, folder: Path) -> None:
        self._window.tasks.query(
            lambda: _unused(folder / "Slidekin catalog") if any(folder.iterdir()) else folder,
            self._window.catalog_wanted.emit,
        )

    def _back_up(self) -> None:
        self._window.tasks.job(
            "Backing up", lambda _: backups.back_up(self._library), self._backed_up, lane="backups"
        )

    def _choose_backup_folder(self) -> None:
        def use(folder: Path) -> None:
            self._window.tasks.job(
                "Backing up",
                lambda _: backups.set_folder(self._library, folder),
                self._backed_up,
                lane="backups",
            )

        dialogs.choose_folder(
            self._window, "Choose a folder for backups, ideally on another drive", use
        )

    def _backed_up(self, backup: Path) -> None:
        self._window.banners.withdraw("backup")
        self._window.status.say(
            "Backed up." if self._window.state.hide_names else f"Backed up to {backup}"
        )

    def _choose_backup(self) -> None:
        window, library = self._window, self._library

        def browse() -> None:
            dialogs.choose_file(window, "Restore a backup", BACKUP_KINDS, self._offer_restore)

        def offer(kept: list[backups.Backup]) -> None:
            dialogs.ask_choice(
                window,
                "Which backup?",
                "Continue",
                lambda place: self._offer_restore(kept[place].path) if kept[place:] else browse(),
                [*map(when, kept), "Another file…"],
                "It holds your tags, regions, cases, notes and albums as they were then.",
            )

        window.tasks.query(
            lambda: backups.kept(library.folder, backups.folder(library)),
            lambda kept: offer(kept) if kept else browse(),
            pool="backups",
        )

    def _offer_restore(self, backup: Path) -> None:
        destination = _unused(
            self._library.folder.with_name(f"{self._library.folder.name} restored")
        )

        def restore() -> None:
            self._window.tasks.job(
                "Restoring",
                lambda _: backups.restore(backup, destination),
                lambda _: self._window.catalog_wanted.emit(destination),
                lane="backups",
            )

        text = (
            f"It opens as a new catalog, “{destination.name}”. This one stays as it is, under "
            "File ▸ Recent catalogs.\n\nIf the images are somewhere else now, import their folder: "
            "they are recognised, and keep their tags."
        )
        dialogs.ask(self._window, "Restore this backup?", text, {"Restore": restore})


def _unused(folder: Path) -> Path:
    numbered = (folder.with_name(f"{folder.name} {number}") for number in count(2))
    return next(path for path in chain([folder], numbered) if not path.exists())
