"""A real window on a small synthetic collection, and the gestures that a user makes in it."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMenu,
    QTreeWidgetItemIterator,
    QWidget,
)

from desktop_app.catalog.marks import Target
from desktop_app.library import browsing, tagging
from desktop_app.ui.app import Session
from desktop_app.ui.reloader import Reloader
from desktop_app.ui.widgets.dialogs import Dialog

TISSUES = ("fat", "glands", "lymphocytes")
CASES = ("P01", "P02", "P03", "P04")
LEFT, SHIFT, CONTROL = (
    Qt.MouseButton.LeftButton,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.ControlModifier,
)
NO_KEY = Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 30_000


class User:
    def __init__(self, qtbot, catalog, folders=()):
        self.qtbot = qtbot
        self.session = Session(catalog, list(folders))
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.settle()

    app = property(lambda self: self.session.controllers)
    window = property(lambda self: self.app.window)
    state = property(lambda self: self.window.state)
    library = property(lambda self: self.window.library)
    grid = property(lambda self: self.app.browser.grid)
    tags_pane = property(lambda self: self.app.tagger.pane)
    similar_pane = property(lambda self: self.app.finder.pane)
    results = property(lambda self: self.similar_pane.results)
    chips = property(lambda self: [chip.text for chip in self.tags_pane.chips.widgets])
    suggested = property(lambda self: [card.tag.path for card in self.app.suggestions.cards])

    def quit(self):
        self.session.close()
        self.session = None

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Until nothing is being read, written or indexed, and every view has caught up."""

        def quiet():
            QApplication.processEvents()
            reloaders = self.window.findChildren(Reloader)
            return self.window.tasks.idle and not any(each.stale for each in reloaders)

        self.wait(lambda: quiet() and quiet())
        if not QApplication.activeModalWidget() and not self.window.isActiveWindow():
            self.window.activateWindow()
            self.wait(self.window.isActiveWindow)

    def click(self, widget, at=None, modifier=NO_KEY):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, modifier, at or widget.rect().center())
        self.settle()

    def click_button(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        (button,) = [b for b in buttons if b.isVisible() and text in (b.text(), b.accessibleName())]
        self.click(button)

    def click_image(self, position, modifier=NO_KEY):
        self.grid.setFocus()
        self.click(self.grid.viewport(), self.grid.cell_rect(position).center(), modifier)

    def result_box(self, spot):
        return self.results.visualItemRect(self.results.item(self.results.lines.index(spot)))

    def press(self, *shortcuts):
        for keys in shortcuts:
            combination = QKeySequence(keys)[0]
            QTest.keyClick(self._typing_in(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text):
        for letter in text:
            QTest.keyClick(self._typing_in(), letter)

    def _typing_in(self):
        return QApplication.activePopupWidget() or QApplication.focusWidget() or self.window

    def tag(self, text):
        self.press("T")
        self.type(text)
        self.press("Return")

    def tag_most(self):
        """Each tissue, on the six of its images that are not of the last case."""
        for kind, tissue in enumerate(TISSUES):
            targets = [Target(int(id)) for id in self.grid.ids[8 * kind : 8 * kind + 6]]
            self.window.edit(tagging.add, targets, tissue)
        self.settle()
        self.press("Ctrl+R")

    def search(self, text):
        self.press("Ctrl+F", "Backspace")
        self.type(text)
        self.press("Return")

    def menu(self, *titles):
        """Choose from the menu bar, or from the context menu that is open."""
        holder = QApplication.activePopupWidget() or self.window.menuBar()
        top = holder
        for title in titles:
            actions = holder.actions()
            (action,) = [a for a in actions if a.text().replace("&", "").startswith(title)]
            holder = next((m for m in holder.findChildren(QMenu) if m.menuAction() is action), None)
        assert action.isEnabled()
        if isinstance(top, QMenu):
            top.close()
        action.trigger()
        self.settle()

    def sidebar(self):
        """The title and count of each row that can be seen."""
        return {row.entry.title: row.entry.count for row in self._sidebar_rows()}

    def choose(self, title):
        (row,) = [row for row in self._sidebar_rows() if row.entry.title == title]
        sidebar = self.window.sidebar
        sidebar.scrollToItem(row)
        self.click(sidebar.viewport(), sidebar.visualItemRect(row).center())

    def _sidebar_rows(self):
        return [at.value() for at in QTreeWidgetItemIterator(self.window.sidebar)]

    def texts(self):
        """All the text that the window shows or would show in a tooltip, but for painted tiles."""
        texts = [self.window.windowTitle()]
        for widget in filter(QWidget.isVisible, self.window.findChildren(QWidget)):
            texts += [widget.toolTip(), widget.property("text"), widget.property("plainText")]
        texts += [row.text(0) + row.toolTip(0) for row in self._sidebar_rows()]
        texts += [self.results.item(row).text() for row in range(self.results.count())]
        return "\n".join(filter(None, texts))

    def dialog(self, kind=Dialog):
        self.wait(lambda: any(each.isVisible() for each in self.window.findChildren(kind)))
        return [each for each in self.window.findChildren(kind) if each.isVisible()][-1]

    def answer(self, button, text=None):
        dialog = self.dialog()
        if text is not None:
            dialog.findChild(QLineEdit).setText(text)
        QTest.mouseClick(dialog.buttons[button], LEFT)
        self.settle()

    def pick_file(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        at, rest = self.window.rect().center(), (Qt.DropAction.CopyAction, data, LEFT, NO_KEY)
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(at), *rest))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(at), *rest))
        self.settle()

    def item(self, position):
        return browsing.item(self.library, self.grid.ids[position])

    def tags_of(self, position):
        vocabulary = browsing.vocabulary(self.library)
        return [vocabulary[tag].path for tag in self.item(position).tags]

    def result_items(self):
        return [browsing.item(self.library, spot.item) for spot in self.results.spots]
