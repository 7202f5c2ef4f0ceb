"""Adds the controllers for slides to the window, and their buttons to the viewer."""

from PySide6.QtCore import QSize, Qt

from desktop_app.ui.slides.detail import Detail
from desktop_app.ui.slides.exchange import Exchange
from desktop_app.ui.slides.heat_maps import HeatMaps
from desktop_app.ui.slides.looking import Looking
from desktop_app.ui.slides.on_view import OnView
from desktop_app.ui.slides.outlining import Outlining
from desktop_app.ui.slides.pixel_size import PixelSize
from desktop_app.ui.slides.searching import Searching
from desktop_app.ui.window import Window

_BUTTONS = (
    ("search_box", "search_view"),
    ("rectangle", "polygon"),
    ("heat_search", "heat_tag"),
    ("ruler", "beside"),
)


def add_slide_tools(window: Window) -> None:
    on_view, commands, canvas = OnView(window), window.commands, window.viewer.canvas
    for controller in (Outlining, Searching, HeatMaps, Looking, Detail, Exchange, PixelSize):
        controller(window, on_view)
    for group in _BUTTONS:
        window.viewer.tools.addSpacing(10)
        for name in group:
            text = "Find tissue" if name == "search_box" else ""
            button = commands.button(f"slide.{name}", text=text)
            button.setIconSize(QSize(20, 20))
            window.viewer.tools.addWidget(button)
    canvas.tool_changed.connect(commands.refresh)
    canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    canvas.customContextMenuRequested.connect(
        lambda spot: commands.pop_up("picture", canvas.mapToGlobal(spot))
    )
