"""Catalogs as each release saved them, and an imagined later release to upgrade them to."""

import sqlite3
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

from desktop_app.catalog.schema import migrations

FORMATS = sorted((Path(__file__).parent / "catalog" / "formats").glob("*.sql"))
_STEPS = [
    "CREATE TABLE later AS SELECT * FROM marks; DELETE FROM marks;"
    "INSERT INTO marks SELECT * FROM later",
    "ALTER TABLE items ADD COLUMN later; UPDATE items SET later = id",
    "CREATE INDEX later_by_tag ON later (tag_id); DELETE FROM later",
]


def catalog_of_format(dump, folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "catalog.sqlite")) as db:
        db.executescript(dump.read_text("utf-8"))
    return folder


@contextmanager
def later_migrations(after_statement=lambda step: None):
    """None of the steps can be run twice, and the first loses every tag if it is run by half."""

    def migrate(step, db):
        for statement in _STEPS[step].split(";"):
            db.execute(statement)
            if not statement.startswith("CREATE"):
                after_statement(step)

    with mock.patch.object(migrations, "_migrations", list(migrations._migrations)):
        for step in range(len(_STEPS)):
            migrations(name=f"later_{step}")(partial(migrate, step))
        yield
