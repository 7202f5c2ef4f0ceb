"""Shows the selection in the Tags pane, and puts tags on it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer

from desktop_app.catalog.items import Item
from desktop_app.catalog.tags import Tag
from desktop_app.library import browsing, curating, outlining, tagging, vocabulary
from desktop_app.library.describing import Outside, Pasted
from desktop_app.library.library import Library
from desktop_app.library.pictures import Spot
from desktop_app.ui.commands import Command
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.state import Ids
from desktop_app.ui.tags.chips import Chip, by_name, readable
from desktop_app.ui.tags.pane import TagsPane
from desktop_app.ui.tiles import trouble
from desktop_app.ui.viewer.scale_bar import length_text
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.plain import button, link, tooltip
from desktop_app.ui.window import Window
from desktop_app.wording import counted

_CHIPS_SHOWN = 40
_NOTE_PAUSE_MS = 1500


class Subject(NamedTuple):
    item: Item
    # For each tag, how many of the selected have it.
    tags: dict[int, int]
    rejected: list[int]
    # The saved region that is selected, or that has the selected rectangle.
    region: int | None = None


def read_subject(library: Library, current: Spot, ids: Ids, region: int | None) -> Subject:
    item = browsing.item(library, current.item)
    if current.rect is None:
        return Subject(item, browsing.tags_on(library, ids), item.rejected if len(ids) == 1 else [])
    for each in outlining.regions_of(library, item.id):
        if each.id == region or (not region and each.rect == current.rect):
            return Subject(item, dict.fromkeys(each.tags, 1), each.rejected, each.id)
    return Subject(item, {}, [])


class Tagger(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self.pane = pane = TagsPane(window.state)
        self._subject: Subject | None = None
        self._chips: list[tuple[Tag, str]] = []
        self._noted_item: int | None = None
        self._reader = Reloader(window.tasks, self._plan, self._take)
        self._note_pause = QTimer(self, singleShot=True, interval=_NOTE_PAUSE_MS)
        window.panes.addWidget(pane)
        self._add_commands()
        self._connect()
        self._show()

    def _connect(self) -> None:
        window, state, pane = self._window, self._state, self.pane
        self._reader.slow.connect(self._forget_subject)
        pane.field.entered.connect(self.add)
        for done in (pane.field.left, pane.note.escaped):
            done.connect(lambda: window.page.setFocus())
        pane.note.textChanged.connect(self._note_pause.start)
        for signal in (self._note_pause.timeout, pane.note.left, window.closing):
            signal.connect(self._save_note)
        state.selection_changed.connect(self._follow_selection)
        state.changed.connect(lambda: self._reader.soon())
        for signal in (state.vocabulary_changed, state.hide_names_changed, state.query_changed):
            signal.connect(self._show)

    def _add_commands(self) -> None:
        state, commands = self._state, self._window.commands

        def selected() -> bool:
            return state.current is not None and self.pane.isVisible()

        def favourite(key: int) -> Command:
            def title() -> str:
                tag = self._favourite(key)
                return readable(tag.path) if tag else f"Favourite tag {key}"

            return Command(
                f"tags.favourite.{key}",
                "Favourite tag",
                lambda: self._apply_favourite(key),
                "Tags/Favourites",
                10,
                str(key),
                enabled=selected,
                live_title=title,
            )

        commands.add(
            Command(
                "tags.add",
                "Add a tag",
                self.pane.field.setFocus,
                "Tags",
                10,
                "T | Ctrl+T",
                enabled=selected,
                contexts=("item",),
            ),
            *map(favourite, range(1, 10)),
            Command(
                "edit.note",
                "Write a note",
                self._write_note,
                "Edit",
                30,
                "Ctrl+N",
                "note-text-outline",
                enabled=lambda: selected() and len(state.selection) == 1 and not state.hide_names,
            ),
        )
        for command in ("edit.case", "edit.note"):
            self.pane.buttons.addWidget(commands.button(command))
        state.hide_names_changed.connect(commands.refresh)

    def add(self, text: str) -> None:
        current, targets = self._state.current, self._state.targets()
        if len(targets):
            self._window.edit(tagging.add, targets, text)
        elif current and current.rect:
            self._window.edit(outlining.draw, current.item, current.rect.corners, text)

    def _favourite(self, key: int) -> Tag | None:
        return next((tag for tag in self._state.vocabulary.values() if tag.favourite == key), None)

    def _apply_favourite(self, key: int) -> None:
        choices = by_name(self._state.vocabulary.values())
        tags = list(choices.values())

        def assign(place: int) -> None:
            self._window.edit(vocabulary.set_favourite, tags[place].id, key)
            self.add(tags[place].path)

        if tag := self._favourite(key):
            self.add(tag.path)
        elif tags:
            heading = f"Which tag should the key {key} apply?"
            hint = "To change it later, right-click a tag on the left."
            dialogs.ask_choice(self._window, heading, "Apply", assign, list(choices), hint)
        else:
            self._window.status.say(
                "Number keys apply favourite tags. Press T to make a tag first."
            )

    def _plan(self) -> Callable[[], Subject] | None:
        library, state = self._window.library, self._state
        if state.current is None:
            return None
        return partial(read_subject, library, state.current, state.selection, state.region)

    def _follow_selection(self) -> None:
        self._save_note()
        self._reader.now()
        # The old chips would take their tags off the new selection.
        self.pane.chips.setEnabled(False)
        self.pane.answers.replace([])
        self.pane.rejections.replace([])
        self.pane.field.setEnabled(self._state.current is not None)
        if self._state.current is None:
            self._forget_subject()

    def _forget_subject(self) -> None:
        if not self.pane.chips.isEnabled():
            self._subject = None
            self._show()

    def _take(self, subject: Subject) -> None:
        self._subject = subject
        if subject.region != self._state.region:
            self._state.select(self._state.current, region=subject.region)
            return
        self.pane.chips.setEnabled(True)
        self._show()

    def _show(self) -> None:
        pane, count = self.pane, len(self._state.selection)
        item = self._subject.item if self._subject and count == 1 else None
        name, facts = self._heading(item, count)
        pane.name.setText(name)
        pane.facts.setText(facts)
        shown_paths = item.locations if item and not self._state.hide_names else []
        pane.name.setToolTip(tooltip("\n".join(shown_paths[:10])))
        pane.field.setEnabled(count > 0)
        pane.trouble.setText(trouble(item, self._state.hide_names) if item else "")
        pane.trouble.setVisible(bool(pane.trouble.text()))
        self._ask_if_changed(item)
        self._show_chips(count)
        self._show_rejections()
        self._show_note(item)

    def _heading(self, item: Item | None, count: int) -> tuple[str, str]:
        state = self._state
        if item:
            rect = state.current.rect if state.current else None
            facts = [state.case_title(item), *_measures(item, rect and rect[2:])]
            name = f"Region of {state.name_of(item)}" if rect else state.name_of(item)
            return name, " · ".join(fact for fact in facts if fact) or (
                "" if item.problem else "Not indexed yet"
            )
        if count:
            return f"{counted(count, 'image')} selected", "A tag goes on them all"
        match state.query.examples:
            case [Outside(path)]:
                return "Outside image" if state.hide_names else path.name, "Not in the catalog"
            case [Pasted()]:
                return "Pasted picture", "Not in the catalog"
        return "Tags", "Select an image to tag it"

    def _ask_if_changed(self, item: Item | None) -> None:
        def answer(same: bool) -> None:
            assert item is not None
            self._window.edit(partial(curating.settle_changed, same_subject=same), item.id)

        answers = {"Same subject: keep tags": True, "Another: clear tags and case": False}
        asked = answers if item and item.looks_changed else {}
        self.pane.answers.replace(
            button(text, partial(answer, same)) for text, same in asked.items()
        )

    def _show_chips(self, count: int) -> None:
        having = self._subject.tags if self._subject else {}
        chips = [
            (tag, "" if having[id] >= count else f"{having[id]:,} of {count:,}")
            for id, tag in self._state.vocabulary.items()
            if id in having
        ]
        chips = sorted(chips, key=lambda chip: -having[chip[0].id])[:_CHIPS_SHOWN]
        if chips != self._chips:
            self._chips = chips
            self.pane.chips.replace(Chip(*chip, partial(self._remove, chip[0])) for chip in chips)

    def _remove(self, tag: Tag) -> None:
        self._window.edit(tagging.remove, self._state.targets(), tag.id)
        self._window.page.setFocus()

    def _show_rejections(self) -> None:
        def withdraw(tag: Tag) -> None:
            self._window.edit(tagging.withdraw_rejection, self._state.targets()[0], tag.id)

        known, subject = self._state.vocabulary, self._subject
        current = subject and self.pane.chips.isEnabled()
        rejected = (
            [known[id] for id in subject.rejected if id in known] if subject and current else []
        )
        self.pane.rejections.replace(
            link(f"Rejected: {tag.name}", partial(withdraw, tag)) for tag in rejected
        )

    def _show_note(self, item: Item | None) -> None:
        note = self.pane.note
        if self._state.hide_names:
            item = None
        if item and item.id == self._noted_item and (note.hasFocus() or self._note_is_unsaved()):
            return
        self._save_note()
        self._noted_item = item.id if item else None
        note.setPlainText(item.note if item else "")
        note.setVisible(bool(item and item.note))

    def _write_note(self) -> None:
        self.pane.note.show()
        self.pane.note.setFocus()
        self.pane.note.moveCursor(self.pane.note.textCursor().MoveOperation.End)

    def _note_is_unsaved(self) -> bool:
        return self.pane.note.document().isModified()

    def _save_note(self) -> None:
        if self._noted_item and self._note_is_unsaved():
            self._window.edit(curating.set_note, self._noted_item, self.pane.note.toPlainText())
            self.pane.note.document().setModified(False)


def _measures(item: Item, size: tuple[int, ...] | None) -> list[str]:
    width, height = size or (item.width, item.height)
    if size and item.mpp:
        return [" × ".join(length_text(side * item.mpp) for side in size)]
    pixels = f"{width:,} × {height:,} px" if width and height else ""
    return [pixels, f"{item.mpp:.3g} µm/px" if item.mpp else ""]
