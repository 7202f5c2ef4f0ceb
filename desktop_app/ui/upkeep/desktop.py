"""Desktop habits: the theme, hiding names, moving between panes, and help."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication, QTreeWidget, QTreeWidgetItem, QWidget

from desktop_app import __version__
from desktop_app.ui import theme
from desktop_app.ui.commands import MENUS, Command, Commands
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window

_THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}
_CANVAS_KEYS = {
    "In an open picture": {"Pan": ["Arrows"], "Zoom in or out": ["+ or -"], "Fit": ["Home"]}
}


def shortcuts(commands: Commands) -> dict[str, dict[str, list[str]]]:
    """For each menu and submenu, the keys of its commands by their title."""
    menus: dict[str, dict[str, list[str]]] = {name: {} for name in MENUS}
    for command in commands:
        if command.shortcut:
            titles = menus.setdefault(command.menu.replace("/", " ▸ ") or "Other", {})
            titles.setdefault(command.title.rstrip("…"), []).append(command.keys_text)
    return {name: titles for name, titles in menus.items() if titles}


class Desktop(QObject):
    def __init__(self, window: Window, panes: list[QWidget]) -> None:
        super().__init__(window)
        self._window, self._state, self._panes = window, window.state, panes
        state = window.state
        window.commands.add(
            Command(
                "view.hide_names",
                "Hide names",
                self._toggle_names,
                "View",
                60,
                "Ctrl+Shift+H",
                "eye-off-outline",
                checked=lambda: state.hide_names,
            ),
            *map(self._theme_command, _THEMES),
            Command("view.next_pane", "Go to the next pane", self._next_pane, "View", 70, "F6"),
            Command(
                "view.full_screen",
                "Full screen",
                self._toggle_full_screen,
                "View",
                70,
                "F11",
                checked=window.isFullScreen,
            ),
            Command("file.quit", "Quit", window.close, "File", 99, "Ctrl+Q"),
            Command("help.shortcuts", "Keyboard shortcuts", self._show_shortcuts, "Help", 10, "F1"),
            Command("help.about", "About Slidekin", self._show_about, "Help", 90),
        )
        window.toolbar_view.addWidget(window.commands.button("view.hide_names", text="Hide names"))
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        state.set_hide_names(bool(window.settings.value("hide names", False, bool)))

    def _theme(self) -> str:
        return str(self._window.settings.value("theme", "system"))

    def _theme_command(self, choice: str) -> Command:
        return Command(
            f"view.theme.{choice}",
            _THEMES[choice],
            partial(self._set_theme, choice),
            "View/Theme",
            60,
            checked=lambda: self._theme() == choice,
        )

    def _set_theme(self, choice: str) -> None:
        self._window.settings.setValue("theme", choice)
        theme.apply(choice)

    def _follow_system(self) -> None:
        theme.apply(self._theme())

    def _toggle_names(self) -> None:
        self._window.settings.setValue("hide names", not self._state.hide_names)
        self._window.status.say("")
        self._state.set_hide_names(not self._state.hide_names)

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _next_pane(self) -> None:
        window, focus = self._window, QApplication.focusWidget()
        panes = [
            p
            for p in (window.sidebar, window.page, *self._panes)
            if p.isVisible() and p.isEnabled()
        ]
        holding = (place for place, pane in enumerate(panes) if focus and pane.isAncestorOf(focus))
        panes[(next(holding, -1) + 1) % len(panes)].setFocus(Qt.FocusReason.TabFocusReason)

    def _show_shortcuts(self) -> None:
        sheet = QTreeWidget(columnCount=2)
        sheet.setHeaderHidden(True)
        sheet.setRootIsDecorated(False)
        sheet.setIndentation(12)
        sheet.setAccessibleName("Keyboard shortcuts")
        sheet.setProperty("role", "panel")
        sheet.ensurePolished()  # Or the rows are measured without the theme's padding.
        bold = sheet.font()
        bold.setBold(True)
        for menu, titles in (shortcuts(self._window.commands) | _CANVAS_KEYS).items():
            heading = QTreeWidgetItem(sheet, [menu])
            heading.setFont(0, bold)
            for title, keys in titles.items():
                QTreeWidgetItem(heading, [title, " ".join(keys)])
        sheet.expandAll()
        sheet.setColumnWidth(0, 360)
        sheet.setMinimumSize(580, 480)
        dialogs.Dialog(self._window, "Keyboard shortcuts", sheet, dismiss="Close").open()

    def _show_about(self) -> None:
        dialogs.tell(
            self._window,
            f"Slidekin {__version__}",
            "Finds similar images and slide regions, and learns from your tags. It is for "
            "research, teaching and curation, and is not a diagnostic device.\n\n"
            "Free software under the MIT licence, built with Qt and OpenSlide.",
        )
