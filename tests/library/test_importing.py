"""Files move, and the catalog keeps up."""

import os
import random
import shutil
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from desktop_app.catalog.filters import Shelf
from desktop_app.catalog.marks import Target
from desktop_app.library import (
    browsing,
    curating,
    importing,
    indexing,
    naming,
    outlining,
    tagging,
)
from desktop_app.library.naming import Rules
from tests.catalogs import draw_picture, item_named, items_in, tag_id, tags_by_name, thumbnail_of
from tests.slide_files import tissue, write_dicom_series, write_mrxs, write_svs

CASE_FOLDERS = Rules(naming.folder_level_pattern(0))


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve() / "root"


def bring(library, root, *names, rules=None):
    """Imports new pictures, each tagged with its own stem."""
    for seed, name in enumerate(names):
        os.utime(draw_picture(root / name, seed), (1000 + seed, 1000 + seed))
    importing.add(library, [root], rules)
    tag_by_stem(library)


def tag_by_stem(library):
    for item in items_in(library):
        tagging.add(library, [Target(item.id)], item.path.stem)


def rescanned(library, root):
    """Each item's paths and tags. A second scan must find nothing more to do."""
    importing.rescan(library)
    revisions, words = library.catalog.revisions(), browsing.vocabulary(library)
    importing.rescan(library)
    assert library.catalog.revisions() == revisions
    return {
        "+".join(sorted(os.path.relpath(path, root).replace(os.sep, "/") for path in i.locations))
        + (" missing" if i.missing else ""): "|".join(words[tag].path for tag in i.tags)
        for i in items_in(library)
    }


def contents(library):
    """Thumbnails and vectors are kept under these, and made again when one changes."""
    return {item.id: item.content for item in items_in(library)}


def large_picture(path, mark=0):
    """Larger than a fingerprint reads. The mark is in a place that it skips."""
    pixels = np.full((1000, 1000, 3), 200, np.uint8)
    pixels[70, 70] = mark
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path)
    os.utime(path, (2000 + mark, 2000 + mark))
    return path


def test_moved_and_renamed_files_keep_everything_and_are_not_indexed_again(empty, root):
    bring(empty, root, *(f"{n}.png" for n in range(10)))
    first = item_named(empty, "0.png").id
    curating.set_case(empty, [first], "P-1")
    outlining.draw(empty, first, [(0, 0), (9, 0), (9, 9)], "0")
    indexing.index(empty)
    (root / "sub").mkdir()
    names = {n: f"sub/{'new ' * (n < 3)}{n}.png" for n in range(10)}
    for n, name in names.items():
        (root / f"{n}.png").rename(root / name)
    assert rescanned(empty, root) == {name: str(n) for n, name in names.items()}
    assert item_named(empty, "new 0.png").case == "P-1" and outlining.regions_of(empty, first)
    assert not len(indexing.backlog(empty).whole)


@pytest.mark.parametrize("keeps_times", [True, False])
@pytest.mark.parametrize("order", ["ba", "bca", "cab", "bcd", "0ab"])
def test_tags_follow_pictures_that_take_each_others_names(empty, root, order, keeps_times):
    old = "abc"[: len(order)]
    bring(empty, root, *(f"{name}.png" for name in old))
    before = contents(empty)
    for name in old:
        (root / f"{name}.png").rename(root / name)
    for name, new in zip(old, order, strict=True):
        (root / name).rename(root / f"{new}.png")
        if not keeps_times:
            os.utime(root / f"{new}.png")
    assert rescanned(empty, root) == {f"{b}.png": a for a, b in zip(old, order, strict=True)}
    assert contents(empty) == before


@pytest.mark.parametrize("order", ["bac", "bcd"])
def test_files_of_one_size_and_time_can_take_each_others_names(empty, root, order):
    for seed, name in enumerate("abc"):
        os.utime(draw_picture(root / f"{name}.bmp", seed), (1000, 1000))
    os.utime(root, (1000, 1000))
    importing.add(empty, [root])
    tag_by_stem(empty)
    for name in "abc":
        (root / f"{name}.bmp").rename(root / name)
    for name, new in zip("abc", order, strict=True):
        (root / name).rename(root / f"{new}.bmp")
    assert rescanned(empty, root) == {f"{b}.bmp": a for a, b in zip("abc", order, strict=True)}


