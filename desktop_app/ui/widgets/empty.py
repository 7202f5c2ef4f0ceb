"""What a pane shows when it has nothing: why, and what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from desktop_app.ui.widgets.plain import STRETCH, column, label, row


class EmptyPane(QFrame):
    def __init__(
        self, title: str = "", text: str = "", *buttons: QWidget, icon: QIcon | None = None
    ) -> None:
        super().__init__()
        self.setProperty("role", "canvas")
        self.title = label(title, "title" if icon else "heading", wrap=True)
        self.text = label(text, "muted", wrap=True)
        picture = QLabel()
        if icon:
            picture.setPixmap(icon.pixmap(88))
        for part in (picture, self.title, self.text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        actions = row(STRETCH, *buttons, STRETCH, spacing=10)
        parts = (STRETCH, picture, self.title, self.text, 12, actions, 30, STRETCH)
        self.setLayout(column(*parts, margins=24, spacing=8))

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)
