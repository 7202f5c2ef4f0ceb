"""The items that a filter lists, followed if need be by those that probably have its tag."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.catalog import tags
from desktop_app.catalog.filters import Filter
from desktop_app.library import browsing, reviewing
from desktop_app.library.library import Library

Ids = NDArray[np.int64]
NO_IDS: Ids = np.zeros(0, np.int64)


class Listing(NamedTuple):
    filter: Filter
    ids: Ids = NO_IDS
    matches: int = 0
    # Untagged images that probably show the tag sought. They end the list, and hold still in it.
    guesses: Ids = NO_IDS
    # Those of them that have not been given the tag since.
    unconfirmed: Ids = NO_IDS


def tag_sought(filter: Filter, vocabulary: tags.Vocabulary) -> tuple[int, Filter] | None:
    """The one tag that is chosen or typed, if it is learned, and the rest of the filter."""
    typed = tags.called(vocabulary, filter.text) if filter.text.strip() else []
    if len(typed) == 1:
        tag, rest = typed[0], replace(filter, text="")
    else:
        tag, rest = filter.tag or 0, replace(filter, tag=None)
    return (tag, rest) if tag in vocabulary and not vocabulary[tag].filter_only else None


def read(library: Library, filter: Filter, with_guesses: bool) -> Listing:
    guesses = NO_IDS
    if with_guesses and (sought := tag_sought(filter, browsing.vocabulary(library))):
        guesses = reviewing.probable(library, sought[0])
        guesses = guesses[np.isin(guesses, browsing.item_ids(library, sought[1]))]
    return _listing(library, filter, guesses)


def read_again(library: Library, before: Listing, selected: Ids) -> Listing:
    """Selected items keep their place even if they match no more, so that tagging can go on."""
    guessed = browsing.items(library, before.guesses)
    guesses = np.array([id for id in before.guesses if not guessed[id].removed], np.int64)
    now = _listing(library, before.filter, guesses)
    staying = np.isin(before.ids, now.ids)
    kept = np.isin(before.ids, selected) & ~staying
    return now._replace(ids=np.insert(now.ids, np.cumsum(staying)[kept], before.ids[kept]))


def _listing(library: Library, filter: Filter, guesses: Ids) -> Listing:
    found = browsing.item_ids(library, filter)
    ids = np.concatenate([found[~np.isin(found, guesses)], guesses])
    return Listing(filter, ids, len(found), guesses, guesses[~np.isin(guesses, found)])
