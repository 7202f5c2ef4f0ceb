"""The heat map for the search or for a tag. It stays on from one slide to the next."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from desktop_app.catalog.changes import Change
from desktop_app.catalog.tags import Tag
from desktop_app.errors import SlidekinError
from desktop_app.library import heat_maps
from desktop_app.library.finding import Query
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.ui.commands import Command
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.slides.on_view import OnView
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.viewer.heat import Heat
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window

# Scores have no scale of their own, so the colours span these percentiles of the slide's.
_COLDEST, _HOTTEST = 50, 99
_DRAW_A_BOX = "For a heat map, draw a box round some tissue with Find tissue (B)."


class HeatMaps(QObject):
    def __init__(self, window: Window, on_view: OnView) -> None:
        super().__init__(window)
        self._window, self._state, self._on_view = window, window.state, on_view
        self._layer = window.viewer.heat_map
        self._on = False
        # None for the search.
        self._tag: int | None = None
        self._ever_drawn = False
        self._reader = Reloader(window.tasks, self._plan, self._show, self._fail, pool="heat")
        window.commands.add(
            Command(
                "slide.heat_search",
                "Heat map: where it is like the search",
                self._toggle_for_search,
                "Slide",
                30,
                "H",
                "fire",
                enabled=lambda: on_view.is_open() and bool(self._state.query.examples),
                checked=lambda: self._for_search,
            ),
            Command(
                "slide.heat_tag",
                "Heat map: where a tag is likely…",
                self._ask_tag,
                "Slide",
                30,
                "Shift+H",
                "tag-search-outline",
                enabled=lambda: on_view.is_open() and bool(self._learned_tags()),
                checked=lambda: self._on and self._tag is not None,
            ),
        )
        self._layer.dismissed.connect(lambda: self._switch(False, None))
        on_view.changed.connect(self._reader.now)
        self._state.query_changed.connect(self._follow_query)
        self._state.learned.connect(self._reader.soon)
        self._state.vocabulary_changed.connect(self._reader.soon)
        self._state.changed.connect(self._follow_change)

    @property
    def _for_search(self) -> bool:
        return self._on and self._tag is None

    @property
    def _lacks_box(self) -> bool:
        item = self._on_view.item
        return item is not None and self._state.query.examples == (Spot(item.id),)

    def _toggle_for_search(self) -> None:
        self._switch(not self._for_search, None)
        if self._for_search and self._lacks_box:
            self._window.viewer.canvas.use(self._window.viewer.search_tool)

    def _switch(self, on: bool, tag: int | None) -> None:
        self._on, self._tag, self._ever_drawn = on, tag, False
        self._layer.reset()
        self._reader.now()
        self._window.commands.refresh()

    def _ask_tag(self) -> None:
        if self._on and self._tag is not None:
            self._switch(False, None)
            return
        tags = self._learned_tags()
        dialogs.ask_choice(
            self._window,
            "Show where this tag is likely",
            "Show",
            lambda place: self._switch(True, tags[place].id),
            [readable(tag.path) for tag in tags],
            "It is learned from tagged regions and images, not from tags on whole slides.",
        )

    def _learned_tags(self) -> list[Tag]:
        return [tag for tag in self._state.vocabulary.values() if not tag.filter_only]

    def _follow_query(self) -> None:
        if self._for_search:
            self._layer.reset()
            self._reader.now()

    def _follow_change(self, change: Change) -> None:
        if change & (Change.MARKS | Change.REGIONS):
            self._reader.soon()

    def _plan(self) -> Callable[[], Heat] | None:
        library, item, query = self._window.library, self._on_view.item, self._state.query
        self._window.status.take_back(_DRAW_A_BOX)
        if self._on and item and self._tag in self._state.vocabulary and self._tag is not None:
            return partial(_likelihood, library, item.id, self._tag)
        if self._for_search and self._lacks_box:
            self._window.status.say(_DRAW_A_BOX)
        elif self._for_search and item and query.examples:
            return partial(_resemblance, library, item.id, query)
        self._layer.reset()
        return None

    def _show(self, heat: Heat) -> None:
        self._ever_drawn = True
        if self._tag is None:
            self._layer.show(heat, "Like the search", "Average", "Most on this slide")
        elif tag := self._state.vocabulary.get(self._tag):
            self._layer.show(heat, tag.name, "Unlikely", "Likely")

    def _fail(self, error: Exception) -> None:
        self._layer.reset()
        if not self._ever_drawn:
            self._switch(False, None)
        if isinstance(error, SlidekinError):
            self._window.status.say(f"No heat map. {error}")
        else:
            self._window.tasks.fail(error)


def _likelihood(library: Library, item: int, tag: int) -> Heat:
    return Heat.of(*heat_maps.likelihood(library, item, tag))


def _resemblance(library: Library, item: int, query: Query) -> Heat:
    rects, scores = heat_maps.resemblance(library, item, query)
    low, high = np.percentile(scores, [_COLDEST, _HOTTEST])
    return Heat.of(rects, ((scores - low) / max(high - low, 1e-6)).clip(0, 1))
