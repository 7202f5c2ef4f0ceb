"""The curator's work, played through the product's own operations on the colon set.

    python -m tests.benchmarks.curation [CATALOG]

CATALOG has the colon library indexed, and is copied, not changed. Without it the set is imported.
The simulated curator answers from the true tags and never errs.
"""

import argparse
import csv
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from desktop_app.catalog.filters import Filter
from desktop_app.catalog.marks import Target
from desktop_app.library import (
    browsing,
    checking,
    encoders,
    finding,
    importing,
    indexing,
    reviewing,
    tagging,
    training,
    vocabulary,
)
from desktop_app.library.describing import Outside
from desktop_app.library.finding import Query
from desktop_app.library.library import Library
from desktop_app.library.naming import Rules
from desktop_app.library.pictures import Spot
from tests.benchmarks.slides import Row
from tests.real_data import DATA

COLON = DATA / "colon"
SEEDS_A_CLASS, GOAL = 3, 0.95
# What the review page holds in a window of 1366 x 768.
COLUMNS, PAGE_SIZE = 9, 36
STEERED_QUERIES, ROUNDS, RESULTS = 100, 2, 10
WRONG_SHARE = 0.05
SELECTED = 10_000

Truth = dict[int, str]


@dataclass
class Effort:
    # Keys and clicks, with the pointer resting on the picture that a key is meant for.
    presses: int = 1  # The one that opens the page.
    # What the same work takes besides, if the cursor is moved by keys alone.
    arrows: int = 0
    pages: int = 0
    seconds: list[float] = field(default_factory=list)


def true_tags(table: str) -> dict[Path, str]:
    with (COLON / table).open(encoding="utf-8") as file:
        return {(COLON / row["path"]).resolve(): row["tags"] for row in csv.DictReader(file)}


def truth_of(library: Library) -> Truth:
    tags, ids = true_tags("library.csv"), browsing.item_ids(library, Filter())
    return {item.id: tags[item.path.resolve()] for item in browsing.each_item(library, ids)}


def retag(library: Library, tags: Truth) -> dict[str, int]:
    """Leaves the catalog with these tags and no others, and returns their ids."""
    for tag in browsing.vocabulary(library):
        vocabulary.delete(library, tag)
    for name in sorted(set(tags.values())):
        tagging.add(library, [Target(item) for item in tags if tags[item] == name], name)
    training.train(library)
    return {tag.path: tag.id for tag in browsing.vocabulary(library).values()}


def curate(library: Library, truth: Truth, seed: int, number_keys: bool) -> Effort:
    """Page after page, each for the tag that the page itself chooses."""
    items = np.random.default_rng(seed).permutation(list(truth)).tolist()
    given = {}
    for name in sorted(set(truth.values())):
        given |= dict.fromkeys(
            [item for item in items if truth[item] == name][:SEEDS_A_CLASS], name
        )
    ids, effort, tagged = retag(library, given), Effort(), len(given)
    page = reviewing.page(library, None, PAGE_SIZE)
    while page and tagged < GOAL * len(truth):
        spots = page.spots
        wrong = [ids[truth[spot.item]] != page.tag for spot in spots]
        # Whichever are fewer get marked. Enter accepts the rest, and Shift+Enter rejects it.
        mark_wrong = number_keys or sum(wrong) <= len(wrong) / 2
        answers: dict[Spot, reviewing.Answer] = {}
        for spot, is_wrong in zip(spots, wrong, strict=True):
            if is_wrong:
                answers[spot] = ids[truth[spot.item]] if number_keys else "rejected"
            else:
                answers[spot] = "bulk" if mark_wrong else "accepted"
        marked = [place for place, is_wrong in enumerate(wrong) if is_wrong == mark_wrong]
        effort.presses += len(marked) + 1
        effort.arrows += arrows_to(marked)
        effort.pages += 1
        tagged += sum(answer != "rejected" for answer in answers.values())

        began = time.perf_counter()
        reviewing.record(library, page.tag, answers)
        page = reviewing.page(library, None, PAGE_SIZE)
        effort.seconds.append(time.perf_counter() - began)
        # The window does this behind the new page, while the curator looks at it.
        training.train(library)
    items = browsing.items(library, truth)
    assert sum(items[id].tags == [ids[truth[id]]] for id in truth) >= GOAL * len(truth)
    return effort


def arrows_to(places: list[int]) -> int:
    """The cursor starts at the top left, and steps on by itself after each mark.

    A short page has fewer columns, so this is close rather than exact.
    """
    arrows = cursor = 0
    for place in places:
        rows, rest = divmod(place - cursor, COLUMNS)
        arrows += rows + min(rest, COLUMNS - rest + 1)
        cursor = place + 1
    return arrows


def review_rows(library: Library, truth: Truth, seed: int) -> Iterator[Row]:
    quick = curate(library, truth, seed, number_keys=True)
    yield Row("Presses to tag 95% by hand, one each", f"{round(GOAL * len(truth)):,}")
    yield Row("Presses in review, a wrong one given its tag's key", f"{quick.presses}", "≤ 250")
    yield Row(f"  pages of up to {PAGE_SIZE}", f"{quick.pages}")
    yield Row("  with no pointer, so counting arrow keys", f"{quick.presses + quick.arrows}")
    median, slowest = np.percentile(quick.seconds, [50, 100]) * 1000
    yield Row("Record a page and find the next, median", f"{median:.0f} ms", "≤ 200 ms")
    yield Row("  slowest", f"{slowest:.0f} ms")
    plain = curate(library, truth, seed, number_keys=False)
    yield Row("Presses in review, accepting and rejecting only", f"{plain.presses}", "≤ 250")
    yield Row(f"  pages of up to {PAGE_SIZE}", f"{plain.pages}")


