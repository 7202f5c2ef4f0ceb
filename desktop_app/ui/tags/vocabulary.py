"""Commands on the tag that is being shown: rename, nest, merge, colour, key and delete."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject

from desktop_app.catalog.tags import NESTING, Tag, with_descendants
from desktop_app.library import vocabulary
from desktop_app.ui.commands import Command
from desktop_app.ui.tags.chips import by_name, readable
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.window import Window

# Distinct from each other in both themes, and from the pinks and purples of H&E.
COLOURS = {
    "Red": "#d1553f",
    "Orange": "#e08e2b",
    "Yellow": "#d4b92f",
    "Green": "#4f9e57",
    "Teal": "#2fa39a",
    "Blue": "#4585d1",
    "Brown": "#96704c",
    "Grey": "#8a929c",
    "No colour": None,
}


class VocabularyCommands(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        window.commands.add(
            self._command("rename", "Rename tag…", self._rename, shortcut="F2"),
            self._command("nest", "Nest tag under…", self._nest),
            self._command("merge", "Merge tag into…", self._merge),
            *(self._colour_command(name, colour) for name, colour in COLOURS.items()),
            *(self._key_command(key) for key in (*range(1, 10), None)),
            self._command(
                "filter_only",
                "Filter only (do not learn from it)",
                lambda tag: window.edit(vocabulary.set_filter_only, tag.id, not tag.filter_only),
                checked=lambda tag: tag.filter_only,
            ),
            self._command("delete", "Delete tag…", self._delete),
        )
        window.state.vocabulary_changed.connect(window.commands.refresh)

    def _shown(self) -> Tag | None:
        return self._state.vocabulary.get(self._state.filter.tag or 0)

    def _command(
        self,
        name: str,
        title: str,
        run: Callable[[Tag], object],
        *,
        menu: str = "Tags",
        shortcut: str = "",
        checked: Callable[[Tag], bool] | None = None,
    ) -> Command:
        return Command(
            f"tag.{name}",
            title,
            lambda: (tag := self._shown()) and run(tag),
            menu,
            60,
            shortcut,
            enabled=lambda: self._shown() is not None,
            checked=(lambda: bool((tag := self._shown()) and checked(tag))) if checked else None,
            contexts=("tag",),
        )

    def _colour_command(self, name: str, colour: str | None) -> Command:
        return self._command(
            f"colour.{name}",
            name,
            lambda tag: self._window.edit(vocabulary.set_colour, tag.id, colour),
            menu="Tags/Colour",
            checked=lambda tag: tag.colour == colour,
        )

    def _key_command(self, key: int | None) -> Command:
        return self._command(
            f"key.{key}",
            str(key or "No key"),
            lambda tag: self._window.edit(vocabulary.set_favourite, tag.id, key),
            menu="Tags/Number key",
            checked=lambda tag: tag.favourite == key,
        )

    def _rename(self, tag: Tag) -> None:
        above = tag.path.removesuffix(tag.name)
        dialogs.ask_text(
            self._window,
            f"Rename “{readable(tag.path)}”",
            "Rename",
            lambda name: self._window.edit(vocabulary.rename, tag.id, above + (name or tag.name)),
            text=tag.name,
            hint="If another tag here has that name, the two are merged.",
        )

    def _nest(self, tag: Tag) -> None:
        dialogs.ask_text(
            self._window,
            f"Nest “{tag.name}” under",
            "Nest",
            lambda parent: self._window.edit(vocabulary.nest, tag.id, parent),
            text=tag.path.removesuffix(tag.name).removesuffix(NESTING),
            hint="A tag that you have, or a new one. Leave it blank for the top level.",
            choices=[other.path for other in self._others(tag)],
        )

    def _merge(self, tag: Tag) -> None:
        def merge(place: int) -> None:
            into = list(others.values())[place].id
            self._state.set_filter(replace(self._state.filter, tag=into))
            self._window.edit(vocabulary.merge, tag.id, into)

        others = by_name(self._others(tag))
        if not others:
            self._window.status.say("There is no other tag to merge it into.")
            return
        dialogs.ask_choice(
            self._window,
            f"Merge “{readable(tag.path)}” into",
            "Merge",
            merge,
            list(others),
            "Its images get that tag instead. This can be undone.",
        )

    def _delete(self, tag: Tag) -> None:
        def delete() -> None:
            self._window.edit(vocabulary.delete, tag.id)

        nested = len(with_descendants(self._state.vocabulary, [tag.id])) > 1
        what = "It and the tags nested in it come" if nested else "It comes"
        text = f"{what} off every image and region. This can be undone until Slidekin is closed."
        dialogs.ask(self._window, f"Delete “{readable(tag.path)}”?", text, {"Delete": delete})

    def _others(self, tag: Tag) -> list[Tag]:
        family = with_descendants(self._state.vocabulary, [tag.id])
        return [other for other in self._state.vocabulary.values() if other.id not in family]
