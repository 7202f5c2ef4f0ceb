"""What depends on how Slidekin was installed: as a checkout, a wheel or a bundle."""

import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent
# These folders are inside the package in a wheel, and beside it in a checkout.
_ROOT = _PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
RESOURCES = _ROOT / "resources"


def how_to_add(extra: str) -> str:
    if getattr(sys, "frozen", False):
        return "This download does not hold it. Slidekin's Installing page says how to get it."
    if _ROOT == _PACKAGE:
        return f'Add it with: pip install "slidekin[{extra}]"'
    return f"Add it with: python packaging/start.py --extra {extra}"
