"""Running a neural encoder's graphs."""

import threading

import numpy as np
from numpy.typing import NDArray

from desktop_app.errors import SlidekinError
from desktop_app.features.cards import Card
from desktop_app.features.runtime import Session, open_session
from desktop_app.features.store import Part, graph_path
from desktop_app.imaging.picture import Pixels


class VitNetwork:
    def __init__(self, card: Card) -> None:
        self._card = card
        self._sessions: dict[Part, Session] = {}
        self._opening = threading.Lock()
        self._session("early")

    def describe(self, squares: Pixels, whole: bool) -> dict[str, NDArray[np.float32]]:
        views: dict[str, list[NDArray[np.float32]]] = {}
        for square in squares:
            texture, tokens = self._session("early").run(None, {"pixels": square[None]})
            views.setdefault("texture", []).append(texture)
            if whole:
                views.setdefault("object", []).extend(
                    self._session("late").run(None, {"tokens": tokens})
                )
        return {view: np.concatenate(rows) for view, rows in views.items()}

    def _session(self, part: Part) -> Session:
        with self._opening:
            if part not in self._sessions:
                path = graph_path(self._card, part, "int8")
                if not path.is_file():
                    raise SlidekinError(f"{self._card.title} is not set up on this computer.")
                self._sessions[part] = open_session(path)
            return self._sessions[part]
