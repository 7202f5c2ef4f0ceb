"""Small synthetic collections, and short ways to look at a catalog."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from desktop_app.catalog.filters import Filter, Shelf
from desktop_app.catalog.marks import Target
from desktop_app.library import browsing, pictures, tagging
from desktop_app.library.pictures import Spot
from desktop_app.library.workers import Workers

TISSUES = ("glands", "stroma", "fat", "lymphocytes")
CASES = ("P-01", "P-02", "P-03", "P-04")


def draw_fields(folder, tissues=TISSUES, cases=CASES):
    from desktop_app.library.sample.sections import draw_field

    for kind, tissue in enumerate(tissues):
        for case, name in enumerate(cases):
            (folder / tissue / name).mkdir(parents=True)
            for number in range(2):
                pixels = draw_field(tissue, 100 * kind + 10 * case + number, side=224, case=case)
                Image.fromarray(pixels).save(
                    folder / tissue / name / f"{name}_{tissue}_{number}.jpg"
                )
    return folder


def draw_picture(path, seed, side=48):
    """Coloured blocks: no two seeds look alike."""
    blocks = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(blocks).resize((side, side), Image.Resampling.NEAREST).save(path)
    return path


def items_in(library, shelf=Shelf.ALL, **filter):
    return list(browsing.each_item(library, browsing.item_ids(library, Filter(shelf, **filter))))


def item_named(library, name):
    [item] = [item for item in items_in(library) if item.path.name == name]
    return item


def tags_by_name(library):
    """Each file name's tags, as full paths."""
    vocabulary = browsing.vocabulary(library)
    return {i.path.name: {vocabulary[tag].path for tag in i.tags} for i in items_in(library)}


def tag_id(library, path):
    return next(tag.id for tag in browsing.vocabulary(library).values() if tag.path == path)


def tag_tissues(library, cases=CASES[:3]):
    """Gives the fields of these cases their true tissue."""
    for tissue in TISSUES:
        chosen = [i for i in items_in(library) if i.case in cases and tissue in i.name]
        tagging.add(library, [Target(item.id) for item in chosen], tissue)


class ThreadWorkers(Workers):
    def _start(self):
        return ThreadPoolExecutor(1)

    def close(self):
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
            self._executor = None


def thumbnail_of(library, item):
    return pictures.thumbnails(library, [Spot(item)])[Spot(item)]
