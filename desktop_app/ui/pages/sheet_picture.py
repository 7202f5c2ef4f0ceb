"""A query and its results as one picture. It is made of pixels alone, so it holds no metadata."""

from contextlib import suppress
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter

from desktop_app.catalog.items import Item
from desktop_app.errors import SlidekinError, Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.opening import open_picture, picture_of
from desktop_app.imaging.picture import Picture
from desktop_app.library import browsing, finding, pictures, training
from desktop_app.library.describing import Example, Outside, Pasted, describe
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.progress import Report
from desktop_app.search.ranking import Hit
from desktop_app.ui.pixels import to_qimage
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.viewer.scale_bar import draw_scale_bar

MOST_EXAMPLES, MOST_RESULTS = 3, 12
_COLUMNS, _SIDE, _GAP, _LINE = 4, 400, 24, 28


class Panel(NamedTuple):
    image: QImage
    # Of the image as it is here.
    mpp: float | None
    tags: str
    names: str


class Panels(NamedTuple):
    examples: list[Panel]
    results: list[Panel]


def gather(library: Library, examples: list[Example], spots: list[Spot], report: Report) -> Panels:
    """Results that are private or cannot be read are left out. A private query is refused."""
    panels = Panels([_example(library, example) for example in examples[:MOST_EXAMPLES]], [])
    for hit, item, tags in finding.with_details(library, [Hit(*spot, 0) for spot in spots]):
        report("Drawing the sheet", len(panels.results), MOST_RESULTS)
        if len(panels.results) < MOST_RESULTS and not item.private:
            with suppress(Unreadable), pictures.open_item(item) as picture:
                panels.results.append(_panel(picture, hit.rect, item, tags))
    return panels


def _example(library: Library, example: Example) -> Panel:
    if isinstance(example, Pasted):
        return _panel(picture_of(example.pixels), None, None, [])
    known = training.current(library)
    # A file from outside may turn out to be one that the catalog holds as private.
    item = describe(library, known, example).item if known else None
    if item and item.private:
        raise SlidekinError("The query is marked private, so it is not copied or saved.")
    details = finding.with_details(library, [Hit(item.id, example.rect, 0)] if item else [])
    tags = [tag for _, _, paths in details for tag in paths]
    source = example if isinstance(example, Outside) else browsing.item(library, example.item)
    with open_picture(source.path) as picture:
        return _panel(picture, example.rect, item, tags)


def _panel(picture: Picture, rect: Rect | None, item: Item | None, tags: list[str]) -> Panel:
    box = rect.intersection(picture.bounds) if rect else picture.bounds
    scale = _SIDE / max(box.width, box.height)
    size = max(1, round(box.width * scale)), max(1, round(box.height * scale))
    image = to_qimage(picture.read(box, size) if rect else picture.overview(_SIDE))
    image = image.scaled(*size, mode=Qt.TransformationMode.SmoothTransformation)
    mpp = item.mpp if item else picture.mpp
    names = " · ".join(filter(None, [item.case, item.name])) if item else ""
    return Panel(image, mpp and mpp / scale, ", ".join(map(readable, tags)), names)


def draw(panels: Panels, *, tags: bool, names: bool) -> QImage:
    """The query in the first column, and the results in order beside it."""
    tall = max(panel.image.height() for part in panels for panel in part)
    across, down = _SIDE + _GAP, tall + _GAP + _LINE * (tags + names)
    columns = min(_COLUMNS, len(panels.results))
    rows = max(len(panels.examples), -(-len(panels.results) // _COLUMNS))
    top, left = _GAP + _LINE + 10, across + 2 * _GAP
    sheet = QImage(left + columns * across, top + rows * down, QImage.Format.Format_RGB32)
    sheet.fill(Qt.GlobalColor.white)
    places = [QPoint(_GAP, top + row * down) for row in range(len(panels.examples))]
    for number in range(len(panels.results)):
        row, column = divmod(number, _COLUMNS)
        places.append(QPoint(left + column * across, top + row * down))
    with QPainter(sheet) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _write(painter, QPoint(_GAP, _GAP), "Query", 24)
        _write(painter, QPoint(left, _GAP), "Similar", 24)
        for panel, at in zip([*panels.examples, *panels.results], places, strict=True):
            painter.drawImage(at, panel.image)
            for line, text in enumerate([panel.tags] * tags + [panel.names] * names):
                _write(painter, at + QPoint(0, tall + 4 + line * _LINE), text, 19)
            if panel.mpp:
                painter.setFont(_font(14))
                draw_scale_bar(painter, QRectF(QRect(at, panel.image.size())), panel.mpp)
    return sheet


def _write(painter: QPainter, at: QPoint, text: str, pixels: int) -> None:
    painter.setFont(_font(pixels))
    painter.setPen(QColor("#1e2329"))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _SIDE)
    painter.drawText(QRect(at.x(), at.y(), _SIDE, _LINE + 6), Qt.TextFlag.TextSingleLine, text)


def _font(pixels: int) -> QFont:
    font = QFont()
    font.setPixelSize(pixels)
    return font
