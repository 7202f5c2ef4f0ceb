"""Suggested tags. The evidence leads, as a bare percentage would read as a diagnosis."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from desktop_app.catalog.tags import Tag
from desktop_app.errors import SlidekinError
from desktop_app.library import outlining, suggesting, tagging
from desktop_app.library.describing import Example
from desktop_app.library.pictures import Spot
from desktop_app.library.suggesting import Suggestion
from desktop_app.ui.commands import Command
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.tags.pane import TagsPane
from desktop_app.ui.thumb import Thumb
from desktop_app.ui.widgets.plain import (
    STRETCH,
    ElidedLabel,
    column,
    frame,
    icon_button,
    label,
    refill,
    row,
    tooltip,
)
from desktop_app.ui.window import Window
from desktop_app.wording import counted

_EVIDENCE_SHOWN, _EVIDENCE_SIDE = 3, 34
_UNMEASURED = "Too few tags to say how sure"


def evidence_text(suggestion: Suggestion) -> str:
    if not suggestion.evidence:
        return "Like no tagged image in particular"
    noun = "tagged region" if all(spot.rect for spot in suggestion.evidence) else "tagged image"
    cases = f" from {counted(suggestion.cases, 'case')}" if suggestion.cases else ""
    return f"Like {counted(len(suggestion.evidence), noun)}{cases}"


def hit_rate_text(chance: float) -> str:
    """Never ten in ten: no test on a catalog can promise that."""
    if chance >= 0.95:
        return "Right over 9 times in 10"
    return f"Right about {counted(max(round(10 * chance), 1), 'time')} in 10"


class SuggestionCard(QWidget):
    def __init__(self, window: Window, suggestion: Suggestion, answer: Callable[..., None]) -> None:
        super().__init__()
        self.tag = tag = suggestion.tag
        self.accept = icon_button("check", f"Accept {tag.name}", partial(answer, tag, True))
        self.reject = icon_button("close", f"Reject {tag.name}", partial(answer, tag, False))
        self.evidence = ElidedLabel(evidence_text(suggestion), "small")
        rate = hit_rate_text(suggestion.chance) if suggestion.measured else _UNMEASURED
        self.hit_rate = ElidedLabel(rate, "small muted")
        self.hit_rate.setToolTip(
            tooltip("How often suggestions this strong were right, tested on your own tags.")
        )
        self.thumbs = [
            Thumb(
                window.tiles,
                spot,
                _EVIDENCE_SIDE,
                "Open this tagged image",
                partial(window.state.open, spot, suggestion.evidence),
            )
            for spot in suggestion.evidence[:_EVIDENCE_SHOWN]
        ]
        name = ElidedLabel(readable(tag.path), "heading")
        top = row(name, self.accept, self.reject, spacing=0)
        top.setStretch(0, 1)
        reasons = column(self.evidence, self.hit_rate, spacing=0)
        bottom = row(*self.thumbs, 5, reasons, spacing=3)
        bottom.setStretchFactor(reasons, 1)
        self.setLayout(column(frame("card", column(top, bottom, margins=(9, 2, 3, 8), spacing=1))))


class Suggestions(QObject):
    def __init__(self, window: Window, pane: TagsPane) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self.cards: list[SuggestionCard] = []
        self.hint = label(role="muted", wrap=True)
        self._heading = label("Suggested", "heading")
        self._list = column(spacing=6)
        self._example: Example | None = None
        self._shown: list[Suggestion] = []
        # Answered here, though the library may not have said so yet.
        self._answered: set[int] = set()
        self._answerable = self._waiting = False
        self._reader = Reloader(window.tasks, self._plan, self._show, self._fail, pool="searches")
        self._keys = label("Y accepts · X rejects", "small muted")
        pane.suggested.addLayout(row(self._heading, STRETCH, self._keys))
        pane.suggested.addWidget(self.hint)
        pane.suggested.addLayout(self._list)
        window.commands.add(
            Command(
                "tags.accept",
                "Accept the first suggestion",
                lambda: self._answer_first(True),
                "Tags",
                20,
                "Y",
                enabled=lambda: self._answerable and pane.isVisible(),
            ),
            Command(
                "tags.reject",
                "Reject the first suggestion",
                lambda: self._answer_first(False),
                "Tags",
                20,
                "X",
                enabled=lambda: self._answerable and pane.isVisible(),
            ),
        )
        state = self._state
        state.selection_changed.connect(self._follow_subject)
        state.query_changed.connect(self._follow_subject)
        state.edited.connect(self._follow_edit)
        state.learned.connect(self._reader.soon)
        self._reader.slow.connect(self._admit_waiting)
        self._show([])

    def _subject(self) -> Example | None:
        state = self._state
        if len(state.selection):
            return state.current if len(state.selection) == 1 else None
        examples = state.query.examples
        return examples[0] if len(examples) == 1 and not isinstance(examples[0], Spot) else None

    def _follow_subject(self) -> None:
        if (subject := self._subject()) != self._example:
            self._example, self._waiting = subject, True
            self._answered.clear()
            self._set_answerable(False)
            self._reader.now()
            if subject is None:
                self._show([])

    def _admit_waiting(self) -> None:
        if self._waiting:
            self._show([])
            self.hint.setText("Looking…")

    def _follow_edit(self) -> None:
        self._answered.clear()
        self._reader.now()

    def _plan(self) -> Callable[[], list[Suggestion]] | None:
        library, example = self._window.library, self._example
        return partial(suggesting.suggest, library, example) if example else None

    def _show(self, suggestions: list[Suggestion]) -> None:
        suggestions = [each for each in suggestions if each.tag.id not in self._answered]
        self._waiting = False
        if suggestions != self._shown:
            self._shown = suggestions
            self.cards = [SuggestionCard(self._window, each, self._answer) for each in suggestions]
            refill(self._list, self.cards)
        self._heading.setVisible(self._example is not None)
        self.hint.setVisible(self._example is not None and not suggestions)
        self.hint.setText(self._why_none())
        self._set_answerable(bool(suggestions) and isinstance(self._example, Spot))
        self._keys.setVisible(self._answerable)

    def _why_none(self) -> str:
        current = self._state.current
        item = self._window.previews.item(current.item) if current else None
        if not self._state.vocabulary:
            return "Tag a few images of each kind, and Slidekin will suggest tags for the rest."
        if item and not item.width:
            return "Suggestions come once the images are indexed."
        return f"No {'other ' if item and item.tags else ''}tag fits well enough to suggest."

    def _fail(self, error: Exception) -> None:
        self._show([])
        # The Similar pane gives the reason.
        self._heading.hide()
        self.hint.hide()
        if not isinstance(error, SlidekinError):
            self._window.tasks.fail(error)

    def _set_answerable(self, answerable: bool) -> None:
        self._answerable = answerable
        for card in self.cards:
            card.accept.setEnabled(answerable)
            card.reject.setEnabled(answerable and len(self._state.targets()) > 0)
        self._window.commands.refresh()

    def _answer_first(self, accepted: bool) -> None:
        self._answer(self.cards[0].tag, accepted)

    def _answer(self, tag: Tag, accepted: bool) -> None:
        window, current, targets = self._window, self._state.current, self._state.targets()
        if len(targets):
            window.edit(tagging.accept if accepted else tagging.reject, targets[0], tag.id)
        elif accepted and current and current.rect:
            window.edit(outlining.draw, current.item, current.rect.corners, tag.path)
        else:
            return
        self._answered.add(tag.id)
        window.page.setFocus()
        self._show(self._shown)
