import numpy as np

from desktop_app.catalog.marks import Target
from desktop_app.library import browsing, curating, mapping, tagging
from tests.catalogs import items_in, tag_id, tag_tissues


def test_with_no_tags_neighbours_on_the_map_show_the_same_tissue(indexed):
    drawn = mapping.draw(indexed)
    tissues = np.array([i.name.split("_")[1] for i in browsing.each_item(indexed, drawn.items)])
    gaps = np.linalg.norm(drawn.places[:, None] - drawn.places, axis=2) + np.eye(len(tissues))
    assert len(tissues) == 32
    assert (tissues[gaps.argmin(axis=1)] == tissues).mean() >= 0.9


def test_a_large_catalog_is_sampled_and_private_images_are_left_out(indexed, monkeypatch):
    private = items_in(indexed)[0].id
    curating.set_private(indexed, [private], True)
    assert private not in mapping.draw(indexed).items
    monkeypatch.setattr(mapping, "MOST_IMAGES", 10)
    drawn = mapping.draw(indexed)
    assert (len(drawn.items), len(drawn.places), drawn.out_of) == (10, 10, 31)


def test_an_image_takes_the_colour_of_its_rarest_coloured_tag(indexed):
    ids = np.array([item.id for item in items_in(indexed)])
    tag_tissues(indexed)
    tagged = [item.id for item in items_in(indexed) if item.tags]
    rare, plain, gone = [id for id in ids.tolist() if id not in tagged][:3]
    tagging.add(indexed, list(map(Target, tagged)), "tissue")
    tagging.add(indexed, [Target(rare)], "rare")
    curating.remove(indexed, [gone])
    tags, groups = mapping.colouring(indexed, ids, 5)
    group_of = dict(zip(ids.tolist(), groups.tolist(), strict=True))
    for item in browsing.each_item(indexed, tagged):
        assert tags[group_of[item.id]] == tag_id(indexed, item.name.split("_")[1])
    assert len(tags) == 4
    expected = [mapping.OTHER_TAG, mapping.UNTAGGED, mapping.GONE]
    assert [group_of[id] for id in (rare, plain, gone)] == expected


def test_an_empty_catalog_has_an_empty_map(empty):
    assert len(mapping.draw(empty).items) == 0
