"""`export`, `backup` and `restore`."""

from pathlib import Path

import click

from desktop_app.cli.console import finish, open_library, progress, say
from desktop_app.errors import SlidekinError
from desktop_app.wording import counted


@click.command()
@click.argument("destination", metavar="FILE.csv|FOLDER", type=click.Path(path_type=Path))
@click.option("--geojson", "as_geojson", is_flag=True, help="Write regions, a file for each slide.")
def export(destination: Path, as_geojson: bool) -> None:
    """Write tags and cases as a CSV table, or regions as GeoJSON."""
    from desktop_app.library import geojson, tables

    library = open_library()
    if as_geojson:
        with progress() as report:
            outcome = geojson.export_regions(library, destination, report)
        if outcome.done or not outcome.problems:
            say(f"Wrote {counted(outcome.done, 'file')} to {destination}.")
        finish(outcome.problems, did_something=outcome.done > 0)
    elif destination.suffix.lower() != ".csv":
        # A slip of the hand must not put a table in place of an image.
        raise SlidekinError("Name a file that ends in .csv, or add --geojson to name a folder.")
    else:
        say(f"Wrote {counted(tables.export(library, destination), 'row')} to {destination}.")


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
def backup(folder: Path | None) -> None:
    """Back the catalog up now. Given a FOLDER, keep all later backups there too."""
    from desktop_app.library import backups

    library = open_library()
    print(backups.set_folder(library, folder) if folder else backups.back_up(library))


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.pass_obj
def restore(catalog: Path | None, file: Path) -> None:
    """Make a new catalog from a backup, or mend a damaged one."""
    from desktop_app.library import backups
    from desktop_app.library.library import default_folder

    backups.restore(file, catalog or default_folder())
    say("Restored. If the images are elsewhere now, import their folder to find them again.")
