"""An open catalog with its caches: the first argument of every operation. Any thread may use it."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

import platformdirs

from desktop_app.catalog.catalog import Catalog
from desktop_app.catalog.opening import FILE_NAME
from desktop_app.catalog.roster import Roster
from desktop_app.catalog.thumbnail_cache import ThumbnailCache
from desktop_app.catalog.vector_cache import VectorCache
from desktop_app.errors import SlidekinError
from desktop_app.features.cards import Card, file_sha256, find_card
from desktop_app.search import arrays_file

if TYPE_CHECKING:
    from desktop_app.search.knowledge import Knowledge

DEFAULT_ENCODER = "dinov2"


def default_folder() -> Path:
    return platformdirs.user_data_path("slidekin", appauthor=False) / "catalog"


@dataclass(eq=False)
class Encoding:
    """One encoder's vectors, and all that is derived from them."""

    card: Card
    vectors: VectorCache
    folder: Path
    knowledge: "Knowledge | None" = None
    # Searches wait for the first lock, which is held briefly, and never for the second.
    updating: threading.Lock = field(default_factory=threading.Lock)
    training: threading.Lock = field(default_factory=threading.Lock)


class Library:
    def __init__(self, folder: Path, *, create: bool = True) -> None:
        self.folder = folder.absolute()
        if not create and not (self.folder / FILE_NAME).exists():
            raise SlidekinError(f"There is no catalog in {self.folder}. Import a folder first.")
        self.cache = self.folder / "cache"
        try:
            self.catalog = Catalog(self.folder)
            self.cache.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise SlidekinError(f"Cannot keep a catalog in {folder}: {error.strerror}.") from error
        self.thumbnails = ThumbnailCache(self.cache / "thumbnails.sqlite")
        self._lock = threading.Lock()
        self._roster = Roster()
        self._encodings: dict[tuple[str, str | None], Encoding] = {}

    def roster(self) -> Roster:
        with self._lock, self.catalog.reading() as db:
            self._roster = self._roster.refreshed(db)
            return self._roster

    def encoding(self) -> Encoding:
        """The catalog's encoder as it stands now: another program may have changed it."""
        name = self.catalog.setting("encoder", DEFAULT_ENCODER)
        vocabulary = self._vocabulary()
        with self._lock:
            # A vocabulary that was deleted may have been fitted again, under the same name.
            key = name, file_sha256(vocabulary) if vocabulary else None
            if key not in self._encodings:
                try:
                    card = find_card(name)
                except SlidekinError as error:
                    raise SlidekinError(
                        f"This catalog's encoder, {name}, cannot be loaded. Put it back, or choose "
                        "another in the window or with import --encoder. Every tag stays."
                    ) from error
                if card.needs_vocabulary and vocabulary:
                    card = card.with_vocabulary(vocabulary)
                folder = self.cache / card.key
                vectors = VectorCache(folder / "vectors.sqlite")
                self._encodings[key] = Encoding(card, vectors, folder)
            return self._encodings[key]

    def _vocabulary(self) -> Path | None:
        """The DCT encoder's latest. One that is damaged is deleted, and so fitted again."""
        for path in sorted((self.cache / "vocabularies").glob("[0-9]*.npy"), reverse=True):
            if arrays_file.load(path, len):
                return path
            path.unlink(missing_ok=True)
        return None

    def close(self) -> None:
        for encoding in self._encodings.values():
            encoding.vectors.close()
        self.thumbnails.close()
        self.catalog.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
