"""What the pages share: a heading, a body or the reason why there is none, and a row of keys."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from desktop_app.errors import SlidekinError
from desktop_app.progress import Cancelled, Report
from desktop_app.ui.commands import Command
from desktop_app.ui.pages.key_hint import KeyHint
from desktop_app.ui.tasks import Job
from desktop_app.ui.widgets.empty import EmptyPane
from desktop_app.ui.widgets.plain import STRETCH, ElidedLabel, column, frame, row
from desktop_app.ui.window import Window

T = TypeVar("T")


class Page(QWidget):
    def __init__(
        self,
        window: Window,
        name: str,
        icon: str,
        body: QWidget,
        *,
        shortcut: str = "",
        panes: bool = False,
    ) -> None:
        super().__init__()
        self._window, self._state, self._library = window, window.state, window.library
        self.name, self.icon, self._body, self._has_panes = name, icon, body, panes
        self._job: Job | None = None
        # It stays in use while one of its pictures is open in the viewer.
        self.in_use = False
        self.title, self.note = ElidedLabel(name, "heading"), ElidedLabel(role="muted")
        self.tools, self.keys = row(spacing=4), column(margins=(8, 2, 8, 6), spacing=2)
        self.empty = EmptyPane()
        self._stack = QStackedLayout()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(body)
        words = column(STRETCH, self.title, self.note, STRETCH, spacing=1)
        heading = row(words, self.tools, margins=(14, 6, 10, 4), spacing=16)
        heading.setStretch(0, 1)
        self._footer = frame("canvas", self.keys)
        policy = self._footer.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._footer.setSizePolicy(policy)
        layout = column(frame("canvas", heading), self._stack, self._footer, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        # A page that is out of sight must not keep the window wide.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        window.add_page(self, panes=panes)
        window.page_changed.connect(self._follow_page)
        window.commands.add(Command(f"page.{icon}", name, self.enter, "View", 20, shortcut))

    def enter(self) -> None:
        self._window.show_page(self)

    def begin(self) -> None:
        """Fill the page: the user has just come to it."""
        raise NotImplementedError

    @property
    def is_filled(self) -> bool:
        return self._stack.currentWidget() is self._body

    def show_body(self) -> None:
        self._turn_to(self._body)

    def explain(self, title: str, text: str = "") -> None:
        self.empty.say(title, text)
        self.title.setText(self.name)
        self.note.clear()
        self._turn_to(self.empty)

    def work_out(self, doing: str, work: Callable[[Report], T], done: Callable[[T], None]) -> None:
        """Long work for this page, which stops if the user leaves it."""

        def finish(result: T) -> None:
            if job is self._job:
                done(result)

        def stop(error: Exception) -> None:
            if job is not self._job:
                return
            if isinstance(error, SlidekinError):
                self.explain("Not yet", str(error))
            else:
                self.explain("Stopped", "Leave this page and come back to try again.")
                if not isinstance(error, Cancelled):
                    self._window.tasks.fail(error)

        self._stop_job()
        self.explain(f"{doing}…")
        job = self._job = self._window.tasks.job(doing, work, finish, stop, lane="pages")

    def add_key(self, keys: str, title: str, short: str, run: Callable[[], object]) -> KeyHint:
        """A command of this page alone, and the button that teaches its key."""
        commands, id = self._window.commands, f"page.{self.icon}.{title}"
        command = Command(
            id,
            title,
            run,
            f"Tags/{self.name}",
            20,
            keys,
            enabled=lambda: self._window.page is self and self.is_filled,
            within=self,
        )
        commands.add(command)
        # A key that is held down would answer for pictures that nobody has looked at.
        commands.action(id).setAutoRepeat(False)
        key = command.keys_text.partition(" or ")[0].replace("Return", "Enter")
        return KeyHint(key, short, lambda: commands.run(id), tip=title)

    def _turn_to(self, part: QWidget) -> None:
        focus = self._window.focusWidget()
        had_focus = focus is not None and self.isAncestorOf(focus)
        self._stack.setCurrentWidget(part)
        self._footer.setVisible(part is self._body)
        self.setFocusProxy(part)
        if had_focus:
            part.setFocus()
        self._window.commands.refresh()

    def _follow_page(self) -> None:
        page, was_in_use = self._window.page, self.in_use
        self.in_use = page is self or (was_in_use and page is self._window.viewer)
        if page is self and not self._has_panes:
            # Keys that act on the selection must not reach one that is out of sight.
            self._state.select(None)
        if self.in_use and not was_in_use:
            self.begin()
        elif not self.in_use:
            self._stop_job()

    def _stop_job(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None
