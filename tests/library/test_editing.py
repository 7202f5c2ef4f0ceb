"""Edits, undo and redo."""

import copy
import random

import pytest

from desktop_app.catalog.filters import Shelf
from desktop_app.catalog.marks import Target
from desktop_app.errors import SlidekinError
from desktop_app.library import (
    albums,
    browsing,
    curating,
    importing,
    outlining,
    suggesting,
    tagging,
    training,
    vocabulary,
)
from desktop_app.library.library import Library
from desktop_app.library.naming import Rules
from desktop_app.library.pictures import Spot
from tests.catalogs import draw_picture, item_named, items_in, tag_id, tag_tissues, tags_by_name

ITEMS = [1, 2, 3, 4, 5]
PATHS = ["a", "b", "a::a", "a::b", "b::c", "a::b::c"]


@pytest.fixture
def library(empty, tmp_path):
    for item in ITEMS:
        draw_picture(tmp_path / "root" / f"{item}.png", item)
    importing.add(empty, [tmp_path / "root"])
    return empty


@pytest.fixture
def other(library):
    """A second program, on the same catalog."""
    with Library(library.folder) as other:
        yield other


def on(*items):
    return [Target(item) for item in items]


def said(library):
    """Everything that the user said, in plain values."""
    paths = {tag.id: tag.path for tag in browsing.vocabulary(library).values()}
    items = browsing.items(library, ITEMS).values()
    regions = [region for item in ITEMS for region in outlining.regions_of(library, item)]
    return {
        "tags": set(paths.values()),
        "marks": {(i.id, paths[tag]): True for i in items for tag in i.tags}
        | {(i.id, paths[tag]): False for i in items for tag in i.rejected},
        "cases": {i.id: i.case for i in items},
        "notes": {i.id: i.note for i in items},
        "removed": {i.id for i in items if i.removed},
        "regions": {(r.item, r.rect.width) for r in regions},
        "album": [
            item
            for album in browsing.summary(library).albums
            for item in album_members(library, album.id)
        ],
    }


def album_members(library, album):
    with library.catalog.reading() as db:
        sql = "SELECT item_id FROM album_items WHERE album_id = ? ORDER BY position"
        return [item for (item,) in db.execute(sql, [album])]


def with_parents(path):
    names = path.split("::")
    return {"::".join(names[:depth]) for depth in range(1, len(names) + 1)}


def within(path, top):
    return top in with_parents(path)


