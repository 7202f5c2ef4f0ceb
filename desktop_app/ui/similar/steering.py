"""Making and changing the query: examples from anywhere, more and less, back and forward."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from desktop_app.imaging.opening import open_picture, picture_of
from desktop_app.imaging.thumbnails import THUMBNAIL_SIDE
from desktop_app.library.describing import Example, Outside, Pasted
from desktop_app.library.finding import Query
from desktop_app.library.pictures import Spot
from desktop_app.ui.commands import Command
from desktop_app.ui.pixels import pixels_of, to_qimage
from desktop_app.ui.similar.pane import EXAMPLE_SIDE, SimilarPane
from desktop_app.ui.thumb import Thumb
from desktop_app.ui.widgets.plain import label, link, refill
from desktop_app.ui.window import Window

MAX_EXAMPLES = 50
_HISTORY = 200
_MARKS_SHOWN = 3


def _small(example: Outside | Pasted) -> QImage:
    with (
        picture_of(example.pixels)
        if isinstance(example, Pasted)
        else open_picture(example.path) as picture
    ):
        return to_qimage(picture.overview(THUMBNAIL_SIDE))


class Steering(QObject):
    def __init__(self, window: Window, pane: SimilarPane) -> None:
        super().__init__(window)
        self._window, self._state, self._pane = window, window.state, pane
        self._history: list[Query] = []
        self._place = -1
        self._add_commands()
        pane.results.steered.connect(self.mark)
        pane.results.menu_wanted.connect(partial(window.commands.pop_up, "result"))
        self._state.query_changed.connect(self._follow_query)
        self._follow_query()

    def find_outside(self, paths: list[Path]) -> None:
        self._find_unlisted(*map(Outside, paths[:MAX_EXAMPLES]))

    def find_picture(self, data: QMimeData) -> None:
        image = QImage(data.imageData())
        if image.isNull():
            self._window.status.say("There is no picture on the clipboard.")
        else:
            self._find_unlisted(Pasted(pixels_of(image)))

    def mark(self, spot: Spot | None, more: bool) -> None:
        query = self._state.query
        if spot and spot not in query.more + query.less:
            liked, disliked = ((spot,), ()) if more else ((), (spot,))
            self._state.set_query(
                replace(query, more=query.more + liked, less=query.less + disliked)
            )

    def _add_commands(self) -> None:
        state, results, commands = self._state, self._pane.results, self._window.commands

        def on_result(
            name: str, title: str, run: Callable[[], None], shortcut: str = ""
        ) -> Command:
            return Command(
                f"result.{name}",
                title,
                run,
                "Find",
                30,
                shortcut,
                enabled=lambda: results.current_spot is not None,
                contexts=("result",),
                within=results,
            )

        commands.add(
            Command(
                "find.similar",
                "Find similar to the selection",
                self._find_selection,
                "Find",
                20,
                "Ctrl+L",
                enabled=lambda: state.current is not None,
                contexts=("item",),
            ),
            on_result("find", "Find similar to this result", self._find_result),
            on_result(
                "more", "More like this", lambda: self.mark(results.current_spot, True), "+ | ="
            ),
            on_result(
                "less", "Less like this", lambda: self.mark(results.current_spot, False), "-"
            ),
            Command(
                "find.back",
                "Previous search",
                lambda: self._travel(-1),
                "Find",
                40,
                "Alt+Left",
                "arrow-left",
                enabled=lambda: self._place > 0,
            ),
            Command(
                "find.forward",
                "Next search",
                lambda: self._travel(1),
                "Find",
                40,
                "Alt+Right",
                "arrow-right",
                enabled=lambda: self._place + 1 < len(self._history),
            ),
        )
        results.currentRowChanged.connect(commands.refresh)
        for command in ("find.back", "find.forward"):
            self._pane.history.addWidget(commands.button(command))

    def _find_unlisted(self, *examples: Example) -> None:
        self._window.go_home()
        self._state.select(None)
        self._state.find(*examples)

    def _find_selection(self) -> None:
        state = self._state
        if len(state.selection) > MAX_EXAMPLES:
            self._window.status.say(f"A search takes at most {MAX_EXAMPLES} examples.")
        elif len(state.selection) > 1:
            state.find(*map(Spot, state.selection.tolist()))
        elif state.current:
            state.find(state.current)

    def _find_result(self) -> None:
        if spot := self._pane.results.current_spot:
            self._state.find(spot)
            self._go_to(spot)

    def _go_to(self, spot: Spot) -> None:
        (self._state.open if self._state.opened or spot.rect else self._state.select)(spot)

    def _travel(self, by: int) -> None:
        self._place += by
        query = self._history[self._place]
        self._state.set_query(query)
        match query.examples:
            case [Spot() as spot]:
                self._go_to(spot)
            case [_]:
                self._state.open(None)
                self._state.select(None)

    def _follow_query(self) -> None:
        query = self._state.query
        self._window.tasks.discard(self)
        if query.examples and query not in self._history[self._place : self._place + 1]:
            self._history = [*self._history[: self._place + 1], query][-_HISTORY:]
            self._place = len(self._history) - 1
            self._window.commands.refresh()
        self._pane.title.setText("Similar to" if query.examples else "Similar")
        others = [label(f"+{len(query.examples) - 1}", "muted")] if len(query.examples) > 1 else []
        refill(self._pane.examples, [*map(self._example_thumb, query.examples[:1]), *others])
        self._show_marks(query)

    def _example_thumb(self, example: Example) -> Thumb:
        window = self._window
        if isinstance(example, Spot):
            opener = partial(self._state.open, example)
            return Thumb(window.tiles, example, EXAMPLE_SIDE, "Open the example", opener)
        thumb = Thumb(window.tiles, QImage(), EXAMPLE_SIDE, "The example", lambda: None)
        window.tasks.query(
            partial(_small, example),
            thumb.show_image,
            lambda error: None,  # The search says what is wrong with it.
            key=self,
            pool="thumbnails",
        )
        return thumb

    def _show_marks(self, query: Query) -> None:
        def unmark(*spots: Spot) -> None:
            more, less = (
                tuple(s for s in marks if s not in spots) for marks in (query.more, query.less)
            )
            self._state.set_query(replace(query, more=more, less=less))

        parts: list[QWidget] = []
        for title, spots in (("Like", query.more), ("Unlike", query.less)):
            if spots:
                count = f" {len(spots)}" if len(spots) > _MARKS_SHOWN else ""
                parts.append(label(f" {title}{count} ", "small muted"))
            parts += [
                Thumb(
                    self._window.tiles,
                    spot,
                    EXAMPLE_SIDE,
                    "Take this mark back",
                    partial(unmark, spot),
                )
                for spot in spots[-_MARKS_SHOWN:]
            ]
        self._pane.marks_bar.setVisible(bool(parts))
        clear = partial(unmark, *query.more, *query.less)
        refill(self._pane.marks, [*parts, link("Clear", clear)] if parts else [])
