"""ONSE kept up to date with the catalog, by learning only from what changed."""

from dataclasses import dataclass

import numpy as np

from desktop_app.learning.arrays import Flags, Floats, Ints, blocks, locate, sample
from desktop_app.learning.examples import Examples
from desktop_app.learning.onse import Embedding
from desktop_app.learning.space import Space
from desktop_app.progress import Report, silent
from desktop_app.vectors import Views, taken

# A tag's mass fades, so older examples than these would hardly count in a refit.
REFITTED_EXAMPLES = 1500
SECOND_EPOCH_BELOW = 10_000
# Odd, so that multiplying by it scatters keys over all 64 bits without merging any.
_SCATTER = np.int64(0x61C8864680B583EB)


@dataclass(frozen=True)
class Memory:
    """An embedding, and the taggings that it has seen."""

    embedding: Embedding
    tag_ids: Ints
    taggings: Ints  # a hash of each example's key and tag
    tagging_tags: Ints
    marks: Floats  # a digest of each tagging's vectors, which change if its file is edited

    @classmethod
    def learn(
        cls,
        space: Space,
        examples: Examples,
        previous: "Memory | None" = None,
        report: Report = silent,
    ) -> "Memory":
        tag_ids = examples.tag_ids
        rows, columns = np.divmod(np.flatnonzero(examples.labels > 0), max(len(tag_ids), 1))
        taggings = examples.keys[rows] * _SCATTER + tag_ids[columns]
        marks = _marks(examples.views)[rows]
        if previous is None:
            blank = Embedding.blank(len(tag_ids), space.word_count(examples.views))
            epochs = 2 if len(examples) < SECOND_EPOCH_BELOW else 1
            embedding = _teach(blank, space, examples, np.unique(rows), None, epochs, report)
            return cls(embedding, tag_ids.copy(), taggings, tag_ids[columns], marks)

        before = locate(taggings, previous.taggings)
        same = before >= 0
        same[same] = np.abs(previous.marks[before[same]] - marks[same]) < 0.01
        withdrawn = np.delete(previous.tagging_tags, before[same])
        # A step cannot unlearn, so a tag that lost an example starts again.
        again = np.isin(tag_ids, withdrawn)
        embedding = previous.embedding.keep(np.where(again, -1, locate(tag_ids, previous.tag_ids)))
        if again.any():
            members = [rows[columns == column] for column in np.flatnonzero(again)]
            some = np.unique(np.hstack([m[sample(len(m), REFITTED_EXAMPLES)] for m in members]))
            embedding = _teach(embedding, space, examples, some, again, 2, report)
        new = ~same & ~again[columns]
        gained = np.bincount(columns[new], minlength=len(tag_ids)) > 0
        embedding = _teach(embedding, space, examples, np.unique(rows[new]), gained, 1, report)
        return cls(embedding, tag_ids.copy(), taggings, tag_ids[columns], marks)

    @property
    def counts(self) -> Ints:
        """How many examples each tag has."""
        ids, counts = np.unique(self.tagging_tags, return_counts=True)
        return np.append(counts, 0)[locate(self.tag_ids, ids)]


def _marks(views: Views) -> Floats:
    return np.sum([view[:, :4].sum(axis=1) for view in views.values()], axis=0)


def _teach(
    embedding: Embedding,
    space: Space,
    examples: Examples,
    rows: Ints,
    only: Flags | None,
    epochs: int,
    report: Report,
) -> Embedding:
    rows = np.random.default_rng(0).permutation(rows)
    for block in blocks(len(rows), 5000):
        report("Learning from your tags", block.start, len(rows))
        words = space.word_shares(taken(examples.views, rows[block]))
        embedding = embedding.learn(words, examples.labels[rows[block]] > 0, only, epochs)
    return embedding
