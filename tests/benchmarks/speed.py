"""Times every feature, and rewrites the tables in docs/speed.md.

    python -m tests.benchmarks.speed WORK [--peer PYTHON] [SECTION...]

WORK is a folder for the large catalogs, about 18 GB, which later runs use again. The first section
makes the catalog that the others start from. PYTHON has PyTorch: see encoder_peer.py.
"""

import argparse
import os
import re
from pathlib import Path

import numpy as np

from desktop_app.features.cards import find_card
from tests.benchmarks import curation, slides, speed_import, speed_search, speed_window
from tests.benchmarks.encoders import bare_rate

PAGE = Path(__file__).parents[2] / "docs" / "speed.md"
SECTIONS = {
    "images": speed_import.small_images,
    "photos": speed_import.large_photos,
    "rescans": speed_import.rescans,
    "clicks": speed_search.clicks,
    "tags": speed_search.new_tags,
    "tiles": speed_search.large_searches,
    "archive": speed_search.archive,
    "launch": speed_window.launches,
    "scrolling": speed_window.scrolling,
    "slides": lambda work, peer: slides.measure(),
    "curation": lambda work, peer: curation.rows(work / "colon"),
}


def with_gauge(rows):
    """A shared machine's speed comes and goes, so each table says what it was."""
    squares = np.random.default_rng(0).integers(256, size=(128, 224, 224, 3), dtype=np.uint8)
    before = bare_rate(find_card("dinov2"), squares, whole=True)
    yield from rows
    after = bare_rate(find_card("dinov2"), squares, whole=True)
    yield slides.Row("*Gauge, before and after*", f"*{before:.0f} and {after:.0f}*")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("work", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--peer", metavar="PYTHON")
    arguments = parser.parse_intermixed_args()
    work = arguments.work.resolve()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["XDG_CONFIG_HOME"] = str(work / "settings")
    for name in arguments.sections or SECTIONS:
        lines = ["| What | Measured | Target |", "|---|---|---|"]
        for row in with_gauge(SECTIONS[name](work, arguments.peer)):
            lines.append(f"| {' | '.join(row)} |")
            print(lines[-1], flush=True)
        start, end = f"<!-- {name} -->\n", "<!-- end -->"
        before, after = re.split(f"(?s){start}.*?{end}", PAGE.read_text("utf-8"))
        PAGE.write_text(before + start + "\n".join([*lines, end]) + after, "utf-8")


if __name__ == "__main__":
    main()
