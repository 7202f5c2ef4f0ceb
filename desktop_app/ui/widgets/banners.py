"""Strips above the pages for news that waits for the user, each with what can be done about it."""

from PySide6.QtWidgets import QFrame, QWidget

from desktop_app.ui.widgets.dialogs import Answers
from desktop_app.ui.widgets.plain import column, frame, icon_button, label, link, row


class Banners(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, QFrame] = {}
        self._column = column(spacing=1)
        self.setLayout(self._column)

    def post(self, key: str, text: str, answers: Answers) -> None:
        """Replaces the banner with that key."""
        self.withdraw(key)
        links = [link(title, answer) for title, answer in answers.items()]
        close = icon_button("close", "Dismiss", lambda: self.withdraw(key))
        line = row(label(text, wrap=True), *links, close, margins=(14, 5, 6, 5))
        line.setStretch(0, 1)
        self.shown[key] = frame("banner", line)
        self._column.addWidget(self.shown[key])

    def withdraw(self, key: str) -> None:
        if banner := self.shown.pop(key, None):
            banner.hide()
            banner.deleteLater()
