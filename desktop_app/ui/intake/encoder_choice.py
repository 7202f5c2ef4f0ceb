"""The choice of the model that turns pictures into vectors."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit, QRadioButton

from desktop_app.errors import SlidekinError
from desktop_app.features.cards import Card
from desktop_app.library import encoders
from desktop_app.progress import Report
from desktop_app.ui.commands import Command
from desktop_app.ui.intake.indexer import Indexer
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.plain import button, label, no_mnemonic, row
from desktop_app.ui.window import Window


class EncoderChoice(QObject):
    def __init__(self, window: Window, indexer: Indexer) -> None:
        super().__init__(window)
        self._window, self._indexer = window, indexer
        window.commands.add(
            Command("file.encoder", "Change the image model…", self._read, "File", 30)
        )

    def _read(self) -> None:
        def read() -> tuple[list[Card], str, str]:
            try:
                card = encoders.current(self._window.library)
            except SlidekinError:
                return encoders.built_in(), "", "The model in use until now cannot be found."
            return encoders.built_in(), card.name, f"Now: {card.title}, on {encoders.device(card)}."

        self._window.tasks.query(read, lambda found: self._ask(*found))

    def _ask(self, built_in: list[Card], current: str, about_current: str) -> None:
        choices = {
            card.name: QRadioButton(no_mnemonic(f"{card.title}: {_advice(card)}"))
            for card in sorted(built_in, key=lambda card: card.kind == "dct")
        }
        own = QRadioButton("Your own: a Hugging Face id, a model folder or an ONNX file")
        name = QLineEdit("" if current in choices else current)
        name.setAccessibleName("Your own model")
        name.setPlaceholderText("google/vit-base-patch16-224")
        name.textChanged.connect(lambda: own.setChecked(True))

        def browse() -> None:
            dialogs.choose_folder(
                dialog, "Choose a model folder", lambda path: name.setText(str(path))
            )

        def change() -> None:
            chosen = next(
                (key for key, radio in choices.items() if radio.isChecked()), name.text().strip()
            )
            if chosen and chosen != current:
                self._window.tasks.job(
                    "Looking up the model", partial(_look_up, chosen), self._change, lane="previews"
                )

        dialog = dialogs.Dialog(
            self._window,
            "Which model should compare the images?",
            *choices.values(),
            own,
            row(24, name, button("Folder…", browse)),
            label(
                f"{about_current} After a change every image is indexed again "
                "in the background. All your tags are kept.",
                "muted",
                wrap=True,
            ),
            answers={"Change": change},
        )
        choices.get(current, own).setChecked(True)
        dialog.open()

    def _change(self, found: tuple[Card, bool]) -> None:
        self._indexer.change_encoder(*found)


def _look_up(name: str, report: Report) -> tuple[Card, bool]:
    card = encoders.named(name)
    return card, encoders.needs_download(card)


def _advice(card: Card) -> str:
    return "no download, weaker results" if card.kind == "dct" else "recommended"
