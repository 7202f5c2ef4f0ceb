"""Running a neural encoder's graphs."""

import logging
import threading

import numpy as np

from desktop_app.errors import SlidekinError
from desktop_app.features.cards import Card, unsupported
from desktop_app.features.devices import chosen_provider
from desktop_app.features.runtime import CPU, Session, open_session
from desktop_app.features.store import ACCELERATOR_BATCH, PARTS, Part, graph_path, weights_path
from desktop_app.imaging.picture import Pixels
from desktop_app.vectors import Views, stacked, taken

log = logging.getLogger(__name__)

# Fewer pictures than this, such as one query, are not worth waking an accelerator for.
SMALLEST_BATCH = 4


class CpuVit:
    def __init__(self, card: Card) -> None:
        self._card = card
        self._sessions: dict[Part, Session] = {}
        self._opening = threading.Lock()

    def describe(self, squares: Pixels, whole: bool) -> Views:
        early, late = self._session("early"), self._session("late") if whole else None
        return stacked([_run_vit(early, late, square[None]) for square in squares])

    def _session(self, part: Part) -> Session:
        with self._opening:
            if part not in self._sessions:
                self._sessions[part] = self._open(part)
            return self._sessions[part]

    def _open(self, part: Part) -> Session:
        path = graph_path(self._card, part)
        if not path.is_file():
            raise SlidekinError(f"{self._card.title} is not set up: {path} is missing.")
        try:
            return open_session(path)
        # ONNX Runtime's errors have no base class of their own.
        except Exception as error:
            raise SlidekinError(
                f"Cannot load {path}. Delete it, and Slidekin will build it again."
            ) from error


class AcceleratedVit:
    def __init__(self, card: Card, provider: str) -> None:
        self._early, self._late = (
            open_session(graph_path(card, part, "float16"), provider) for part in PARTS
        )

    def describe(self, squares: Pixels, whole: bool) -> Views:
        # The graph's shapes are fixed, so the last batch is filled up with repeats.
        count = -(-len(squares) // ACCELERATOR_BATCH)
        batches = np.resize(squares, (count, ACCELERATOR_BATCH, *squares.shape[1:]))
        late = self._late if whole else None
        views = stacked([_run_vit(self._early, late, batch) for batch in batches])
        return taken(views, slice(len(squares)))


def _run_vit(early: Session, late: Session | None, pixels: Pixels) -> Views:
    texture, tokens = early.run(["texture", "tokens"], {"pixels": pixels})
    if late is None:
        return {"texture": texture}
    return {"texture": texture, "object": late.run(["object"], {"tokens": tokens})[0]}


class VitNetwork:
    """Batches go to the accelerator, where one has passed its trial, and all else to the CPU."""

    def __init__(self, card: Card) -> None:
        self._card = card
        self._provider = chosen_provider(card)
        self._cpu = CpuVit(card)
        self._accelerated: AcceleratedVit | None = None
        # DirectML allows one call at a time.
        self._turn = threading.Lock()

    def describe(self, squares: Pixels, whole: bool) -> Views:
        if self._provider and len(squares) >= SMALLEST_BATCH:
            try:
                return self._accelerate(squares, whole, self._provider)
            # Its memory may be full, or its driver gone. The CPU's vectors serve as well.
            except Exception:
                log.exception("%s failed, so encoding goes on with %s", self._provider, CPU)
                self._provider = None
        return self._cpu.describe(squares, whole)

    def _accelerate(self, squares: Pixels, whole: bool, provider: str) -> Views:
        with self._turn:
            self._accelerated = self._accelerated or AcceleratedVit(self._card, provider)
            views = self._accelerated.describe(squares, whole)
        if not all(np.isfinite(view).all() for view in views.values()):
            raise OverflowError("half precision is too narrow for this model")
        return views


class OnnxNetwork:
    """The user's own graph, run as it is."""

    def __init__(self, card: Card) -> None:
        self._card = card
        outputs = {"texture": card.texture_output, "object": card.object_output}
        self._outputs = {view: output for view, output in outputs.items() if output}
        try:
            self._session = open_session(weights_path(card))
        except Exception as error:
            raise unsupported(card.name, "ONNX Runtime cannot load it") from error
        offered = [output.name for output in self._session.get_outputs()]
        if missing := set(self._outputs.values()) - set(offered):
            reason = f"it has no output called {missing.pop()}, only {', '.join(offered)}"
            raise unsupported(card.name, reason)

    def describe(self, squares: Pixels, whole: bool) -> Views:
        views = list(self._outputs) if whole else ["texture"]
        return stacked([self._describe(square, views) for square in squares])

    def _describe(self, square: Pixels, views: list[str]) -> Views:
        card = self._card
        planes = ((square / 255 - card.mean) / card.std).transpose(2, 0, 1)[None]
        try:
            given = {self._session.get_inputs()[0].name: planes.astype(np.float32)}
            outputs = self._session.run([self._outputs[view] for view in views], given)
        except Exception as error:
            reason = f"it does not run on one float32 input of 1 × 3 × {card.side} × {card.side}"
            raise unsupported(card.name, reason) from error
        # A vector is kept as it is; tokens and feature maps are averaged over their positions.
        positions = {3: (1,), 4: (2, 3)}
        pooled = [np.mean(x, positions.get(np.ndim(x), ())).reshape(1, 1, -1) for x in outputs]
        if not all(np.isfinite(vector).all() for vector in pooled):
            raise unsupported(card.name, "its output holds values that are not numbers")
        return dict(zip(views, pooled, strict=True))