@pytest.mark.parametrize("seed", range(4))
def test_tags_stay_with_their_pictures_through_random_moves_copies_and_losses(empty, root, seed):
    rng, places = random.Random(seed), [root / d / f"{n}.png" for d in "xyz" for n in range(4)]
    bring(empty, root, *(path.relative_to(root) for path in places[::2]))
    owners = {item.path.read_bytes(): item.id for item in items_in(empty)}
    for _ in range(20):
        for _ in range(rng.randint(1, 5)):
            source = rng.choice([path for path in places if path.exists()])
            free = rng.choice([path for path in places if not path.exists()])
            copies = [p for p in places if p.exists() and p.read_bytes() == source.read_bytes()]
            if rng.random() < 0.7:
                source.rename(free)
            elif len(copies) > 1:
                source.unlink()
            elif sum(path.exists() for path in places) < 10:
                rng.choice([shutil.copy, shutil.copy2])(source, free)
        importing.rescan(empty)
        found = {
            path: item.id
            for item in items_in(empty)
            for path in map(Path, item.locations)
            if path.exists()
        }
        assert found == {path: owners[path.read_bytes()] for path in places if path.exists()}
        assert len(items_in(empty)) == len(owners)


@pytest.mark.parametrize("new_name", ["0.png", "z.png"])
def test_a_new_picture_under_a_renamed_files_name_gets_none_of_its_tags(empty, root, new_name):
    bring(empty, root, "a.png")
    (root / "a.png").rename(root / new_name)
    draw_picture(root / "a.png", 9)
    assert rescanned(empty, root) == {new_name: "a", "a.png": ""}


def test_an_unplugged_drive_loses_nothing(empty, root):
    bring(empty, root, "a.png", "sub/b.png")
    indexing.index(empty)
    away = root.rename(root.with_name("away"))
    for _ in "absent", "an empty mount point":
        assert rescanned(empty, root) == {"a.png missing": "a", "sub/b.png missing": "b"}
        [found] = items_in(empty, text="tag:b")
        assert found.status == "missing" and thumbnail_of(empty, found.id).any()
        root.mkdir(exist_ok=True)
    root.rmdir()
    away.rename(root)
    assert rescanned(empty, root) == {"a.png": "a", "sub/b.png": "b"}
    assert not len(indexing.backlog(empty).whole)


def test_only_an_undoable_removal_takes_an_item_away(empty, root):
    bring(empty, root, "a.png", "b.png")
    outside = (root / "a.png").rename(root.with_name("a.png"))
    assert rescanned(empty, root) == {"a.png missing": "a", "b.png": "b"}
    outside.rename(root / "a.png")
    curating.remove(empty, [item_named(empty, "b.png").id])
    importing.add(empty, [root.parent])
    assert rescanned(empty, root) == {"a.png": "a"}
    empty.catalog.undo()
    assert rescanned(empty, root) == {"a.png": "a", "b.png": "b"}


def test_a_removed_folder_returns_when_it_is_imported_again_from_anywhere(empty, root):
    bring(empty, root, "a.png")
    for place in root, root.with_name("elsewhere"):
        curating.remove_folder(empty, root)
        assert rescanned(empty, root) == {}
        importing.add(empty, [root.rename(place)])
        assert rescanned(empty, place) == {"a.png": "a"}


def test_a_new_picture_is_not_hidden_by_a_removed_one_of_its_name(empty, root):
    bring(empty, root, "a.png")
    curating.remove(empty, [item_named(empty, "a.png").id])
    (root / "a.png").unlink()
    importing.rescan(empty)
    draw_picture(root / "a.png", 9)
    assert rescanned(empty, root) == {"a.png": ""}


def test_a_collection_under_a_new_mount_brings_its_rules_and_its_stragglers(empty, root):
    names = ["P1/a.png", "P1/b.png", "P2/c.png", "P2/edited.png", "P3/lost.png"]
    bring(empty, root, *names, rules=CASE_FOLDERS)
    new = shutil.copytree(root, root.parent / "mount" / "scans", copy_function=shutil.copy)
    shutil.rmtree(root)
    draw_picture(new / "P2/edited.png", 3, side=40)
    draw_picture(new / "P4/new.png", 9)
    (new / "P3/lost.png").unlink()
    importing.add(empty, [new])
    assert rescanned(empty, new) == {
        **{"P1/a.png": "a", "P1/b.png": "b", "P2/c.png": "c", "P2/edited.png": "edited"},
        **{"P3/lost.png missing": "lost", "P4/new.png": ""},
    }
    assert item_named(empty, "new.png").case == "P4"
    assert all(folder.path.is_relative_to(new) for folder in browsing.summary(empty).folders)
    # The drive comes back under its old letter, and is found by itself.
    new.rename(root)
    assert rescanned(empty, root)["P1/a.png"] == "a"
    assert all(folder.path.is_relative_to(root) for folder in browsing.summary(empty).folders)


