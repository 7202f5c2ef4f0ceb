"""How much is decoded at once, and which pixel sizes are believed."""

from desktop_app.errors import Unreadable

# Anything without tiles is decoded whole, at four bytes a pixel.
MAX_PIXELS = 300_000_000


def check_decodable(width: int, height: int, bytes_per_pixel: int = 4) -> None:
    limit = MAX_PIXELS * 4 // max(bytes_per_pixel, 4)
    if width * height > limit:
        raise Unreadable(
            f"At {width:,} × {height:,} pixels it is over the limit of {limit // 10**6} megapixels "
            "for such an image without a pyramid. Save it as a tiled, pyramidal TIFF."
        )
    if width < 1 or height < 1:
        raise Unreadable("The image has no pixels.")


def plausible_mpp(stated: str | float | None, coarsest: float = 20.0) -> float | None:
    """`stated` as microns per pixel, if a microscope could have given it."""
    try:
        mpp = float(stated or 0)
    except ValueError:
        return None
    return mpp if 0.01 <= mpp <= coarsest else None
