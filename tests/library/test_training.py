import numpy as np
import pytest

from desktop_app.catalog.marks import Target
from desktop_app.learning.model import Model
from desktop_app.learning.tuning import tune
from desktop_app.library import (
    curating,
    importing,
    indexing,
    suggesting,
    tagging,
    training,
    vocabulary,
)
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.library.training import Effort, Trained
from desktop_app.progress import Cancelled
from desktop_app.search.index import Index
from tests.catalogs import TISSUES, draw_picture, item_named, items_in, tag_id, tag_tissues


def suggested(library, name, top=None):
    spot = Spot(item_named(library, name).id)
    return [suggestion.tag.path for suggestion in suggesting.suggest(library, spot, top)]


@pytest.fixture
def taught(indexed):
    tag_tissues(indexed)
    assert training.train(indexed) == Trained(taggings=24, items=24, tags=4)
    return indexed


@pytest.mark.parametrize("tissue", TISSUES)
def test_an_unseen_case_gets_its_tissue_with_the_evidence_for_it(taught, tissue):
    spot = Spot(item_named(taught, f"P-04_{tissue}_0.jpg").id)
    [best] = suggesting.suggest(taught, spot, top=1)
    names = {item.id: item.name for item in items_in(taught)}
    assert best.tag.path == tissue and best.cases >= 2
    assert all(tissue in names[like.item] for like in best.evidence)


def test_suggestions_follow_the_tags_without_training(indexed):
    assert suggested(indexed, "P-04_fat_0.jpg", top=0) == []
    tag_tissues(indexed)
    assert suggested(indexed, "P-04_fat_0.jpg", top=1) == ["fat"]


def test_a_removed_tag_is_forgotten_and_undo_brings_it_back(taught):
    tagging.remove(taught, [Target(item.id) for item in items_in(taught)], tag_id(taught, "fat"))
    assert "fat" not in suggested(taught, "P-04_fat_0.jpg", top=0)
    taught.catalog.undo()
    assert suggested(taught, "P-04_fat_0.jpg", top=1) == ["fat"]


def test_a_rejected_tag_is_never_suggested_again(taught):
    tagging.reject(taught, Target(item_named(taught, "P-04_fat_0.jpg").id), tag_id(taught, "fat"))
    training.train(taught, effort=Effort.AFRESH)
    with Library(taught.folder) as reopened:
        assert "fat" not in suggested(reopened, "P-04_fat_0.jpg", top=0)


def test_the_models_follow_a_merge_and_skip_filter_only_tags(taught):
    vocabulary.merge(taught, tag_id(taught, "fat"), into=tag_id(taught, "stroma"))
    vocabulary.set_filter_only(taught, tag_id(taught, "glands"), True)
    assert suggested(taught, "P-04_fat_0.jpg", top=0) == ["stroma", "lymphocytes"]


def test_a_nested_tag_is_no_evidence_against_its_parent(taught):
    tagging.add(taught, [Target(item_named(taught, "P-01_glands_0.jpg").id)], "soft tissue")
    vocabulary.nest(taught, tag_id(taught, "fat"), "soft tissue")
    assert set(suggested(taught, "P-04_fat_0.jpg", top=2)) == {"soft tissue", "soft tissue::fat"}


def test_private_and_removed_items_teach_nothing(taught):
    curating.set_private(taught, [i.id for i in items_in(taught) if "fat" in i.name], True)
    curating.remove(taught, [i.id for i in items_in(taught) if "glands" in i.name])
    assert training.train(taught) == Trained(taggings=12, items=12, tags=2)


def test_what_was_learned_survives_a_restart(taught, monkeypatch):
    before = training.current(taught).model("images")
    monkeypatch.setattr(Model, "learn", None)
    with Library(taught.folder) as reopened:
        training.train(reopened)
        after = training.current(reopened).model("images")
    np.testing.assert_array_equal(after.to_tags, before.to_tags)


def test_cancelled_training_leaves_search_working(indexed):
    def cancel(stage, done, total):
        raise Cancelled

    tag_tissues(indexed)
    with pytest.raises(Cancelled):
        training.train(indexed, cancel, Effort.AFRESH)
    assert suggested(indexed, "P-04_fat_0.jpg", top=1) == ["fat"]


def test_new_images_are_appended_until_the_catalog_has_doubled(empty, tmp_path, monkeypatch):
    monkeypatch.setattr("desktop_app.library.encoders._VOCABULARY_PICTURES", 8)
    folders = []
    for seeds in range(10), range(10, 15), range(15, 20):
        importing.add(empty, [draw_picture(tmp_path / f"{seed}.png", seed) for seed in seeds])
        indexing.index(empty)
        training.train(empty)
        index = training.current(empty).index
        assert len(index.wholes) == seeds.stop
        folders.append(index.folder)
    assert folders[0] == folders[1] != folders[2]
    assert not folders[0].exists()


def test_no_hit_rate_is_claimed_until_there_are_tags_to_measure_it_by(indexed):
    def is_measured():
        training.train(indexed)
        spot = Spot(item_named(indexed, "P-04_fat_0.jpg").id)
        return suggesting.suggest(indexed, spot, top=1)[0].measured

    tag_tissues(indexed, cases=["P-01"])
    assert not is_measured()
    tag_tissues(indexed)
    assert is_measured()


def test_a_search_leaves_alone_the_index_that_training_is_using(empty, tmp_path, monkeypatch):
    def add(seeds):
        importing.add(empty, [draw_picture(tmp_path / f"{seed}.png", seed) for seed in seeds])
        indexing.index(empty)

    def tune_while_searching(*arguments):
        add(range(10, 25))
        seen.append(training.current(empty).index.folder)
        return tune(*arguments)

    monkeypatch.setattr("desktop_app.library.encoders._VOCABULARY_PICTURES", 8)
    monkeypatch.setattr(training, "tune", tune_while_searching)
    seen = []
    add(range(10))
    training.train(empty)
    trained = empty.encoding().knowledge.index
    assert seen == [trained.folder]
    assert Index.published(empty.encoding().folder).folder == trained.folder


def test_training_starts_again_if_another_program_replaces_the_index(taught, tmp_path):
    def replace_it_once(stage, done, total):
        if not replaced:
            replaced.append(stage)
            with Library(taught.folder) as other:
                training.train(other, effort=Effort.AFRESH)

    replaced = []
    importing.add(taught, [draw_picture(tmp_path / "later.png", 1)])
    indexing.index(taught)
    assert training.train(taught, replace_it_once) == Trained(taggings=24, items=24, tags=4)
    index = taught.encoding().knowledge.index
    assert replaced == ["Organising the index"] and len(index.wholes) == 33
    assert Index.published(taught.encoding().folder).folder == index.folder