def test_copies_are_one_item_until_one_changes(empty, root):
    bring(empty, root, "a.png")
    outlining.draw(empty, item_named(empty, "a.png").id, [(0, 0), (9, 0), (9, 9)], "part")
    shutil.copy(root / "a.png", root / "b.png")
    assert rescanned(empty, root) == {"a.png+b.png": "a"}
    (root / "b.png").rename(root / "c.png")
    assert rescanned(empty, root) == {"a.png+c.png": "a"}
    draw_picture(root / "c.png", 0, side=40)
    assert rescanned(empty, root) == {"a.png": "a", "c.png": "a"}
    [region] = outlining.regions_of(empty, item_named(empty, "c.png").id)
    assert region.tags == [tag_id(empty, "part")]


def test_a_deleted_copy_leaves_its_folder_and_frees_its_name(empty, root):
    bring(empty, root, "a.png")
    (root / "sub").mkdir()
    shutil.copy(root / "a.png", root / "sub/b.png")
    importing.rescan(empty)
    (root / "sub/b.png").unlink()
    importing.rescan(empty)
    assert items_in(empty, folder=root / "sub") == []
    draw_picture(root / "sub/b.png", 9)
    assert rescanned(empty, root) == {"a.png": "a", "sub/b.png": ""}


def test_a_file_edited_beside_a_copy_of_its_original_keeps_its_tags(empty, root):
    bring(empty, root, "a.png")
    shutil.copy(root / "a.png", root / "original.png")
    draw_picture(root / "a.png", 0, side=40)
    assert rescanned(empty, root) == {"a.png": "a", "original.png": "a"}


def test_overwriting_one_file_with_another_loses_no_tag(empty, root):
    bring(empty, root, "a.png", "b.png", "c.png")
    shutil.copy(root / "a.png", root / "b.png")
    assert rescanned(empty, root) == {"a.png": "a", "b.png": "b", "c.png": "c"}
    (root / "a.png").replace(root / "c.png")
    assert rescanned(empty, root) == {"c.png": "a", "b.png": "b", "c (replaced 3).png missing": "c"}


def test_large_files_that_differ_only_between_samples_stay_apart(empty, root):
    large_picture(root / "a.bmp", 1)
    large_picture(root / "b.bmp", 2)
    shutil.copy(root / "b.bmp", root / "copy.bmp")
    importing.add(empty, [root])
    tag_by_stem(empty)
    assert rescanned(empty, root) == {"a.bmp": "a", "b.bmp+copy.bmp": "b"}
    for old, new in ("a", "z"), ("b", "x"), ("copy", "y"):
        (root / f"{old}.bmp").rename(root / f"{new}.bmp")
    assert rescanned(empty, root) == {"z.bmp": "a", "x.bmp+y.bmp": "b"}
    before = item_named(empty, "z.bmp").content
    large_picture(root / "z.bmp", 3)
    assert rescanned(empty, root)["z.bmp"] == "a" and item_named(empty, "z.bmp").content != before


def test_an_edit_is_indexed_again_and_a_reused_name_is_flagged(empty, root):
    bring(empty, root, "edited.png", "reused.png")
    indexing.index(empty)
    thumbnail = thumbnail_of(empty, item_named(empty, "edited.png").id)
    draw_picture(root / "edited.png", 0, side=96)
    draw_picture(root / "reused.png", 9)
    assert rescanned(empty, root) == {"edited.png": "edited", "reused.png": "reused"}
    assert len(indexing.backlog(empty).whole) == 2
    indexing.index(empty)
    edited, reused = items_in(empty)
    assert edited.width == thumbnail_of(empty, edited.id).shape[1] == 96
    assert thumbnail.shape[1] != 96
    assert items_in(empty, Shelf.LOOKS_CHANGED) == [reused]
    curating.settle_changed(empty, reused.id, same_subject=False)
    assert tags_by_name(empty)["reused.png"] == set() and not items_in(empty, Shelf.LOOKS_CHANGED)


def test_a_file_seen_while_half_moved_leaves_no_second_item(empty, root):
    bring(empty, root, "a.png")
    whole = (root / "a.png").read_bytes()
    (root / "b.png").write_bytes(whole[:30])
    importing.rescan(empty)
    indexing.index(empty)
    (root / "a.png").replace(root / "b.png")
    assert rescanned(empty, root) == {"b.png": "a"}


