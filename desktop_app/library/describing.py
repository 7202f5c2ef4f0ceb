"""What a search can start from, and how each becomes a row that the models can score."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path

from desktop_app.catalog import locations
from desktop_app.catalog.items import Item
from desktop_app.catalog.locations import File
from desktop_app.errors import SlidekinError, Unreadable
from desktop_app.features import fetching
from desktop_app.features.cards import Card
from desktop_app.features.encoder import load_encoder
from desktop_app.geometry import Rect
from desktop_app.imaging.opening import open_picture, picture_of
from desktop_app.imaging.picture import Picture, Pixels
from desktop_app.learning.model import Model
from desktop_app.learning.model import Rows as Described
from desktop_app.library import browsing, identity, jobs, lessons, outlining, recolouring, sampling
from desktop_app.library.importing import canonical
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.search.knowledge import Knowledge
from desktop_app.vectors import Views


@dataclass(frozen=True)
class Outside:
    """A file, or a part of one. If the catalog turns out to hold it, it is that item."""

    path: Path
    rect: Rect | None = None


@dataclass(frozen=True, eq=False)
class Pasted:
    pixels: Pixels = field(repr=False)


Example = Spot | Outside | Pasted


@dataclass(frozen=True)
class Description:
    views: Views
    is_slide: bool
    is_part: bool
    # The side of the tissue that it shows, where that is known.
    microns: float | None
    # What the encoder was shown, where the views did not come from the index.
    squares: Sequence[Pixels] = ()
    item: Item | None = None
    tags: list[int] = field(default_factory=list)
    rejected: list[int] = field(default_factory=list)

    def row(self, library: Library, model: Model) -> Described:
        vocabulary = browsing.vocabulary(library) if self.tags else {}
        labels = lessons.labels_of(self.tags, self.rejected, model.tag_ids, vocabulary)
        return Described(self.views, model.profiles(self.views), labels)


def describe(
    library: Library, known: Knowledge, example: Example, *, recolour: bool = True
) -> Description:
    card = library.encoding().card

    def from_outside(raw: Description) -> Description:
        if recolour:
            palette = partial(recolouring.palette_of, library, known)
            views = recolouring.in_catalog_colours(
                raw.views, raw.squares, known.index.space, card, palette
            )
            raw = replace(raw, views=views)
        return _projected(known, raw)

    if isinstance(example, Outside):
        file = _file(example.path)
        with library.catalog.reading() as db:
            here = locations.at(db, file.path)
            id = here.item if here and here.file == file else None
            id = id or identity.recognise(db, file, identity.fingerprint(file)).item
        if id is None:
            return from_outside(_read(file, None, example.rect, card, _whole(known, example.rect)))
        return _of_item(library, known, browsing.item(library, id), example.rect, file.path)
    if isinstance(example, Pasted):
        return from_outside(_encoded(picture_of(example.pixels), None, None, card, True))
    item = browsing.item(library, example.item)
    return _of_item(library, known, item, example.rect, item.path)


def _of_item(
    library: Library, known: Knowledge, item: Item, rect: Rect | None, path: Path
) -> Description:
    found = _indexed(known, item, rect) or _projected(
        known, _read(_file(path), item.mpp, rect, library.encoding().card, _whole(known, rect))
    )
    said = [r for r in outlining.regions_of(library, item.id) if r.rect == rect] if rect else [item]
    if item.looks_changed:
        said = []
    tags = [tag for target in said for tag in target.tags]
    rejected = [tag for target in said for tag in target.rejected]
    return replace(found, item=item, tags=tags, rejected=rejected)


def _indexed(known: Knowledge, item: Item, rect: Rect | None) -> Description | None:
    """From the index, which is quick, and works while the file's drive is unplugged."""
    if rect is None:
        table, rows = known.index.wholes, known.whole_row(item.id)
        side = min(item.width or 0, item.height or 0)
    else:
        table, side = known.index.tiles, rect.width
        rows = table.rows_of((table.runs["content"] == item.content) & (table.runs["side"] == side))
        rows = rows[(table.rects(rows) == rect).all(axis=1)]
    if not len(rows):
        return None
    microns = side * item.mpp if item.mpp else None
    return Description(table.views(rows[:1]), item.kind == "slide", rect is not None, microns)


def _whole(known: Knowledge, rect: Rect | None) -> bool:
    """Whether every view is needed. A box that meets tiles needs only theirs."""
    return rect is None or "tiles" not in known.learned


def _file(path: Path) -> File:
    if file := identity.file_at(canonical(path)):
        return file
    raise Unreadable("The file is missing. Check its name, and that its drive is plugged in.")


@lru_cache(maxsize=64)
def _read(file: File, mpp: float | None, rect: Rect | None, card: Card, whole: bool) -> Description:
    with open_picture(file.path) as picture:
        return _encoded(picture, mpp or picture.mpp, rect, card, whole)


def _encoded(
    picture: Picture, mpp: float | None, rect: Rect | None, card: Card, whole: bool
) -> Description:
    """In the encoder's own views, not yet projected."""
    if fetching.needs_download(card):
        raise SlidekinError(f"{card.title} has not been downloaded yet.")
    fetching.prepare(card)
    if rect is None:
        side = min(picture.width, picture.height)
        squares = jobs.tissue_sample(picture, mpp, card) or [jobs.overview_for(picture, card)]
    else:
        if not (box := rect.intersection(picture.bounds)).area:
            size = f"{picture.width:,} × {picture.height:,} pixels"
            raise Unreadable(f"The region lies outside the picture, which is {size}.")
        rects, squares = jobs.read_squares(picture, sampling.box_squares(box, mpp), card)
        if not squares:
            raise Unreadable("That part of the picture is damaged.")
        side = int(rects[0, 2])
    views = load_encoder(card).encode_query(squares, whole)
    return Description(
        views, picture.kind == "slide", rect is not None, mpp and side * mpp, squares
    )


def _projected(known: Knowledge, raw: Description) -> Description:
    return replace(raw, views=known.index.space.project_query(raw.views))
