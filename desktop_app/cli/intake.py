"""`import` and `train`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from desktop_app.cli.console import finish, open_library, progress, say
from desktop_app.errors import SlidekinError
from desktop_app.progress import Report
from desktop_app.wording import counted

if TYPE_CHECKING:
    from desktop_app.features.cards import Card
    from desktop_app.library.library import Library

_PATH = click.Path(path_type=Path, readable=False)


@click.command("import")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=_PATH)
@click.option("--tags", type=_PATH, metavar="FILE", help="A CSV table of path, tags and case.")
@click.option("--tags-from-folders", is_flag=True, help="Make a tag of each folder's name.")
@click.option("--case-pattern", metavar="REGEX", help="Finds the case in the path below PATH.")
@click.option("--encoder", metavar="NAME", help="dinov2, dct, a hub id, a folder or an ONNX file.")
@click.option(
    "--detail",
    type=click.Choice(["coarse", "fine"]),
    default="fine",
    help="How closely slides are indexed. The default is fine, down to 20x.",
)
@click.option("--regions", type=_PATH, metavar="PATH", help="A GeoJSON file, or a folder of them.")
@click.option("--scheduler", metavar="ADDRESS", help="Index on this Dask cluster.")
def import_(
    paths: tuple[Path, ...],
    tags: Path | None,
    tags_from_folders: bool,
    case_pattern: str | None,
    encoder: str | None,
    detail: str,
    regions: Path | None,
    scheduler: str | None,
) -> None:
    """Add files and folders, and index them. With no PATH, rescan every imported folder."""
    from desktop_app.library import encoders, geojson, importing, table_format, tables, training
    from desktop_app.library.naming import Rules

    # Everything that can be refused is checked before anything is changed.
    rules = Rules(case_pattern, tags_from_folders) if case_pattern or tags_from_folders else None
    if rules and not paths:
        raise SlidekinError("Name the folder whose paths hold the tags or the case.")
    sources = importing.existing(paths)
    importing.existing([regions] if regions else [])
    entries = table_format.read_entries(tags) if tags else []
    card = None if encoder is None else encoders.named(encoder)
    library = open_library(create=bool(paths or card))
    scans = bool(paths or card) or not (tags or regions)
    if scans:
        prepare_encoder(library, card)
    else:
        encoders.current(library)

    problems, summary = [], []
    with progress() as report:
        if scans:
            scan = (
                importing.add(library, sources, rules, report)
                if paths
                else importing.rescan(library, report)
            )
            problems += scan.problems
            if scan.done or not paths:
                summary.append(f"Found {counted(scan.done, 'file')}.")
            else:
                problems.append(f"There are no images or slides in {', '.join(map(str, paths))}.")
        if tags:
            table = tables.import_entries(library, tags, entries)
            problems += table.problems
            if table.done or not table.problems:
                summary.append(f"Applied {counted(table.done, 'row')} of {tags.name}.")
        if scans:
            problems += _index(library, sources, detail, scheduler, report)
        if regions:
            outlines = geojson.import_regions(library, regions, report)
            problems += outlines.problems
            if outlines.done or not outlines.problems:
                summary.append(outlines.summary)
        training.train(library, report)

    if summary:
        say(" ".join(summary + (_missing(library) if scans else [])))
        problems += _back_up(library)
    finish(problems, did_something=bool(summary))


@click.command()
@click.option("--full", is_flag=True, help="Start afresh.")
def train(full: bool) -> None:
    """Learn from the edits made since the last run."""
    from desktop_app.library import training

    library = open_library()
    catch_up(library)
    with progress() as report:
        effort = training.Effort.AFRESH if full else training.Effort.THOROUGH
        trained = training.train(library, report, effort)
    say(f"Learned from {counted(trained.taggings, 'tag')} on {counted(trained.items, 'item')}.")


def prepare_encoder(library: "Library", card: "Card | None" = None) -> None:
    from desktop_app.library import encoders

    card = card or encoders.current(library)
    if encoders.needs_download(card):
        size = f"{card.download_bytes / 1e6:,.0f} MB"
        say(f"Downloading {card.title} ({size}) once, from {card.source}.")
    with progress() as report:
        encoders.choose(library, card, report)
    if (device := encoders.device(card)) != "CPU":
        say(f"Encoding on {device}.")


def catch_up(library: "Library") -> None:
    """Finishes an interrupted import, or rebuilds a lost cache, so that no item is left out."""
    from desktop_app.library import indexing

    due = indexing.backlog(library)
    if count := len({*due.whole.tolist(), *due.coarse.tolist()}):
        say(f"Indexing {counted(count, 'item')} first.")
        prepare_encoder(library)
        with progress() as report:
            # A fine pass that was only waiting its turn may take hours, and is left to `import`.
            indexing.index(library, report, fine=not len(due.fine))


def _index(
    library: "Library", sources: list[Path], detail: str, scheduler: str | None, report: Report
) -> list[str]:
    """Returns a line for each file that could not be read."""
    from desktop_app.library import indexing

    indexing.index(library, report, scheduler=scheduler)
    if detail == "fine":
        indexing.ask_for_detail(library, indexing.slides_in(library, sources))
        if len(indexing.backlog(library).fine):
            indexing.index(library, report, fine=True, scheduler=scheduler)
    return indexing.problems_in(library, sources)


def _missing(library: "Library") -> list[str]:
    from desktop_app.catalog.filters import Filter, Shelf
    from desktop_app.library import browsing

    count = len(browsing.item_ids(library, Filter(Shelf.MISSING)))
    return [f"Missing, but kept with their tags: {counted(count, 'item')}."] if count else []


def _back_up(library: "Library") -> list[str]:
    from desktop_app.library import backups

    try:
        backups.back_up_if_due(library)
    except SlidekinError as error:
        return [str(error)]
    return []
