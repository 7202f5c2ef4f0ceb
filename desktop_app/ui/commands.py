"""The command table. Menus, context menus, buttons and the shortcut sheet are built from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QToolButton, QWidget

from desktop_app.ui import theme
from desktop_app.ui.widgets.plain import no_mnemonic, tooltip

MENUS = ("File", "Edit", "View", "Find", "Tags", "Slide", "Help")
_MNEMONICS = {"Find": "Fi&nd"}


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    run: Callable[[], object]
    # One of MENUS, or a submenu such as "View/Theme". Empty keeps it off the menu bar.
    menu: str = ""
    # Orders a menu, with a separator between groups.
    group: int = 50
    # In Qt's portable spelling; several are separated by " | ".
    shortcut: str = ""
    icon: str = ""
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    # The context menus that offer it: "item", "result", "tag", "folder" or "album".
    contexts: tuple[str, ...] = ()
    # A short name that gives it a place on the toolbar.
    toolbar: str = ""
    # The shortcut works only while the focus is inside this widget.
    within: QWidget | None = None
    # The title in menus, where it follows the state, as in "Undo add tag".
    live_title: Callable[[], str] | None = None

    @property
    def keys(self) -> list[QKeySequence]:
        return [QKeySequence(keys) for keys in self.shortcut.split(" | ") if keys]

    @property
    def keys_text(self) -> str:
        native = QKeySequence.SequenceFormat.NativeText
        # Qt's Return is the key that keyboards call Enter.
        names = (keys.toString(native).replace("Return", "Enter") for keys in self.keys)
        return " or ".join(dict.fromkeys(names))


class Commands(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._table: dict[str, Command] = {}
        self._actions: dict[str, QAction] = {}

    def __iter__(self) -> Iterator[Command]:
        return iter(sorted(self._table.values(), key=lambda command: command.group))

    def add(self, *commands: Command) -> None:
        for command in commands:
            assert command.id not in self._table, command.id
            self._table[command.id] = command
            self._actions[command.id] = self._make_action(command)

    def action(self, command_id: str) -> QAction:
        return self._actions[command_id]

    def run(self, command_id: str) -> None:
        command = self._table[command_id]
        if command.enabled():
            command.run()
        self.refresh()

    def refresh(self) -> None:
        """Ask every command again whether it is enabled or checked."""
        for command in self._table.values():
            action = self._actions[command.id]
            action.setEnabled(bool(command.enabled()))
            if command.checked:
                action.setChecked(bool(command.checked()))
            if command.live_title:
                action.setText(no_mnemonic(command.live_title()))

    def button(self, command_id: str, *, with_text: bool = False, text: str = "") -> QToolButton:
        """Its icon alone, or with its toolbar name, or with `text`."""
        button = QToolButton()
        button.setDefaultAction(self._actions[command_id])
        button.setAccessibleName(self._table[command_id].title)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if text:
            self._actions[command_id].setIconText(text)
        if with_text or text:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return button

    def pop_up(self, context: str, at: QPoint) -> None:
        self.context_menu(context).popup(at)

    def context_menu(self, context: str) -> QMenu:
        """The commands that can now be run on `context`. The menu deletes itself after use."""
        self.refresh()
        menu = QMenu(self._window)
        menu.aboutToHide.connect(menu.deleteLater)
        offered = [each for each in self if context in each.contexts and each.enabled()]
        _fill(menu, sorted(offered, key=_menu_place), self._actions)
        return menu

    def fill_menu_bar(self, bar: QMenuBar) -> None:
        for name in MENUS:
            if commands := [each for each in self if each.menu.split("/")[0] == name]:
                menu = bar.addMenu(_MNEMONICS.get(name, "&" + name))
                menu.aboutToShow.connect(self.refresh)
                _fill(menu, commands, self._actions)

    def _make_action(self, command: Command) -> QAction:
        action = QAction(no_mnemonic(command.title), self)
        action.setShortcuts(command.keys)
        action.setCheckable(command.checked is not None)
        keys = f" ({command.keys_text})" if command.shortcut else ""
        action.setToolTip(tooltip(command.title.rstrip("…") + keys))
        action.setMenuRole(QAction.MenuRole.NoRole)
        if command.toolbar:
            action.setIconText(command.toolbar)
        if command.icon:
            action.setIcon(theme.icon(command.icon))
            action.setIconVisibleInMenu(False)
        if command.within:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        (command.within or self._window).addAction(action)
        action.triggered.connect(lambda: self.run(command.id))
        return action


def _fill(menu: QMenu, commands: list[Command], actions: dict[str, QAction]) -> None:
    submenus = {"": menu}
    in_menu_bar = isinstance(menu.parent(), QMenuBar)
    for _, group in groupby(commands, key=lambda c: c.group if in_menu_bar else _menu_place(c)):
        menu.addSeparator()
        for command in group:
            title = command.menu.partition("/")[2]
            if title not in submenus:
                submenus[title] = menu.addMenu(title)
            submenus[title].addAction(actions[command.id])


def _menu_place(command: Command) -> int:
    """A context menu begins with looking, and ends with files."""
    order = ("", "View", "Find", "Tags", "Slide", "Edit", "File", "Help")
    return order.index(command.menu.split("/")[0])
