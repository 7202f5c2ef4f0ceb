"""Review: a page of pictures that probably show a tag. Mark the wrong ones, accept the rest."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from desktop_app.catalog.changes import TEACHES, Change
from desktop_app.catalog.filters import Shelf
from desktop_app.catalog.tags import Tag, Vocabulary
from desktop_app.library import reviewing
from desktop_app.library.listing import tag_sought
from desktop_app.library.pictures import Spot
from desktop_app.ui.commands import Command
from desktop_app.ui.pages.board import Board, Stamp, shape_of
from desktop_app.ui.pages.key_hint import KeyHint
from desktop_app.ui.pages.page import Page
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.thumb import Thumb
from desktop_app.ui.widgets.flow import Flow
from desktop_app.ui.widgets.plain import STRETCH, QuietChoice, label, refill, row
from desktop_app.ui.window import Window

TILE_WIDTHS = (88, 104, 122, 150, 185, 225, 280)
_ANY_TAG = "The surest tag next"
_EXAMPLE_SIDE = 46
_SETTLING_MS = 150

Mark = reviewing.Answer | Literal["passed"]
_STAMPS: dict[Mark, Stamp] = {
    "accepted": Stamp("check-bold", "#2e7d46", fades=False),
    "rejected": Stamp("close-thick", "#b8402e"),
    "passed": Stamp("help", "#5f6873"),
}


class Turned(NamedTuple):
    page: reviewing.Page
    marks: dict[Spot, Mark]
    tagged: int


def number_keys(vocabulary: Vocabulary) -> dict[int, Tag]:
    """The favourites. If the keys that are left suffice for all other tags, those get them."""
    keys = {tag.favourite: tag for tag in vocabulary.values() if tag.favourite}
    parents = {tag.parent for tag in vocabulary.values()}
    # Oldest first, so that a new tag does not move the keys that the hand has learned.
    tags = map(vocabulary.__getitem__, sorted(vocabulary))
    others = [t for t in tags if not (t.favourite or t.filter_only or t.id in parents)]
    spare = [key for key in range(1, 10) if key not in keys]
    if len(others) <= len(spare):
        keys |= dict(zip(spare, others, strict=False))
    return dict(sorted(keys.items()))


class ReviewPage(Page):
    def __init__(self, window: Window) -> None:
        width = int(str(window.settings.value("layout/review size", TILE_WIDTHS[2])))
        self.board = Board(window, "Pictures to review", width)
        super().__init__(window, "Review", "checkbox-multiple-marked-outline", self.board)
        self.page: reviewing.Page | None = None
        self.marks: dict[Spot, Mark] = {}
        self._chosen: int | None = None
        self._passed: set[Spot] = set()
        self._turned: list[Turned] = []
        self._turning = False
        self._reader = Reloader(window.tasks, self._plan, self._take, self._fail, pool="searches")
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._lay_out()
        self._connect()

    def review(self, tag: int | None) -> None:
        self._chosen = tag
        self._list_tags()
        if self.in_use:
            self.begin()
        self.enter()

    def begin(self) -> None:
        """A page that was left half marked is still there on coming back."""
        if self.marks and self.page and self._chosen in (None, self.page.tag):
            self._check()
            return
        self._passed.clear()
        self._turned.clear()
        self.page, self.marks = None, {}
        self.explain("Looking…")
        self._reader.now()

    def _lay_out(self) -> None:
        self.title.setProperty("role", "title")
        self.choice = QuietChoice("Tag to review", [_ANY_TAG])
        self.choice.setMaxVisibleItems(20)
        self._examples, self._numbers = row(spacing=3), Flow()
        self._examples_label = label(role="muted")
        self.tools.addLayout(row(self._examples_label, self._examples, 10, self.choice))
        key, mark, finish = self.add_key, self._mark, self._finish
        self.accept_rest = key("Return | Enter", "Accept the rest", "", partial(finish, "bulk"))
        self.reject_rest = key(
            "Shift+Return | Shift+Enter",
            "Reject the rest",
            "Reject the rest",
            partial(finish, "rejected"),
        )
        hints = (
            key("X", "Reject (or click it)", "Reject", partial(mark, "rejected")),
            key("Y", "Accept", "Accept", partial(mark, "accepted")),
            key("S", "Skip, without answering", "Skip", partial(mark, "passed")),
            key("T", "Open it and type another tag", "Tag", self._type_tag),
            key("Space", "Look closer (or right-click it)", "Look closer", self.board.look),
            key("-", "Smaller pictures", "Smaller", partial(self._resize_by, -1)),
            key("+ | =", "Larger pictures", "Larger", partial(self._resize_by, 1)),
            STRETCH,
            key("PgDown", "Skip the rest", "Skip the rest", partial(finish, "passed")),
            self.reject_rest,
            self.accept_rest,
        )
        self.keys.addWidget(self._numbers)
        self.keys.addLayout(row(*hints, spacing=2))

    def _connect(self) -> None:
        window, state, board = self._window, self._state, self.board
        board.clicked.connect(self._click)
        board.swept.connect(lambda place: self._set(board.spots[place], "rejected"))
        board.number_pressed.connect(self._press_number)
        board.resized.connect(self._settling.start)
        self._settling.timeout.connect(self._refit)
        self.choice.activated.connect(lambda place: self.review(self.choice.itemData(place)))
        state.vocabulary_changed.connect(self._list_tags)
        state.summary_changed.connect(self._describe)
        state.changed.connect(self._follow_change)
        state.learned.connect(self._retry)
        window.commands.add(
            Command(
                "tags.review",
                "Review the likeliest untagged images",
                lambda: self.review(self._chosen if window.page is self else self._tag_shown()),
                "Tags",
                20,
                "Ctrl+E",
                self.icon,
                contexts=("tag",),
                toolbar="Review",
            )
        )

    def _tag_shown(self) -> int | None:
        """The one that is chosen in the sidebar, or else typed in the search box."""
        sought = tag_sought(self._state.filter, self._state.vocabulary)
        return self._state.filter.tag or (sought[0] if sought else None)

    def _plan(self) -> Callable[[], tuple[reviewing.Page | None, float]]:
        # Until it is shown, the board does not know how much room it has.
        self.board.resize(self.board.size() if self.is_filled else self.empty.size())
        self._planned_for = self.board.size(), self.board.tile_width
        library, asked = self._library, (self._chosen, self.board.capacity, frozenset(self._passed))

        def read() -> tuple[reviewing.Page | None, float]:
            page = reviewing.page(library, *asked)
            return page, shape_of(library, page.spots if page else [])

        return read

    def _take(self, found: tuple[reviewing.Page | None, float]) -> None:
        page, self.board.aspect = found
        self._show(page)

    def _show(self, page: reviewing.Page | None, marks: dict[Spot, Mark] | None = None) -> None:
        self.page, self.marks, self._turning = page, marks or {}, False
        examples = page.examples if page else []
        open_example = partial(self._state.open, among=examples)
        tiles, name = self._window.tiles, "Has this tag"
        refill(
            self._examples,
            (Thumb(tiles, s, _EXAMPLE_SIDE, name, partial(open_example, s)) for s in examples),
        )
        self._examples_label.setText("Like" if examples else "")
        self.board.show_spots(page.spots if page else [], afresh=True)
        if page:
            self.show_body()
            self._describe()
        else:
            self.explain(*self._why_empty())

    def _fail(self, error: Exception) -> None:
        self._show(None)
        self._window.tasks.fail(error)

    def _why_empty(self) -> tuple[str, str]:
        summary, tag = self._state.summary, self._state.vocabulary.get(self._chosen or 0)
        if tag and tag.filter_only:
            return "This tag is filter only", "Nothing is learned from it, so nothing is offered."
        counts = summary.tag_counts if summary else {}
        if not (counts.get(tag.id) if tag else any(counts.values())):
            return (
                "Tag a few images first",
                "Three for each tag are enough to begin. The Map shows what kinds you have.",
            )
        skipped = " What you skipped is offered again next time." if self._passed else ""
        return "Nothing is left to review", f"{self._progress()}{skipped}"

    def _progress(self) -> str:
        tagged, summary = sum(turned.tagged for turned in self._turned), self._state.summary
        left = f"{summary.shelves[Shelf.UNTAGGED]:,} untagged" if summary else ""
        return f"{tagged:,} tagged here, {left}." if tagged else f"{left}."

    def _describe(self) -> None:
        tag = self._state.vocabulary.get(self.page.tag) if self.page else None
        if not (self.page and tag):
            return
        advice = "Click the wrong ones, then press Enter."
        if long_shots := self.page.offers[0].lead < reviewing.FAINT:
            advice = "These are long shots. Press Y on the right ones, then Shift+Enter."
        self.accept_rest.primary, self.reject_rest.primary = not long_shots, long_shots
        self.reject_rest.update()
        self.title.setText(f"{readable(tag.path)}?")
        self.note.setText(f"{advice}  {self._progress()}")
        rest = sum(spot not in self.marks for spot in self.board.spots)
        self.accept_rest.say(f"Accept the other {rest}" if self.marks else f"Accept all {rest}")
        self.board.stamps = {spot: self._stamp(mark) for spot, mark in self.marks.items()}
        self.board.update()

    def _stamp(self, mark: Mark) -> Stamp:
        if isinstance(mark, str):
            return _STAMPS[mark]
        return Stamp("arrow-right", "#2f6b82", self._state.vocabulary[mark].name)

    def _list_tags(self) -> None:
        vocabulary = self._state.vocabulary
        self._chosen = self._chosen if self._chosen in vocabulary else None
        self.marks = {s: m for s, m in self.marks.items() if isinstance(m, str) or m in vocabulary}
        self.choice.clear()
        self.choice.addItem(_ANY_TAG)
        for tag in vocabulary.values():
            if not tag.filter_only or tag.id == self._chosen:
                self.choice.addItem(readable(tag.path), tag.id)
        self.choice.setCurrentIndex(max(self.choice.findData(self._chosen), 0))
        self.choice.view().setMinimumWidth(self.choice.view().sizeHintForColumn(0) + 30)
        keys = number_keys(vocabulary)
        hints: list[QWidget] = [
            KeyHint(str(key), tag.name, partial(self._press_number, key))
            for key, tag in keys.items()
        ]
        if hints:
            hints.insert(0, label("Point at one and press its tag:", "muted"))
            hints[0].setContentsMargins(6, 6, 4, 6)
        self._numbers.replace(hints)
        self._describe()

    def _set(self, spot: Spot, mark: Mark | None) -> None:
        if self._turning or not self.board.is_seen(spot):
            return
        if mark is None:
            self.marks.pop(spot, None)
        else:
            self.marks[spot] = mark
        self._describe()

    def _click(self, place: int) -> None:
        spot = self.board.spots[place]
        self._set(spot, None if spot in self.marks else "rejected")

    def _mark(self, mark: Mark) -> None:
        """The same key again takes the mark off."""
        spot = self.board.current
        if self.board.is_seen(spot):
            self._set(spot, None if self.marks.get(spot) == mark else mark)
            self.board.step_on()

    def _press_number(self, key: int) -> None:
        tag = number_keys(self._state.vocabulary).get(key)
        if tag and self.page:
            self._mark("accepted" if tag.id == self.page.tag else tag.id)
        else:
            self._window.status.say("To give a tag that key, right-click the tag on the left.")

    def _type_tag(self) -> None:
        self.board.look()
        self._window.commands.run("tags.add")

    def _finish(self, rest: Mark) -> None:
        page, board = self.page, self.board
        seen = [spot for spot in board.spots if board.is_seen(spot)]
        if self._turning or not page or not (seen or self.marks or rest == "passed"):
            return
        answers = dict.fromkeys(board.spots if rest == "passed" else seen, rest) | self.marks
        if unseen := len(board.spots) - len(answers):
            self._window.status.say(f"{unseen} had not been shown yet, and stay as they were.")
        self._passed |= {spot for spot, mark in answers.items() if mark == "passed"}
        given = {spot: mark for spot, mark in answers.items() if mark != "passed"}
        turned = Turned(page, self.marks, sum(mark != "rejected" for mark in given.values()))

        def recorded(_: Change) -> None:
            if given:
                self._turned.append(turned)
            self._reader.now()
            self._window.watch.look()

        def refused(error: Exception) -> None:
            self._turning = False
            self._window.tasks.fail(error)

        self._turning = True
        work = partial(reviewing.record, self._library, page.tag, given)
        self._window.tasks.write(work, recorded, refused)

    def _resize_by(self, steps: int) -> None:
        board = self.board
        place = sum(width < board.tile_width for width in TILE_WIDTHS) + steps
        board.tile_width = TILE_WIDTHS[min(max(place, 0), len(TILE_WIDTHS) - 1)]
        self._window.settings.setValue("layout/review size", board.tile_width)
        board.update()
        self._refit()

    def _refit(self) -> None:
        untouched = self.page and not (self.marks or self._turning)
        if (
            self.in_use
            and untouched
            and self._planned_for != (self.board.size(), self.board.tile_width)
        ):
            self._reader.now()

    def _retry(self) -> None:
        if self.in_use and not self.page:
            self._reader.soon()

    def _follow_change(self, change: Change) -> None:
        if self.in_use and change & TEACHES and not self._turning:
            self._check()

    def _check(self) -> None:
        """Brings back the last page if it was undone, and drops what was answered elsewhere."""
        library, page, last = self._library, self.page, self._turned[-1:]

        def read() -> tuple[bool, reviewing.Page | None]:
            undone = any(reviewing.still_open(library, t.page) == t.page for t in last)
            return undone, page and reviewing.still_open(library, page)

        def apply(result: tuple[bool, reviewing.Page | None]) -> None:
            undone, remaining = result
            if page is not self.page or self._turning:
                return
            if undone:
                turned = self._turned.pop()
                self._passed -= set(turned.page.spots)
                self._show(turned.page, turned.marks)
            elif not (remaining and remaining.offers):
                self._reader.now()
            elif remaining != page:
                spots = remaining.spots
                self.page, self.marks = (
                    remaining,
                    {s: m for s, m in self.marks.items() if s in spots},
                )
                self.board.show_spots(spots, afresh=False)
                self._describe()

        self._window.tasks.query(read, apply, key=self, pool="searches")
