"""How an item looks as a tile, wherever it is shown: picture, badge, name and tags."""

from collections.abc import Iterable
from statistics import median

from PySide6.QtCore import QObject, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from desktop_app.catalog.items import Item
from desktop_app.catalog.tags import Tag
from desktop_app.library.pictures import Spot
from desktop_app.ui import theme
from desktop_app.ui.previews import CORNER, Previews
from desktop_app.ui.state import State
from desktop_app.ui.tags.chips import readable

PADDING = 6
_BADGE, _BADGE_TEXT = QColor(20, 24, 28, 185), QColor("white")
_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class Tiles(QObject):
    changed = Signal()  # Tiles on screen should be painted again.

    def __init__(self, state: State, previews: Previews) -> None:
        super().__init__(state)
        self._state, self._previews = state, previews
        self._font = theme.small_font()
        self._metrics = QFontMetrics(self._font)
        for signal in (previews.loaded, state.vocabulary_changed, state.hide_names_changed):
            signal.connect(self.changed)

    def full_captions(self) -> int:
        return 1 if self._state.hide_names else 2

    def height(self, width: int, aspect: float, captions: int) -> int:
        """Of a tile whose picture is `aspect` times as tall as it is wide."""
        return round((width - 2 * PADDING) * aspect) + 2 * PADDING + self._caption_room(captions)

    def describe(self, spot: Spot) -> str:
        item = self._previews.item(spot.item)
        if item is None:
            return ""
        lines = [self._state.name_of(item), self._state.case_title(item)]
        if spot.rect:
            lines[0] = f"Region of {lines[0]}"
        else:
            lines += [readable(tag.path) for tag in self._tags(item)]
        return "\n".join(line for line in [*lines, trouble(item, self._state.hide_names)] if line)

    def paint(
        self,
        painter: QPainter,
        cell: QRect,
        spot: Spot,
        *,
        selected: bool = False,
        focused: bool = False,
        captions: int = 0,
        badge: str | None = "",
    ) -> QRect:
        """One line of `captions` is the tags; a second is the name. Returns the picture's box.

        `badge` replaces the item's own, and None leaves it out.
        """
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font)
        if selected or focused:
            edge = theme.colour("accent" if selected else "line")
            painter.setPen(QPen(edge, 2 if selected and focused else 1))
            painter.setBrush(theme.colour("selected") if selected else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(cell).adjusted(1.5, 1.5, -1.5, -1.5), 7, 7)
        box = cell.adjusted(PADDING, PADDING, -PADDING, -PADDING - self._caption_room(captions))
        item = self._previews.item(spot.item)
        picture = self._paint_picture(painter, box, item, spot)
        if item is None:
            return picture
        if badge is not None and (text := badge or _badge(item, spot)):
            self._paint_badge(painter, picture, text)
        line = QRect(box.left() + 1, box.bottom() + 4, box.width() - 2, self._metrics.height())
        if captions > 1:
            painter.setPen(theme.colour("muted"))
            name = self._state.name_of(item)
            name = self._metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, line.width())
            painter.drawText(line, _LINE, name)
            line.translate(0, line.height())
        if captions and item.problem:
            painter.setPen(theme.colour("warning"))
            reason = trouble(item, self._state.hide_names)
            reason = self._metrics.elidedText(reason, Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line, _LINE, reason)
        elif captions and spot.rect:
            # The item's tags are left out, as they need not hold for this part of it.
            painter.setPen(theme.colour("muted"))
            painter.drawText(line, _LINE, "Slide region" if item.kind == "slide" else "Detail")
        elif captions:
            self._paint_tags(painter, line, self._tags(item))
        return picture

    def _tags(self, item: Item) -> list[Tag]:
        """Filter-only tags, such as stains, say least about a picture, so they come last."""
        known = self._state.vocabulary
        tags = [known[tag] for tag in item.tags if tag in known]
        return sorted(tags, key=lambda tag: (tag.filter_only, tag.path))

    def _caption_room(self, captions: int) -> int:
        return captions * self._metrics.height() + 2 if captions else 0

    def _paint_picture(self, painter: QPainter, box: QRect, item: Item | None, spot: Spot) -> QRect:
        # A private picture, such as a request form, shows a name as surely as a label does.
        veiled = bool(item and item.private and self._state.hide_names)
        pixels = box.size() * painter.device().devicePixelRatio()
        pixmap = None if veiled or not item else self._previews.pixmap(item, spot.rect, pixels)
        painter.setPen(Qt.PenStyle.NoPen)
        if pixmap is None or pixmap.isNull():
            painter.setBrush(theme.colour("hover"))
            painter.drawRoundedRect(box, CORNER, CORNER)
            if veiled or pixmap is not None:
                icon = theme.icon("lock-outline" if veiled else "image-broken-variant", "faint")
                icon.paint(painter, QRect(box.center() - QPoint(14, 14), QSize(28, 28)))
            return box
        target = QRect(
            QPoint(), pixmap.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
        )
        target.moveCenter(box.center())
        painter.setOpacity(0.5 if item and item.missing else 1)
        painter.drawPixmap(target, pixmap)
        painter.setOpacity(1)
        return target

    def _paint_badge(self, painter: QPainter, picture: QRect, text: str) -> None:
        size = QSize(self._metrics.horizontalAdvance(text) + 10, self._metrics.height() + 2)
        pill = QRect(picture.topLeft() + QPoint(4, 4), size).intersected(picture)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_BADGE)
        painter.drawRoundedRect(pill, 4, 4)
        painter.setPen(_BADGE_TEXT)
        painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_tags(self, painter: QPainter, line: QRect, tags: list[Tag]) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        for colour in [tag.colour for tag in tags if tag.colour][:3]:
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QRectF(line.left(), line.center().y() - 2.5, 7, 7))
            line.setLeft(line.left() + 10)
        painter.setPen(theme.colour("text"))
        names = ", ".join(tag.name for tag in tags)
        names = self._metrics.elidedText(names, Qt.TextElideMode.ElideRight, line.width())
        painter.drawText(line, _LINE, names)


def typical_aspect(items: Iterable[Item]) -> float:
    """Height over width of their pictures, for tiles that waste no room."""
    shapes = [item.height / item.width for item in items if item.width and item.height]
    return min(max(round(median(shapes or [1]), 2), 0.65), 1.0)


def trouble(item: Item, hide_names: bool) -> str:
    """What is wrong with the item's file, in a sentence, or nothing."""
    if item.missing:
        return "The file is missing. Its tags are safe, and it returns when the file does."
    if item.looks_changed:
        return "This file now looks different from when it was tagged."
    reason = item.problem or item.warning or ""
    # A reason may name the file, a companion or a keyword.
    return (
        "Something in it cannot be read. Show names to see why."
        if reason and hide_names
        else reason
    )


def _badge(item: Item, spot: Spot) -> str:
    states = {
        "Missing": item.missing,
        "Unreadable": item.problem,
        "Changed": item.looks_changed,
        "Private": item.private,
        "Slide": item.kind == "slide" and not spot.rect,
    }
    return next((text for text, holds in states.items() if holds), "")
