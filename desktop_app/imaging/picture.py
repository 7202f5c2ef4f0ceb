"""The one interface to photos and slides."""

from abc import ABC, abstractmethod
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from desktop_app.geometry import Rect

# Height x width x 3, upright, sRGB.
Pixels = NDArray[np.uint8]


class Picture(ABC):
    """An open photo or slide. Several threads may read it at once."""

    kind: Literal["image", "slide"]
    width: int
    height: int
    # Microns per pixel, only where the file states a plausible one.
    mpp: float | None = None
    # Where (0, 0) lies on the scanner's canvas, for slides that are shown cropped to their bounds.
    origin: tuple[int, int] = (0, 0)

    @property
    def bounds(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    @property
    def is_fluorescence(self) -> bool:
        """Whether the picture is a composite of channels, on black."""
        return False

    @abstractmethod
    def read(self, rect: Rect, size: tuple[int, int]) -> Pixels:
        """`rect` scaled to `size` (width, height), or Unreadable. The reader picks the level."""

    def part(self, rect: Rect, longest: int) -> Pixels:
        """No larger than `longest` on either side."""
        return self.read(rect, rect.size_within(longest))

    def overview(self, longest: int) -> Pixels:
        return self.part(self.bounds, longest)

    def label_pictures(self) -> dict[str, Pixels]:
        """The label and macro pictures. They carry patients' names: never keep or export them."""
        return {}

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
