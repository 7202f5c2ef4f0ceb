"""Every encoder looks at a square of a fixed size."""

import numpy as np
from PIL import Image

from desktop_app.imaging.picture import Pixels


def to_square(picture: Pixels, side: int) -> Pixels:
    """Stretched rather than cropped, so that nothing the user can see is left out."""
    if picture.shape[:2] == (side, side):
        return picture
    scaled = Image.fromarray(picture).resize((side, side), Image.Resampling.BICUBIC, None, 3.0)
    return np.asarray(scaled)
