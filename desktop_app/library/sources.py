"""The imported files and folders, and the rules by which their paths give cases and tags."""

import json
import os
from collections.abc import Container, Iterable
from pathlib import Path

from sqlite_utils import Database

from desktop_app.catalog import items, locations, marks, tags
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import fold
from desktop_app.library import naming
from desktop_app.library.naming import Rules

Sources = dict[Path, Rules]
NO_RULES = Rules()


def read(db: Database) -> Sources:
    return {
        Path(os.fsdecode(path)): Rules(pattern, names is True or frozenset(names) or False)
        for path, pattern, stored in db.execute(
            "SELECT path, case_pattern, folder_tags FROM sources"
        )
        for names in [json.loads(stored)]
    }


def save(db: Database, path: Path, rules: Rules) -> None:
    names = json.dumps(rules.folder_tags is True or sorted(rules.folder_tags or []))
    db.execute(
        """
        INSERT INTO sources (path, case_pattern, folder_tags) VALUES (?1, ?2, ?3)
        ON CONFLICT (path) DO UPDATE SET case_pattern = ?2, folder_tags = ?3
        """,
        [os.fsencode(path), rules.case_pattern, names],
    )


def watch(db: Database, paths: Iterable[Path], rules: Rules | None) -> None:
    """Changed rules apply at once to the files that are known. With None, the old rules stay."""
    before = read(db)
    for path in paths:
        old = before.get(path)
        new = rules or old or NO_RULES
        if new == old:
            continue
        save(db, path, new)
        known = locations.read(db, *locations.at_or_below(path))
        if old is None:
            # What was removed from a folder that is watched in its own right stays removed.
            inner = {s for s in before if s.is_relative_to(path)} if known else set()
            returning = [at.item for at in known if not holding(inner, at.file.path)]
            items.assign(db, returning, "removed", False)
        for _, item, file, _ in known if new != NO_RULES else []:
            _apply(db, item, path, file.path, new, old or NO_RULES)


def holding(sources: Container[Path], file: Path) -> list[Path]:
    """Innermost first."""
    return [path for path in (file, *file.parents) if path in sources]


def apply_rules(db: Database, ruled: Sources, item: int, file: Path) -> None:
    """Those of the innermost folder that has any."""
    for source in holding(ruled, file)[:1] if ruled else []:
        _apply(db, item, source, file, ruled[source], NO_RULES)


def with_rules(db: Database) -> Sources:
    return {path: rules for path, rules in read(db).items() if rules != NO_RULES}


def _apply(db: Database, item: int, source: Path, file: Path, rules: Rules, old: Rules) -> None:
    """A case that was typed, or came from a table, outranks a rule."""
    path, folder = naming.below(source, file), (file.parent if file == source else source).name
    if case := items.ensure_case(db, rules.case_of(path, folder)):
        former = scalar(db, "SELECT id FROM cases WHERE key = ?", [fold(old.case_of(path, folder))])
        sql = "UPDATE items SET case_id = ? WHERE id = ? AND (case_id IS NULL OR case_id = ?)"
        db.execute(sql, [case, item, former])
    for name in rules.tags_of(path):
        marks.put_unless_decided(db, [item], tags.ensure(db, name))
