import pytest

from desktop_app.ui.pages import board


@pytest.fixture(autouse=True)
def quick_eyes(monkeypatch):
    """A picture counts as seen as soon as it is drawn."""
    monkeypatch.setattr(board, "GLANCE_SECONDS", 0)
