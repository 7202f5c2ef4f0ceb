"""Which encoder a catalog uses, and getting it ready."""

import shutil
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from desktop_app.catalog.roster import MISSING, REMOVED, UNREADABLE
from desktop_app.errors import Unreadable
from desktop_app.features import devices, fetching
from desktop_app.features.cards import Card, built_in_cards, find_card
from desktop_app.imaging.picture import Pixels
from desktop_app.library import browsing, jobs, pictures
from desktop_app.library.library import Encoding, Library
from desktop_app.progress import Report, silent

_VOCABULARY_PICTURES = 300


def built_in() -> list[Card]:
    return list(built_in_cards().values())


def current(library: Library) -> Card:
    return library.encoding().card


def named(name: str) -> Card:
    """`dinov2`, `dct`, a hub id, a folder or an ONNX file. A new hub id is looked up online."""
    return find_card(name)


def needs_download(card: Card) -> bool:
    return fetching.needs_download(card)


def device(card: Card) -> str:
    return devices.device_name(card)


def choose(library: Library, card: Card, report: Report = silent) -> None:
    """Downloads the model if need be. Every tag stays; indexing then makes the new vectors."""
    fetching.prepare(card, report)
    if library.catalog.setting("encoder") != card.name:
        library.catalog.set_setting("encoder", card.name)


def ready(library: Library, report: Report = silent) -> Encoding:
    """The catalog's encoding, with its model downloaded or its vocabulary fitted."""
    encoding = library.encoding()
    fetching.prepare(encoding.card, report)
    if encoding.card.kind != "dct":
        return encoding
    ids = np.flatnonzero(library.roster().without(MISSING | REMOVED | UNREADABLE))
    # A vocabulary's file is named for the number of pictures that there were to fit it on.
    fitted_on = 0 if encoding.card.needs_vocabulary else int(encoding.card.file.split(".")[0])
    if fitted_on >= _VOCABULARY_PICTURES // 2 or len(ids) < max(2 * fitted_on, 1):
        return encoding
    from desktop_app.features.dct import fit_vocabulary

    chosen = np.random.default_rng(0).permutation(ids)[:_VOCABULARY_PICTURES]

    def overviews() -> Iterator[Pixels]:
        for done, item in enumerate(browsing.each_item(library, chosen)):
            report("Learning what the images are made of", done, len(chosen))
            with suppress(Unreadable), pictures.open_item(item) as picture:
                yield jobs.overview_for(picture, encoding.card)

    path = library.cache / "vocabularies" / f"{len(chosen):06}.npy"
    fit_vocabulary(encoding.card, overviews(), path)
    encoding.vectors.close()
    shutil.rmtree(encoding.folder, ignore_errors=True)
    return library.encoding()
