"""The light and dark looks. Both are near-neutral, so that tissue is the only strong colour."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from desktop_app.bundled import RESOURCES


@dataclass(frozen=True)
class Colours:
    panel: str  # Side panes and bars.
    canvas: str  # Behind pictures.
    field: str  # Inputs, buttons and menus.
    hover: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    selected: str
    warning: str
    on_picture: str = "#ffffff"


LIGHT = Colours(
    panel="#f4f5f6",
    canvas="#ffffff",
    field="#ffffff",
    hover="#e8eaed",
    line="#d9dce1",
    text="#1e2329",
    muted="#5f6873",
    faint="#a3aab3",
    accent="#2f6b82",
    on_accent="#ffffff",
    selected="#d9e7ed",
    warning="#96600f",
)
DARK = Colours(
    panel="#22252a",
    canvas="#17191c",
    field="#2c3036",
    hover="#33383f",
    line="#3a3f47",
    text="#e4e7ea",
    muted="#9ba3ad",
    faint="#646c76",
    accent="#74b2c9",
    on_accent="#10181c",
    selected="#2b414b",
    warning="#dcae62",
)
CHOICES = {
    "system": Qt.ColorScheme.Unknown,
    "light": Qt.ColorScheme.Light,
    "dark": Qt.ColorScheme.Dark,
}

# Changed in place, so that the icons and painters holding them follow the theme.
_colours = {name: QColor(value) for name, value in asdict(LIGHT).items()}


def colour(name: str) -> QColor:
    """The field of `Colours` called `name`, in the current theme. Copy it before altering it."""
    return _colours[name]


@cache
def icon(name: str, tint: str = "muted") -> QIcon:
    """A Material Design icon, such as "folder-outline", that follows the theme."""
    return qtawesome.icon(f"mdi6.{name}", color=colour(tint), color_disabled=colour("faint"))


def small_font() -> QFont:
    font = QApplication.font()
    font.setPointSizeF(max(8.5, font.pointSizeF() - 1))
    return font


def app_icon() -> QIcon:
    return QIcon(str(RESOURCES / "slidekin.svg"))


def apply(choice: str = "system") -> None:
    """Dress the whole application in one of `CHOICES`."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    hints = app.styleHints()
    hints.setColorScheme(CHOICES[choice])
    scheme = hints.colorScheme() if choice == "system" else CHOICES[choice]
    colours = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
    for name, value in asdict(colours).items():
        _colours[name].setRgba(QColor(value).rgba())
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8")).substitute(
        asdict(colours), resources=RESOURCES.as_posix(), small=small_font().pointSizeF()
    )
    if sheet != app.styleSheet():
        if not app.styleSheet():
            app.setStyle("Fusion")
        app.setPalette(_palette(colours))
        app.setStyleSheet(sheet)


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.field), QColor(colours.panel))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, value in {
        texts: colours.text,
        (role.Base, role.ToolTipBase): colours.field,
        (role.AlternateBase,): colours.panel,
        (role.Mid,): colours.line,
        (role.PlaceholderText,): colours.muted,
        (role.Highlight, role.Accent, role.Link, role.LinkVisited): colours.accent,
        (role.HighlightedText,): colours.on_accent,
    }.items():
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
