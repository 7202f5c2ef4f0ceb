import json
import shutil
import sys
from typing import NamedTuple

import pytest

from desktop_app.cli.main import main
from desktop_app.library import training
from desktop_app.library.library import Library
from tests.catalogs import tag_tissues


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status in (0, 1), self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def refusal(self):
        """The one line of a command that did nothing."""
        assert (self.status, self.out) == (2, ""), self
        [line] = self.err.splitlines()
        assert "unexpected" not in line
        return line


@pytest.fixture
def slidekin(tmp_path, monkeypatch, capsys, quick_workers):
    """Runs the command line in this process, in `tmp_path`, on the catalog in `catalog`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, catalog="catalog"):
        chosen = ["--catalog", catalog] if catalog else []
        monkeypatch.setattr(sys, "argv", ["slidekin", *map(str, [*chosen, *arguments])])
        with pytest.raises(SystemExit) as exit:
            main()
        return Ran(exit.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def tagged_catalog(fields_catalog, tmp_path_factory):
    folder = shutil.copytree(fields_catalog, tmp_path_factory.mktemp("tagged") / "catalog")
    with Library(folder) as library:
        tag_tissues(library)
        training.train(library)
    return folder


@pytest.fixture
def tagged(tagged_catalog, tmp_path):
    """The catalog holds the fields, and all but the last case's are tagged."""
    return shutil.copytree(tagged_catalog, tmp_path / "catalog")
