"""Runs the fine pass: on slides as they are opened, and on what the user chooses."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer

from desktop_app.catalog.filters import Filter
from desktop_app.library import browsing, indexing
from desktop_app.library.indexing import Estimate
from desktop_app.ui.commands import Command
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.slides.fine_pass import FinePass
from desktop_app.ui.slides.on_view import OnView
from desktop_app.ui.widgets import dialogs, plain
from desktop_app.ui.window import Window
from desktop_app.wording import counted

# Time to read what it will cost, and for slides that are only paged past to be left alone.
DWELL_MS = 3000
_BANNER = "detail"


def cost_text(estimate: Estimate) -> str:
    minutes, megabytes = round(estimate.seconds / 60), max(round(estimate.bytes / 1e6), 1)
    time = f"about {minutes} min" if minutes < 90 else f"about {minutes / 60:,.0f} hours"
    disk = f"{megabytes} MB" if megabytes < 1000 else f"{megabytes / 1000:,.1f} GB"
    return f"{time if minutes else 'under a minute'} and {disk}"


class Detail(QObject):
    def __init__(self, window: Window, on_view: OnView) -> None:
        super().__init__(window)
        self._window, self._on_view = window, on_view
        self.fine_pass = FinePass(window)
        self._left: Estimate | None = None
        self._estimated: tuple | None = None
        self._reader = Reloader(window.tasks, self._plan, self._take, pool="estimates")
        self._dwell = QTimer(self, singleShot=True, interval=DWELL_MS)
        self._dwell.timeout.connect(self._index_open_slide)
        self.note = plain.label()
        self.pause = plain.link("Pause", self.fine_pass.pause)
        self.start = plain.link("Index now", self._index_open_slide)
        line = plain.row(self.note, self.pause, self.start, margins=(10, 4, 4, 4))
        self.card = plain.frame("card", line)
        corner = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft
        window.viewer.canvas.float_over(self.card, corner)
        self.card.hide()
        self._add_commands()
        on_view.changed.connect(self._follow_view)
        self.fine_pass.changed.connect(self._follow_pass)

    def _add_commands(self) -> None:
        state, fine_pass = self._window.state, self.fine_pass
        self._window.commands.add(
            Command(
                "slide.detail",
                "Index the selection in detail…",
                lambda: self._offer(state.selection.copy),
                "Slide",
                50,
                enabled=lambda: len(state.selection) > 0,
                contexts=("item",),
            ),
            Command(
                "slide.detail_folder",
                "Index this folder in detail…",
                self._offer_folder,
                "Slide",
                50,
                enabled=lambda: state.filter.folder is not None,
                contexts=("folder",),
            ),
            Command(
                "slide.detail_pause",
                "Pause indexing in detail",
                lambda: fine_pass.resume() if fine_pass.paused else fine_pass.pause(),
                "Slide",
                50,
                checked=lambda: fine_pass.paused,
            ),
        )

    def _offer_folder(self) -> None:
        folder = Filter(folder=self._window.state.filter.folder)
        self._offer(partial(browsing.item_ids, self._window.library, folder))

    def _offer(self, chosen: Callable[[], Iterable[int]]) -> None:
        window = self._window

        def estimate() -> tuple[list[int], Estimate]:
            ids = list(chosen())
            return ids, indexing.estimate_detail(window.library, ids)

        def ask(found: tuple[list[int], Estimate]) -> None:
            ids, left = found
            if not left.tiles:
                window.status.say("There is no more detail to index in these.")
                return
            dialogs.ask(
                window,
                f"Index {counted(len(ids), 'image')} in detail?",
                f"It takes {cost_text(left)} of disk. Small parts of them can then be found. "
                "You can go on working, and pause it at any time.",
                {"Index": lambda: self.fine_pass.add(ids)},
            )

        window.tasks.job("Estimating", lambda _: estimate(), ask, lane="estimates")

    def _index_open_slide(self) -> None:
        if item := self._on_view.item:
            self.fine_pass.add([item.id], first=item.id)

    def _follow_view(self) -> None:
        item = self._on_view.item
        subject = (item.id, item.kind, item.content, item.mpp) if item else None
        if subject != self._estimated:
            self._estimated = subject
            self._dwell.stop()
            self._take(None)
            self._reader.now()

    def _follow_pass(self) -> None:
        fine_pass, banners = self.fine_pass, self._window.banners
        if fine_pass.paused:
            self._dwell.stop()
        if fine_pass.paused and fine_pass.waiting:
            answers: dialogs.Answers = {"Resume": fine_pass.resume, "Give up": fine_pass.give_up}
            left = counted(fine_pass.waiting, "image")
            banners.post(_BANNER, f"Indexing in detail is paused, with {left} to go.", answers)
        else:
            banners.withdraw(_BANNER)
        self._show()
        self._reader.soon()
        self._window.commands.refresh()

    def _plan(self) -> Callable[[], Estimate] | None:
        item = self._on_view.item
        if item is None or item.kind != "slide":
            return None
        return partial(indexing.estimate_detail, self._window.library, [item.id])

    def _take(self, left: Estimate | None) -> None:
        is_news, self._left = self._left is None, left
        if is_news and left and left.tiles and not self.fine_pass.paused:
            self._dwell.start()
        self._show()

    def _show(self) -> None:
        paused = self.fine_pass.paused
        self.card.setVisible(bool(self._left and self._left.tiles))
        self.pause.setVisible(not paused)
        self.start.setVisible(paused)
        if self._left:
            doing = "Detail not indexed" if paused else "Indexing detail"
            self.note.setText(f"{doing}: {cost_text(self._left)} of disk")
