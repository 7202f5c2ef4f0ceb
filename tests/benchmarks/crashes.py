"""Kills import, tagging, training and upgrade at random moments, and checks the catalog each time.

python -m tests.benchmarks.crashes [KILLS]
"""

import random
import sys
import tempfile
from pathlib import Path

from tests.crashing import WORKS, crash, prepare

# Tagging and training go on for ever; the others end by themselves, sooner than this.
LONGEST_SECONDS = {"import": 60, "tagging": 0.6, "training": 1.5, "upgrade": 60}


def main(kills):
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        prepare(folder := Path(name))
        for work in WORKS:
            _, seconds = crash(work, folder, LONGEST_SECONDS[work])
            killed = 0
            while killed < kills // len(WORKS):
                in_mid_work, ran = crash(work, folder, rng.uniform(0, seconds))
                killed += in_mid_work
                seconds = seconds if in_mid_work else (seconds + ran) / 2
            print(f"{work}: killed {killed} times in mid-work, and the catalog was whole each time")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
