"""The preview before an import: the case, tags from folder names, and a table of tags."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QBoxLayout, QListWidget, QListWidgetItem, QWidget

from desktop_app.catalog.text import natural, tidy
from desktop_app.errors import SlidekinError
from desktop_app.library import naming, table_format
from desktop_app.library.naming import Rules
from desktop_app.library.table_format import Entry
from desktop_app.ui.intake.case_picker import CasePicker
from desktop_app.ui.tasks import Tasks
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.plain import STRETCH, button, column, frame, label, link, row
from desktop_app.wording import counted

_FOLDERS_OFFERED = 500
_NAME = Qt.ItemDataRole.UserRole


class Table(NamedTuple):
    path: Path
    entries: list[Entry]


def typical(files: list[str]) -> str:
    """A path of the commonest depth."""
    depth = mode(path.count("/") for path in files[:: len(files) // 1000 + 1])
    return next(path for path in files if path.count("/") == depth)


def describe_cases(folders: list[str], files: list[str], pattern: str | None) -> str:
    if pattern is None:
        return "None chosen. Cases can also be set later."
    by_folder = pattern == naming.OWN_FOLDER
    cases = Counter(map(tidy, folders) if by_folder else map(Rules(pattern).case_of, files))
    without = cases.pop("", 0)
    names = sorted(cases, key=natural)
    text = f"{counted(len(cases), 'case')}: {', '.join(names[:3])}{'…' if names[3:] else '.'}"
    return text + (f" No case for {counted(without, 'image')}." if without else "")


def read_table(path: Path) -> Table:
    table = table_format.read_table(path)
    return Table(path, table_format.entries(table, table_format.usual_columns(table)))


class ImportPreview(dialogs.Dialog):
    def __init__(
        self,
        parent: QWidget,
        tasks: Tasks,
        sources: list[Path],
        folders: list[str],
        files: list[str],
        start: Callable[[Rules | None, Table | None], object],
    ) -> None:
        """`folders` names each source, or for a file the folder that holds it."""
        self._tasks, self._sources, self._folders, self._files = tasks, sources, folders, files
        self._table: Table | None = None
        self.picker = CasePicker(typical(files), folders[0])
        self.cases = label(role="muted", wrap=True)
        self.folder_tags = QListWidget()
        self.folder_tags.setAccessibleName("Folder names to use as tags")
        self.folder_tags.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.table_note = label(
            "Optional: a CSV file with the columns path, tags and case.", "muted", wrap=True
        )
        self.table_button = button("Choose…", self._choose_table)
        self._tags_part = frame("", self._tags_layout())
        where = f" from “{tidy(sources[0].name)}”" if len(sources) == 1 else ""
        table_row = row(
            column(label("Tags and cases from a table", "heading"), self.table_note, spacing=2),
            self.table_button,
        )
        table_row.setStretch(0, 1)
        super().__init__(
            parent,
            f"Import {counted(len(files), 'image')}{where}",
            label("The files stay where they are, and are never changed.", "muted"),
            frame("rule"),
            label("Which part names the case?", "heading"),
            label(
                "This is one of the files. Click the folder, or the parts of its name, that tell "
                "the patient or specimen.",
                wrap=True,
            ),
            self.picker,
            self.cases,
            self._tags_part,
            frame("rule"),
            table_row,
            answers={"Import": lambda: start(self._rules(), self._table)},
        )
        self.heading.setProperty("role", "title")
        self.setMinimumWidth(640)
        self.picker.changed.connect(self._follow_case)
        self.finished.connect(self._drop_questions)
        self._show(self._consequences(None, files[:2000]))
        self._follow_case()

    def use_table(self, path: Path) -> None:
        def accept(table: Table) -> None:
            self._table = table
            self._note_table(f"{tidy(path.name)}: {counted(len(table.entries), 'row')}", "muted")

        def refuse(error: Exception) -> None:
            self._table = None
            if isinstance(error, SlidekinError):
                self._note_table(str(error), "warning")
            else:
                self._tasks.fail(error)

        self._tasks.query(partial(read_table, path), accept, refuse, key="import table")

    def _tags_layout(self) -> QBoxLayout:
        heading = row(
            label("Tags from folder names", "heading"),
            STRETCH,
            link("All", partial(self._tick_all, Qt.CheckState.Checked)),
            link("None", partial(self._tick_all, Qt.CheckState.Unchecked)),
        )
        advice = label(
            "Tick only those that say what the images show. A folder may bear a patient's name.",
            wrap=True,
        )
        return column(frame("rule"), heading, advice, self.folder_tags, spacing=8)

    def _rows(self) -> list[QListWidgetItem]:
        return [self.folder_tags.item(row) for row in range(self.folder_tags.count())]

    def _ticked(self) -> frozenset[str]:
        ticked = Qt.CheckState.Checked
        return frozenset(row.data(_NAME) for row in self._rows() if row.checkState() == ticked)

    def _tick_all(self, state: Qt.CheckState) -> None:
        for each in self._rows():
            each.setCheckState(state)

    def _rules(self) -> Rules | None:
        """None where nothing was chosen, so that a folder imported before keeps its rules."""
        rules = Rules(self.picker.pattern, self._ticked() or False)
        return None if rules == Rules() else rules

    def _consequences(self, pattern: str | None, files: list[str]) -> tuple[str, dict[str, int]]:
        return describe_cases(self._folders, files, pattern), naming.possible_tags(files, pattern)

    def _follow_case(self) -> None:
        work = partial(self._consequences, self.picker.pattern, self._files)
        self._tasks.query(work, self._show, key="import case")

    def _show(self, consequences: tuple[str, dict[str, int]]) -> None:
        (cases, folders), ticked = consequences, self._ticked()
        self.cases.setText(cases)
        self.folder_tags.clear()
        for name, count in Counter(folders).most_common(_FOLDERS_OFFERED):
            line = QListWidgetItem(f"{name}  ({count:,})", self.folder_tags)
            line.setData(_NAME, name)
            line.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
        self.folder_tags.setFixedHeight(
            min(len(folders), 5) * self.folder_tags.sizeHintForRow(0) + 8 if folders else 0
        )
        self._tags_part.setVisible(bool(folders))
        QTimer.singleShot(0, self, self.fit_height)  # Once the inner layouts have followed.

    def _choose_table(self) -> None:
        kinds = "Tables (*.csv *.tsv *.txt)"
        dialogs.choose_file(
            self, "Choose a table of tags", kinds, self.use_table, self._sources[0].parent
        )

    def _note_table(self, text: str, role: str) -> None:
        self.table_note.setText(text)
        self.table_note.setProperty("role", role)
        self.style().polish(self.table_note)

    def _drop_questions(self) -> None:
        self._tasks.discard("import case")
        self._tasks.discard("import table")
