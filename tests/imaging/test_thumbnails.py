import io

import numpy as np
import pytest
from PIL import Image

from desktop_app.imaging.thumbnails import THUMBNAIL_SIDE, look, looks_different, thumbnail_jpeg
from tests.slide_files import flat, tissue


def field(seed):
    """Every field has the same dark corners, as from one microscope."""
    y, x = np.mgrid[-1:1:160j, -1:1:200j]
    return (tissue(200, 160, seed=seed) * (1 - 0.3 * (x * x + y * y))[..., None]).astype(np.uint8)


def test_a_thumbnail_is_shrunk_but_never_enlarged():
    sizes = [Image.open(io.BytesIO(thumbnail_jpeg(tissue(2 * s, s)))).size for s in (500, 20)]
    assert sizes == [(THUMBNAIL_SIDE, THUMBNAIL_SIDE // 2), (40, 20)]


@pytest.mark.parametrize(
    "edit",
    [
        lambda pixels: (pixels * (0.7, 1.0, 0.9) + 10).clip(0, 255).astype(np.uint8),
        lambda pixels: np.asarray(Image.open(io.BytesIO(thumbnail_jpeg(pixels)))),
        lambda pixels: pixels[3:-3, 4:-4],
        np.rot90,
        np.fliplr,
    ],
)
def test_an_edit_is_not_a_different_picture(edit):
    assert not looks_different(look(field(0)), look(edit(field(0))))


def test_another_field_from_the_same_microscope_is_different():
    assert all(looks_different(look(field(0)), look(field(seed))) for seed in range(1, 20))


def test_blank_pictures_differ_by_brightness():
    white, pale, black = (look(flat(level, 20, 20)) for level in (255, 240, 0))
    assert looks_different(white, black) and looks_different(white, look(field(0)))
    assert not looks_different(white, pale)
