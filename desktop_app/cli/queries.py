"""`similar`, `suggest`, `list` and `evaluate`."""

import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from desktop_app.cli.console import (
    finish,
    json_option,
    open_library,
    print_json,
    print_line,
    progress,
    say,
)
from desktop_app.cli.intake import catch_up, prepare_encoder
from desktop_app.errors import SlidekinError
from desktop_app.geometry import Rect
from desktop_app.wording import counted

if TYPE_CHECKING:
    from desktop_app.catalog.items import Item
    from desktop_app.library.describing import Outside
    from desktop_app.library.finding import Query, Scope
    from desktop_app.library.library import Library


def _region(text: str) -> Rect:
    try:
        rect = Rect(*(round(float(number)) for number in text.split(",")))
    except (TypeError, ValueError, OverflowError):
        raise ValueError("give four numbers, as X,Y,W,H.") from None
    if min(rect.width, rect.height) < 1:
        raise ValueError("its width and height must be 1 or more.")
    return rect


_paths = click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, readable=False),
)
_region_option = click.option(
    "--region", type=_region, metavar="X,Y,W,H", help="A box, in pixels at full resolution."
)


@click.command()
@_paths
@click.option(
    "--top", type=click.IntRange(0), default=20, metavar="N", help="Default 20; 0 is all."
)
@click.option(
    "--method",
    type=click.Choice(["best", "visual", "onse", "interrelation"]),
    default="best",
    help="The default, best, blends the others.",
)
@_region_option
@click.option(
    "--scope",
    type=click.Choice(["all", "other-cases", "same-case"]),
    default="all",
    help="Where to look, given the query's case. The default is all.",
)
@json_option
def similar(
    paths: tuple[Path, ...],
    top: int,
    method: str,
    region: Rect | None,
    scope: "Scope",
    as_json: bool,
) -> None:
    """Find what is like these images, slides or folders of them."""
    from desktop_app.library.finding import Query

    def answer(library: "Library", example: "Outside") -> None:
        query = Query((example,), scope=scope, method=method)
        print_similar(library, example.path, query, top, as_json)

    _answer_each(paths, region, answer)


@click.command()
@_paths
@click.option(
    "--top", type=click.IntRange(0), metavar="N", help="The N best, however weak; 0 is all."
)
@_region_option
@json_option
def suggest(paths: tuple[Path, ...], top: int | None, region: Rect | None, as_json: bool) -> None:
    """Suggest tags for these images, slides or folders of them."""
    _answer_each(paths, region, lambda library, e: print_suggestions(library, e, top, as_json))


@click.command("list")
@click.option("--tag", help="Only items with this tag, or with one nested in it.")
@json_option
def list_(tag: str | None, as_json: bool) -> None:
    """List the catalog's items."""
    from desktop_app.catalog.filters import Filter
    from desktop_app.library import browsing

    library = open_library()
    vocabulary = browsing.vocabulary(library)
    ids = browsing.item_ids(library, Filter()) if tag is None else browsing.tagged(library, tag)
    if tag is not None and not len(ids):
        say(f"No item has the tag {tag}.")
    for item in browsing.each_item(library, ids):
        tags = [vocabulary[id].path for id in item.tags if id in vocabulary]
        reason = {"reason": item.problem} if item.status == "unreadable" else {}
        if as_json:
            size = {"width": item.width, "height": item.height, "mpp": item.mpp}
            said = {"case": item.case, "tags": tags, "status": item.status}
            print_json({"path": _path_of(item), "kind": item.kind, **size, **said, **reason})
        else:
            state = [item.status, *reason.values()] if item.status != "ok" else []
            print_line(_path_of(item), item.case or "", "|".join(tags), *map(str, state))


@click.command()
@json_option
def evaluate(as_json: bool) -> None:
    """Compare the methods on this catalog's own tags. Each query's case is left out."""
    from desktop_app.library import browsing, evaluating

    library = open_library()
    catch_up(library)
    with progress() as report:
        found = evaluating.evaluate(library, report)
    if as_json:
        record, vocabulary = asdict(found), browsing.vocabulary(library)
        for tag in record["tags"]:
            tag["tag"] = vocabulary[tag.pop("tag_id")].path
            tag["confused_with"] = {
                vocabulary[id].path: times for id, times in tag["confused_with"]
            }
        print_json(record)
    else:
        print(f"{'':14}{'MAP':>10}{'P@10':>10}{'Precision':>10}{'Recall':>10}{'F1':>10}")
        for method, quality in found.methods.items():
            print(
                f"{method:14}" + "".join(f"{figure:10.3f}" for figure in asdict(quality).values())
            )
        print(
            f"From {counted(found.examples, 'tagged image')} in {counted(found.cases, 'case')}, "
            f"giving each image {counted(found.tags_given, 'tag')}."
        )
    if found.optimistic:
        say("With no cases, these figures are optimistic: a patient's images find each other.")


def print_similar(library: "Library", path: Path, query: "Query", top: int, as_json: bool) -> None:
    from desktop_app.library import finding

    hits = finding.similar(library, query, top).hits
    results: list[dict[str, Any]] = [
        {
            "path": _path_of(item),
            "region": hit.rect,
            "score": round(hit.score, 6),
            "case": item.case,
            "tags": tags,
        }
        for hit, item, tags in finding.with_details(library, hits)
    ]
    if as_json:
        print_json({"query": str(path), "results": results})
        return
    print_line(f"Similar to {path}" if results else f"Nothing is similar to {path}")
    for result in results:
        box = result["region"] and ",".join(map(str, result["region"]))
        columns = result["path"], box, result["case"], "|".join(result["tags"])
        print_line(f"  {result['score']:.3f}", *filter(None, columns), separator="  ")


def print_suggestions(
    library: "Library", example: "Outside", top: int | None, as_json: bool
) -> None:
    from desktop_app.library import suggesting

    found = suggesting.suggest(library, example, top)
    if as_json:
        suggestions = [{"tag": s.tag.path, "score": round(s.chance, 6)} for s in found]
        print_json({"query": str(example.path), "suggestions": suggestions})
        return
    print_line(f"{'Suggested' if found else 'Nothing to suggest'} for {example.path}")
    for s in found:
        cases = f" from {counted(s.cases, 'case')}" if s.cases else ""
        like = counted(len(s.evidence), "tagged image")
        print_line(f"  {s.chance:.2f}  {s.tag.path}  (like {like}{cases})")


def _path_of(item: "Item") -> str:
    """One of several copies may have gone since the last scan."""
    copies = item.locations
    return next(filter(os.path.exists, copies), copies[0]) if len(copies) > 1 else copies[0]


def _answer_each(
    paths: tuple[Path, ...], region: Rect | None, answer: Callable[["Library", "Outside"], None]
) -> None:
    from desktop_app.library import encoders, importing, training
    from desktop_app.library.describing import Outside

    files, problems = importing.files_named(paths)
    library = open_library()
    if encoders.needs_download(encoders.current(library)):
        prepare_encoder(library)
    # Training may be the first to find that the stored vectors are damaged.
    for _ in range(2):
        catch_up(library)
        training.train(library)
        if training.current(library):
            break
    else:
        raise SlidekinError("The catalog has no images to compare with. Import a folder first.")
    answered = False
    for file in files:
        try:
            answer(library, Outside(file, region))
            answered = True
        except SlidekinError as error:
            problems.append(f"{file}: {error}")
    finish(problems, did_something=answered)
