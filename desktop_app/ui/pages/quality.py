"""How well is it doing? The catalog's own tags, held back and guessed again, in plain words."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from desktop_app.learning.evaluation import Evaluation, TagQuality
from desktop_app.library import evaluating
from desktop_app.ui.pages.page import Page
from desktop_app.ui.tags.chips import readable
from desktop_app.ui.widgets.plain import STRETCH, column, frame, label, row, tooltip
from desktop_app.ui.window import Window
from desktop_app.wording import counted

OPTIMISTIC = (
    "These figures are optimistic. Cases are unknown or too few, so an image may be finding "
    "others from the same patient or shoot. Set cases (Edit › Set case) for a fair test."
)
_NEARLY_ALL = 0.9
_COLUMNS = {
    "Tag": "",
    "Images": "Tagged one by one or imported. Tags accepted in bulk are not counted as truth.",
    "Cases": "With few cases, a tag is hard to recognise in a new one.",
    "Right": "When this tag is suggested, how often it is right.",
    "Found": "Of the images that have this tag, how many it is suggested for.",
    "Mistaken for": "The tags that were suggested in its place, and how often.",
}
_SORT_KEY = Qt.ItemDataRole.UserRole


class _Line(QTreeWidgetItem):
    def __lt__(self, other: QTreeWidgetItem) -> bool:
        place = self.treeWidget().sortColumn()
        return bool(self.data(place, _SORT_KEY) < other.data(place, _SORT_KEY))


class Figure(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.number, self.words = label(role="title"), label(role="muted", wrap=True)
        self.setLayout(
            column(self.number, self.words, STRETCH, margins=(14, 10, 14, 10), spacing=2)
        )

    def say(self, number: str, words: str) -> None:
        self.number.setText(number)
        self.words.setText(words)


class QualityPage(Page):
    def __init__(self, window: Window) -> None:
        body = frame("canvas")
        super().__init__(window, "How well is it doing?", "chart-line", body)
        self.evaluation: Evaluation | None = None
        self.warning = label(role="warning", wrap=True)
        self.figures = [Figure() for _ in range(3)]
        self.table = self._make_table()
        self.plot: QWidget | None = None
        self.trend = label(role="muted", wrap=True)
        self._plot_place = column(label("As you tag more", "heading"), self.trend)
        figures = row(*self.figures, spacing=10)
        lower = row(
            column(label("Tag by tag", "heading"), self.table), self._plot_place, spacing=20
        )
        layout = column(self.warning, figures, lower, margins=(14, 6, 14, 12), spacing=14)
        for box, stretches in (figures, (1, 1, 1)), (lower, (8, 5)), (layout, (0, 0, 1)):
            for place, stretch in enumerate(stretches):
                box.setStretch(place, stretch)
        body.setLayout(layout)
        body.setFocusProxy(self.table)

    def begin(self) -> None:
        work = partial(evaluating.evaluate, self._library)
        self.work_out("Measuring on your tags", work, self._show)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "plot", None):
            self._draw_curve()

    def _make_table(self) -> QTreeWidget:
        table = QTreeWidget()
        table.setRootIsDecorated(False)
        table.setSortingEnabled(True)
        table.setProperty("role", "canvas")
        table.setAccessibleName("Quality for each tag")
        table.setHeaderLabels(list(_COLUMNS))
        table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
        table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.header().setMaximumSectionSize(260)
        for place, meaning in enumerate(_COLUMNS.values()):
            table.headerItem().setToolTip(place, tooltip(meaning))
        return table

    def _show(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        best, visual = evaluation.methods["best"], evaluation.methods["visual"]
        cases = f" from {counted(evaluation.cases, 'case')}" if evaluation.cases else ""
        held = "held back" if evaluation.optimistic else "held back with its whole case"
        self.note.setText(
            f"Measured on {counted(evaluation.examples, 'tagged image')}{cases}. "
            f"Each was {held}, and treated as new."
        )
        self.warning.setText("\n".join(self._warnings(evaluation)))
        self.warning.setVisible(bool(self.warning.text()))
        similar, first, found = self.figures
        similar.say(
            f"{10 * best.p_at_10:.1f} of 10",
            "first results in Similar share a tag with the image. "
            f"By looks alone it would be {10 * visual.p_at_10:.1f}.",
        )
        first.say(
            f"{evaluation.curve[-1].first_right:.0%}", "of images have their likeliest tag right."
        )
        suggested = sum(tag.suggested for tag in evaluation.tags)
        right = sum(tag.suggested * (tag.hit_rate or 0) for tag in evaluation.tags)
        if suggested:
            found.say(f"{right / suggested:.0%}", "of suggestions strong enough to show are right.")
        else:
            found.say("None", "of the suggestions is strong enough to show yet.")
        self.table.clear()
        known = self._state.vocabulary
        self.table.addTopLevelItems([self._line(t) for t in evaluation.tags if t.tag_id in known])
        self.table.setColumnHidden(2, not evaluation.cases)
        self._draw_curve()
        self.show_body()

    def _warnings(self, evaluation: Evaluation) -> Iterator[str]:
        if evaluation.optimistic:
            yield OPTIMISTIC
        known, most = self._state.vocabulary, _NEARLY_ALL * evaluation.examples
        common = [t.tag_id for t in evaluation.tags if t.examples >= most and t.tag_id in known]
        if common:
            yield (
                f"Nearly every image is tagged {', '.join(known[id].name for id in common)}, which "
                "flatters the percentages. Right-click such a tag and choose Filter only."
            )

    def _line(self, tag: TagQuality) -> QTreeWidgetItem:
        known = self._state.vocabulary
        name = readable(known[tag.tag_id].path)
        others = ", ".join(f"{known[id].name} ({n})" for id, n in tag.confused_with if id in known)
        cells = (
            (name, name.casefold()),
            (f"{tag.examples:,}", tag.examples),
            (f"{tag.cases:,}", tag.cases),
            ("–", -1.0) if tag.hit_rate is None else (f"{tag.hit_rate:.0%}", tag.hit_rate),
            (f"{tag.found:.0%}", tag.found),
            (others, sum(times for _, times in tag.confused_with)),
        )
        line = _Line([text for text, _ in cells])
        for place, (text, key) in enumerate(cells):
            line.setData(place, _SORT_KEY, key)
            line.setToolTip(place, tooltip(text))
        return line

    def _draw_curve(self) -> None:
        from desktop_app.ui.pages.quality_plot import curve_plot, trend

        assert self.evaluation is not None
        if self.plot:
            self.plot.hide()
            self.plot.deleteLater()
        self.plot = curve_plot(self.evaluation.curve)
        self._plot_place.addWidget(self.plot, 1)
        self.trend.setText(trend(self.evaluation.curve))
