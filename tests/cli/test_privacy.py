import io
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from desktop_app.features import fetching
from desktop_app.features.cards import find_card
from desktop_app.library import outlining
from desktop_app.library.library import Library
from tests.catalogs import draw_picture
from tests.slide_files import SECRET, tissue, write_dicom_series, write_svs

# Python loads this in every process, so it watches the workers too.
WATCHMAN = """
import os, sys

def watch(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        with open(os.environ["WATCHMAN_LOG"], "a") as log:
            print(event, file=log)
        raise OSError("The network is not to be used.")

with open(os.environ["WATCHMAN_LOG"], "a") as log:
    print("watching", file=log)
sys.addaudithook(watch)
"""
EVERY_COMMAND = """
from desktop_app.cli.main import slidekin

for command in (
    "import in --tags-from-folders", "train", "similar new.png", "suggest new.png", "list",
    "export out.csv", "export out --geojson", "backup",
):
    assert not slidekin(["--catalog", "catalog", *command.split()], standalone_mode=False)
"""


def test_with_the_model_downloaded_nothing_opens_a_socket(tmp_path):
    fetching.prepare(find_card("dinov2"))
    for seed, name in enumerate(["in/x/a.png", "in/y/b.png", "new.png"]):
        draw_picture(tmp_path / name, seed)
    (tmp_path / "sitecustomize.py").write_text(WATCHMAN)
    log = tmp_path / "log"
    paths = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])])
    env = {**os.environ, "PYTHONPATH": paths, "WATCHMAN_LOG": str(log)}

    def events(script):
        log.write_text("")
        ran = subprocess.run(
            [sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True
        )
        return ran.returncode, log.read_text().split()

    assert events("import socket; socket.socket()") == (1, ["watching", "socket.__new__"])
    status, seen = events(EVERY_COMMAND)
    assert status == 0 and set(seen) == {"watching"} and len(seen) > 1


def test_no_header_text_or_label_is_kept_printed_or_exported(slidekin, tmp_path, own_home):
    Path("in").mkdir()
    write_svs(Path("in/a.svs"), tissue(500, 500))
    write_dicom_series(Path("in"), ["1.dcm", "2.dcm", "3.dcm", "4.dcm"])
    whole = write_svs(Path("in/cut.svs"), tissue(300, 300)).read_bytes()
    Path("in/cut.svs").write_bytes(whole[: whole.index(SECRET.encode()) + 200])
    printed = [slidekin("import", "in", "--encoder", "dct")]
    assert "cut.svs" in printed[0].err
    with Library(tmp_path / "catalog") as library:
        outlining.draw(library, 2, [(0, 0), (300, 0), (300, 300)], "x")
        thumbnails = library.thumbnails.read(
            lambda db: db.execute("SELECT jpeg FROM thumbnails").fetchall()
        )
    for command in (
        "list --json",
        "similar in --json",
        "export t.csv",
        "export out --geojson",
        "backup",
    ):
        printed.append(slidekin(*command.split()))
    assert SECRET not in repr(printed) and Path("out/a.geojson").exists()
    for path in {*tmp_path.rglob("*"), *own_home.rglob("*")} - {*tmp_path.glob("in/*")}:
        assert path.is_dir() or SECRET.encode() not in path.read_bytes(), path
    assert len(thumbnails) >= 2
    for (jpeg,) in thumbnails:
        assert np.asarray(Image.open(io.BytesIO(jpeg)))[..., 1].min() > 15, "magenta has no green"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_catalog_in_a_shared_folder_is_readable_by_its_owner_only(slidekin, tmp_path):
    Path("catalog").mkdir(mode=0o755)
    slidekin("import", draw_picture(tmp_path / "a.png", 1), "--encoder", "dct")
    kept = [path for path in Path("catalog").rglob("*") if path.is_file() and path.stat().st_size]
    assert len(kept) > 8
    assert [path for path in [Path("catalog/cache"), *kept] if path.stat().st_mode & 0o077] == []


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_no_file_of_a_catalog_is_ever_unpickled(slidekin, tagged, fields):
    def replace_and_search(pattern, contents):
        for path in (paths := list(tagged.rglob(pattern))):
            path.write_bytes(contents(path))
        assert paths and slidekin("similar", fields / "fat/P-04/P-04_fat_0.jpg").status == 0
        assert not Path("sprung").exists()

    def as_objects(path):
        with np.load(io.BytesIO(path.read_bytes())) as arrays:
            np.savez(saved := io.BytesIO(), **dict.fromkeys(arrays, np.array([Trap()])))
        return saved.getvalue()

    replace_and_search("images.npz", as_objects)
    replace_and_search("*.npz", as_objects)
    replace_and_search("*.np?", lambda _: pickle.dumps(Trap()))
