"""A part of a picture to paste into a talk: its pixels and a scale bar, and nothing else."""

from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QImage, QPainter

from desktop_app.catalog.items import Item
from desktop_app.errors import SlidekinError
from desktop_app.geometry import Rect
from desktop_app.library.pictures import crop
from desktop_app.ui.pixels import to_qimage
from desktop_app.ui.viewer.scale_bar import draw_scale_bar

LONGEST_SIDE = 3000
# The bar is drawn as it would be in a viewer of this width, so it grows with the picture.
_NOMINAL_WIDTH = 700
_SMALLEST_BAR = 0.7


def snapshot(item: Item, rect: Rect) -> QImage:
    if item.private:
        raise SlidekinError("This picture is marked private, so it is not copied or saved.")
    image = to_qimage(crop(item, rect, LONGEST_SIDE))
    if item.mpp:
        scale = max(image.width() / _NOMINAL_WIDTH, _SMALLEST_BAR)
        area = QRectF(0, 0, image.width() / scale, image.height() / scale)
        font = QFont()
        font.setPixelSize(13)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            painter.scale(scale, scale)
            draw_scale_bar(painter, area, item.mpp * rect.width / area.width())
    return image


def save(image: QImage, path: Path) -> None:
    if not image.save(str(path), quality=95 if path.suffix.lower() != ".png" else -1):
        raise SlidekinError(f"Cannot save {path.name}. Choose a PNG or JPEG in a folder of yours.")
