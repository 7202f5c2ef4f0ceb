"""Gathers the licence notices of everything that goes into the bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

HERE = Path(__file__).resolve().parent
_NOTICE = re.compile(r"licen[cs]e|copying|notice|^METADATA$", re.IGNORECASE)


def gather(folder: Path, modules: Iterable[str], libraries: Iterable[str]) -> None:
    """Fills `folder` for the modules (by dotted name) and shared libraries (by path) given."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / "licences", folder)
    shutil.copy(HERE.parent / "LICENSE", folder / "Slidekin.txt")
    python = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    shutil.copy(Path(python, "LICENSE.txt"), folder / "Python.txt")
    providers = packages_distributions()
    for name in {name for module in modules for name in providers.get(module.split(".")[0], [])}:
        _copy_package_notices(name, folder / "packages")
    if shutil.which("dpkg-query"):
        _copy_debian_notices(libraries, folder / "system")


def _copy_package_notices(name: str, folder: Path) -> None:
    package = distribution(name)
    for file in package.files or []:
        if any(map(_NOTICE.search, file.parts)) and file.suffix not in (".py", ".pyc"):
            # Without the top folder, whose long name would take paths past Windows' limit.
            parts = [part for part in file.parts[1:] if part not in ("..", "licenses")]
            target = folder.joinpath(f"{name}-{package.version}", *(parts or file.parts))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file.locate(), target)


def _copy_debian_notices(libraries: Iterable[str], folder: Path) -> None:
    system = [Path(path) for path in libraries if path.startswith(("/lib", "/usr/lib"))]
    search = ["dpkg-query", "--search", *(f"*/{path.name}" for path in system)]
    owners = subprocess.run(search, capture_output=True, text=True).stdout
    # Debian's notices refer to these texts.
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for package in set(re.findall(r"^([\w.+-]+):", owners, re.MULTILINE)):
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
