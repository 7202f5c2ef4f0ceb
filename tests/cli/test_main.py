import os
import subprocess
import sys
from pathlib import Path

import pytest

from desktop_app import __version__
from desktop_app.library import browsing
from tests.processes import SLIDEKIN
from tests.slide_files import SECRET


def test_version(slidekin):
    assert slidekin("--version") == (0, f"slidekin {__version__}\n", "")


def test_folders_in_place_of_a_command_open_the_window(slidekin, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("desktop_app.ui.app.run", lambda *arguments: opened.append(arguments) or 0)
    Path("scans").mkdir()
    assert slidekin().status == slidekin("scans").status == 0
    assert opened == [(Path("catalog"), []), (Path("catalog"), [tmp_path.resolve() / "scans"])]


@pytest.fixture
def no_display(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("there is always a display")
    for name in "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM":
        monkeypatch.delenv(name, raising=False)


def test_no_display_gets_one_line(slidekin, no_display):
    assert "no display" in slidekin().refusal


def test_the_demo_needs_no_display_nor_download(slidekin, tagged, no_display, monkeypatch):
    import desktop_app.features.hub  # noqa: F401

    monkeypatch.setenv("SLIDEKIN_MODELS", str(tagged.parent / "models"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("desktop_app.library.sample.collection.SLIDES", {})
    ran = slidekin("demo")
    assert ran.status == 0 and "DCT encoder instead" in ran.err and "synthetic" in ran.err
    assert ran.out.startswith("Similar to ") and "Suggested for " in ran.out
    assert len(slidekin("list", "--json").records) == 32


@pytest.mark.parametrize(
    ("error", "line"),
    [(KeyError(SECRET), "unexpected KeyError"), (MemoryError(), "memory")],
)
def test_a_failure_gets_one_line_and_a_log_without_its_text(
    slidekin, tagged, own_home, monkeypatch, error, line
):
    def fail(*_):
        raise error

    monkeypatch.setattr(browsing, "vocabulary", fail)
    ran = slidekin("list")
    assert ran.status == 2 and line in ran.err and ran.err.count("\n") == 1
    log = next(own_home.rglob("errors.log")).read_text("utf-8")
    assert "in fail" in log and SECRET not in log + ran.err


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such pipes")
def test_a_reader_that_stops_early_gets_no_complaint(tagged):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*SLIDEKIN, "--catalog", tagged, "list", "--tag", "fat"]
    ran = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert ran.stderr == b""


def test_tags_and_cases_come_back_from_an_export_and_from_a_backup(slidekin, tagged, fields):
    before = slidekin("list", "--json").records
    assert slidekin("export", "out.csv") == (0, "", "Wrote 32 rows to out.csv.\n")
    backup = slidekin("backup", "safe").out.strip()
    assert "holds a catalog already" in slidekin("restore", backup).refusal
    assert slidekin("restore", backup, catalog="restored").status == 0
    slidekin("import", fields, "--tags", "out.csv", "--encoder", "dct", catalog="new")
    for catalog in "restored", "new":
        assert slidekin("list", "--json", catalog=catalog).records == before
