import numpy as np
import pytest

from desktop_app.imaging.opening import open_picture
from desktop_app.library.sample.collection import SLIDES, draw_collection, fields
from desktop_app.library.sample.sections import TISSUES, draw_field
from desktop_app.library.table_format import entries, read_table, usual_columns


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return draw_collection(tmp_path_factory.mktemp("sample") / "é 病理")


def test_a_field_follows_from_its_seed_and_its_colours_from_its_case():
    field = draw_field("glands+stroma", 1, 150)
    assert field.shape == (150, 150, 3)
    assert np.array_equal(field, draw_field("glands+stroma", 1, 150))
    assert not np.array_equal(field, draw_field("glands+stroma", 2, 150))
    restained = draw_field("glands+stroma", 1, 150, case=3)
    assert not np.array_equal(field, restained)
    assert np.corrcoef(field[..., 1].ravel(), restained[..., 1].ravel())[0, 1] > 0.98


@pytest.mark.parametrize("side", [32, 97])
@pytest.mark.parametrize("tissue", TISSUES)
def test_small_fields_can_be_drawn(tissue, side):
    assert {draw_field(tissue, seed, side).shape for seed in range(8)} == {(side, side, 3)}


@pytest.mark.parametrize("seed", range(3))
def test_tissues_stain_as_they_should(seed):
    colour = {name: draw_field(name, seed, 224, case=seed).mean(axis=(0, 1)) for name in TISSUES}
    red = {name: mean[0] for name, mean in colour.items()}
    assert red["lymphocytes"] < red["glands"] < red["stroma"] < red["fat"]
    assert colour["stroma"].argmax() == 0
    assert colour["lymphocytes"].argmax() == 2


def test_the_table_gives_every_case_and_the_true_tags_of_half_the_fields(sample):
    folder, table = sample.table.parent, read_table(sample.table)
    rows = {folder / row.path: row for row in entries(table, usual_columns(table))}
    assert set(rows) == set(folder.glob("*/*"))
    assert all(row.case == path.parent.name for path, row in rows.items())
    assert all("synthetic" in path.name.lower() for path in folder.rglob("*"))
    tagged = {row.path: "+".join(row.tags) for row in rows.values() if row.tags}
    assert len(tagged) == 60
    assert tagged.items() < {field.path: field.tissue for field in fields()}.items()
    assert rows[sample.query].tags == []


@pytest.mark.parametrize(("slide", "mpp"), list(zip(SLIDES, [0.5, 0.25], strict=True)))
def test_slides_open_at_their_scale_with_glass_around_the_tissue(sample, slide, mpp):
    with open_picture(sample.table.parent / slide.path) as picture:
        assert (picture.kind, picture.mpp) == ("slide", mpp)
        assert 2000 < picture.width * mpp < 3000
        overview = picture.overview(400).astype(int)
    stained = overview[..., 0] - overview[..., 1] > 15
    assert 0.3 < stained.mean() < 0.7
    assert not stained[[0, -1]].any()
    assert not stained[:, [0, -1]].any()


def test_only_missing_files_are_drawn_again(sample):
    drawn, steps = sample.query.read_bytes(), []
    sample.query.unlink()
    assert draw_collection(sample.table.parent, lambda *step: steps.append(step)) == sample
    assert steps == [("Drawing synthetic fields", 0, 1)]
    assert sample.query.read_bytes() == drawn
