import os
import shutil
from pathlib import Path

import pytest
from PIL import Image

from desktop_app.library.sample.sections import draw_field
from tests.catalogs import TISSUES, draw_picture

pytestmark = pytest.mark.usefixtures("tagged")


@pytest.fixture
def query(fields):
    """In the catalog, and untagged."""
    return fields / "fat/P-04/P-04_fat_0.jpg"


def results(slidekin, *arguments):
    [record] = slidekin("similar", *arguments, "--json").records
    return record["results"]


def suggested(slidekin, *arguments):
    [record] = slidekin("suggest", *arguments, "--json").records
    assert record.keys() == {"query", "suggestions"}
    return {each["tag"]: each["score"] for each in record["suggestions"]}


def test_similar_prints_twenty_results_best_first(slidekin, query):
    ran = slidekin("similar", os.path.relpath(query), "--json")
    [record] = ran.records
    assert (ran.status, ran.err, record["query"]) == (0, "", str(query))
    scores = [result["score"] for result in record["results"]]
    assert len(scores) == 20 and scores == sorted(scores, reverse=True)
    for result in record["results"][:7]:
        assert result.keys() == {"path", "region", "score", "case", "tags"}
        assert Path(result["path"]).is_absolute() and result["region"] is None
        assert Path(result["path"]).parts[-3:-1] == ("fat", result["case"])
        assert result["tags"] == ([] if result["case"] == "P-04" else ["fat"])


@pytest.mark.parametrize("method", ["best", "visual", "onse", "interrelation"])
def test_each_method_ranks_everything_but_the_query(slidekin, query, method):
    paths = [r["path"] for r in results(slidekin, query, "--top", 0, "--method", method)]
    assert len(set(paths)) == len(paths) == 31 and str(query) not in paths
    assert "_fat_" in paths[0]


def test_scope_keeps_to_the_case_or_out_of_it(slidekin, query):
    def cases(scope):
        return [r["case"] for r in results(slidekin, query, "--top", 0, "--scope", scope)]

    assert cases("same-case") == ["P-04"] * 7
    assert len(cases("other-cases")) == 24 and "P-04" not in cases("other-cases")


def test_a_folder_from_outside_is_answered_file_by_file_and_not_added(slidekin, query):
    Path("out").mkdir()
    Image.fromarray(draw_field("glands", 999, side=224)).save("out/a.png")
    shutil.copy(query, "out/b.jpg")
    Path("out/c.png").write_text("no picture")
    ran = slidekin("similar", "out", "--top", 0, "--json")
    new, copy = ran.records
    assert ran.status == 1 and "c.png: " in ran.err
    assert len(new["results"]) == 32 and "_glands_" in new["results"][0]["path"]
    assert str(query) not in [result["path"] for result in copy["results"]]
    assert len(slidekin("list", "--json").records) == 32


def test_a_region_is_counted_from_the_top_left_corner(slidekin):
    picture = Image.new("RGB", (448, 300), "white")
    picture.paste(Image.fromarray(draw_field("fat", 998, side=224)), (0, 0))
    picture.paste(Image.fromarray(draw_field("lymphocytes", 999, side=224)), (224, 76))
    picture.save("two.png")
    for region, tissue in ("0,0,224,224", "fat"), ("224, 76, 224, 224", "lymphocytes"):
        assert tissue in results(slidekin, "two.png", "--region", region)[0]["path"]
        assert list(suggested(slidekin, "two.png", "--region", region, "--top", 1)) == [tissue]


def test_suggest_prints_weak_tags_only_when_given_top(slidekin, query):
    assert list(suggested(slidekin, query)) == ["fat"]
    assert len(suggested(slidekin, query, "--top", 2)) == 2
    every = suggested(slidekin, query, "--top", 0)
    assert every.keys() == set(TISSUES) and 0 <= every["stroma"] < 0.5 < every["fat"] <= 1


def test_answers_follow_new_tags_without_training(slidekin, tagged, query):
    from desktop_app.library import vocabulary
    from desktop_app.library.library import Library
    from tests.catalogs import tag_id

    with Library(tagged) as library:
        vocabulary.merge(library, tag_id(library, "fat"), tag_id(library, "stroma"))
        vocabulary.rename(library, tag_id(library, "stroma"), "tissue::soft")
    assert list(suggested(slidekin, query, "--top", 1)) == ["tissue::soft"]
    assert results(slidekin, query, "--scope", "other-cases")[0]["tags"] == ["tissue::soft"]
    for name in "tissue", "soft", "Tissue::Soft":
        records = slidekin("list", "--tag", name, "--json").records
        assert [record["tags"] for record in records] == [["tissue::soft"]] * 12
    assert slidekin("list", "--tag", "fat") == (0, "", "No item has the tag fat.\n")


def test_without_json_the_answers_are_lines_to_read(slidekin, query):
    heading, *lines = slidekin("similar", query, "--top", 3).out.splitlines()
    assert heading == f"Similar to {query}" and len(lines) == 3
    assert "fat  (like " in slidekin("suggest", query).out
    assert f"{query}\tP-04\t\n" in slidekin("list").out
    assert "interrelation" in slidekin("evaluate").out


def test_evaluate_compares_every_method(slidekin):
    [found] = slidekin("evaluate", "--json").records
    assert found["methods"].keys() == {"best", "visual", "onse", "interrelation"}
    assert (found["examples"], found["cases"]) == (24, 3) and found["methods"]["best"]["map"] > 0.8
    assert {tag["tag"] for tag in found["tags"]} == set(TISSUES)


def test_copies_print_once_under_a_path_that_exists(slidekin, query):
    first = draw_picture(Path("in/a.png").absolute(), 1)
    second = shutil.copy(first, first.with_name("b.png"))
    slidekin("import", "in")
    first.unlink()
    for records in slidekin("list", "--json").records, results(slidekin, query, "--top", 0):
        assert [r["path"] for r in records if r["path"].endswith(".png")] == [str(second)]


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_a_name_cannot_break_a_line_or_steer_the_terminal(slidekin):
    draw_picture(Path("in/a\n\x1b[2J.png"), 1)
    slidekin("import", "in")
    assert slidekin("list").out.splitlines()[-1].endswith("a\\n\\x1b[2J.png\t\t")
    assert slidekin("list", "--json").records[-1]["path"].endswith("a\n\x1b[2J.png")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["similar"], "PATH"),
        (["similar", "absent.png", "gone.png"], "gone.png"),
        (["suggest", "x" * 5000], "missing"),
        (["similar", "nothing"], "no images"),
        (["similar", "a.png", "--top", "-1"], "--top"),
        (["similar", "a.png", "--method", "magic"], "--method"),
        (["similar", "a.png", "--scope", "same-case"], "no case"),
        (["similar", "a.png", "--region", "1,2,3"], "X,Y,W,H"),
        (["similar", "a.png", "--region", "0,0,nan,inf"], "X,Y,W,H"),
        (["suggest", "a.png", "--region", "0,0,0,5"], "1 or more"),
        (["suggest", "a.png", "--region", "1e30,100,5,5"], "outside the picture"),
        (["export", "a.png"], ".csv"),
        (["export", "a.png/out.csv"], "Cannot write"),
        (["backup", "a.png/backups"], "Cannot back up"),
    ],
)
def test_bad_input_gets_one_line(slidekin, arguments, cause):
    Path("nothing").mkdir()
    before = draw_picture(Path("a.png"), 1).read_bytes()
    assert cause in slidekin(*arguments).refusal
    assert Path("a.png").read_bytes() == before
