"""The first rows of a table, with a choice above each column of what it holds."""

from collections.abc import Callable

from PySide6.QtWidgets import QAbstractItemView, QComboBox, QTableWidget, QTableWidgetItem

from desktop_app.library.table_format import Columns, Table
from desktop_app.ui.widgets.dialogs import Dialog
from desktop_app.ui.widgets.plain import label
from desktop_app.ui.window import Window
from desktop_app.wording import counted

IGNORED, FILE, TAGS, CASE = ROLES = ("Leave out", "File", "Tags", "Case")
_ROWS_SHOWN, _COLUMNS_SHOWN = 6, 300
_NARROWEST, _WIDEST = 120, 300


class ColumnPicker(Dialog):
    def __init__(
        self, window: Window, table: Table, usual: Columns, chosen: Callable[[Columns], object]
    ) -> None:
        header, rows = table.header[:_COLUMNS_SHOWN], table.rows[:_ROWS_SHOWN]
        grid, meaning = QTableWidget(len(rows) + 1, len(header)), label(role="muted", wrap=True)
        heading = f"What does each column hold? ({counted(len(table.rows), 'row')})"
        answers = {"Import": lambda: chosen(self.columns)}
        super().__init__(window, heading, grid, meaning, answers=answers)
        self.meaning, self.choices = meaning, [QComboBox() for _ in header]
        grid.setAccessibleName("The table's first rows")
        grid.setHorizontalHeaderLabels([" ".join(title.split()) for title in header])
        grid.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        grid.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        grid.setTabKeyNavigation(False)
        grid.setWordWrap(False)
        grid.verticalHeader().hide()
        grid.horizontalHeader().setStretchLastSection(True)
        grid.setMinimumSize(760, 270)
        roles = dict([(usual.path, FILE), (usual.case, CASE), *((at, TAGS) for at in usual.tags)])
        for place, choice in enumerate(self.choices):
            choice.addItems(ROLES)
            choice.setAccessibleName(header[place])
            choice.setCurrentText(roles.get(place, IGNORED))
            choice.currentTextChanged.connect(lambda _, choice=choice: self._follow(choice))
            grid.setCellWidget(0, place, choice)
            for line, row in enumerate(rows, 1):
                text = "•••" if window.state.hide_names else row.cell(place)
                grid.setItem(line, place, QTableWidgetItem(text))
            width = grid.sizeHintForColumn(place) + 16
            grid.setColumnWidth(place, min(max(width, _NARROWEST), _WIDEST))
        self._explain()

    @property
    def columns(self) -> Columns:
        def holding(role: str) -> list[int]:
            return [p for p, choice in enumerate(self.choices) if choice.currentText() == role]

        path, case = (next(iter(holding(role)), None) for role in (FILE, CASE))
        return Columns(path, tuple(holding(TAGS)), case)

    def _follow(self, changed: QComboBox) -> None:
        """There is one column of files and one of cases at most."""
        for choice in self.choices:
            if choice is not changed and choice.currentText() == changed.currentText() in (
                FILE,
                CASE,
            ):
                choice.setCurrentText(IGNORED)
        self._explain()

    def _explain(self) -> None:
        path, tags, case = self.columns
        gives = " and ".join(["tags"] * bool(tags) + ["case"] * (case is not None))
        if path is not None and gives:
            meaning = f"Each row gives its file its {gives}. Tags that are there already stay."
        elif case is not None and tags:
            meaning = "Each row tags every image of its case. Tags that are there already stay."
        else:
            meaning = ""
        self.buttons["Import"].setEnabled(bool(meaning))
        self.meaning.setText(
            meaning or "Choose the column that names a file or a case, and those that hold tags."
        )
