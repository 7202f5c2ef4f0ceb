"""The queue of tags that the other tagged images speak against."""

from collections.abc import Callable
from functools import partial

from desktop_app.catalog.changes import TEACHES, Change
from desktop_app.library import checking, tagging
from desktop_app.library.checking import Doubted
from desktop_app.progress import Report
from desktop_app.ui.pages.board import Board, shape_of
from desktop_app.ui.pages.page import Page
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.widgets.plain import STRETCH, row
from desktop_app.ui.window import Window
from desktop_app.wording import counted

_TILE_WIDTH = 180
_SHAPE_SAMPLE = 50


class DoubtsPage(Page):
    def __init__(self, window: Window) -> None:
        self.board = board = Board(window, "Doubted tags", _TILE_WIDTH, caption_lines=2)
        super().__init__(window, "Doubted tags", "tag-search-outline", board)
        # As it was worked out, so that undo can bring a doubt back. None while it is being.
        self._found: list[Doubted] | None = None
        self._skipped: set[Doubted] = set()
        self.queue: list[Doubted] = []
        self._reader = Reloader(window.tasks, self._plan, self._show)
        hints = (
            self.add_key("Y", "Keep the tag, and doubt it no more", "Keep the tag", self._keep),
            self.add_key("X", "Take the tag off", "Take it off", self._reject),
            self.add_key("R", "Replace it with the likelier tag", "Replace it", self._replace),
            self.add_key("S", "Skip it for now", "Skip", self._skip),
            self.add_key("Space", "Look closer (or click it)", "Look closer", board.look),
            STRETCH,
            self.add_key(
                "Return | Enter", "Keep every tag shown", "Keep all these", self._keep_page
            ),
        )
        self.keys.addLayout(row(*hints, spacing=2))
        board.clicked.connect(board.look)
        board.resized.connect(self._refit)
        self._state.changed.connect(self._follow_change)
        self._state.vocabulary_changed.connect(self._reader.soon)

    def begin(self) -> None:
        def find(report: Report) -> tuple[list[Doubted], float]:
            found = checking.doubts(self._library, report)
            return found, shape_of(self._library, [each.spot for each in found[:_SHAPE_SAMPLE]])

        def take(result: tuple[list[Doubted], float]) -> None:
            (self._found, self.board.aspect), self.board.position = result, 0
            self._show(self._found)

        self._found, self._skipped = None, set()
        self._reader.now()
        self.work_out("Checking tags", find, take)

    def _plan(self) -> Callable[[], list[Doubted]] | None:
        found = self._found if self.in_use else None
        return partial(checking.open_doubts, self._library, found) if found else None

    def _refit(self) -> None:
        if self.is_filled:
            self._show(self.queue)

    def _follow_change(self, change: Change) -> None:
        if change & TEACHES:
            self._reader.now()

    def _show(self, queue: list[Doubted]) -> None:
        known = self._state.vocabulary
        self.queue = [each for each in queue if each.tag in known and each not in self._skipped]
        if not self.queue:
            self.explain(
                "No more doubts" if self._found else "No tag is in doubt",
                "A tag is doubted when the other tagged images speak against it.",
            )
            return
        self.show_body()
        self.note.setText(
            f"{counted(len(self.queue), 'tag')} unlike the others of their kind, most doubted "
            "first. Point at one and press a key."
        )
        shown = self.queue[: self.board.capacity]
        self.board.captions = [
            (
                f"Tagged {known[each.tag].name}",
                f"More like {known[each.rather].name}" if each.rather in known else "",
            )
            for each in shown
        ]
        self.board.show_spots([each.spot for each in shown], afresh=False)

    def _answer(
        self, answered: list[Doubted], operation: Callable[..., Change], *arguments: object
    ) -> None:
        if answered and all(self.board.is_seen(each.spot) for each in answered):
            self._window.tasks.discard(self._reader)
            self._window.edit(operation, *arguments)
            self._show([each for each in self.queue if each not in answered])

    def _keep(self) -> None:
        doubted = self.queue[self.board.position]
        self._answer([doubted], checking.keep_tags, [doubted])

    def _reject(self) -> None:
        doubted = self.queue[self.board.position]
        self._answer([doubted], tagging.reject, doubted.target, doubted.tag)

    def _keep_page(self) -> None:
        shown = self.queue[: len(self.board.spots)]
        seen = [each for each in shown if self.board.is_seen(each.spot)]
        self._answer(seen, checking.keep_tags, seen)

    def _replace(self) -> None:
        one = self.queue[self.board.position]
        if one.rather in self._state.vocabulary:
            self._answer([one], checking.replace_tag, one.target, one.tag, one.rather)
        else:
            self._window.status.say("No other tag fits better. Press Space to tag it yourself.")

    def _skip(self) -> None:
        self._skipped.add(self.queue[self.board.position])
        self._show(self.queue)
