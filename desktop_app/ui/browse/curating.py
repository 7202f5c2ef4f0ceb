"""Commands on the selected items and the folder shown: cases, privacy, removal, and undo."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.catalog.items import Item
from desktop_app.library import curating
from desktop_app.ui.browse.browser import Browser
from desktop_app.ui.commands import Command
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window
from desktop_app.wording import counted


class Curating(QObject):
    def __init__(self, window: Window, browser: Browser) -> None:
        super().__init__(window)
        self._window, self._state, self._browser = window, window.state, browser
        self._add_history()
        self._add_item_commands()
        self._add_folder_commands()

    def _add_history(self) -> None:
        catalog = self._window.library.catalog

        def step(verb: str, label: str | None, operation: Callable[[], object]) -> None:
            self._window.edit(lambda _: operation())
            if label:
                self._window.status.say(f"{verb}: {label.lower()}")

        self._window.commands.add(
            Command(
                "edit.undo",
                "Undo",
                lambda: step("Undone", catalog.undo_label, catalog.undo),
                "Edit",
                10,
                "Ctrl+Z",
                enabled=lambda: catalog.undo_label is not None,
                live_title=lambda: f"Undo {(catalog.undo_label or '').lower()}",
            ),
            Command(
                "edit.redo",
                "Redo",
                lambda: step("Redone", catalog.redo_label, catalog.redo),
                "Edit",
                10,
                "Ctrl+Shift+Z | Ctrl+Y",
                enabled=lambda: catalog.redo_label is not None,
                live_title=lambda: f"Redo {(catalog.redo_label or '').lower()}",
            ),
        )

    def _add_item_commands(self) -> None:
        state, on_items = self._state, ("item",)

        def selected() -> bool:
            return len(state.selection) > 0

        def removed() -> bool:
            return state.filter.shelf is Shelf.REMOVED

        self._window.commands.add(
            Command(
                "edit.case",
                "Set case…",
                self._ask_case,
                "Edit",
                30,
                "Ctrl+K",
                "account-outline",
                enabled=selected,
                contexts=on_items,
            ),
            Command(
                "view.case",
                "Show the whole case",
                self._show_case,
                "View",
                20,
                enabled=lambda: bool((item := self._current()) and item.case),
                contexts=on_items,
            ),
            Command(
                "edit.private",
                "Private",
                self._toggle_private,
                "Edit",
                30,
                enabled=selected,
                checked=self._is_private,
                contexts=on_items,
            ),
            Command(
                "file.reveal",
                "Show in the file manager",
                self._reveal_item,
                "File",
                40,
                enabled=selected,
                contexts=on_items,
            ),
            Command(
                "file.copy_path",
                "Copy the file's path",
                self._copy_path,
                "File",
                40,
                enabled=selected,
                contexts=on_items,
            ),
            Command(
                "edit.remove",
                "Remove from the catalog",
                self._remove,
                "Edit",
                60,
                "Del",
                # In an album, Del means out of the album.
                enabled=lambda: selected() and not removed() and state.filter.album is None,
                contexts=on_items,
                within=self._browser.grid,
            ),
            Command(
                "edit.restore",
                "Restore to the catalog",
                self._restore,
                "Edit",
                60,
                enabled=lambda: selected() and removed(),
                contexts=on_items,
            ),
        )
        # Whether the current item is private or has a case is known once it has been read.
        self._window.previews.items_read.connect(self._window.commands.refresh)

    def _add_folder_commands(self) -> None:
        state = self._state
        self._window.commands.add(
            Command(
                "folder.reveal",
                "Show in the file manager",
                lambda: reveal(state.filter.folder),
                contexts=("folder",),
            ),
            Command(
                "folder.remove",
                "Remove this folder from the catalog",
                self._remove_folder,
                "Edit",
                60,
                enabled=lambda: state.filter.folder is not None,
                contexts=("folder",),
            ),
        )

    def _current(self) -> Item | None:
        current = self._state.current
        return self._window.previews.item(current.item) if current else None

    def _is_private(self) -> bool:
        return bool((item := self._current()) and item.private)

    def _toggle_private(self) -> None:
        self._window.edit(curating.set_private, self._state.selection, not self._is_private())

    def _ask_case(self) -> None:
        state, ids, item = self._state, self._state.selection, self._current()
        cases = [] if state.hide_names or not state.summary else state.summary.cases
        dialogs.ask_text(
            self._window,
            f"Case of {counted(len(ids), 'image')}",
            "Set case",
            lambda text: self._window.edit(curating.set_case, ids, text),
            text=item.case if item and item.case and not state.hide_names else "",
            hint="One case is one patient or specimen. Leave it blank for none.",
            choices=[case.name for case in cases],
        )

    def _show_case(self) -> None:
        if item := self._current():
            self._state.set_filter(Filter(case=item.case_id, order=self._state.filter.order))

    def _reveal_item(self) -> None:
        if item := self._current():
            reveal(item.path.parent)

    def _copy_path(self) -> None:
        if item := self._current():
            QApplication.clipboard().setText(str(item.path))

    def _remove(self) -> None:
        ids = self._state.selection
        self._browser.step_past_selection()
        self._window.edit(curating.remove, ids)
        self._window.status.say(
            f"{counted(len(ids), 'image')} moved to Removed. No file was touched. Ctrl+Z undoes it."
        )

    def _restore(self) -> None:
        ids = self._state.selection
        self._browser.step_past_selection()
        self._window.edit(curating.restore, ids)

    def _remove_folder(self) -> None:
        self._window.edit(curating.remove_folder, self._state.filter.folder)
        self._browser.grid.clearSelection()
        self._browser.show(Filter())
        self._window.status.say("Its images are in Removed. No file was touched. Ctrl+Z undoes it.")


def reveal(folder: Path | None) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))
