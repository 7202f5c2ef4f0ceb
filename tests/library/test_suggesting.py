import pytest

from desktop_app.catalog.marks import Target
from desktop_app.library import browsing, suggesting, tagging, training, vocabulary
from desktop_app.library.pictures import Spot
from tests.catalogs import item_named, tag_id, tag_tissues


@pytest.fixture
def field(indexed):
    """An untagged field of fat, in a catalog where that tag is two levels down."""
    tag_tissues(indexed)
    vocabulary.rename(indexed, tag_id(indexed, "fat"), "soft::fat::white")
    training.train(indexed)
    return item_named(indexed, "P-04_fat_0.jpg").id


@pytest.fixture
def unsure(field, monkeypatch):
    """No tag that the model knows is likely enough to show."""
    monkeypatch.setattr("desktop_app.learning.model.SHOWN_CHANCE", 2)
    return field


def suggested(library, item):
    return [suggestion.tag.path for suggestion in suggesting.suggest(library, Spot(item))]


def test_the_narrowest_parent_is_suggested_where_none_of_its_children_is(indexed, unsure):
    [suggestion] = suggesting.suggest(indexed, Spot(unsure))
    assert suggestion.tag.path == "soft::fat"
    assert all("fat" in browsing.item(indexed, spot.item).name for spot in suggestion.evidence)


@pytest.mark.parametrize("answer", [tagging.accept, tagging.reject])
def test_a_parent_that_is_answered_is_not_suggested_again(indexed, unsure, answer):
    answer(indexed, Target(unsure), tag_id(indexed, "soft::fat"))
    assert not {"soft", "soft::fat"} & {*suggested(indexed, unsure)}


def test_a_sure_child_needs_no_parent_beside_it(indexed, field):
    assert suggested(indexed, field) == ["soft::fat::white"]


def test_a_heading_over_every_tag_is_not_suggested(indexed, unsure):
    for path in "glands", "stroma", "lymphocytes":
        vocabulary.nest(indexed, tag_id(indexed, path), "soft::fat")
    assert suggested(indexed, unsure) == []
