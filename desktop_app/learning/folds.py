"""Which examples to leave out together, so that a held-out figure speaks for a new case."""

from dataclasses import dataclass

import numpy as np

from desktop_app.learning.arrays import Flags, Floats, Ints, join, members
from desktop_app.learning.examples import Examples

# Without cases, the examples of each set of tags are split by looks into this many stand-ins.
STAND_IN_CASES = 10
NEAR_IDENTICAL = 0.95


@dataclass(frozen=True)
class Groups:
    ids: Ints  # from 0, for each example
    optimistic: bool  # True if cases are unknown, or too few to leave out

    @classmethod
    def of(cls, examples: Examples, stand_ins: int = STAND_IN_CASES) -> "Groups":
        tags, known = examples.labels > 0, examples.cases >= 0
        cases = np.unique(examples.cases, return_inverse=True)[1]
        # Where most tags come from one case each, leaving cases out leaves nothing to find.
        if (tags & seen_elsewhere(tags, cases))[known].sum() * 2 < tags[known].sum():
            known = np.zeros_like(known)
        # All views count alike here: colour is what gives a slide or a camera away.
        vectors = join(examples.views, dict.fromkeys(examples.views, 1 / len(examples.views)))
        ids = np.where(known, cases, -1)
        unknown = np.flatnonzero(~known)
        for rows in members(_tag_sets(tags[unknown])):
            ids[unknown[rows]] = ids.max() + 1 + _look_alikes(vectors[unknown[rows]], stand_ins)
        return cls(_merge_copies(ids, vectors), optimistic=not known.all())

    def folds(self, tags: Flags, most: int) -> list[Flags]:
        """The rows of each fold: whole groups, with each set of tags dealt round in turn."""
        first_rows = np.unique(self.ids, return_index=True)[1]
        turns = np.argsort(np.argsort(_tag_sets(tags[first_rows]), kind="stable"))
        return [turns[self.ids] % most == fold for fold in range(min(most, len(first_rows)))]


def seen_elsewhere(tags: Flags, groups: Ints) -> Flags:
    """For each row and tag, whether the tag has an example outside the row's group."""
    inside = np.zeros((groups.max(initial=0) + 1, tags.shape[1]), np.int64)
    rows, columns = np.nonzero(tags)
    np.add.at(inside, (groups[rows], columns), 1)
    return (inside < tags.sum(axis=0))[groups]


def _tag_sets(tags: Flags) -> Ints:
    return np.unique(np.packbits(tags, axis=1), axis=0, return_inverse=True)[1].ravel()


def _look_alikes(vectors: Floats, most: int) -> Ints:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(vectors) <= most:
        return np.arange(len(vectors))
    distances = np.sqrt((2 - 2 * squareform(vectors @ vectors.T, checks=False)).clip(min=0))
    return fcluster(linkage(distances, "ward"), most, "maxclust")


def _merge_copies(ids: Ints, vectors: Floats) -> Ints:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ids = np.unique(ids, return_inverse=True)[1]
    first, second = np.nonzero(vectors @ vectors.T > NEAR_IDENTICAL)
    links = coo_array((np.ones(len(first), bool), (ids[first], ids[second])), (ids.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][ids].astype(np.int64)
