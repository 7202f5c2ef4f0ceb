"""Where the bundled program starts."""

import multiprocessing
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path


def unpack_default_model() -> None:
    """Copies it to the user's model folder, since the bundle's own may be read-only."""
    from desktop_app.bundled import MODELS
    from desktop_app.features.store import models_folder
    from desktop_app.files import replacing

    for graph in MODELS.glob("*.onnx"):
        target = models_folder() / graph.name
        # Only a command that needs the model should fail without it, and that one says why.
        with suppress(OSError):
            if not target.exists():
                with replacing(target) as draft:
                    shutil.copyfile(graph, draft)


if __name__ == "__main__":
    # A windowed program on Windows has no streams, and libraries write to them unasked.
    if sys.stdout is None or sys.stderr is None:
        sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    multiprocessing.freeze_support()
    unpack_default_model()

    from desktop_app.cli.main import main

    main()
