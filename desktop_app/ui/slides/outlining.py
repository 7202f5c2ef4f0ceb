"""Keeps the viewer's regions and the catalog's in step. The Tags pane tags the selected one."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from desktop_app.catalog.changes import Change
from desktop_app.geometry import Outline, Rect
from desktop_app.library import browsing, outlining
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.ui.commands import Command
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.slides.on_view import OnView
from desktop_app.ui.viewer.shapes import Shape
from desktop_app.ui.window import Window


class Outlining(QObject):
    def __init__(self, window: Window, on_view: OnView) -> None:
        super().__init__(window)
        self._window, self._state, self._on_view = window, window.state, on_view
        self._layer = window.viewer.regions
        self._reader = Reloader(window.tasks, self._plan, self._show)
        self._add_commands()
        window.viewer.rectangle_tool.drawn.connect(lambda box: self._draw(box.corners))
        window.viewer.polygon_tool.drawn.connect(self._draw)
        self._layer.picked.connect(self._pick)
        self._layer.reshaped.connect(lambda *moved: window.edit(outlining.reshape, *moved))
        on_view.changed.connect(self._reader.now)
        self._state.changed.connect(self._follow_change)
        self._state.selection_changed.connect(self._follow_selection)

    def _add_commands(self) -> None:
        viewer, is_open = self._window.viewer, self._on_view.is_open
        self._window.commands.add(
            Command(
                "slide.rectangle",
                "Draw a rectangle to tag",
                viewer.rectangle_tool.toggle,
                "Slide",
                20,
                "R",
                "vector-rectangle",
                enabled=is_open,
                checked=lambda: viewer.rectangle_tool.in_use,
            ),
            Command(
                "slide.polygon",
                "Draw an outline to tag",
                viewer.polygon_tool.toggle,
                "Slide",
                20,
                "P",
                "vector-polygon",
                enabled=is_open,
                checked=lambda: viewer.polygon_tool.in_use,
            ),
            Command(
                "slide.next_region",
                "Go to the next region",
                self._next,
                "Slide",
                20,
                "]",
                enabled=lambda: is_open() and bool(self._layer.shapes),
            ),
            Command(
                "slide.delete_region",
                "Delete the region",
                lambda: self._window.edit(outlining.delete, [self._state.region]),
                "Slide",
                20,
                "Del | Backspace",
                enabled=lambda: is_open() and self._state.region is not None,
                contexts=("picture",),
                within=viewer,
            ),
        )

    def _draw(self, outline: Outline) -> None:
        if item := self._on_view.item:
            # The Tags pane finds the region that lies at a selected spot.
            spot = Spot(item.id, Rect.around(outline))
            self._window.edit(outlining.draw, item.id, outline, done=lambda _: self._drawn(spot))

    def _drawn(self, spot: Spot) -> None:
        if self._on_view.item and self._on_view.item.id == spot.item:
            self._state.select(spot)
            self._window.status.say("Press T to tag the region.")

    def _pick(self, region: int | None) -> None:
        if not (item := self._on_view.item):
            return
        spot = Spot(item.id, None if region is None else self._layer.shapes[region].rect)
        self._state.select(spot, region=region)
        if region is not None:
            self._state.find(spot)

    def _next(self) -> None:
        ids = list(self._layer.shapes)
        region = next((id for id in ids if id > (self._state.region or 0)), ids[0])
        self._pick(region)
        self._window.viewer.canvas.frame(self._layer.shapes[region].rect)

    def _follow_change(self, change: Change) -> None:
        if change & Change.REGIONS:
            self._reader.now()
        elif change & (Change.MARKS | Change.TAGS):
            self._reader.soon()

    def _follow_selection(self) -> None:
        self._layer.select(self._state.region)

    def _plan(self) -> Callable[[], list[Shape]] | None:
        library, item = self._window.library, self._on_view.item
        if item is None:
            self._layer.show([])
        return (lambda: _shapes(library, item.id)) if item else None

    def _show(self, shapes: list[Shape]) -> None:
        state, item = self._state, self._on_view.item
        self._layer.show(shapes)
        # The selected region may have been moved, deleted or undone.
        if (
            item
            and state.current
            and state.current.item == item.id
            and (rect := state.current.rect)
        ):
            if shape := self._layer.shapes.get(state.region or 0):
                state.select(Spot(item.id, shape.rect), region=shape.id)
            elif not any(layer.outlines(rect) for layer in self._window.viewer.canvas.layers):
                state.select(Spot(item.id))
        self._follow_selection()
        self._window.commands.refresh()


def _shapes(library: Library, item: int) -> list[Shape]:
    regions, vocabulary = outlining.regions_of(library, item), browsing.vocabulary(library)
    shapes = []
    for region in regions:
        tags = [vocabulary[tag] for tag in region.tags if tag in vocabulary]
        colour = next((tag.colour for tag in tags if tag.colour), None)
        shapes.append(Shape(region.id, region.outline, ", ".join(tag.name for tag in tags), colour))
    return shapes
