import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from desktop_app.catalog.marks import Target
from desktop_app.catalog.search_text import Joined, Not, Term, parse
from desktop_app.errors import SlidekinError
from desktop_app.library import curating, importing, tagging
from desktop_app.library.library import Library
from tests.catalogs import draw_picture, items_in

TAGS = ["H&E", "Ki-67 >20%", "CK5/6 (weak)", "NOT diagnostic"]
ITEMS = range(1, 17)


def having(tag):
    """The items have every combination of the tags."""
    return {item for item in ITEMS if item >> TAGS.index(tag) & 1}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    for item in ITEMS:
        draw_picture(folder / "in" / f"field_{item}.png", item)
    with Library(folder / "catalog") as library:
        importing.add(library, [folder / "in"])
        for tag in TAGS:
            tagging.add(library, [Target(item) for item in having(tag)], tag)
        tagging.add(library, [Target(1)], "breast::adenoma")
        tagging.add(library, [Target(2)], "breast::fibroadenoma|OR")
        curating.set_case(library, [3], "Ü-case")
        curating.set_note(library, 4, "Ask\nÜ-CASE")
        yield lambda text: {item.id for item in items_in(library, text=text)}


searches = st.recursive(
    st.sampled_from(TAGS).flatmap(
        lambda tag: st.sampled_from([tag, tag.lower(), f'"{tag}"', f"tag:{tag}"]).map(
            lambda text: (text, having(tag))
        )
    ),
    lambda inner: st.one_of(
        inner.map(lambda a: (f"NOT {a[0]}", set(ITEMS) - a[1])),
        st.builds(lambda a, b: (f"({a[0]} {b[0]})", a[1] & b[1]), inner, inner),
        st.builds(lambda a, b: (f"({a[0]} AND {b[0]})", a[1] & b[1]), inner, inner),
        st.builds(lambda a, b: (f"({a[0]} OR {b[0]})", a[1] | b[1]), inner, inner),
    ),
    max_leaves=6,
)


@given(searches)
def test_a_search_finds_what_sets_say_it_should(found, search):
    assert found(search[0]) == search[1]


@given(
    st.lists(
        st.sampled_from([*"()\"“:%_'\\ ", "AND", "OR", "NOT", "tag:", "\0"]) | st.text(), max_size=9
    )
)
@example(["\ud800"])
def test_whatever_is_typed_is_a_search(found, pieces):
    assert found("".join(pieces)) <= set(ITEMS)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("adenoma", {1}),
        ("adenom", {1, 2}),
        ("breast", {1, 2}),
        ("adenoma OR fibroadenoma", {1, 2}),
        ('tag:"OR"', {2}),
        ("ü-case", {3, 4}),
        ("case: ü-case", {3}),
        ("note:ü-case", {4}),
        ("name:field_16", {16}),
        ("%", having("Ki-67 >20%")),
        ("(adenoma OR", {1}),
        ("' OR 1=1 --", set()),
    ],
)
def test_words_are_found_in_tags_cases_notes_and_names(found, text, items):
    assert found(text) == items


def test_and_binds_tighter_than_or():
    a, b, c = map(Term, "abc")
    assert parse("a OR NOT b c") == Joined("OR", (a, Joined("AND", (Not(b), c))))


def test_a_search_at_its_limits_works_and_one_past_them_is_refused(found):
    assert found("NOT (x OR " * 10 + "adenoma") == found(" OR ".join(["adenoma"] * 50)) == {1}
    for text, cause in (
        ("x" * 1001, "1,000 characters"),
        ("x " * 51, "50 terms"),
        ("(" * 11, "10 deep"),
    ):
        with pytest.raises(SlidekinError, match=cause):
            found(text)
