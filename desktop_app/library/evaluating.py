"""How well search and suggestions do on this catalog's own tags."""

from desktop_app.errors import SlidekinError
from desktop_app.learning.evaluation import Evaluation
from desktop_app.learning.evaluation import evaluate as cross_validate
from desktop_app.library import training
from desktop_app.library.library import Library
from desktop_app.progress import Report, silent


def evaluate(library: Library, report: Report = silent) -> Evaluation:
    training.train(library, report)
    if not (known := training.current(library)):
        raise SlidekinError("There is nothing to measure yet. Import and tag some images first.")
    tuning = known.model("images").tuning
    return cross_validate(known.index.space, known.lessons.examples, tuning, report)
