"""Small pictures of items and of spots on them."""

from contextlib import suppress
from typing import NamedTuple

from desktop_app.catalog.items import Item
from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.opening import open_picture
from desktop_app.imaging.picture import Picture, Pixels
from desktop_app.imaging.thumbnails import THUMBNAIL_SIDE, thumbnail_jpeg, thumbnail_pixels
from desktop_app.library import browsing
from desktop_app.library.library import Library


class Spot(NamedTuple):
    """An item, or a part of it."""

    item: int
    rect: Rect | None = None


def thumbnail(library: Library, spot: Spot) -> Pixels:
    """Raises Unreadable where there is none to be had."""
    item = browsing.item(library, spot.item)
    if spot.rect and not item.missing:
        return crop(item, spot.rect, THUMBNAIL_SIDE)
    if jpeg := library.thumbnails.get(item.content):
        with suppress(Unreadable):
            return thumbnail_pixels(jpeg)
    if item.problem:
        raise Unreadable(item.problem)
    with open_item(item) as picture:
        jpeg = thumbnail_jpeg(picture.overview(THUMBNAIL_SIDE))
    library.thumbnails.put([(item.content, jpeg)])
    return thumbnail_pixels(jpeg)


def crop(item: Item, rect: Rect, longest: int) -> Pixels:
    scale = min(1.0, longest / max(rect.width, rect.height))
    size = max(1, round(rect.width * scale)), max(1, round(rect.height * scale))
    with open_item(item) as picture:
        return picture.read(rect, size)


def open_item(item: Item) -> Picture:
    if item.missing:
        raise Unreadable("The file is missing. Is its drive plugged in?")
    return open_picture(item.path)
