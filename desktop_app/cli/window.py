"""The commands that end in the window: `open` and `demo`."""

import os
import sys
from pathlib import Path

import click

from desktop_app.cli.console import open_library, progress, say
from desktop_app.cli.intake import prepare_encoder
from desktop_app.cli.queries import print_similar, print_suggestions
from desktop_app.errors import SlidekinError


@click.command("open")
@click.argument("folders", metavar="[FOLDER]...", nargs=-1, type=click.Path(path_type=Path))
@click.pass_obj
def open_(catalog: Path | None, folders: tuple[Path, ...] = ()) -> int:
    """Open the window, importing any folders given."""
    from desktop_app.library import importing
    from desktop_app.library.library import default_folder

    sources = importing.existing(folders)
    if not _has_display():
        raise SlidekinError("There is no display for the window. See slidekin --help for commands.")
    return _show(catalog or default_folder(), sources)


@click.command()
@click.option("--no-window", is_flag=True, help="Print the search, and stop.")
@click.pass_context
def demo(ctx: click.Context, no_window: bool) -> int:
    """Try Slidekin on a synthetic sample collection. It gets a catalog of its own."""
    from desktop_app.library import demo as sample
    from desktop_app.library import encoders, indexing, training
    from desktop_app.library.describing import Outside
    from desktop_app.library.finding import Query

    ctx.obj = sample.catalog_folder(ctx.obj)
    library = open_library(create=True)
    try:
        prepare_encoder(library)
    except SlidekinError as error:
        say(f"{error} The demo uses the DCT encoder instead, which needs no download.")
        prepare_encoder(library, encoders.named("dct"))
    with progress() as report:
        example = Outside(sample.fill(library, report))
        indexing.index(library, report)
        training.train(library, report)
    say(f"The sample collection is synthetic. Its catalog is {library.folder}.")
    print_similar(library, example.path, Query((example,)), top=5, as_json=False)
    print_suggestions(library, example, top=None, as_json=False)
    return 0 if no_window or not _has_display() else _show(library.folder, [])


def _has_display() -> bool:
    names = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, names))


def _show(catalog: Path, folders: list[Path]) -> int:
    try:
        from desktop_app.ui.app import run
    except ImportError as error:
        raise SlidekinError(f"The window needs a system library: {error}.") from error
    return run(catalog, folders)
