"""Dialogs that call back rather than block, and delete themselves when closed."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QDir, QStandardPaths, Qt, QUrl
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QDialog,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QToolButton,
    QWidget,
)

from desktop_app.ui import theme
from desktop_app.ui.widgets.plain import STRETCH, Part, button, column, label, row

Answers = Mapping[str, Callable[[], object]]

_FILE_DIALOG_ICONS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus-outline",
    "listModeButton": "view-grid-outline",
    "detailModeButton": "view-list-outline",
}


class Dialog(QDialog):
    """A heading, a body, and a button for each answer. The first answer is the default."""

    def __init__(
        self,
        parent: QWidget | None,
        heading: str,
        *body: Part,
        answers: Answers | None = None,
        dismiss: str = "Cancel",
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Slidekin")
        self.setMinimumWidth(460)
        self.heading = label(heading, "heading", wrap=True)
        self.buttons = {
            text: button(text, self._answering(answer), primary=place == 0)
            for place, (text, answer) in enumerate((answers or {}).items())
        }
        self.buttons[dismiss] = button(dismiss, self.reject, primary=not answers)
        buttons = row(STRETCH, *reversed(self.buttons.values()), spacing=8)
        self._column = column(self.heading, *body, 6, buttons, margins=20, spacing=10)
        self.setLayout(self._column)
        next(iter(self.buttons.values())).setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.fit_height()
        super().showEvent(event)

    def fit_height(self) -> None:
        """Qt guesses the height of wrapped text before it knows the width, and never shrinks."""
        self._column.activate()
        if self.hasHeightForWidth():
            self.resize(self.width(), self.heightForWidth(self.width()))

    def _answering(self, answer: Callable[[], object]) -> Callable[[], None]:
        def close_and_answer() -> None:
            self.accept()
            answer()

        return close_and_answer


def tell(parent: QWidget | None, heading: str, text: str = "") -> Dialog:
    return ask(parent, heading, text, {}, dismiss="Close")


def tell_problems(parent: QWidget, heading: str, problems: Sequence[str]) -> Dialog:
    """Lists the files or rows that failed, one a line, where they can be copied."""
    lines = QPlainTextEdit("\n".join(problems), readOnly=True)
    lines.setAccessibleName(heading)
    lines.setMinimumSize(620, 240)
    dialog = Dialog(parent, heading, lines, dismiss="Close")
    dialog.open()
    return dialog


def ask(
    parent: QWidget | None, heading: str, text: str, answers: Answers, dismiss: str = "Cancel"
) -> Dialog:
    body = label(text, wrap=True)
    body.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    dialog = Dialog(parent, heading, body, answers=answers, dismiss=dismiss)
    dialog.open()
    return dialog


def ask_text(
    parent: QWidget,
    heading: str,
    verb: str,
    answered: Callable[[str], object],
    *,
    text: str = "",
    hint: str = "",
    fault: str = "",
    choices: Sequence[str] = (),
) -> Dialog:
    """`fault` is what was wrong with the last answer."""
    field = QLineEdit(text)
    field.setAccessibleName(heading)
    field.selectAll()
    completer = QCompleter(list(choices), field)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    field.setCompleter(completer)
    notes = [label(*note, wrap=True) for note in [(fault, "warning"), (hint, "muted")] if note[0]]
    dialog = Dialog(
        parent, heading, field, *notes, answers={verb: lambda: answered(field.text().strip())}
    )
    field.setFocus()
    dialog.open()
    return dialog


def ask_choice(
    parent: QWidget,
    heading: str,
    verb: str,
    answered: Callable[[int], object],
    choices: Sequence[str],
    hint: str,
) -> Dialog:
    """`answered` gets the position of the choice."""
    box = QComboBox(maxVisibleItems=16)
    box.setAccessibleName(heading)
    box.addItems(list(choices))
    answers = {verb: lambda: answered(box.currentIndex())}
    dialog = Dialog(parent, heading, box, label(hint, "muted", wrap=True), answers=answers)
    box.setFocus()
    dialog.open()
    return dialog


def choose_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, "", chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_file(
    parent: QWidget,
    title: str,
    kinds: str,
    chosen: Callable[[Path], object],
    start: Path | None = None,
) -> None:
    """`kinds` is a Qt name filter, such as "Tables (*.csv)"."""
    dialog = _file_dialog(parent, title, kinds, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    if start:
        dialog.setDirectory(str(start))
    dialog.open()


def choose_destination(
    parent: QWidget, title: str, kinds: str, name: str, chosen: Callable[[Path], object]
) -> None:
    dialog = _file_dialog(parent, title, kinds, chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(
    parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object]
) -> QFileDialog:
    dialog = QFileDialog(parent, title, "", kinds)
    # Started by a double click, the working directory is the program's own folder.
    if dialog.directory().absolutePath() == QDir.currentPath():
        dialog.setDirectory(QDir.home())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _dress(dialog)
    dialog.fileSelected.connect(lambda path: chosen(Path(path)))
    return dialog


def _dress(dialog: QFileDialog) -> None:
    """Qt's own dialog, used where the desktop has none, has black arrows and lists no drives."""
    for name, icon in _FILE_DIALOG_ICONS.items():
        if not (tool := dialog.findChild(QToolButton, name)):
            return
        tool.setIcon(theme.icon(icon, "text"))
    kind, user = QStandardPaths.StandardLocation, Path.home().name
    usual = kind.DesktopLocation, kind.DocumentsLocation, kind.PicturesLocation
    places = [*map(QStandardPaths.writableLocation, usual), "/media", f"/run/media/{user}", "/mnt"]
    urls = [QUrl.fromLocalFile(place) for place in places if QDir(place).exists()]
    dialog.setSidebarUrls(list(dict.fromkeys([*dialog.sidebarUrls(), *urls])))