def edit_at_random(library, model, rng):
    """Makes one edit in the catalog and, by other means, in the model."""
    chosen, item, path = rng.sample(ITEMS, rng.randint(1, 3)), rng.choice(ITEMS), rng.choice(PATHS)
    known = rng.choice(sorted(model["tags"])) if model["tags"] else None
    kinds = ["add", "add", "case", "note", "remove item", "draw", "erase", "album"]
    kind = rng.choice(kinds + (["remove", "reject", "rename", "rename", "delete"] if known else []))
    marks = model["marks"]
    if kind == "add":
        ending = [tag for tag in model["tags"] if tag.endswith(f"::{path}")]
        meant = ending[0] if path not in model["tags"] and len(ending) == 1 else path
        model["tags"] |= with_parents(meant)
        marks |= {(each, meant): True for each in chosen}
        return tagging.add(library, on(*chosen), path)
    if kind == "remove":
        model["marks"] = {
            k: v for k, v in marks.items() if not (v and k[0] in chosen and k[1] == known)
        }
        return tagging.remove(library, on(*chosen), tag_id(library, known))
    if kind == "reject":
        marks[item, known] = False
        return tagging.reject(library, Target(item), tag_id(library, known))
    if kind == "delete":
        model["tags"] = {tag for tag in model["tags"] if not within(tag, known)}
        model["marks"] = {key: marks[key] for key in marks if key[1] in model["tags"]}
        return vocabulary.delete(library, tag_id(library, known))
    if kind == "rename":
        if path != known and within(path, known):
            with pytest.raises(SlidekinError, match="inside itself"):
                vocabulary.rename(library, tag_id(library, known), path)
            return None
        new = {t: path + t.removeprefix(known) if within(t, known) else t for t in model["tags"]}
        model["tags"], model["marks"] = {*new.values(), *with_parents(path)}, {}
        for (each, tag), applies in marks.items():
            model["marks"][each, new[tag]] = applies or model["marks"].get((each, new[tag]), False)
        return vocabulary.rename(library, tag_id(library, known), path)
    if kind == "case":
        name = rng.choice(["P1", "P2", ""])
        model["cases"] |= dict.fromkeys(chosen, name or None)
        return curating.set_case(library, chosen, name)
    if kind == "note":
        model["notes"][item] = text = rng.choice(["", "one", "two\nlines"])
        return curating.set_note(library, item, text)
    if kind == "remove item":
        model["removed"] ^= {item}
        return (curating.remove if item in model["removed"] else curating.restore)(library, [item])
    if kind == "draw":
        model["regions"].add((item, side := rng.randint(5, 7)))
        return outlining.draw(library, item, [(0, 0), (side, 0), (side, side)])
    if kind == "erase":
        model["regions"] = {region for region in model["regions"] if region[0] != item}
        return outlining.delete(library, [r.id for r in outlining.regions_of(library, item)])
    model["album"] += [each for each in chosen if each not in model["album"]]
    return albums.add(library, "Teaching", chosen)


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_undo_and_redo_match_a_simple_model(library, seed):
    rng, history, now = random.Random(seed), [said(library)], 0
    for _ in range(150):
        if (draw := rng.random()) < 0.25:
            library.catalog.undo()
            now = max(now - 1, 0)
        elif draw < 0.4:
            library.catalog.redo()
            now = min(now + 1, len(history) - 1)
        elif edit_at_random(library, model := copy.deepcopy(history[now]), rng):
            now += 1
            history[now:] = [model]
        assert said(library) == history[now]
    while library.catalog.undo_label:
        library.catalog.undo()
    assert said(library) == history[0]


@pytest.mark.parametrize("seed", range(4))
def test_two_programs_that_edit_and_undo_at_random_keep_the_catalog_whole(library, other, seed):
    rng = random.Random(seed)
    for _ in range(150):
        program, before = rng.choice([library, other]), said(library)
        if rng.random() < 0.6:
            edit_at_random(program, before, rng)
            assert said(library) == before
        elif program.catalog.undo_label:
            try:
                program.catalog.undo()
            except SlidekinError:
                assert said(library) == before
                continue
            if rng.random() < 0.5:
                program.catalog.redo()
                assert said(library) == before
        with library.catalog.reading() as db:
            assert not db.execute("PRAGMA foreign_key_check").fetchall()
            rows = db.execute("SELECT name, key FROM tags").fetchall()
        assert len(rows) == len(said(library)["tags"]) and all(name == key for name, key in rows)


def test_tagging_a_selection_of_which_one_has_the_tag(library):
    tagging.add(library, on(3), "x")
    tagging.add(library, on(*ITEMS), "X")
    assert [item.tags for item in items_in(library)] == [[tag_id(library, "x")]] * 5
    library.catalog.undo()
    assert said(library)["marks"] == {(3, "x"): True}


@pytest.mark.parametrize("edit", [vocabulary.delete, lambda *at: vocabulary.rename(*at, "y::z")])
def test_undo_brings_a_tag_back_though_its_name_has_been_used_again(library, other, edit):
    tagging.add(library, on(1), "x|x::inner")
    edit(library, tag_id(library, "x"))
    tagging.add(other, on(2), "x")
    library.catalog.undo()
    assert said(library)["marks"] == {(1, "x"): True, (1, "x::inner"): True, (2, "x"): True}


