"""The `slidekin` command. Each subcommand imports what it needs itself, so that all start fast."""

import errno
import logging
import os
import sys
from pathlib import Path
from typing import Any

import click

from desktop_app import __version__
from desktop_app.cli import exchange, intake, queries, window
from desktop_app.cli.console import NOTHING_DONE, say
from desktop_app.errors import SlidekinError


class Slidekin(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Folders in place of a command open the window."""
        is_path = os.path.lexists(args[0]) or Path(args[0]).name != args[0]
        if is_path and args[0] not in self.commands:
            args = ["open", *args]
        return super().resolve_command(ctx, args)


@click.group(cls=Slidekin, invoke_without_command=True, subcommand_metavar="[COMMAND | FOLDER...]")
@click.version_option(__version__, prog_name="slidekin", message="%(prog)s %(version)s")
@click.option(
    "--catalog",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The catalog's folder. The default is in your data folder.",
)
@click.pass_context
def slidekin(ctx: click.Context, catalog: Path | None) -> None:
    """Find similar images and slide regions. With no command, open the window."""
    ctx.obj = catalog
    if sys.stdout:
        # Here a closed pipe or a full disk is still handled; at exit it would print a traceback.
        ctx.call_on_close(sys.stdout.flush)
    if not ctx.invoked_subcommand:
        ctx.invoke(window.open_)


for command in (
    *(window.open_, window.demo, intake.import_, intake.train),
    *(queries.similar, queries.suggest, queries.list_, queries.evaluate),
    *(exchange.export, exchange.backup, exchange.restore),
):
    slidekin.add_command(command)


def main() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        # A file's name may hold anything, whatever the terminal can show.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logging.getLogger().addHandler(logging.NullHandler())
    try:
        sys.exit(slidekin(prog_name="slidekin", standalone_mode=False))
    except click.UsageError as error:
        help_command = f"{error.ctx.command_path if error.ctx else 'slidekin'} --help"
        say(f"{' '.join(error.format_message().split())} See {help_command}.")
    except click.Abort:
        say("Stopped. What was done is saved; run the command again to go on.")
    except SlidekinError as error:
        say(str(error))
    except OSError as error:
        full = " Free some space and try again." if error.errno == errno.ENOSPC else ""
        say(f"{error.filename or 'Slidekin'}: {error.strerror or error}.{full}")
    except MemoryError:
        say("There is not enough memory for that. Close other programs and try again.")
    except Exception as error:
        from desktop_app.library import logs

        say(f"Slidekin met an unexpected {type(error).__name__}. See {logs.record(error)}.")
    sys.exit(NOTHING_DONE)
