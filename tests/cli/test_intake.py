import shutil
from pathlib import Path

import pytest

from desktop_app.library.library import Library, default_folder
from tests.catalogs import draw_picture
from tests.features.samples import TinyVit
from tests.slide_files import tissue, write_svs


def listed(slidekin, field):
    return {Path(r["path"]).name: r[field] for r in slidekin("list", "--json").records}


def test_import_takes_tags_and_cases_from_folders_and_a_table(slidekin, tmp_path):
    draw_picture(tmp_path / "in/colon/P-1/a.png", 1)
    draw_picture(tmp_path / "in/lung/P-2/b.png", 2)
    Path("t.csv").write_text("path,tags,case\nin/lung/P-2/b.png,H&E|Ki-67 >20%|x::CK5/6,007\n")
    rules = "--tags-from-folders", "--case-pattern", r"/(P-\d)/"
    ran = slidekin("import", "in", "--encoder", "dct", "--tags", "t.csv", *rules)
    assert ran == (0, "", "Found 2 files. Applied 1 row of t.csv.\n")
    first, second = slidekin("list", "--json").records
    assert first == {
        "path": str(tmp_path.resolve() / "in/colon/P-1/a.png"),
        **{"kind": "image", "width": 48, "height": 48, "mpp": None},
        **{"case": "P-1", "tags": ["colon"], "status": "ok"},
    }
    assert (second["case"], second["tags"]) == ("007", ["lung", "H&E", "Ki-67 >20%", "x::CK5/6"])

    # With no path it rescans, and remembers the encoder and the rules.
    draw_picture(tmp_path / "in/skin/P-3/c.png", 3)
    Path("in/colon/P-1/a.png").unlink()
    ran = slidekin("import")
    assert ran == (0, "", "Found 2 files. Missing, but kept with their tags: 1 item.\n")
    assert listed(slidekin, "status") == {"a.png": "missing", "b.png": "ok", "c.png": "ok"}
    assert listed(slidekin, "case")["c.png"] == "P-3"


def test_unreadable_files_and_unmatched_rows_are_named_and_the_rest_is_done(slidekin, tmp_path):
    draw_picture(tmp_path / "in/good.png", 1)
    Path("in/bad.jpg").write_text("no picture")
    Path("t.csv").write_text("path,tags\ngood.png,x\nabsent.png,y\n")
    ran = slidekin("import", "in", "--encoder", "dct", "--tags", "t.csv")
    assert ran.status == 1 and "bad.jpg: " in ran.err and "t.csv, line 3: " in ran.err
    bad, good = slidekin("list", "--json").records
    assert bad["status"] == "unreadable" and bad["reason"] in ran.err
    assert good["tags"] == ["x"] and "reason" not in good


def test_slides_are_indexed_finely_unless_coarse_is_asked_for(slidekin, tmp_path, monkeypatch):
    monkeypatch.setattr("desktop_app.library.jobs.COARSE_TILES", 4)
    write_svs(tmp_path / "s.svs", tissue(1000, 1000))
    query = write_svs(tmp_path / "q.svs", tissue(500, 500, seed=1))

    def sides():
        [found] = slidekin("similar", query, "--region", "0,0,224,224", "--json").records
        return {result["region"][2] for result in found["results"]}

    assert slidekin("import", "s.svs", "--encoder", "dct", "--detail", "coarse").status == 0
    assert min(sides()) > 224
    assert slidekin("import", "s.svs").status == 0
    assert sides() == {224}
    [slide] = slidekin("list", "--json").records
    assert (slide["kind"], slide["width"], slide["mpp"]) == ("slide", 1000, 0.5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "absent"], "no file or folder absent"),
        (["import", "x" * 5000], "no file or folder"),
        (["import", "in", "--tags", "absent.csv"], "absent.csv"),
        (["import", "in", "--tags", "in"], "Cannot read in"),
        (["import", "in", "--tags", "wrong.csv"], "no column headed"),
        (["import", "in", "--tags", "in/a.png"], "not UTF-8"),
        (["import", "in", "--case-pattern", "("], "no regular expression"),
        (["import", "in", "--detail", "medium"], "--detail"),
        (["import", "in", "--encoder", "./absent"], "absent"),
        (["import", "in", "--regions", "absent.geojson"], "absent.geojson"),
        (["import", "--tags-from-folders"], "Name the folder"),
        (["import"], "no catalog"),
        (["train"], "no catalog"),
        (["list"], "no catalog"),
        (["similar", "in"], "no catalog"),
        (["export", "out.csv"], "no catalog"),
        (["lsit"], "lsit"),
        (["list", "--jsno"], "--jsno"),
        (["absent/"], "no file or folder absent"),
        (["restore", "in/a.png"], "not a Slidekin backup"),
    ],
)
def test_bad_input_gets_one_line_and_makes_no_catalog(slidekin, tmp_path, arguments, cause):
    draw_picture(tmp_path / "in/a.png", 1)
    Path("wrong.csv").write_text("a,b\n1,2\n")
    assert cause in slidekin(*arguments).refusal
    assert not Path("catalog/catalog.sqlite").exists()


