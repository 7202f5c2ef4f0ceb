"""A catalog that will not open, for a user who has no terminal to be told in."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from desktop_app.catalog.sqlite_file import Damaged
from desktop_app.errors import SlidekinError
from desktop_app.library import backups
from desktop_app.ui.upkeep.catalogs import BACKUP_KINDS, when
from desktop_app.ui.widgets import dialogs


def recover(catalog: Path, error: SlidekinError) -> bool:
    """Says what is wrong, and returns whether a backup has been restored."""
    if not isinstance(error, Damaged):
        dialogs.tell(None, "Slidekin cannot open its catalog", str(error)).exec()
        return False
    kept = backups.kept(catalog, catalog / "backups")
    while backup := _choose(kept[0] if kept else None):
        try:
            backups.restore(backup, catalog)
        except (SlidekinError, OSError) as failure:
            dialogs.tell(None, "That backup could not be restored", str(failure)).exec()
            kept = [other for other in kept if other.path != backup]
        else:
            return True
    return False


def _choose(latest: backups.Backup | None) -> Path | None:
    chosen: list[Path] = []

    def browse() -> None:
        if path := QFileDialog.getOpenFileName(
            None, "Restore a backup", str(Path.home()), BACKUP_KINDS
        )[0]:
            chosen.append(Path(path))

    text = "Your images are unharmed, and a backup brings back your tags. "
    answers: dialogs.Answers = {"Choose a backup…": browse}
    if latest:
        text += f"The latest beside the catalog is from {when(latest)}. "
        answers = {"Restore it": partial(chosen.append, latest.path), **answers}
    text += "If you chose a backup folder, look there. The damaged file is kept."
    dialogs.ask(None, "Your catalog is damaged", text, answers, dismiss="Quit").exec()
    return chosen[0] if chosen else None
