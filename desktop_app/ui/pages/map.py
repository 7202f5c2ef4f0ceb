"""The map's page: its legend, and a lasso that selects images for the Tags pane."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QToolButton

from desktop_app.catalog.changes import TEACHES, Change
from desktop_app.catalog.filters import Filter
from desktop_app.catalog.tags import Tag
from desktop_app.library import mapping
from desktop_app.library.mapping import OTHER_TAG, UNTAGGED, Colouring, Map
from desktop_app.library.pictures import Spot
from desktop_app.ui import theme
from desktop_app.ui.pages.map_view import MapView
from desktop_app.ui.pages.page import Page
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.state import Ids
from desktop_app.ui.widgets.flow import Flow
from desktop_app.ui.widgets.plain import icon_button, link
from desktop_app.ui.window import Window
from desktop_app.wording import counted

# For tags that have no colour of their own. They differ in lightness too, for the colour-blind.
_SPARE_COLOURS = (
    *("#3d7fd1", "#e8912a", "#3fa363", "#d6493a", "#9467c9"),
    *("#35b9c4", "#d9c22e", "#e377b8", "#96704c", "#8fbf3c"),
)


def colours_of(tags: list[Tag]) -> list[QColor]:
    spare = (colour for colour in _SPARE_COLOURS if colour not in {tag.colour for tag in tags})
    # Oldest first, so that a new tag does not repaint the groups that are tagged already.
    colours = {tag: tag.colour or next(spare) for tag in sorted(tags, key=lambda tag: tag.id)}
    return [QColor(colours[tag]) for tag in tags]


class MapPage(Page):
    def __init__(self, window: Window) -> None:
        self.view = view = MapView(window)
        super().__init__(window, "Map", "scatter-plot-outline", view, shortcut="Ctrl+M", panes=True)
        self._map: Map | None = None
        self._outdated = False
        self._reader = Reloader(window.tasks, self._plan, self._colour)
        self.legend = Flow()
        self.keys.addWidget(self.legend)
        self.pictures = QCheckBox("Pictures")
        self.pictures.setChecked(True)
        self.pictures.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pictures.toggled.connect(view.show_pictures)
        self.inspect = self.add_key(
            "Return | Enter", "Show the map's selection as thumbnails", "", self._inspect
        )
        self.inspect.hide()
        self.tools.addWidget(self.inspect)
        self.tools.addWidget(self.pictures)
        self.tools.addWidget(icon_button("fit-to-screen-outline", "Show the whole map", view.fit))
        view.picked.connect(self._select)
        view.opened.connect(lambda item: self._state.open(Spot(item)))
        self._state.selection_changed.connect(self._follow_selection)
        self._state.changed.connect(self._follow_change)
        self._state.vocabulary_changed.connect(self._reader.soon)
        self._state.learned.connect(self._retry)

    def begin(self) -> None:
        """The map holds still while images are tagged, and is drawn anew only when they change."""
        if self._map and len(self._map.items) and not self._outdated:
            self._reader.now()
            return
        self._map, self._outdated = None, False
        self.work_out("Drawing the map", partial(mapping.draw, self._library), self._take)

    def _retry(self) -> None:
        if self.in_use and self._is_blank():
            self.begin()

    def _is_blank(self) -> bool:
        return self._map is not None and not len(self._map.items)

    def _take(self, drawn: Map) -> None:
        self._map = drawn
        if self._is_blank():
            self.explain("Nothing to draw yet", "The map appears once images have been indexed.")
        self._reader.now()

    def _follow_selection(self) -> None:
        selection = self._state.selection
        self.view.select(selection)
        self.inspect.say(f"See these {len(selection):,}")
        self.inspect.setVisible(len(selection) > 1)

    def _inspect(self) -> None:
        """A lasso takes in pictures that nobody has seen, and a few are usually strays."""
        state = self._state
        if len(state.selection) > 1:
            state.set_filter(Filter(among=tuple(state.selection.tolist())))
        elif state.current:
            state.open(state.current)

    def _follow_change(self, change: Change) -> None:
        self._outdated |= bool(change & Change.ITEMS)
        if change & TEACHES:
            self._reader.soon()

    def _plan(self) -> Callable[[], Colouring] | None:
        if not (self.in_use and self._map) or self._is_blank():
            return None
        return partial(mapping.colouring, self._library, self._map.items, len(_SPARE_COLOURS))

    def _colour(self, colouring: Colouring) -> None:
        drawn, known, groups = self._map, self._state.vocabulary, colouring.groups
        if not drawn or len(groups) != len(drawn.items) or {*colouring.tags} - known.keys():
            return
        tags = [known[id] for id in colouring.tags]
        colours = dict(enumerate(colours_of(tags)))
        colours |= {OTHER_TAG: theme.colour("muted"), UNTAGGED: theme.colour("faint")}
        names = dict(enumerate(tag.name for tag in tags))
        names |= {OTHER_TAG: "Other tags", UNTAGGED: "Untagged"}
        self.legend.replace(
            self._legend_entry(name, colours[group], drawn.items[groups == group])
            for group, name in names.items()
            if (groups == group).any()
        )
        self.view.show_map(drawn, groups, colours)
        self.view.select(self._state.selection)
        count = counted(len(drawn.items), "image")
        sample = f"A sample: {count} of {drawn.out_of:,}" if drawn.out_of > len(groups) else count
        self.note.setText(f"{sample}. Draw round a group, then press T. Scroll to zoom.")
        if not self.is_filled:
            self.show_body()

    def _legend_entry(self, name: str, colour: QColor, items: Ids) -> QToolButton:
        dot = QPixmap(24, 24)
        dot.fill(Qt.GlobalColor.transparent)
        with QPainter(dot) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(2, 2, 20, 20)
        entry = link(f"{name}  {len(items):,}", partial(self._select, items))
        entry.setProperty("role", "")
        entry.setIcon(QIcon(dot))
        entry.setIconSize(QSize(12, 12))
        entry.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        entry.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return entry

    def _select(self, items: Ids) -> None:
        self._state.select(Spot(int(items[0])) if len(items) else None, np.array(items))
        if len(items) == 1:
            self._state.find(Spot(int(items[0])))
