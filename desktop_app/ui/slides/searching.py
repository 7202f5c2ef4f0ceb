"""Searching with a part of the open picture, and marking the part that is searched for."""

from PySide6.QtCore import QObject

from desktop_app.geometry import Rect
from desktop_app.library.pictures import Spot
from desktop_app.ui.commands import Command
from desktop_app.ui.slides.on_view import OnView
from desktop_app.ui.window import Window


class Searching(QObject):
    def __init__(self, window: Window, on_view: OnView) -> None:
        super().__init__(window)
        self._state, self._viewer, self._on_view = window.state, window.viewer, on_view
        tool = window.viewer.search_tool
        window.commands.add(
            Command(
                "slide.search_box",
                "Find tissue like a box that you draw",
                tool.toggle,
                "Slide",
                10,
                "B",
                "selection-search",
                enabled=on_view.is_open,
                checked=lambda: tool.in_use,
            ),
            Command(
                "slide.search_view",
                "Find tissue like this view",
                lambda: self._search(window.viewer.canvas.visible_rect),
                "Slide",
                10,
                "V",
                "image-search-outline",
                enabled=on_view.is_open,
                contexts=("picture",),
            ),
        )
        tool.drawn.connect(self._search)
        window.state.query_changed.connect(self._mark)
        on_view.changed.connect(self._mark)

    def _search(self, box: Rect | None) -> None:
        if item := self._on_view.item:
            spot = Spot(item.id, box)
            self._state.select(spot)
            self._state.find(spot)

    def _mark(self) -> None:
        item = self._on_view.item
        spots = [example for example in self._state.query.examples if isinstance(example, Spot)]
        boxes = (spot.rect for spot in spots if spot.rect and item and spot.item == item.id)
        self._viewer.query.mark(next(boxes, None))
