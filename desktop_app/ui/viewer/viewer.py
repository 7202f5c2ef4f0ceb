"""The viewer: a bar, the picture with its tools, and room for a second picture beside it."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from desktop_app.geometry import Rect
from desktop_app.ui.viewer.box_tool import BoxTool
from desktop_app.ui.viewer.canvas import Canvas
from desktop_app.ui.viewer.heat import HeatMap
from desktop_app.ui.viewer.layer import INK
from desktop_app.ui.viewer.magnifier import Magnifier
from desktop_app.ui.viewer.marker import Marker
from desktop_app.ui.viewer.minimap import Minimap
from desktop_app.ui.viewer.polygon_tool import PolygonTool
from desktop_app.ui.viewer.regions import Regions
from desktop_app.ui.viewer.ruler import Ruler
from desktop_app.ui.viewer.same_scale import SameScale
from desktop_app.ui.viewer.scale_bar import ScaleBar
from desktop_app.ui.viewer.tool import QUERY_COLOUR, REGION_COLOUR
from desktop_app.ui.widgets import plain


class Viewer(QWidget):
    beside_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.canvas = canvas = Canvas()
        self.heat_map = HeatMap(canvas)
        self.match = Marker(canvas, INK, "Match")
        self.query = Marker(canvas, QUERY_COLOUR, "Search")
        self.regions = Regions(canvas)
        self.search_tool = BoxTool(canvas, QUERY_COLOUR, "Drag a box around the tissue to find")
        self.rectangle_tool = BoxTool(canvas, REGION_COLOUR, "Drag a box to tag")
        self.polygon_tool = PolygonTool(canvas)
        self.ruler = Ruler(canvas)
        self.magnifier = _add_bearings(canvas)

        self.beside = Canvas()
        self.beside.setAccessibleName("Picture kept beside")
        self.beside_query = Marker(self.beside, QUERY_COLOUR, "Search")
        _add_bearings(self.beside)
        self._same_scale = SameScale(canvas, self.beside, self)
        self.beside_note = plain.label()
        close = plain.icon_button("close", "Close this picture", self.close_beside)
        card = plain.frame("card", plain.row(self.beside_note, close, margins=(10, 2, 2, 2)))
        self.beside.float_over(card, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self.beside.hide()
        for each in (canvas, self.beside):
            each.changed.connect(self._describe_scale)

        # The left and the right of the bar, which the window fills.
        self.heading, self.tools = plain.row(), plain.row(spacing=2)
        bar = plain.row(self.heading, self.tools, margins=(8, 4, 8, 4), spacing=12)
        bar.setStretchFactor(self.heading, 1)
        pictures = plain.row(self.beside, canvas, spacing=3)
        self.setLayout(plain.column(plain.frame("bar", bar), pictures, spacing=0))
        self.setFocusProxy(canvas)

    def show_picture(self, path: Path, mpp: float | None, focus: Rect | None = None) -> None:
        """`focus` is marked, and shown amid its surroundings."""
        canvas = self.canvas
        same_file = path == canvas.path and not canvas.problem
        if same_file and mpp != canvas.given_mpp:
            canvas.set_mpp(mpp)
        elif same_file and focus and focus != self.match.rect:
            canvas.frame(focus)
        else:
            canvas.show_picture(path, mpp, focus)
        self.match.mark(focus)

    def clear(self) -> None:
        self.canvas.clear()
        self.close_beside()

    def keep_beside(self) -> None:
        """Keep this picture on screen, to compare with the next ones that are opened."""
        canvas = self.canvas
        if canvas.path:
            self.beside.show()
            self.beside.show_picture(canvas.path, canvas.mpp, self.query.rect or canvas.target)
            self.beside_query.mark(self.query.rect)
            if self.query.rect:
                canvas.frame(self.query.rect, glide=False)
            self.beside_changed.emit()

    def close_beside(self) -> None:
        self.beside.clear()
        self.beside.hide()
        self.beside_changed.emit()

    def _describe_scale(self) -> None:
        if self.canvas.bounds and self.beside.bounds:
            same = self._same_scale.holds
            self.beside_note.setText("Same scale" if same else "Scales may differ")


def _add_bearings(canvas: Canvas) -> Magnifier:
    ScaleBar(canvas)
    Minimap(canvas)
    return Magnifier(canvas)
