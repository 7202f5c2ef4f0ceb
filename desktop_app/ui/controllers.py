"""Every feature of the window, and how they are wired to each other."""

from pathlib import Path

from desktop_app.ui.browse.albums import Albums
from desktop_app.ui.browse.browser import Browser
from desktop_app.ui.browse.curating import Curating
from desktop_app.ui.browse.opening import Opening
from desktop_app.ui.browse.shelves import Shelves
from desktop_app.ui.intake.dropping import Dropping
from desktop_app.ui.intake.encoder_choice import EncoderChoice
from desktop_app.ui.intake.importer import Importer
from desktop_app.ui.intake.indexer import Indexer
from desktop_app.ui.intake.trainer import Trainer
from desktop_app.ui.pages.pages import Pages
from desktop_app.ui.similar.finder import Finder
from desktop_app.ui.similar.steering import Steering
from desktop_app.ui.slides.slides import add_slide_tools
from desktop_app.ui.tags.suggestions import Suggestions
from desktop_app.ui.tags.tagger import Tagger
from desktop_app.ui.tags.vocabulary import VocabularyCommands
from desktop_app.ui.upkeep.catalogs import Catalogs
from desktop_app.ui.upkeep.desktop import Desktop
from desktop_app.ui.upkeep.errors import Errors
from desktop_app.ui.window import Window


class Controllers:
    def __init__(self, window: Window) -> None:
        self.window = window
        self.errors = Errors(window)
        self.browser = Browser(window)
        self.shelves = Shelves(window, self.browser)
        self.opening = Opening(window, self.browser)
        self.curating = Curating(window, self.browser)
        self.albums = Albums(window, self.browser)
        self.tagger = Tagger(window)
        self.suggestions = Suggestions(window, self.tagger.pane)
        self.vocabulary = VocabularyCommands(window)
        self.finder = Finder(window)
        self.steering = Steering(window, self.finder.pane)
        self.indexer = Indexer(window)
        self.trainer = Trainer(window, self.indexer)
        self.importer = Importer(window, self.indexer)
        self.encoder_choice = EncoderChoice(window, self.indexer)
        self.dropping = Dropping(window, self.importer, self.steering)
        add_slide_tools(window)
        self.pages = Pages(window, self.browser, self.finder)
        self.catalogs = Catalogs(window)
        self.desktop = Desktop(window, [self.tagger.pane.field, self.finder.pane.results])
        window.finish()

    def start(self, folders: list[Path]) -> None:
        """Show the window, and begin the work that goes on behind it."""
        self.window.show()
        self.window.page.setFocus()
        self.importer.start(folders)
        self.catalogs.back_up_if_due()
