"""The quality of search and suggestions. Rewrites the tables in docs/quality.md.

    python -m tests.benchmarks.quality [--only TABLE...] [--work FOLDER]

`--only speed` redoes just the timings, and needs no data sets. The work folder keeps the imported
catalogs and the queries' vectors, so only the first run has to encode images.
"""

import argparse
import tempfile
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from desktop_app.learning.arrays import largest
from desktop_app.learning.doubts import doubted_tags
from desktop_app.learning.interrelation import RIDGE, choose_landmarks, landmark_weights
from desktop_app.learning.measures import PAGE, annotation, precisions, share_a_tag, top_tags
from desktop_app.learning.model import METHODS, Model, Rows
from desktop_app.learning.steering import steer
from desktop_app.progress import silent
from desktop_app.vectors import stacked, taken
from tests.benchmarks import quality_published as published
from tests.benchmarks import quality_speed
from tests.benchmarks.quality_sets import CHANGES, DRAWS, data_set, learned

PAGE_PATH = Path(__file__).parents[2] / "docs" / "quality.md"
BEHAVIOURS = ("benign", "malignant")


def result_scores(split, method="best", queries=None):
    asked, candidates = split.asked(queries or split.searched), split.candidates()
    return np.stack(
        [split.model.score(asked.take([row]), candidates, method) for row in range(len(asked))]
    )


def retrieval(splits, scores, columns=slice(None)):
    """MAP and P@10 over all the splits' queries."""
    each = [
        precisions(
            found, share_a_tag(split.truth[:, columns], split.catalog.labels[:, columns] > 0)
        )
        for split, found in zip(splits, scores, strict=True)
    ]
    return np.hstack(each).mean(axis=1)


def pair(figures):
    return " / ".join(f"{figure:.3f}" for figure in figures)


def best_retrieval(splits, method="best"):
    return retrieval(splits, [result_scores(split, method) for split in splits])


@cache
def suggestions(split):
    """For each query and tag: the chance, whether it is shown, and the place in the list."""
    asked, columns = split.asked(), {tag: i for i, tag in enumerate(split.model.tag_ids.tolist())}
    chances, shown = np.zeros(split.truth.shape), np.zeros(split.truth.shape, bool)
    places = np.full(split.truth.shape, len(columns))
    for row in range(len(asked)):
        for place, found in enumerate(split.model.suggest(asked.take([row]))):
            at = row, columns[found.tag_id]
            chances[at], shown[at], places[at] = found.chance, found.shown, place
    return chances, shown, places


def targets(work):
    colon, corel = data_set(work, "colon"), data_set(work, "corel5k")
    tissue, photos = colon.splits()[0], corel.splits()[0]
    first_right = tissue.truth[suggestions(tissue)[2] == 0].mean()
    named = annotation(suggestions(photos)[2] < 5, photos.truth)
    yield ["Set", "Measure", "Slidekin", "Target", ""]
    for name, measure, figures, wanted in (
        ("colon", "MAP / P@10", best_retrieval([tissue]), (0.90, 0.87)),
        ("colon", "first suggestion right", [first_right], [0.80]),
        (
            "colon, 10 tagged for each tag",
            "MAP / P@10",
            best_retrieval(colon.splits(10)),
            (0.67, 0.73),
        ),
        ("corel5k", "MAP / P@10", best_retrieval([photos]), (0.87, 0.95)),
        ("corel5k", "F1 of five tags", [named.f1], [0.55]),
    ):
        met = ["met" if a >= b else "**missed**" for a, b in zip(figures, wanted, strict=True)]
        yield [
            name,
            measure,
            pair(figures),
            " / ".join(f"{w:.2f}" for w in wanted),
            " / ".join(dict.fromkeys(met)),
        ]


def methods(work):
    def own(split):
        for method in METHODS:
            yield (
                f"`{method}`",
                result_scores(split, method),
                split.model.tag_scores(split.asked(), method),
            )

    yield [
        "Encoder",
        "Method",
        "colon",
        "breakhis",
        "breakhis, subtype",
        "corel5k",
        "corel5k P / R / F1",
        "N+",
    ]
    for encoder, family, note in (
        ("dinov2", own, ""),
        ("dinov2", published.interrelation_paper, ", as published"),
        ("dct", own, ""),
        ("dct", published.interrelation_paper, ", as published"),
        ("dct", published.onse_paper, ", as published"),
    ):
        rows = {}
        for name in ("colon", "breakhis", "corel5k"):
            data = data_set(work, name, encoder)
            splits = data.splits()
            for results in zip(*(family(split) for split in splits), strict=True):
                method, _, tag_scores = results[0]
                scores, row = [result[1] for result in results], rows.setdefault(method, [])
                row.append(pair(retrieval(splits, scores)))
                if name == "breakhis":
                    row.append(pair(retrieval(splits, scores, ~np.isin(data.tags, BEHAVIOURS))))
                if name == "corel5k" and tag_scores is None:
                    row += ["", ""]
                elif name == "corel5k":
                    named = annotation(top_tags(tag_scores), splits[0].truth)
                    row += [pair((named.precision, named.recall, named.f1)), named.recalled_tags]
        yield from ([encoder, method + note, *row] for method, row in rows.items())


