"""Pictures to vectors, by whichever encoder a card names."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from desktop_app.features.cards import Card
from desktop_app.features.colour import colour_view
from desktop_app.features.squares import to_square
from desktop_app.imaging.picture import Pixels
from desktop_app.vectors import Views, averaged, stacked, taken


class Model(Protocol):
    def describe(self, squares: Pixels, whole: bool) -> Views:
        """Each view of a stack of squares, as pictures x parts x numbers, at any scale."""


class Encoder:
    """Several threads may use one at once."""

    def __init__(self, card: Card, model: Model) -> None:
        self.card = card
        self._model = model

    def encode(self, pictures: Sequence[Pixels], whole: bool) -> Views:
        """A row of unit length for each picture, in the card's `views`, or else `tile_views`."""
        if not len(pictures):
            # Only the model knows how wide its views are.
            return taken(self.encode([np.zeros((1, 1, 3), np.uint8)], whole), slice(0))
        squares = np.stack([to_square(picture, self.card.side) for picture in pictures])
        described = self._model.describe(squares, whole)
        views = {view: _joined(parts) for view, parts in described.items()}
        return views | {"colour": np.stack([colour_view(square) for square in squares])}

    def encode_query(self, pictures: Sequence[Pixels], whole: bool = True) -> Views:
        """One row for the pictures together.

        A lone one is averaged with its mirror image and, as a tile has no way up, both turned.
        """
        if len(pictures) == 1:
            square = to_square(pictures[0], self.card.side)
            pictures = [square, square[:, ::-1]]
            pictures += [] if whole else [np.rot90(picture) for picture in pictures]
        # Someone is waiting, so each picture gets a core.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            rows = pool.map(lambda picture: self.encode([picture], whole), pictures)
        return averaged(stacked(list(rows)))


def _joined(parts: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each part gets the same length, so that none drowns the others."""
    lengths = np.linalg.norm(parts, axis=2, keepdims=True) * parts.shape[1] ** 0.5
    return (parts / np.maximum(lengths, 1e-12)).reshape(len(parts), -1).astype(np.float32)


_loading = threading.Lock()


def load_encoder(card: Card) -> Encoder:
    """The process's one encoder for a card that has been through `fetching.prepare`."""
    with _loading:
        return _load(card)


@cache
def _load(card: Card) -> Encoder:
    if card.kind == "dct":
        from desktop_app.features.dct import BagOfFeatures

        return Encoder(card, BagOfFeatures(card))
    from desktop_app.features.networks import OnnxNetwork, VitNetwork

    return Encoder(card, OnnxNetwork(card) if card.kind == "onnx" else VitNetwork(card))