def steering_rows(library: Library, truth: Truth, queries: int) -> Iterator[Row]:
    retag(library, {})
    tags = true_tags("queries.csv")
    paths = list(tags)[:: max(1, len(tags) // queries)]
    precisions = np.zeros((len(paths), ROUNDS + 1))
    for row, path in enumerate(paths):
        more: list[Spot] = []
        less: list[Spot] = []
        for turn in range(ROUNDS + 1):
            query = Query((Outside(path),), tuple(more), tuple(less))
            for hit in finding.similar(library, query, RESULTS).hits:
                right = truth[hit.item] == tags[path]
                precisions[row, turn] += right / RESULTS
                (more if right else less).append(Spot(hit.item))
    first, *_, last = precisions.mean(axis=0)
    yield Row(f"P@10 with no tags, {len(paths)} queries", f"{first:.3f}")
    yield Row("  of unseen results, after two rounds of steering", f"{last:.3f}", "≥ 0.96")


def doubt_rows(library: Library, truth: Truth, seed: int) -> Iterator[Row]:
    random, names = np.random.default_rng(seed), sorted(set(truth.values()))
    spoiled = random.choice(list(truth), round(WRONG_SHARE * len(truth)), replace=False).tolist()
    wrong = {item: str(random.choice([n for n in names if n != truth[item]])) for item in spoiled}
    retag(library, truth | wrong)
    ranked = checking.doubts(library, below=np.inf)
    found = sum(doubted.target.item in wrong for doubted in ranked[: len(truth) // 10])
    yield Row("Wrong tags in the most doubted tenth", f"{found / len(wrong):.0%}", "≥ 97%")
    shown = [doubted for doubted in ranked if doubted.chance < checking.DOUBTED_BELOW]
    found = sum(doubted.target.item in wrong for doubted in shown)
    yield Row(f"  among the {len(shown)} that the page lists", f"{found / len(wrong):.0%}")


def bulk_rows(folder: Path) -> Iterator[Row]:
    """Through the window, on items that have no files: tagging reads none."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from desktop_app.catalog.changes import Change
    from desktop_app.ui.app import Session

    with Library(folder) as library, library.catalog.writing(Change.ITEMS) as db:
        db.execute("INSERT INTO directories VALUES (1, ?)", [os.fsencode(folder)])
        for id in range(1, SELECTED + 1):
            db.execute("INSERT INTO items (fingerprint, content, missing) VALUES (?1, ?1, 1)", [id])
            sql = "INSERT INTO locations VALUES (?1, ?1, 1, ?2, ?1, ?1, 0, 0, 0)"
            db.execute(sql, [id, f"{id}.jpg".encode()])
    app = QApplication.instance() or QApplication([])
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))

    def longest_stall(finished) -> float:
        longest = 0.0
        while not finished():
            began = time.perf_counter()
            time.sleep(0.001)
            app.processEvents()
            longest = max(longest, time.perf_counter() - began)
        return longest

    with closing(Session(folder, [])) as session:
        controllers, window = session.controllers, session.controllers.window
        longest_stall(lambda: window.tasks.idle and len(controllers.browser.grid.ids))
        window.commands.run("edit.all")
        longest_stall(lambda: window.tasks.idle)
        edits: list[float] = []
        window.state.edited.connect(lambda: edits.append(time.perf_counter()))
        began = time.perf_counter()
        controllers.tagger.add("many")
        stall = longest_stall(lambda: edits and window.tasks.idle)
        tagged = len(browsing.tagged(window.library, "many"))
        window.library.catalog.undo()
        left = len(browsing.tagged(window.library, "many"))
    yield Row(f"Tag {tagged:,} selected images", f"{edits[0] - began:.2f} s", "< 0.5 s")
    yield Row("  longest pause of the window", f"{stall * 1000:.0f} ms", "< 200 ms")
    yield Row("  still tagged after one undo", f"{left}", "0")


def rows(catalog: Path | None, seed: int = 0, queries: int = STEERED_QUERIES) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "colon"
        if catalog:
            shutil.copytree(catalog, folder)
        with Library(folder) as library:
            if not catalog:
                encoders.choose(library, encoders.current(library))
                importing.add(library, [COLON / "library"], Rules())
                indexing.index(library)
            truth = truth_of(library)
            yield from review_rows(library, truth, seed)
            yield from steering_rows(library, truth, queries)
            yield from doubt_rows(library, truth, seed)
        yield from bulk_rows(Path(scratch) / "many")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("catalog", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="picks the first tags and wrong tags")
    parser.add_argument("--queries", type=int, default=STEERED_QUERIES, help="of 500, to steer")
    arguments = parser.parse_args()
    for row in rows(arguments.catalog, arguments.seed, arguments.queries):
        print(f"{row.what:<56}{row.measured:>10}  {row.target}", flush=True)


if __name__ == "__main__":
    main()