def few_tags(work):
    yield ["Set", "Tagged for each tag", *(f"`{method}`" for method in METHODS)]
    for name, each in (("colon", 3), ("colon", 10), ("colon", 30), ("corel5k", 3)):
        splits = data_set(work, name).splits(each)
        yield [name, each, *(pair(best_retrieval(splits, method)) for method in METHODS)]


def calibration(work):
    bands = list(pairwise((0.4, 0.55, 0.7, 0.9, 1.001)))
    yield ["Set", *(f"{low:.0%} to {high:.0%}" for low, high in bands)]
    for title, name, each in (
        ("colon", "colon", 0),
        ("colon, 10 tagged for each tag", "colon", 10),
        ("breakhis", "breakhis", 0),
        ("corel5k", "corel5k", 0),
    ):
        splits = data_set(work, name).splits(each)
        chances = np.vstack([suggestions(split)[0] for split in splits])
        truth = np.vstack([split.truth for split in splits])
        within = [(chances >= low) & (chances < high) for low, high in bands]
        yield [
            title,
            *(
                f"{chances[w].mean():.0%} said, {truth[w].mean():.0%} right of {w.sum():,}"
                if w.any()
                else ""
                for w in within
            ),
        ]


def changed_queries(work):
    yield ["Set", "Queries", "P@10", "Drop", "Drop if colour were trusted", "`visual` P@10"]
    for name, changes in (("colon", list(CHANGES)), ("corel5k", list(CHANGES)[:3])):
        data = data_set(work, name)
        split, unchanged = data.splits()[0], None
        tuning = split.model.tuning
        tuning = replace(tuning, similarity=replace(tuning.similarity, weights=tuning.looks))
        trusting = replace(split, model=Model.learn(split.space, split.catalog, tuning))
        for change in changes:
            raw = data.raw_queries(change)
            doubted, believed = data.searched_queries(change), split.space.project(raw)
            ways = (
                (split, "best", doubted),
                (trusting, "best", believed),
                (split, "visual", doubted),
            )
            found = np.array([retrieval([split], [result_scores(*way)])[1] for way in ways])
            unchanged = found if unchanged is None else unchanged
            drops = (
                ["", ""]
                if found is unchanged
                else [f"{drop:.3f}" for drop in (unchanged - found)[:2]]
            )
            yield [name, change, f"{found[0]:.3f}", *drops, f"{found[2]:.3f}"]


def steered_precision(split):
    """P@10 among unseen results, after two pages have been marked more or less."""
    untagged = split.taught_with(~split.taught)
    asked, candidates, found = untagged.asked(), untagged.candidates(), []
    for row, relevant in enumerate(share_a_tag(split.truth, split.catalog.labels > 0)):
        query, seen = asked.take([row]), np.zeros(len(relevant), bool)
        for _ in range(3):
            more = candidates.take(seen & relevant)
            liked = Rows(
                stacked([query.views, more.views]),
                np.vstack([query.profiles, more.profiles]),
                np.vstack([query.labels, more.labels]),
            )
            scores = steer(untagged.model, liked, candidates.take(seen & ~relevant), candidates)
            page = largest(np.where(seen, -np.inf, scores), PAGE)
            seen[page] = True
        found.append(relevant[page].mean())
    return np.mean(found)


