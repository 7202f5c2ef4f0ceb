import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from desktop_app.catalog import search_text, tags
from desktop_app.cli.main import slidekin as program
from desktop_app.library import table_format

DOCS = Path(__file__).parents[2] / "docs"
INTRODUCTION, *SECTIONS = (DOCS / "commands.md").read_text("utf-8").split("\n## ")
BY_COMMAND = dict(section.split("\n", 1) for section in SECTIONS)


def test_the_reference_has_a_section_for_each_command_and_no_other():
    assert BY_COMMAND.keys() == program.commands.keys()


@pytest.mark.parametrize("command", [program, *program.commands.values()], ids=lambda c: c.name)
def test_every_option_and_choice_is_documented(command):
    text = BY_COMMAND.get(command.name, INTRODUCTION)
    assert command.help
    for option in (each for each in command.params if each.param_type_name == "option"):
        assert option.help
        for word in (*option.opts, *getattr(option.type, "choices", ())):
            assert re.search(rf"{word}(?![\w-])", text), word


def shape(value):
    if isinstance(value, dict):
        return {key: shape(each) for key, each in value.items()}
    return [shape(value[0])] if isinstance(value, list) else type(value)


def test_every_example_works_and_prints_the_fields_shown(slidekin, fields):
    shutil.copytree(fields, "scans")
    blocks = re.findall(r"```(sh|json)\n(.*?)```", "".join(SECTIONS), re.DOTALL)
    assert len(blocks) > 10
    ran = None
    for language, block in blocks:
        if language == "json":
            assert shape(ran.records[0]) == shape(json.loads(block))
            continue
        for line in block.splitlines():
            words = [next(Path().glob(w)) if "*" in w else w for w in shlex.split(line)[1:]]
            ran = slidekin(*words, catalog=None if "--catalog" in words else "catalog")
            assert ran.status == 0, (line, ran.err)


def test_the_stated_limits_are_the_real_ones():
    text = (DOCS / "catalog.md").read_text("utf-8")
    for limit in (
        f"| {table_format.MAX_BYTES >> 20} MB, and {csv.field_size_limit():,} characters",
        f"| {tags.MAX_NAME_LENGTH} characters in each name, nested {tags.MAX_DEPTH} deep",
        f"| {search_text.MAX_LENGTH:,} characters and {search_text.MAX_TERMS} terms",
        f"brackets {search_text.MAX_DEPTH} deep",
    ):
        assert limit in text
