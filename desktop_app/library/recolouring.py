"""A query stained in another lab is searched for as if it had been stained in the user's own."""

import io
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from desktop_app.features.cards import Card
from desktop_app.features.encoder import load_encoder
from desktop_app.features.palette import Palette, recoloured, usual_palette
from desktop_app.imaging.picture import Pixels
from desktop_app.learning.arrays import sample
from desktop_app.learning.space import Space
from desktop_app.library.library import Library
from desktop_app.search.knowledge import Knowledge
from desktop_app.vectors import Views

_FEWEST_IMAGES, _MOST_IMAGES = 20, 40


def in_catalog_colours(
    raw: Views,
    squares: Sequence[Pixels],
    space: Space,
    card: Card,
    palette: Callable[[], Palette | None],
) -> Views:
    """The views of the recoloured squares, if their own colours are foreign and that helps."""
    if not space.has_foreign_colours(raw) or (usual := palette()) is None:
        return raw
    matched = load_encoder(card).encode_query(
        [recoloured(square, usual) for square in squares], whole=raw.keys() == card.views.keys()
    )
    # A rare stain is foreign too, but is closest to the catalog's few of that stain as it is.
    return max(raw, matched, key=space.typicality)


def palette_of(library: Library, known: Knowledge) -> Palette | None:
    """From photos alone: a slide's thumbnail is mostly glass, and too coarse for its contrast."""
    contents = known.roster.content[known.roster.findable & ~known.roster.slides]
    jpegs = [library.thumbnails.get(int(c)) for c in contents[sample(len(contents), _MOST_IMAGES)]]
    pictures = [np.asarray(Image.open(io.BytesIO(jpeg))) for jpeg in jpegs if jpeg]
    return usual_palette(pictures) if len(pictures) >= _FEWEST_IMAGES else None