def test_undo_leaves_what_another_program_has_said_since(library, other):
    tagging.add(library, on(1, 2), "x")
    curating.set_case(library, [1, 2], "mine")
    curating.set_note(library, 1, "mine")
    tagging.reject(other, Target(1), tag_id(other, "x"))
    tagging.add(other, on(3), "x")
    curating.set_case(other, [1], "theirs")
    curating.set_note(other, 1, "theirs")
    for _ in range(3):
        library.catalog.undo()
    after = said(library)
    assert after["marks"] == {(1, "x"): False, (3, "x"): True}
    assert (after["cases"][1], after["cases"][2], after["notes"][1]) == ("theirs", None, "theirs")


def test_undo_never_nests_two_tags_in_each_other(library, other):
    tagging.add(library, on(1), "a::b")
    a, b = tag_id(library, "a"), tag_id(library, "a::b")
    vocabulary.nest(library, b, "")
    vocabulary.nest(other, a, "b")
    with pytest.raises(SlidekinError, match="another window"):
        library.catalog.undo()
    assert said(library)["tags"] == {"b", "b::a"} and library.catalog.undo_label == "Add tag"


def test_undo_after_a_rescan_changes_what_was_said_and_not_the_file(library, tmp_path):
    curating.set_case(library, [1], "P1")
    curating.remove(library, [1])
    (tmp_path / "root/1.png").rename(tmp_path / "root/moved.png")
    importing.rescan(library)
    library.catalog.undo()
    assert item_named(library, "moved.png").case == "P1"
    library.catalog.undo()
    assert item_named(library, "moved.png").case is None and not items_in(library, Shelf.MISSING)


def test_editing_what_another_program_has_deleted_gets_a_plain_message(library, other):
    tagging.add(library, on(1), "x|y")
    x, y = tag_id(library, "x"), tag_id(library, "y")
    vocabulary.delete(other, x)
    for edit in (
        lambda: tagging.accept(library, Target(2), x),
        lambda: vocabulary.merge(library, y, x),
        lambda: vocabulary.rename(library, x, "z"),
    ):
        with pytest.raises(SlidekinError, match="just been deleted"):
            edit()
    assert said(library)["marks"] == {(1, "y"): True}


def test_a_case_can_be_spelt_anew(library):
    curating.set_case(library, [1], "p1")
    library.catalog.undo()
    curating.set_case(library, [1], "P1")
    curating.set_case(library, [2], " p1")
    assert [item.case for item in items_in(library)[:2]] == ["P1", "P1"]


def test_an_album_keeps_its_order(library):
    albums.add(library, "Talk", [3, 1, 2])
    [album] = browsing.summary(library).albums
    albums.move(library, album.id, [2], before=3)
    albums.take_out(library, album.id, [1])
    albums.delete(library, album.id)
    library.catalog.undo()
    assert [item.id for item in items_in(library, album=album.id)] == [2, 3]


@pytest.mark.parametrize(
    ("text", "cause"), [("x" * 201, "200 characters"), ("x::" * 13, "12 deep"), ("ok|::", "name")]
)
def test_a_tag_past_a_limit_is_refused_whole(library, text, cause):
    with pytest.raises(SlidekinError, match=cause):
        tagging.add(library, on(1), text)
    assert not said(library)["tags"] and not library.catalog.undo_label


def test_a_rejection_outlasts_a_restart_an_import_and_training(indexed, tmp_path):
    def suggested(library):
        return {each.tag.path for each in suggesting.suggest(library, Spot(item.id), top=0)}

    tag_tissues(indexed)
    item = item_named(indexed, "P-04_fat_0.jpg")
    assert "fat" in suggested(indexed)
    tagging.reject(indexed, Target(item.id), tag_id(indexed, "fat"))
    (tmp_path / "new/fat").mkdir(parents=True)
    (tmp_path / "new/fat/copy.jpg").write_bytes(item.path.read_bytes())
    with Library(indexed.folder) as again:
        importing.add(again, [tmp_path / "new"], Rules(folder_tags=True))
        training.train(again, effort=training.Effort.AFRESH)
        assert "fat" not in suggested(again) and not tags_by_name(again)[item.name]
    indexed.catalog.undo()
    assert "fat" in suggested(indexed)
