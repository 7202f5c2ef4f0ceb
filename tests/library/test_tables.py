"""Matching a table's rows to items. How a table is read is in test_table_format."""

import os
import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from desktop_app.catalog.marks import Target
from desktop_app.errors import SlidekinError
from desktop_app.library import curating, importing, table_format, tables, tagging
from tests.catalogs import draw_picture, item_named, items_in, tag_id, tags_by_name

NAMES = ["P1/1.png", "P2/1.png", "P2/Café.png", "s1.png", "s1.tif", "only.png"]
NAMES += [os.fsdecode(b'=\xe9,"\\\n.png')] if sys.platform == "linux" else []


@pytest.fixture
def library(empty, tmp_path):
    for seed, name in enumerate(NAMES):
        draw_picture(tmp_path / "scans" / name, seed)
    importing.add(empty, [tmp_path / "scans"])
    return empty


def apply(library, text):
    table = library.folder.parent / "t.csv"
    table.write_bytes(text.encode())
    return tables.import_entries(library, table, table_format.read_entries(table))


def tagged(library):
    root = library.folder.parent.resolve() / "scans"
    return [item.path.relative_to(root).as_posix() for item in items_in(library) if item.tags]


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("scans/P1/1.png", "P1/1.png"),
        ("{folder}/scans/P2/1.png", "P2/1.png"),
        (r".\scans\P2\1.png", "P2/1.png"),
        (r"D:\Old laptop\p2\1.PNG", "P2/1.png"),
        (r"\\server\share\P1\1.png", "P1/1.png"),
        ("/Volumes/old/scans/only.png", "only.png"),
        ("P1/1.png", "P1/1.png"),
        ("cafe\u0301.png", "P2/Café.png"),
        ("only", "only.png"),
        ("s1.tif", "s1.tif"),
    ],
)
def test_a_path_as_people_write_it_tags_that_file_alone(library, tmp_path, cell, name):
    assert apply(library, f"path,tags\n{cell.format(folder=tmp_path)},x\n").problems == []
    assert tagged(library) == [name]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("s1", "ambiguous: 2 files"),
        ("1.png", "ambiguous: 2 files"),
        ("P3/1.png", "not in the folder of"),
        (r"D:\P3\Café.png", "not in the folder of"),
        ("only.jpg", "no file in the catalog"),
        ("t.csv", "Import it first"),
        ("x" * 9000, "no file in the catalog"),
        ("x/" * 20_000, "no path"),
    ],
    ids=lambda text: text[:12],
)
def test_a_row_that_fits_no_one_file_is_named_and_the_rest_apply(library, cell, cause):
    [problem] = apply(library, f"path,tags\nonly.png,x\n{cell},x\n").problems
    assert problem.startswith("t.csv, line 3: ") and cause in problem
    assert tagged(library) == ["only.png"]


def test_a_removed_namesake_causes_no_doubt(library):
    curating.remove(library, [item_named(library, "s1.tif").id])
    assert apply(library, "path,tags\ns1,x\n").problems == [] and tagged(library) == ["s1.png"]


def test_a_table_from_excel_equals_a_clean_one_and_twice_adds_nothing(library):
    assert apply(library, "path,tags,case\nonly.png,a::b|1e3,007\n").change
    assert tags_by_name(library)["only.png"] == {"a::b", "1e3"}
    assert item_named(library, "only.png").case == "007"
    saved = "\ufeffReview;;\r\n\r\nCase; TAGS ;Path\r\n007;A :: b;only.png\r\n007;1e3;only.png\r\n"
    again = apply(library, saved)
    assert (again.done, again.problems, bool(again.change)) == (2, [], False)
    library.catalog.undo()
    assert tagged(library) == [] and item_named(library, "only.png").case is None


def test_rows_by_case_rejections_and_contradictions(library):
    [problem] = apply(library, "path,case\ns1.png,P\ns1.tif,P\ns1.tif,Q\n").problems
    assert "line 4: line 3 gives this picture another case" in problem
    target = Target(item_named(library, "s1.tif").id)
    tagging.add(library, [target], "x")
    tagging.reject(library, target, tag_id(library, "x"))
    [problem] = apply(library, "case,tags\np,x\nQ,x\n").problems
    assert "line 3" in problem and tagged(library) == ["s1.png"]


texts = st.text(st.sampled_from("aÄß=+-@'\";,\t :|\\\n\0\u200b\u0301\xa0病"), max_size=8)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(1, len(NAMES)), texts, texts, texts), max_size=4))
def test_an_export_brings_back_every_tag_and_case(library, tmp_path, said):
    def state():
        return tags_by_name(library), [(len(item.tags), item.case) for item in items_in(library)]

    def undo_all():
        while library.catalog.undo_label:
            library.catalog.undo()

    undo_all()
    for item, parent, name, case in said:
        curating.set_case(library, [item], case)
        with suppress(SlidekinError):
            tagging.add(library, [Target(item)], f"{parent} :: {name}")
    before, table = state(), tmp_path / "out.csv"
    assert tables.export(library, table) == len(NAMES)
    undo_all()
    assert tables.import_entries(library, table, table_format.read_entries(table)).problems == []
    assert state() == before


def test_a_nested_tag_is_known_by_its_own_name_where_no_other_has_it(library):
    tagging.add(library, [Target(item_named(library, "s1.tif").id)], "benign::Polyp|a::x|b::x")
    apply(library, "path,tags\nonly.png,polyp|x\n")
    assert tags_by_name(library)["only.png"] == {"benign::Polyp", "x"}