def test_each_slide_of_several_files_is_one_item(empty, root):
    root.mkdir()
    write_dicom_series(root, ["1.dcm", "2.dcm", "3.dcm", "4.dcm"])
    write_dicom_series(root, ["8.dcm", "7.dcm", "6.dcm", "5.dcm"])
    # Their preview files are the same.
    for seed, name in enumerate("abc"):
        write_mrxs(root / f"{name}.mrxs", {(0, 0): tissue(250, 250, seed=seed)}, 2, 1)
    (root / "b").rename(root.with_name("b"))
    importing.add(empty, [root, root / "2.dcm"], Rules(r"\d"))
    indexing.index(empty)
    found = {item.name: (item.status, item.width) for item in items_in(empty)}
    assert found == {
        **{"1.dcm": ("ok", 128), "8.dcm": ("ok", 128), "a.mrxs": ("ok", 250)},
        **{"b.mrxs": ("unreadable", None), "c.mrxs": ("ok", 250)},
    }
    root.with_name("b").rename(root / "b")
    tag_by_stem(empty)
    importing.rescan(empty)
    importing.add(empty, [root.rename(root.with_name("moved"))])
    assert rescanned(empty, root.with_name("moved"))["b.mrxs"] == "b"


def test_any_name_works_and_hidden_files_and_loops_do_no_harm(empty, root):
    names = ["é 病理/a.PNG", "50% #1 'x' [y];.png", unicodedata.normalize("NFD", "ü.png")]
    if sys.platform == "linux":
        names += [os.fsdecode(b"\xff\xfe/\xe9.png"), "a\\b\n?.png", "x.png", "X.png", "ü.png"]
    for seed, name in enumerate(names):
        draw_picture(root / name, seed)
    (root / "__MACOSX").mkdir()
    for name in "._x.png", ".DS_Store", "__MACOSX/._b.svs":
        (root / name).write_text("no picture")
    if os.name != "nt":
        (root / "é 病理" / "loop").symlink_to(root)
    assert importing.add(empty, [root], Rules(folder_tags=True)).problems == []
    indexing.index(empty)
    assert rescanned(empty, root).keys() == set(names)
    assert {item.status for item in items_in(empty)} == {"ok"}
    assert tags_by_name(empty)["a.PNG"] == {"é 病理"}


def test_originals_are_only_read(empty, root):
    bring(empty, root, "a.png")
    write_svs(root / "s.svs", tissue(300, 300))

    def state():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in root.iterdir()}

    before = state()
    importing.rescan(empty)
    indexing.index(empty)
    tag_by_stem(empty)
    curating.remove_folder(empty, root)
    assert state() == before


def test_rules_reach_old_new_and_moved_files_but_overrule_no_one(empty, root):
    bring(empty, root, "colon/P1/a.png", "colon/P1/b.png", rules=CASE_FOLDERS)
    curating.set_case(empty, [item_named(empty, "b.png").id], "typed")
    importing.add(empty, [root], Rules(naming.folder_level_pattern(1), frozenset({"colon"})))
    assert [item.case for item in items_in(empty)] == ["P1", "typed"]
    tagging.remove(empty, [Target(item_named(empty, "b.png").id)], tag_id(empty, "colon"))
    importing.add(empty, [draw_picture(root / "other/P2/c.png", 9).parent])
    assert rescanned(empty, root) == {
        **{"colon/P1/a.png": "a|colon", "colon/P1/b.png": "b", "other/P2/c.png": ""}
    }
    assert item_named(empty, "c.png").case == "P2" and importing.rescan(empty).done == 3

    sorted_ = root.with_name("sorted")
    (sorted_ / "adenoma").mkdir(parents=True)
    (root / "other/P2/c.png").rename(sorted_ / "adenoma/c.png")
    importing.add(empty, [sorted_], Rules(folder_tags=True))
    assert tags_by_name(empty)["c.png"] == {"adenoma"}


def test_folders_that_are_imported_together_can_each_be_a_case(empty, root):
    for seed, name in enumerate(["P1/colon/a.png", "P2/b.png"]):
        draw_picture(root / name, seed)
    importing.add(empty, [root / "P1", root / "P2"], Rules(naming.OWN_FOLDER, folder_tags=True))
    assert [item.case for item in items_in(empty)] == ["P1", "P2"]
    assert tags_by_name(empty) == {"a.png": {"colon"}, "b.png": set()}


