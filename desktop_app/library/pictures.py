"""Small pictures of items and of spots on them."""

from collections.abc import Sequence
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


def thumbnails(library: Library, spots: Sequence[Spot]) -> dict[Spot, Pixels]:
    """Those that are to be had. A slide is opened once for all its spots, as that takes longest."""
    found: dict[Spot, Pixels] = {}
    for item in browsing.items(library, {spot.item for spot in spots}).values():
        own = [spot for spot in spots if spot.item == item.id]
        parts = {spot: spot.rect for spot in own if spot.rect and not item.missing}
        with suppress(Unreadable):
            found |= {spot: _whole(library, item) for spot in own if spot not in parts}
        if parts:
            with suppress(Unreadable), open_item(item) as picture:
                for spot, rect in parts.items():
                    with suppress(Unreadable):
                        found[spot] = picture.part(rect, THUMBNAIL_SIDE)
    return found


def _whole(library: Library, item: Item) -> Pixels:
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
    with open_item(item) as picture:
        return picture.part(rect, longest)


def open_item(item: Item) -> Picture:
    if item.missing:
        raise Unreadable("The file is missing. Is its drive plugged in?")
    return open_picture(item.path)
