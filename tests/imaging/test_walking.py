import os
import sys
from pathlib import Path

import pytest

from desktop_app.imaging.walking import walk
from tests.slide_files import write_dicom_series

needs_links = pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"abc")


def found(root, base=None):
    folders = list(walk(root))
    assert not any(folder.problem for folder in folders)
    paths = (Path(folder.path, name) for folder in folders for name in folder.files)
    return sorted(path.relative_to(base or root).as_posix() for path in paths)


def test_pictures_are_found_with_their_size_and_time(tmp_path):
    make(tmp_path, "a.JPG", "b.txt", "b.xmp", "jpg", "é 病理/c.ome.tiff", "d.png/e.isyntax")
    assert found(tmp_path) == ["a.JPG", "d.png/e.isyntax", "é 病理/c.ome.tiff"]
    assert next(walk(tmp_path)).files == {"a.JPG": (3, (tmp_path / "a.JPG").stat().st_mtime_ns)}


def test_hidden_files_and_system_folders_are_left_out(tmp_path):
    make(tmp_path, "a.tif", "._a.tif", ".DS_Store", "__MACOSX/._b.svs", "__MACOSX/c.jpg")
    make(tmp_path, ".cache/d.jpg", "@eaDir/a.tif/preview.jpg", "$RECYCLE.BIN/e.jpg")
    assert found(tmp_path) == ["a.tif"]


def test_companions_of_a_slide_are_not_items(tmp_path):
    make(tmp_path, "a.mrxs", "a/preview.jpg", "b.vsi", "_b_/stack1/frame.tif", "other/kept.jpg")
    make(tmp_path, "c-0.jpg", "c_macro.JPG", "c photo.jpg")
    (tmp_path / "c.vms").write_bytes(
        b"[Specimen]\r\nImageFile=c-0.jpg\r\nMacroImage=c_macro.jpg\r\n"
    )
    assert found(tmp_path) == ["a.mrxs", "b.vsi", "c photo.jpg", "c.vms", "other/kept.jpg"]


def test_a_dicom_series_is_its_finest_level_whichever_file_is_named(tmp_path):
    write_dicom_series(tmp_path, ["3.dcm", "1.dcm", "5.dcm", "7.dcm"])
    write_dicom_series(tmp_path, ["8.DCM", "6.dcm", "4.dcm", "2.dcm"])
    make(tmp_path, "damaged.dcm")
    assert found(tmp_path) == ["3.dcm", "8.DCM", "damaged.dcm"]
    assert found(tmp_path / "2.dcm", tmp_path) == ["8.DCM"]
    for name in ("3.dcm", "1.dcm", "5.dcm"):
        (tmp_path / name).unlink()
    assert found(tmp_path) == ["8.DCM", "damaged.dcm"]
    assert found(tmp_path / "7.dcm", tmp_path) == []


def test_a_file_as_root_is_found_alone(tmp_path):
    make(tmp_path, "a.jpg", "b.jpg", "c.txt")
    assert found(tmp_path / "a.jpg", tmp_path) == ["a.jpg"]
    assert found(tmp_path / "c.txt", tmp_path) == []


@needs_links
def test_links_are_followed_once_and_loops_never(tmp_path):
    make(tmp_path, "root/z/a.jpg", "outside/b.jpg", "beside.jpg")
    root = tmp_path / "root"
    links = {"alias": root / "z", "z/loop": root, "up": tmp_path, "away": tmp_path / "outside"}
    links |= {"self.jpg": root / "self.jpg", "gone.jpg": root / "nothing"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    assert found(root) == ["away/b.jpg", "z/a.jpg"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
def test_any_name_that_the_system_allows_works(tmp_path):
    names = sorted([os.fsdecode(b"\xff\xe9/\xfe.jpg"), "two\nlines.png", " a\\b:*.tif"])
    make(tmp_path, *names)
    assert found(tmp_path) == names


def test_a_folder_that_cannot_be_listed_is_reported_and_the_rest_found(tmp_path):
    make(tmp_path, "a/1.jpg", "b/2.jpg")
    folders = walk(tmp_path)
    next(folders)
    (tmp_path / "a").rename(tmp_path / "unplugged")
    lost, kept = folders
    assert lost.problem and not lost.files
    assert not kept.problem and list(kept.files) == ["2.jpg"]
