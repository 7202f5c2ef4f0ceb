"""Builds dist/slidekin (on macOS, dist/Slidekin.app), which needs no Python and no network.

    uv run --frozen --no-dev --group bundle pyinstaller --noconfirm packaging/slidekin.spec
"""

import re
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_dynamic_libs, collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE = Path(SPECPATH)
ROOT = HERE.parent
WORK = Path(workpath)
sys.path[:0] = [str(HERE), str(ROOT)]

import notices

from desktop_app.features import cards, fetching, store

# The first two are under the GPL. A cluster needs the same Python packages at both ends.
LEFT_OUT = ["pillow_heif", "readline", "dask", "distributed", "slideio"]
# Libraries mention these, but do without them.
LEFT_OUT += ["PySide6.QtNetwork", "curses", "hf_xet", "mypy", "pytest", "setuptools", "tkinter"]
# Qt's plug-ins for kiosks and servers, and its GTK theme, which would bring all of GTK.
UNUSED_PLUGINS = re.compile(r"libq(gtk3|vnc|linuxfb|eglfs|minimal|vkkhr|evdev|tuio)")


def default_model():
    card = cards.find_card("dinov2")
    fetching.prepare(card)
    return [store.graph_path(card, part, "int8") for part in store.PARTS]


def render_icon():
    """PyInstaller makes each system's own icon format from a PNG."""
    reader = QImageReader(str(ROOT / "resources" / "slidekin.svg"))
    reader.setScaledSize(QSize(1024, 1024))
    path = str(WORK / "slidekin.png")
    if not reader.read().save(path):
        sys.exit(f"Could not render the icon: {reader.errorString()}")
    return path


def unused_libraries(files):
    """The names of the unused plug-ins, and of the libraries that only they need."""

    def needs(sources):
        return {Path(name).name for source in sources for name, _ in get_imports(source)}

    sources = {Path(name).name: source for name, source, kind in files if kind != "SYMLINK"}
    plugins = set(filter(UNUSED_PLUGINS.match, sources))
    doubtful = plugins | needs(sources[name] for name in plugins)
    return doubtful - needs(source for name, source in sources.items() if name not in doubtful)


analysis = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT)],
    binaries=collect_dynamic_libs("openslide_bin", search_patterns=["libopenslide*"]),
    datas=[
        (str(ROOT / "models"), "desktop_app/models"),
        (str(ROOT / "resources"), "desktop_app/resources"),
        *((str(graph), "desktop_app/models") for graph in default_model()),
        *copy_metadata("slidekin"),
    ],
    # These load their parts by name, where the analysis cannot follow.
    hiddenimports=[
        "openslide_bin",
        *collect_submodules("desktop_app"),
        *collect_submodules("imagecodecs"),
    ],
    excludes=LEFT_OUT,
)
if sys.platform == "linux":
    unused = unused_libraries(analysis.binaries)
    for files in analysis.binaries, analysis.datas:
        files[:] = [file for file in files if Path(file[0]).name not in unused]
archive = PYZ(analysis.pure)
icon = render_icon()


def program(name, console):
    return EXE(
        archive,
        analysis.scripts,
        [("X utf8", None, "OPTION")],
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else icon,
    )


# Only on Windows can a windowed program not print to a terminal, so it gets one of each.
programs = [program("slidekin", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("Slidekin Desktop", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="slidekin")

licences = WORK / "licences"
notices.gather(
    licences,
    modules=[Path(name).parts[0] for name, _, _ in analysis.pure + analysis.binaries],
    libraries=[source for _, source, _ in analysis.binaries],
)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        Tree(str(licences), prefix="licences"),
        name="Slidekin.app",
        icon=icon,
        bundle_identifier="slidekin",
        version=version("slidekin"),
        info_plist={"NSHighResolutionCapable": True, "NSPrincipalClass": "NSApplication"},
    )
else:
    # Beside the program, where people look, rather than in its _internal folder.
    shutil.copytree(licences, Path(folder.name, "licences"))
if sys.platform == "linux":
    for name in "slidekin.desktop", "slidekin.svg":
        shutil.copy(ROOT / "resources" / name, folder.name)
