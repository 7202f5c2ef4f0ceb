"""What the commands share: the catalog, messages, progress and the exit status."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from desktop_app.errors import SlidekinError
from desktop_app.progress import Report, silent

if TYPE_CHECKING:
    from desktop_app.library.library import Library

DONE_IN_PART, NOTHING_DONE = 1, 2
_CAUSES_IN_A_LINE = 5

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def open_library(*, create: bool = False) -> "Library":
    """Open until the command ends."""
    from desktop_app.library.library import Library, default_folder

    context = click.get_current_context()
    return context.with_resource(Library(context.obj or default_folder(), create=create))


def say(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def print_line(*columns: str, separator: str = "\t") -> None:
    print(separator.join(map(_printable, columns)))


def _printable(text: str) -> str:
    """A name may hold line breaks, or codes that a terminal would obey."""
    if text.isprintable():
        return text
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda code: repr(code[0])[1:-1], text)


def print_json(record: dict[str, Any]) -> None:
    print(json.dumps(record))


def finish(problems: Sequence[str], *, did_something: bool = True) -> None:
    """Names every problem of work done in part. Work that came to nothing gets one line."""
    if not problems:
        return
    if not did_something:
        more = len(problems) - _CAUSES_IN_A_LINE
        rest = [f"And {more:,} more."] if more > 0 else []
        raise SlidekinError(" ".join([*problems[:_CAUSES_IN_A_LINE], *rest]))
    for problem in problems:
        say(problem)
    click.get_current_context().exit(DONE_IN_PART)


@contextmanager
def progress() -> Iterator[Report]:
    """A bar on a terminal, and nothing in a pipe or a file."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield silent
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        bar, shown = bars.add_task("", visible=False), ""

        def report(stage: str, done: int, total: int) -> None:
            nonlocal shown
            if stage != shown:
                shown = stage
                bars.reset(bar, description=escape(stage), visible=True)
            bars.update(bar, completed=done if total else 0, total=total or None)

        yield report
