"""Makes the pages, and gives each its place in the sidebar."""

from desktop_app.ui.browse.browser import Browser
from desktop_app.ui.pages.album_show import AlbumShow
from desktop_app.ui.pages.doubts import DoubtsPage
from desktop_app.ui.pages.duplicates import DuplicatesPage
from desktop_app.ui.pages.map import MapPage
from desktop_app.ui.pages.quality import QualityPage
from desktop_app.ui.pages.review import ReviewPage
from desktop_app.ui.pages.sheet import Sheet
from desktop_app.ui.pages.tables import Tables
from desktop_app.ui.sidebar import Entry
from desktop_app.ui.similar.finder import Finder
from desktop_app.ui.window import Window


class Pages:
    def __init__(self, window: Window, browser: Browser, finder: Finder) -> None:
        self.review = ReviewPage(window)
        self.map = MapPage(window)
        self.doubts = DoubtsPage(window)
        self.duplicates = DuplicatesPage(window)
        self.quality = QualityPage(window)
        self.album_show = AlbumShow(window, browser)
        self.tables = Tables(window)
        self.sheet = Sheet(window, finder)
        pages = self.review, self.map, self.doubts, self.duplicates, self.quality
        entries = [Entry(page, page.name, icon=page.icon, choose=page.enter) for page in pages]
        window.sidebar.set_section(20, entries)