def test_a_case_folder_is_never_a_tag_and_parts_of_names_can_be_pointed_at():
    assert Rules(r"P-\d+", True).tags_of("colon/P-12 left/40x/a.png") == ["colon", "40x"]
    path = "a/SOB_B_A-14-22549AB-100-013.png"
    assert naming.name_parts(path)[3:5] == ["14", "22549AB"]
    assert Rules(naming.name_parts_pattern(3, 4)).case_of(path) == "14-22549AB"
    assert naming.possible_tags(["x/y/1.png", "x/2.png"], None) == {"x": 2, "y": 1}


def test_a_typed_pixel_size_survives_a_rescan_and_an_edit(empty, root):
    bring(empty, root, "a.tif")
    indexing.index(empty)
    assert items_in(empty)[0].mpp is None
    curating.set_pixel_size(empty, [items_in(empty)[0].id], 0.5)
    draw_picture(root / "a.tif", 0, side=40)
    importing.rescan(empty)
    indexing.index(empty)
    assert items_in(empty)[0].mpp == 0.5


def test_keywords_nest_and_overrule_no_rejection_and_a_mended_sidecar_is_read(empty, root):
    bring(empty, root, "a.png")
    item = item_named(empty, "a.png").id
    tagging.add(empty, [Target(item)], "wrong")
    tagging.reject(empty, Target(item), tag_id(empty, "wrong"))
    (root / "a.xmp").write_text("<half")
    indexing.index(empty)
    assert "a.xmp" in indexing.problems_in(empty, [root])[0]
    (root / "a.xmp").write_text("""
        <rdf:Description xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
            xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
        <dc:subject><rdf:Bag><rdf:li>kidney</rdf:li><rdf:li>wrong</rdf:li></rdf:Bag></dc:subject>
        <lr:hierarchicalSubject><rdf:Seq><rdf:li>organ|kidney</rdf:li></rdf:Seq>
        </lr:hierarchicalSubject></rdf:Description>
    """)
    importing.rescan(empty)
    indexing.index(empty)
    assert tags_by_name(empty) == {"a.png": {"a", "organ::kidney"}}
    assert list(browsing.tagged(empty, "organ")) == [item]
    assert indexing.problems_in(empty, [root]) == []


def write_sidecar(path, *keywords):
    path.write_text(f"""
        <rdf:Description xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
            xmlns:dc="http://purl.org/dc/elements/1.1/">
        <dc:subject><rdf:Bag>{"".join(f"<rdf:li>{word}</rdf:li>" for word in keywords)}</rdf:Bag>
        </dc:subject></rdf:Description>
    """)


@pytest.mark.parametrize(("sidecar", "imported"), [("a.xmp", "."), ("a.png.XMP", "a.png")])
def test_a_later_sidecar_brings_only_keywords_that_are_new(empty, root, sidecar, imported):
    draw_picture(root / "a.png", 0)
    importing.add(empty, [root / imported])
    indexing.index(empty)
    write_sidecar(root / sidecar, "kidney", "unwanted")
    assert rescanned(empty, root) == {"a.png": "kidney|unwanted"}

    tagging.remove(empty, [Target(item_named(empty, "a.png").id)], tag_id(empty, "unwanted"))
    write_sidecar(root / sidecar, "kidney", "Unwanted", "PAS")
    assert rescanned(empty, root) == {"a.png": "kidney|PAS"}
    assert len(indexing.backlog(empty).whole) == 0

    (empty.cache / "sidecars.sqlite").unlink()
    assert rescanned(empty, root) == {"a.png": "kidney|PAS"}
    (root / sidecar).write_text("<half")
    assert rescanned(empty, root) == {"a.png": "kidney|PAS"}
    assert sidecar in indexing.problems_in(empty, [root])[0]
    (root / sidecar).unlink()
    importing.rescan(empty)
    assert indexing.problems_in(empty, [root]) == []


def test_editing_a_picture_brings_back_no_keyword_that_was_removed(empty, root):
    bring(empty, root, "a.png")
    shutil.copy(root / "a.png", root / "a.tif")
    write_sidecar(root / "a.xmp", "unwanted")
    importing.rescan(empty)
    indexing.index(empty)
    tagging.remove(empty, [Target(items_in(empty)[0].id)], tag_id(empty, "unwanted"))
    draw_picture(root / "a.png", 7)
    importing.rescan(empty)
    indexing.index(empty)
    assert rescanned(empty, root) == {"a.png": "a", "a.tif": "a"}
