"""Ordinary images, through Pillow."""

import math
import threading
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile

from desktop_app.bundled import how_to_add
from desktop_app.errors import Unreadable
from desktop_app.geometry import Rect
from desktop_app.imaging.colour import scalable
from desktop_app.imaging.depth import Display, opacity
from desktop_app.imaging.limits import check_decodable
from desktop_app.imaging.picture import Pixels
from desktop_app.imaging.pyramid import Level, Pyramid

# Our own limit is checked on opening, with a message that says what to do.
Image.MAX_IMAGE_PIXELS = None
# Odd metadata is common and harmless, and the warnings quote it.
warnings.filterwarnings("ignore", module=r"PIL\.")

# Named, so that no file reaches the rest of Pillow's decoders, some of which run other programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "AVIF", "JPEG2000")
# Pillow does not tell a JPEG 2000 file's depth, which stands at a fixed place after this mark.
_CODESTREAM_START, _DEPTH_OFFSET = b"\xff\x4f\xff\x51", 38
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


def open_header(path: Path) -> ImageFile.ImageFile:
    """The image with its metadata, not yet decoded."""
    try:
        return Image.open(path, formats=_FORMATS)
    except Image.UnidentifiedImageError:
        with path.open("rb") as file:
            if file.read(12)[8:] not in _HEIF_BRANDS:
                raise
    try:
        import pillow_heif
    except ImportError:
        raise Unreadable(f'HEIC photos need the "heic" extra. {how_to_add("heic")}') from None
    pillow_heif.register_heif_opener()
    return Image.open(path, formats=["HEIF"])


class Photo(Pyramid):
    """Decoded on first use and kept until closed. The file itself is never held open."""

    kind = "image"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._decoded: dict[int, Image.Image | _DeepImage] = {}
        with open_header(path) as image:
            width, height = image.size
            self._is_deep_colour = _is_deep_colour(image, path)
            check_decodable(width, height, 8 if self._is_deep_colour else 4)
            # A JPEG can be decoded at a fraction of its size, in a fraction of the time.
            is_jpeg = image.format in ("JPEG", "MPO")
            steps = [s for s in (1, 2, 4, 8) if s == 1 or (is_jpeg and s <= min(width, height))]
            levels = [Level(math.ceil(width / s), math.ceil(height / s), s, s) for s in steps]
            super().__init__(levels, _orientation(image), image.info.get("icc_profile"))

    def _decode(self, level: int, rect: Rect) -> Image.Image:
        with self._lock:
            if level not in self._decoded:
                self._decoded[level] = self._load(self._levels[level])
            image = self._decoded[level]
        box = rect.x, rect.y, rect.right, rect.bottom
        return scalable(image.crop(box))

    def _load(self, level: Level) -> "Image.Image | _DeepImage":
        with open_header(self._path) as image:
            if self._is_deep_colour:
                import imagecodecs

                decode = (
                    imagecodecs.png_decode if image.format == "PNG" else imagecodecs.jpeg2k_decode
                )
                return _DeepImage(decode(self._path.read_bytes()))
            if (step := int(level.step_x)) > 1:
                image.draft(None, (image.width // step, image.height // step))
            if image.size != (level.width, level.height):
                raise Unreadable("The file changed while it was open.")
            image.load()
            return _DeepImage(np.asarray(image)[..., None]) if image.mode[0] in "IF" else image

    def close(self) -> None:
        with self._lock:
            self._decoded.clear()


class PastedPicture(Pyramid):
    kind = "image"

    def __init__(self, pixels: Pixels) -> None:
        self._image = scalable(Image.fromarray(pixels))
        super().__init__([Level(*self._image.size)])

    def _decode(self, level: int, rect: Rect) -> Image.Image:
        return self._image.crop((rect.x, rect.y, rect.right, rect.bottom))

    def close(self) -> None:
        """There is no file to let go of."""


class _DeepImage:
    """Grey or RGB samples of more than eight bits, perhaps with alpha."""

    def __init__(self, samples: NDArray) -> None:
        self._samples = samples
        self._colours = 3 if samples.shape[-1] >= 3 else 1
        self._display = Display.fit(samples.reshape(-1, samples.shape[-1])[:, : self._colours])

    def crop(self, box: tuple[int, int, int, int]) -> Image.Image:
        part = self._samples[box[1] : box[3], box[0] : box[2]]
        image = self._display.show(part[..., : self._colours])
        if part.shape[-1] > self._colours:
            image.putalpha(opacity(part[..., -1]))
        return image


def _is_deep_colour(image: ImageFile.ImageFile, path: Path) -> bool:
    """Pillow keeps only the high byte of these, which leaves a 12-bit camera's nearly black."""
    if image.format == "JPEG2000" and image.mode in ("RGB", "RGBA"):
        with path.open("rb") as file:
            header = file.read(1 << 20).partition(_CODESTREAM_START)[2]
        return len(header) > _DEPTH_OFFSET and (header[_DEPTH_OFFSET] & 0x7F) + 1 > 8
    return image.format == "PNG" and image.tile[0].args in ("RGB;16B", "RGBA;16B", "LA;16B")


def _orientation(image: Image.Image) -> object:
    # Pillow turns a TIFF itself. Damaged EXIF is no reason to refuse a picture.
    if image.format != "TIFF":
        with suppress(Exception):
            # PNG's own getexif decodes the whole image.
            return Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    return 1
