"""Slidekin in a process of its own."""

import sys

SLIDEKIN = [sys.executable, "-c", "from desktop_app.cli.main import main; main()"]