def wrong_tags_found(split, seed):
    random, labels = np.random.default_rng(seed), split.catalog.labels.copy()
    wrong = random.choice(len(labels), len(labels) // 20, replace=False)
    for row in wrong:
        labels[row] = np.roll(labels[row], random.integers(1, labels.shape[1]))
    spoilt = replace(split.catalog, labels=labels)
    doubts = doubted_tags(split.space, spoilt, learned(split.space, spoilt, split.taught).tuning)
    return np.isin(spoilt.keys[wrong], [doubt.key for doubt in doubts[: len(doubts) // 10]]).mean()


def landmark_f1(split):
    """With half of the catalog as landmarks, and with the exact form."""
    tuning, catalog = split.model.tuning, split.catalog
    rows = choose_landmarks(catalog.labels > 0, len(catalog) // 2)
    weights = landmark_weights(
        tuning.similarity, catalog, rows, rows[:0], RIDGE, tuning.bias, silent
    )
    points = [
        tuning.similarity.points(views) for views in (split.queries, taken(catalog.views, rows))
    ]
    both = (
        tuning.similarity.between(*points) @ weights,
        split.model.tag_scores(split.asked(), "interrelation"),
    )
    return [annotation(top_tags(scores), split.truth).f1 for scores in both]


def lone_tag(data):
    """Each tag alone, with 30 examples: the share of queries it is shown for, and how rightly."""
    split, shown, right = data.splits()[0], [], []
    for column in range(len(data.tags)):
        alone = split.taught_with(data.draw(30, 0) & (split.catalog.labels[:, column] > 0))
        shown.append(suggestions(alone)[1][:, column])
        right.append(split.truth[shown[-1], column])
    return np.mean(shown), np.hstack(right).mean()


def untagged_kinds(data, method):
    """Where only two classes have tags: P@10 of all queries, and of those of the other classes."""
    whole, figures = data.splits()[0], []
    for seed in range(DRAWS):
        named = [seed, (seed + 1) % len(data.tags)]
        split = whole.taught_with(data.draw(30, seed) & whole.catalog.labels[:, named].any(axis=1))
        relevant = share_a_tag(split.truth, split.catalog.labels > 0)
        page = precisions(result_scores(split, method), relevant)[1]
        figures.append((page.mean(), page[~split.truth[:, named].any(axis=1)].mean()))
    return np.mean(figures, axis=0)


def other_checks(work):
    colon, corel = data_set(work, "colon"), data_set(work, "corel5k")
    split = colon.splits()[0]

    def offered(raw):
        queries = split.space.project_query(raw)
        truth = np.zeros((len(queries["colour"]), len(colon.tags)), bool)
        return (
            f"{suggestions(replace(split, queries=queries, truth=truth))[1].any(axis=1).mean():.0%}"
        )

    doubted = np.mean([wrong_tags_found(split, seed) for seed in range(DRAWS)])
    yield ["Check", "Slidekin", "Target"]
    yield [
        "colon, no tags: P@10 of unseen results after two rounds of more and less",
        f"{steered_precision(split):.3f}",
        "0.96",
    ]
    yield [
        "colon, 5% of tags made wrong: those in the first tenth of the doubts",
        f"{doubted:.1%}",
        "97%",
    ]
    yield [
        "corel5k, `interrelation` F1: half as landmarks / exact",
        pair(landmark_f1(corel.splits()[0])),
        "within 0.03",
    ]
    overall, others = np.transpose([untagged_kinds(colon, method) for method in ("best", "visual")])
    yield [
        "colon, two classes of 30 tagged: P@10, `best` / `visual`",
        pair(overall),
        "no worse",
    ]
    yield ["The same for queries of the other three classes", pair(others), "no worse"]
    yield ["colon queries that are shown a suggestion", offered(split.raw_queries), ""]
    yield ["Photos that are shown a colon tag", offered(corel.raw_queries()), "none"]
    yield [
        "Breast fields that are shown a colon tag",
        offered(data_set(work, "breakhis").whole.raw),
        "none",
    ]
    yield [
        "colon, one tag only (a fifth of queries have it): shown it / rightly",
        "{:.0%} / {:.0%}".format(*lone_tag(colon)),
        "",
    ]


TABLES = {
    "targets": targets,
    "methods": methods,
    "few-tags": few_tags,
    "calibration": calibration,
    "changed-queries": changed_queries,
    "other-checks": other_checks,
    "speed-onse": lambda work: quality_speed.onse_table(),
    "speed-training": lambda work: quality_speed.training_table(),
}


def markdown(rows):
    head, *body = ("| " + " | ".join(map(str, row)) + " |" for row in rows)
    return "\n".join([head, "|" + "---|" * len(rows[0]), *body])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=[*TABLES, "speed"], default=list(TABLES))
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "slidekin-quality")
    )
    arguments = parser.parse_args()
    for name, table in TABLES.items():
        if name.startswith(tuple(arguments.only)):
            text = markdown(list(table(arguments.work)))
            print(text, end="\n\n", flush=True)
            before, start, rest = PAGE_PATH.read_text("utf-8").partition(f"<!-- {name} -->")
            after = rest[rest.index("<!-- end -->") :]
            PAGE_PATH.write_text(f"{before}{start}\n\n{text}\n\n{after}", "utf-8")


if __name__ == "__main__":
    main()
