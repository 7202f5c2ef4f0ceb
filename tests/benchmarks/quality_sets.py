"""The public data sets as the quality benchmark needs them: imported, trained and encoded once."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from desktop_app.features.cards import Card
from desktop_app.features.encoder import load_encoder
from desktop_app.learning.arrays import Flags, count, sample
from desktop_app.learning.examples import Examples
from desktop_app.learning.model import Model, Rows
from desktop_app.learning.space import Space
from desktop_app.learning.tuning import tune
from desktop_app.library import (
    browsing,
    encoders,
    importing,
    indexing,
    table_format,
    tables,
    training,
)
from desktop_app.library.library import Library
from desktop_app.library.recolouring import in_catalog_colours, palette_of
from desktop_app.vectors import Views, stacked, taken
from tests.real_data import DATA

PARTS = {"colon": "library", "corel5k": "library", "breakhis": "images"}
CASE_FOLDS = 9
DRAWS = 5

# Optical densities of haematoxylin, eosin and DAB (Ruifrok and Johnston, 2001).
STAINS = np.array([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])


def restained(pixels, random):
    """Each stain in a slightly different hue, and 35% stronger or 26% weaker."""
    amounts = -np.log((pixels + 1.0) / 256) @ np.linalg.inv(STAINS)
    hues = STAINS + random.normal(0, 0.06, STAINS.shape)
    hues /= np.linalg.norm(hues, axis=1, keepdims=True)
    densities = amounts * np.exp(random.choice([-0.3, 0.3], 3)) @ hues
    return (256 * np.exp(-densities) - 1).clip(0, 255).astype(np.uint8)


def in_another_labs_colours(pixels, random):
    """With the Lab means and spreads of a random BreaKHis field (Reinhard and others, 2001)."""
    import cv2

    fields = table("breakhis", "images")
    other = read(DATA / "breakhis" / fields[random.integers(len(fields))]["path"])
    ours, theirs = (cv2.cvtColor(p, cv2.COLOR_RGB2LAB).astype(np.float32) for p in (pixels, other))
    standard = (ours - ours.mean(axis=(0, 1))) / (ours.std(axis=(0, 1)) + 1e-6)
    matched = standard * theirs.std(axis=(0, 1)) + theirs.mean(axis=(0, 1))
    return cv2.cvtColor(matched.clip(0, 255).astype(np.uint8), cv2.COLOR_LAB2RGB)


def compressed(pixels, random):
    saved = io.BytesIO()
    Image.fromarray(pixels).save(saved, "JPEG", quality=15)
    return read(saved)


CHANGES: dict[str, Callable] = {
    "unchanged": lambda pixels, random: pixels,
    "rotated by 90°": lambda pixels, random: np.rot90(pixels),
    "JPEG quality 15": compressed,
    "restained": restained,
    "another lab's colours": in_another_labs_colours,
}


def read(file):
    with Image.open(file) as image:
        return np.asarray(image.convert("RGB"))


@cache
def table(name: str, part: str) -> list[dict[str, str]]:
    with (DATA / name / f"{part}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@dataclass(frozen=True, eq=False)
class Split:
    """A catalog, of which some rows are tagged, and queries that it has never learned from."""

    space: Space
    catalog: Examples  # every row, with its true tags
    raw: Views
    taught: Flags
    raw_queries: Views
    queries: Views
    truth: Flags
    model: Model
    # The queries as a search takes them, where that is not as suggestions do.
    searched: Views | None = None

    def taught_with(self, taught: Flags) -> "Split":
        return replace(self, taught=taught, model=learned(self.space, self.catalog, taught))

    def candidates(self) -> Rows:
        views = self.catalog.views
        return Rows(views, self.model.profiles(views), self.catalog.labels * self.taught[:, None])

    def asked(self, queries: Views | None = None) -> Rows:
        queries = queries or self.queries
        hidden = np.zeros((count(queries), len(self.model.tag_ids)), np.int8)
        return Rows(queries, self.model.profiles(queries), hidden)


def learned(space: Space, catalog: Examples, taught: Flags) -> Model:
    examples, background = catalog.take(taught), taken(catalog.views, sample(len(catalog), 3000))
    return Model.learn(space, examples, tune(space, examples, background))


@dataclass(frozen=True, eq=False)
class DataSet:
    name: str
    work: Path
    card: Card
    tags: list[str]
    palette: np.ndarray
    whole: Split  # with no queries yet

    def raw_queries(self, change: str = "unchanged") -> Views:
        path = self.work / f"{self.name}-{self.card.key}-{list(CHANGES).index(change)}.npz"
        if not path.exists():
            encoder = load_encoder(self.card)
            np.savez(path, **stacked([encoder.encode_query([p]) for p in self._pictures(change)]))
        return dict(np.load(path))

    @cache  # noqa: B019
    def searched_queries(self, change: str = "unchanged") -> Views:
        """As a search takes them: recoloured where their colours are foreign, and projected."""
        raw, space = self.raw_queries(change), self.whole.space
        rows = [
            in_catalog_colours(taken(raw, [row]), [picture], space, self.card, lambda: self.palette)
            for row, picture in enumerate(self._pictures(change))
        ]
        return space.project_query(stacked(rows))

    def _pictures(self, change: str) -> Iterator[np.ndarray]:
        random = np.random.default_rng(0)
        for row in table(self.name, "queries"):
            yield CHANGES[change](read(DATA / self.name / row["path"]), random)

    @cache  # noqa: B019
    def splits(self, each: int = 0) -> list[Split]:
        """The published split or else folds of whole cases; given `each`, draws of few tags."""
        whole = self.whole
        if self.name == "breakhis":
            folds = np.unique(whole.catalog.cases, return_inverse=True)[1] % CASE_FOLDS
            return [self._without(folds == fold) for fold in range(CASE_FOLDS)]
        rows, raw = table(self.name, "queries"), self.raw_queries()
        truth = np.array([np.isin(self.tags, row["tags"].split("|")) for row in rows])
        whole = replace(
            whole,
            raw_queries=raw,
            queries=whole.space.project_query(raw),
            truth=truth,
            searched=self.searched_queries(),
        )
        return (
            [whole.taught_with(self.draw(each, seed)) for seed in range(DRAWS)] if each else [whole]
        )

    def draw(self, each: int, seed: int) -> Flags:
        random, taught = np.random.default_rng(seed), np.zeros(len(self.whole.catalog), bool)
        for column in self.whole.catalog.labels.T:
            taught[random.permutation(np.flatnonzero(column))[:each]] = True
        return taught

    def _without(self, held: Flags) -> Split:
        whole, everything = self.whole, np.ones(np.count_nonzero(~held), bool)
        raw, raw_queries = taken(whole.raw, ~held), taken(whole.raw, held)
        space = Space.fit(raw, self.card.views)
        catalog = replace(whole.catalog.take(~held), views=space.project(raw))
        queries, truth = space.project_query(raw_queries), whole.catalog.labels[held] > 0
        model = learned(space, catalog, everything)
        return Split(space, catalog, raw, everything, raw_queries, queries, truth, model)


@cache
def data_set(work: Path, name: str, encoder: str = "dinov2") -> DataSet:
    """Imported and trained by the product's own operations."""
    with Library(work / f"{name}-{encoder}") as library:
        labels = DATA / name / f"{PARTS[name]}.csv"
        encoders.choose(library, encoders.named(encoder))
        importing.add(library, [DATA / name / PARTS[name]], None)
        tables.import_entries(library, labels, table_format.read_entries(labels))
        indexing.index(library)
        training.train(library, effort=training.Effort.AFRESH)
        known, encoding = training.current(library), library.encoding()
        vocabulary, model = browsing.vocabulary(library), known.model("images")
        # Files are indexed in parallel, so only their names give an order that never changes.
        items = browsing.items(library, known.lessons.items.tolist())
        catalog = known.lessons.examples.take(
            np.argsort([str(items[i].path) for i in known.lessons.items])
        )
        batches = encoding.vectors.get(catalog.keys)
        palette = palette_of(library, known)
        raw = stacked([batches[key].views for key in catalog.keys])
    everything = np.ones(len(catalog), bool)
    whole = Split(model.space, catalog, raw, everything, {}, {}, np.zeros((0, 0), bool), model)
    return DataSet(
        name, work, encoding.card, [vocabulary[tag].name for tag in model.tag_ids], palette, whole
    )
