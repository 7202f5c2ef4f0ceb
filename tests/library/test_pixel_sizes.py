import pytest

from desktop_app.errors import SlidekinError
from desktop_app.library.pixel_sizes import parse


@pytest.mark.parametrize("text", ["0.25", "0,25", ".25", "0.25 µm", "0.25um/px", "0.25 Microns"])
def test_a_size_as_people_type_it(text):
    assert parse(text) == 0.25


@pytest.mark.parametrize("text", ["40x", "250 nm", "-1", "nan", "0.25 mm"])
def test_what_is_not_in_microns_is_refused(text):
    with pytest.raises(SlidekinError, match="microns"):
        parse(text)
