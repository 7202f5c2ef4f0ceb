"""The two papers' methods with their own features, distances and ranking, for comparison."""

import numpy as np

from desktop_app.learning import distances, nse
from desktop_app.learning.arrays import shares
from desktop_app.learning.interrelation import closed_form
from desktop_app.learning.measures import annotation, tags_to_give, top_tags
from desktop_app.learning.onse import pseudo_inverse, tag_profiles

PATCHES = 55**2  # of 8 px at a stride of 4, in 224 px
LAMBDA = 1e-4
BETAS = (0.0005, 0.005, 0.05, 0.2, 0.5)
DISTANCES = {
    "texture": distances.euclidean,
    "object": distances.euclidean,
    "colour": distances.manhattan,
    "words": distances.chi_squared,
}


def onse_paper(split):
    """For each method, the scores of results and the scores of tags."""
    library, queries = (PATCHES * raw["words"] ** 2 for raw in (split.raw, split.raw_queries))
    flags = split.catalog.labels > 0
    tags, schedule = flags.astype(np.float32), nse.tune_schedule(library, flags)
    yield "Visual matching", nse.intersection(queries, library), None
    for name, bases in (
        ("Batch NSE", nse.batch_passes(library, tags)),
        ("ONSE, the paper's step", schedule.epochs(library, tags)),
    ):
        basis = nse.settle(bases, library, tags)
        tag_scores = queries @ pseudo_inverse(basis, flags.any(axis=0), schedule.ridge)
        yield name, nse.semantic_scores(queries, library, basis, schedule.ridge), tag_scores


def interrelation_paper(split):
    library, queries = _features(split.raw), _features(split.raw_queries)
    flags = split.catalog.labels > 0
    distance = distances.MeanDistance.fit(library, {name: DISTANCES[name] for name in library})
    among, across = distance.between(library, library), distance.between(queries, library)
    held = np.arange(len(flags)) % 5 == 0
    most = tags_to_give(flags)
    trials = _weights(among[~held][:, ~held], flags[~held], BETAS)
    quality = [
        annotation(top_tags(among[held][:, ~held] @ w, most), flags[held]).f1 for w in trials
    ]
    plain, biased = _weights(among, flags, (0, BETAS[np.argmax(quality)]))
    scores = tag_profiles(across @ plain) @ tag_profiles(among @ plain).T
    yield "Interrelation", scores, across @ biased


def _features(raw):
    """Histograms come as square roots."""
    return {
        name: shares(view**2) if name in ("colour", "words") else view for name, view in raw.items()
    }


def _weights(similarities, flags, betas):
    """One factorisation serves every β, since M is linear in it."""
    size, tags = len(flags), flags.astype(np.float64)
    similarities = similarities.astype(np.float64)
    moments, signs, none = similarities @ tags, 2 * tags - 1, np.zeros_like(tags)
    both = closed_form(
        similarities @ similarities.T,
        np.hstack([moments, none]),
        np.hstack([none, signs]),
        LAMBDA * size,
        size / 2,
    )
    plain, lift = np.hsplit(both, 2)
    return [plain + beta * lift for beta in betas]
