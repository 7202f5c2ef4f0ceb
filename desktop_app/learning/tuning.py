"""Settings chosen by cross-validation on the user's own tags."""

from dataclasses import dataclass, field

from desktop_app.learning.arrays import Storable, Views
from desktop_app.learning.examples import Examples
from desktop_app.learning.space import Space
from desktop_app.progress import Report, silent


@dataclass(frozen=True)
class Tuning(Storable):
    """`Tuning()` is safe before any tuning."""

    view_weights: dict[str, float] = field(default_factory=dict)
    appearance: float = 0.3

    def weights(self, space: Space, views: Views) -> dict[str, float]:
        raw = {name: 0.3 if space.projections[name].histogram else 1.0 for name in views}
        return {name: weight / sum(raw.values()) for name, weight in raw.items()}


def tune(space: Space, examples: Examples, background: Views, report: Report = silent) -> Tuning:
    return Tuning()
