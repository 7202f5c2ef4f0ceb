"""Public data sets that are kept outside the repository."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("SLIDEKIN_DATA", Path(__file__).parents[2] / "shared" / "data"))

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="set SLIDEKIN_DATA to the data sets")
