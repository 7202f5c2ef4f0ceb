"""Catalogs too large to import: real vectors, perturbed, stored as indexing would store them."""

import os
import shutil

import numpy as np

from desktop_app.catalog.changes import Change
from desktop_app.catalog.roster import tiling_of
from desktop_app.catalog.vector_cache import WHOLE, Batch, Depth
from desktop_app.library import training
from desktop_app.library.library import Library
from desktop_app.library.passes import TILES_A_JOB
from desktop_app.vectors import stacked

TILES_A_SLIDE = 5000
TILE_SIDE, MPP = 224, 0.5
ITEMS_A_FOLDER, ITEMS_A_CASE = 1000, 20


class Perturbed:
    """Each vector lies between three real ones that are near each other, plus noise."""

    def __init__(self, library, seed=0):
        vectors = library.encoding().vectors
        ids, sides, _ = vectors.listing()
        self.real = stacked([b.views for b in vectors.get(ids[sides == WHOLE][:2000]).values()])
        centred = self.real["texture"] - self.real["texture"].mean(axis=0)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        self.near = np.argsort(-centred @ centred.T, axis=1)[:, 1:30]
        self.rng = np.random.default_rng(seed)
        self.noise = {
            name: (0.25 * view.std(axis=0) * self.rng.normal(size=(4099, view.shape[1]))).astype(
                "f4"
            )
            for name, view in self.real.items()
        }

    def draw(self, count, names):
        first = self.rng.integers(len(self.near), size=count)
        others = self.near[first[:, None], self.rng.integers(self.near.shape[1], size=(count, 2))]
        shares = self.rng.dirichlet([1.5, 0.5, 0.5], count).astype("f4")
        noise = self.rng.integers(4099, size=count)
        return {
            name: shares[:, :1] * self.real[name][first]
            + shares[:, 1:2] * self.real[name][others[:, 0]]
            + shares[:, 2:] * self.real[name][others[:, 1]]
            + self.noise[name][noise]
            for name in names
        }


def copy_of(catalog, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(catalog, folder)
    return Library(folder)


def add_items(library, count, *, slides=False):
    """Rows for files that are on no disk, and so are missing. Returns their ids and contents."""
    kind, side, mpp, a_case = (
        ("slide", 16_000, MPP, 1) if slides else ("image", 224, None, ITEMS_A_CASE)
    )
    with library.catalog.writing(Change.ITEMS) as db:
        first = 1 + db.execute("SELECT ifnull(max(id), 0) FROM items").fetchone()[0]
        ids = range(first, first + count)
        added = list(
            zip(ids, np.random.default_rng(first).integers(1, 2**62, count).tolist(), strict=True)
        )
        cases = {id: 10_000 + id // a_case for id in ids}
        folders = {id: 10_000 + id // ITEMS_A_FOLDER for id in ids}
        root, many = library.folder / "unplugged drive", db.conn.executemany
        db.execute("INSERT OR IGNORE INTO sources (path) VALUES (?)", [os.fsencode(root)])
        many(
            "INSERT OR IGNORE INTO cases VALUES (?1, 'Case ' || ?1, 'case ' || ?1)",
            [(case,) for case in set(cases.values())],
        )
        many(
            "INSERT OR IGNORE INTO directories VALUES (?, ?)",
            [(folder, os.fsencode(root / str(folder))) for folder in set(folders.values())],
        )
        many(
            """
            INSERT INTO items (id, content, kind, width, height, file_mpp, case_id, fingerprint,
                inspected, missing) VALUES (?, ?, ?, ?, ?, ?, ?, randomblob(16), 1, 1)
            """,
            ((id, content, kind, side, side, mpp, cases[id]) for id, content in added),
        )
        many(
            """
            INSERT INTO locations (item_id, directory_id, name, key, sort_key, size, mtime_ns,
                present) VALUES (?1, ?2, CAST(?3 AS BLOB), ?3, ?3, 1, ?1, 0)
            """,
            ((id, folder, f"field {id:07}.jpg") for id, folder in folders.items()),
        )
    return added


def add_images(library, count):
    perturbed, encoding = Perturbed(library), library.encoding()
    items, origin = add_items(library, count), np.zeros((1, 4), np.int32)
    for start in range(0, count, 5000):
        part = items[start : start + 5000]
        views = perturbed.draw(len(part), encoding.card.views)
        encoding.vectors.put(
            Batch(id, content, WHOLE, 0, origin, {n: v[row : row + 1] for n, v in views.items()})
            for row, (id, content) in enumerate(part)
        )


def add_slides(library, tiles):
    perturbed, encoding = Perturbed(library), library.encoding()
    row, column = np.divmod(np.arange(TILES_A_SLIDE), 70)
    rects = (TILE_SIDE * np.column_stack([column, row, row * 0 + 1, row * 0 + 1])).astype(np.int32)
    for id, content in add_items(library, tiles // TILES_A_SLIDE, slides=True):
        views = perturbed.draw(TILES_A_SLIDE, encoding.card.tile_views)
        parts = [slice(s, s + TILES_A_JOB) for s in range(0, TILES_A_SLIDE, TILES_A_JOB)]
        batches = [
            Batch(
                id, content, TILE_SIDE, number, rects[part], {n: v[part] for n, v in views.items()}
            )
            for number, part in enumerate(parts)
        ]
        whole = Batch(id, content, WHOLE, 0, 0 * rects[:1], perturbed.draw(1, encoding.card.views))
        encoding.vectors.put([whole, *batches], [(tiling_of(content, MPP), Depth.FINE)])


def built(work, kind, count):
    """The colon library plus this many images, tiles or bare items. It is kept for next time."""
    folder = work / f"{kind}-{count}"
    if not (folder / "built").exists():
        with copy_of(work / "colon", folder) as library:
            {"images": add_images, "tiles": add_slides, "items": add_items}[kind](library, count)
        (folder / "built").touch()
    with Library(folder) as library:
        training.train(library)
    return folder