def test_a_folder_with_no_images_is_refused(slidekin):
    Path("in").mkdir()
    assert "no images" in slidekin("import", "in", "--encoder", "dct").refusal
    assert "no images to compare" in slidekin("similar", draw_picture(Path("a.png"), 1)).refusal


def test_a_catalog_cannot_be_a_file_or_inside_one(slidekin):
    Path("file").touch()
    assert "is a file" in slidekin("list", catalog="file").refusal
    assert "Cannot keep" in slidekin("import", "--encoder", "dct", catalog="file/inside").refusal


def test_the_default_catalog_is_in_the_users_data_folder(slidekin, own_home):
    assert default_folder().is_relative_to(own_home)
    assert slidekin("import", "--encoder", "dct", catalog=None).status == 0
    assert slidekin("list", catalog=None) == (0, "", "")
    shutil.rmtree(default_folder())


def test_a_table_that_fits_nothing_gets_one_line(slidekin, tagged):
    Path("t.csv").write_text("path,tags\n" + "".join(f"{n}.png,x\n" for n in range(8)))
    line = slidekin("import", "--tags", "t.csv").refusal
    assert "line 2" in line and "0.png" in line and line.endswith("And 3 more.")


def test_train_says_what_it_learned_from(slidekin, tagged):
    assert slidekin("train") == (0, "", "Learned from 24 tags on 24 items.\n")
    Path("t.csv").write_text("path,tags\nP-04_fat_0.jpg,fat|new\n")
    assert slidekin("import", "--tags", "t.csv") == (0, "", "Applied 1 row of t.csv.\n")
    assert slidekin("train", "--full") == (0, "", "Learned from 26 tags on 25 items.\n")


def test_an_encoder_that_has_gone_can_be_replaced(slidekin, tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEKIN_MODELS", str(tmp_path / "models"))
    TinyVit("vit").save(tmp_path / "vit")
    for seed in range(3):
        draw_picture(tmp_path / f"in/x/{seed}.png", seed)
    assert slidekin("import", "in", "--tags-from-folders", "--encoder", "vit").status == 0
    shutil.rmtree("vit")
    shutil.rmtree("models")
    assert "import --encoder" in slidekin("similar", "in/x/0.png").refusal
    assert listed(slidekin, "tags")["0.png"] == ["x"]
    assert slidekin("import", "--encoder", "dct").status == 0
    [found] = slidekin("similar", "in/x/0.png", "--json").records
    assert [result["tags"] for result in found["results"]] == [["x"], ["x"]]


def test_a_model_that_cannot_be_fetched_is_never_swapped_silently(slidekin, tmp_path, monkeypatch):
    import desktop_app.features.hub  # noqa: F401

    monkeypatch.setenv("SLIDEKIN_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    ran = slidekin("import", draw_picture(tmp_path / "a.png", 1))
    announced, refused = ran.err.splitlines()
    assert ran.status == 2 and announced.startswith("Downloading") and "dct" in refused.lower()
    with Library(tmp_path / "catalog") as library:
        assert library.catalog.setting("encoder") is None
