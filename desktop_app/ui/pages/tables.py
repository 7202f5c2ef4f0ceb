"""Tags and cases in from a table, and out to one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject

from desktop_app.errors import SlidekinError
from desktop_app.library import table_format, tables
from desktop_app.library.library import Library
from desktop_app.library.outcome import Outcome
from desktop_app.library.table_format import Columns, Table
from desktop_app.ui.commands import Command
from desktop_app.ui.pages.column_picker import ColumnPicker
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window
from desktop_app.wording import counted

_SUFFIXES = (".csv", ".tsv", ".txt")


def import_table(library: Library, table: Table, columns: Columns) -> Outcome:
    return tables.import_entries(library, table.path, table_format.entries(table, columns))


def read_with_columns(path: Path) -> tuple[Table, Columns]:
    table = table_format.read_table(path)
    return table, table_format.likely_columns(table)


class Tables(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        kinds = f"Tables ({' '.join('*' + suffix for suffix in _SUFFIXES)})"
        choose = partial(dialogs.choose_file, window, "Import tags", kinds, self._read)
        name = partial(
            dialogs.choose_destination,
            window,
            "Export tags",
            "CSV (*.csv)",
            "tags.csv",
            self._export,
        )
        window.commands.add(
            Command("file.import_table", "Import tags from a table…", choose, "File", 30),
            Command("file.export_table", "Export tags as CSV…", name, "File", 30),
        )
        window.dropped.connect(self._take_drop)

    def _take_drop(self, data: QMimeData) -> None:
        for url in data.urls():
            if url.isLocalFile() and (path := Path(url.toLocalFile())).suffix.lower() in _SUFFIXES:
                self._read(path)

    def _read(self, path: Path) -> None:
        def ask(found: tuple[Table, Columns]) -> None:
            table, columns = found
            ColumnPicker(window, table, columns, partial(self._import, table)).open()

        window = self._window
        window.tasks.job("Reading the table", lambda _: read_with_columns(path), ask)

    def _import(self, table: Table, columns: Columns) -> None:
        self._window.status.say("Importing the table…")
        self._window.edit(import_table, table, columns, done=self._report)

    def _report(self, outcome: Outcome) -> None:
        window, applied = self._window, f"Applied {counted(outcome.done, 'row')}."
        window.status.say(applied + " Ctrl+Z undoes it." * bool(outcome.change))
        if not outcome.problems:
            return
        heading = f"{applied} {len(outcome.problems):,} could not be applied."
        listing = partial(dialogs.tell_problems, window, heading, outcome.problems)
        if window.state.hide_names:
            dialogs.ask(window, heading, "The list holds names.", {"Show it": listing}, "Close")
        else:
            listing()

    def _export(self, path: Path) -> None:
        def write() -> int:
            # A slip of the hand must not put a table in place of an image.
            if path.suffix.lower() != ".csv":
                raise SlidekinError("Choose a name that ends in .csv.")
            return tables.export(window.library, path)

        window = self._window
        window.tasks.job(
            "Exporting tags",
            lambda _: write(),
            lambda rows: window.status.say(f"Exported {counted(rows, 'row')}."),
        )
