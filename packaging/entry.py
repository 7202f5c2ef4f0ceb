"""Where the bundled program starts."""

import multiprocessing
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # A windowed program on Windows has no streams, and libraries write to them unasked.
    if sys.stdout is None or sys.stderr is None:
        sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    multiprocessing.freeze_support()

    from desktop_app.cli.main import main

    main()
