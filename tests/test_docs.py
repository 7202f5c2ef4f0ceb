import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [README, *MANUAL]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page, text):
    """The file and the heading of each link that stays in the repository."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", text)):
        path, _, heading = target.partition("#")
        yield (page.parent / path).resolve() if path else page, heading


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_lead_somewhere(page):
    for path, heading in links(page, prose(page)):
        assert path.exists()
        assert not heading or heading in anchors(path)


def test_the_readme_lists_every_page():
    table = "\n".join(re.findall(r"^\| \[.+", prose(README), re.MULTILINE))
    assert {path for path, _ in links(README, table)} >= set(MANUAL)


def test_every_picture_is_shown():
    shown = {path for page in PAGES for path, _ in links(page, prose(page))}
    assert set((ROOT / "docs" / "pictures").glob("[!.]*")) <= shown
