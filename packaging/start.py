"""Sets Slidekin up in .venv and starts it. Needs only Python 3.11 or later.

python packaging/start.py [ARGUMENTS]           runs slidekin
python packaging/start.py --test [ARGUMENTS]    runs pytest
python packaging/start.py --extra NAME          adds an extra: heic, czi or distributed
"""

from __future__ import annotations

import ctypes
import os
import shlex
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
TOOLS = ROOT / ".uv"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"

# What Qt loads from the system on Linux, with the Debian package that holds it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def succeeds(*command: str | Path) -> bool:
    """Runs a step of the set-up, keeping standard output free for Slidekin's own."""
    return subprocess.call(command, stdout=sys.stderr) == 0


def find_uv() -> str:
    places = os.pathsep.join([str(TOOLS / "bin"), str(TOOLS / SCRIPTS), *os.get_exec_path()])
    if not shutil.which("uv", path=places):
        # A folder of its own is allowed even where the system's packages are externally managed.
        install = "-m", "pip", "install", "--quiet", "--upgrade", "--target", TOOLS, "uv"
        if find_spec("pip"):
            succeeds(sys.executable, *install)
        elif succeeds(sys.executable, "-m", "venv", TOOLS / "pip"):
            succeeds(TOOLS / "pip" / SCRIPTS / "python", *install)
    return shutil.which("uv", path=places) or sys.exit(
        "Could not get uv. Check the network, and that Python has pip (on Debian: python3-pip)."
    )


def install_packages(*options: str) -> None:
    os.environ["UV_PROJECT_ENVIRONMENT"] = str(VENV)
    os.environ.pop("VIRTUAL_ENV", None)
    # Hospital networks often have certificates of their own, which only the system knows.
    os.environ.setdefault("UV_SYSTEM_CERTS", "true")
    options += ("--quiet",) if VENV.exists() else ("--python", sys.executable)
    if not succeeds(find_uv(), "sync", "--frozen", "--inexact", "--project", ROOT, *options):
        sys.exit("Could not install Slidekin's packages. See docs/installing.md for what it needs.")


def is_missing(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return True
    return False


def install_qt_libraries() -> None:
    missing = list(filter(is_missing, QT_LIBRARIES))
    if not missing:
        return
    if shutil.which("apt-get"):
        packages = " ".join(QT_LIBRARIES[library] for library in missing)
        script = f"apt-get -qq update; apt-get -qq install --no-install-recommends {packages}"
        command = ["sh", "-c", script]
    elif shutil.which("dnf"):
        command = ["dnf", "install", "-y", *(f"{library}()(64bit)" for library in missing)]
    else:
        print("The window needs these system libraries:", *missing, file=sys.stderr)
        return
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if (as_root and not shutil.which("sudo")) or not succeeds(*as_root, *command):
        advice = f"The window needs some system libraries. Run: sudo {shlex.join(command)}"
        print(advice, file=sys.stderr)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Slidekin needs Python 3.11 or later.")
    testing = arguments[:1] == ["--test"]
    if arguments[:1] == ["--extra"]:
        install_packages("--no-dev", *arguments)
        print("Added. Start Slidekin again to use it.")
        return
    install_packages("--dev" if testing else "--no-dev")
    if sys.platform == "linux":
        install_qt_libraries()
    if testing:
        os.chdir(ROOT)
        command = [str(VENV / SCRIPTS / "pytest"), *arguments[1:]]
    else:
        command = [str(VENV / SCRIPTS / "slidekin"), *arguments]
    if os.name == "nt":  # There, exec returns to the prompt at once and loses the exit status.
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the program to handle.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
