"""Paints the tiles that have been read, with coarser ones standing in for the rest."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter

from desktop_app.geometry import Rect
from desktop_app.ui.viewer.loader import Loader
from desktop_app.ui.viewer.pyramid import Pyramid, Tile
from desktop_app.ui.viewer.view import View


def paint_tiles(painter: QPainter, loader: Loader, pyramid: Pyramid, view: View) -> str:
    """Returns the reason if some of what is in view is unreadable."""
    ratio = painter.device().devicePixelRatioF()
    in_view, reason = view.rect, ""
    for tile in pyramid.covering(in_view, pyramid.level_for(view.zoom * ratio)):
        source = _best_read(loader, tile, pyramid.top)
        found = loader.cached(source)
        if found is None:
            continue
        rect, whole = pyramid.rect(tile), pyramid.rect(source)
        across, down = found.image.width() / whole.width, found.image.height() / whole.height
        left, top = (rect.x - whole.x) * across, (rect.y - whole.y) * down
        part = QRectF(left, top, rect.width * across, rect.height * down)
        painter.drawImage(_snapped(view, rect, ratio), found.image, part)
        for piece in found.damaged:
            if piece.intersection(rect).intersection(in_view).area:
                hatch = QBrush(QColor("grey"), Qt.BrushStyle.BDiagPattern)
                painter.fillRect(_snapped(view, piece.intersection(rect), ratio), hatch)
                reason = found.reason
    return reason


def _best_read(loader: Loader, tile: Tile, top: Tile) -> Tile:
    while tile.level < top.level and loader.cached(tile) is None:
        tile = tile.parent
    return tile


def _snapped(view: View, rect: Rect, ratio: float) -> QRectF:
    """Edges on whole device pixels, or seams would show between tiles."""
    start, end = view.to_screen(rect.x, rect.y), view.to_screen(rect.right, rect.bottom)
    edges = start.x(), start.y(), end.x(), end.y()
    left, top, right, bottom = (round(edge * ratio) / ratio for edge in edges)
    return QRectF(left, top, right - left, bottom - top)
