"""The widget that shows one picture under its layers."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEasingCurve, QEvent, QPointF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QVBoxLayout, QWidget

from desktop_app.errors import SlidekinError
from desktop_app.geometry import Point, Rect
from desktop_app.ui import theme
from desktop_app.ui.viewer.gestures import Gestures
from desktop_app.ui.viewer.layer import MARGIN, Layer, caption_rect, draw_caption
from desktop_app.ui.viewer.loader import Loader
from desktop_app.ui.viewer.tiles import paint_tiles
from desktop_app.ui.viewer.tool import Tool
from desktop_app.ui.viewer.view import View

MOST_ZOOM = 16
# Fitting enlarges a small picture no further than this.
_MOST_FIT = 3
_FIT_SHARE, _FOCUS_SHARE = 0.96, 0.45
# Words that come and go sooner than this would only flicker.
_PATIENCE_SECONDS = 0.3
# Where smoothing the tiles takes longer, as on a large screen, it waits until the view is still.
_SMOOTHING_SECONDS = 0.008
_GLIDE_MS, _COLLECT_MS, _STILL_MS = 160, 8, 120


class Canvas(QWidget):
    # The picture opened or went away, or its pixel size changed.
    changed = Signal()
    moved = Signal()
    tool_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.loader = Loader()
        self.layers: list[Layer] = []
        self.tool: Tool | None = None
        self.path: Path | None = None
        self.view = View()
        # Where a glide will end, so that quick turns of the wheel add up.
        self.target = self.view
        self.given_mpp: float | None = None
        self._asked_at = 0.0
        self.problem = ""
        self._start = self.view
        self._focus: Rect | View | None = None
        # Until the user moves, the view follows the widget's size.
        self._framed = True
        self._glide = QVariantAnimation(self)
        self._glide.setStartValue(0.0)
        self._glide.setEndValue(1.0)
        self._glide.setDuration(_GLIDE_MS)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(self._glide_to)
        self._collector = QTimer(self, interval=_COLLECT_MS)
        self._collector.timeout.connect(self._collect)
        self._too_slow = False
        self._moving = QTimer(self, interval=_STILL_MS, singleShot=True)
        self._moving.timeout.connect(self.update)
        self.destroyed.connect(partial(_drain, self.loader))
        self.installEventFilter(Gestures(self))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)
        self.setMouseTracking(True)
        self.setAccessibleName("Picture")
        self._corners: dict[Qt.AlignmentFlag, QVBoxLayout] = {}
        self._floating = QGridLayout(self)
        self._floating.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)

    @property
    def bounds(self) -> Rect | None:
        return self.loader.pyramid.bounds if self.loader.pyramid else None

    @property
    def mpp(self) -> float | None:
        """Microns per pixel as given, or else as the file states."""
        return self.given_mpp or (self.loader.picture.mpp if self.loader.picture else None)

    @property
    def visible_rect(self) -> Rect | None:
        return self.bounds and self.target.rect.intersection(self.bounds)

    def show_picture(self, path: Path, mpp: float | None, focus: Rect | View | None = None) -> None:
        self._reset()
        self.path = path
        self.given_mpp, self._focus, self._asked_at = mpp, focus, time.monotonic()
        self.loader.open(path)
        self._collector.start()
        self.changed.emit()

    def clear(self) -> None:
        self._reset()
        self.loader.close()
        self.changed.emit()

    def set_mpp(self, mpp: float | None) -> None:
        self.given_mpp = mpp
        self.changed.emit()
        self.update()

    def use(self, tool: Tool | None) -> None:
        if self.tool:
            self.tool.abandon()
        self.tool = tool
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        if tool:
            self.setFocus()
        self.update()
        self.tool_changed.emit()

    def float_over(self, widget: QWidget, corner: Qt.AlignmentFlag) -> None:
        widget.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        widget.setCursor(Qt.CursorShape.ArrowCursor)
        if corner not in self._corners:
            self._corners[corner] = QVBoxLayout()
            self._floating.addLayout(self._corners[corner], 0, 0, corner)
        self._corners[corner].addWidget(widget, alignment=corner)

    def point_at(self, spot: QPointF) -> Point:
        """The point of the picture that is nearest to a spot of the widget."""
        x, y = self.view.to_picture(spot)
        bounds = self.bounds or Rect(0, 0, 0, 0)
        return min(max(x, 0), bounds.width), min(max(y, 0), bounds.height)

    def frame(self, focus: Rect | View | None = None, glide: bool = True) -> None:
        """Show a rectangle amid its surroundings, an earlier view, or else the whole picture."""
        self._focus = focus
        if self.bounds is None:
            return
        view = self._fitted(self.bounds)
        if isinstance(focus, View):
            view = replace(view, x=focus.x, y=focus.y, zoom=focus.zoom)
        elif focus:
            close = view.framing(focus, _FOCUS_SHARE)
            view = close.zoomed(min(close.zoom, _MOST_FIT)) if close.zoom > view.zoom else view
        self.go(view, glide)
        self._framed = True

    def zoom_to(self, zoom: float, anchor: QPointF | None = None, glide: bool = True) -> None:
        if self.bounds:
            zoom = min(max(zoom, self._fitted(self.bounds).zoom / 4), MOST_ZOOM)
            self.go(self.target.zoomed(zoom, anchor), glide)

    def go(self, view: View, glide: bool = False) -> None:
        if self.bounds is None:
            return
        x, y = min(max(view.x, 0), self.bounds.width), min(max(view.y, 0), self.bounds.height)
        self._glide.stop()
        self._start, self.target, self._framed = self.view, replace(view, x=x, y=y), False
        self._request()
        if glide and self.isVisible():
            self._glide.start()
        else:
            self._set_view(self.target)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("hover"))
            if self.loader.pyramid is None:
                painter.setPen(theme.colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                text = self.problem or ("Opening…" if self._slow_to_open else "")
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, text)
                return
            smooth, began = not (self._too_slow and self._moving.isActive()), time.perf_counter()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
            self.problem = paint_tiles(painter, self.loader, self.loader.pyramid, self.view)
            if smooth:
                self._too_slow = time.perf_counter() - began > _SMOOTHING_SECONDS
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for layer in self.layers:
                painter.save()
                layer.paint(painter)
                painter.restore()
            if text := self.tool.hint if self.tool else self.problem and f"Hatched: {self.problem}":
                rect = caption_rect(painter, text)
                rect.moveCenter(QPointF(self.width() / 2, self.height() - 6 * MARGIN))
                draw_caption(painter, rect, text)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._request()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view = self.target = replace(self.target, width=self.width(), height=self.height())
        if self._framed:
            self.frame(self._focus, glide=False)
        else:
            self.go(self.target)

    @property
    def _slow_to_open(self) -> bool:
        waited = time.monotonic() - self._asked_at
        return self.bounds is None and self.loader.busy and waited > _PATIENCE_SECONDS

    def _fitted(self, bounds: Rect) -> View:
        view = self.target.framing(bounds, _FIT_SHARE)
        return view.zoomed(min(view.zoom, _MOST_FIT))

    def _glide_to(self, share: float) -> None:
        self._set_view(self._start.towards(self.target, share) if share < 1 else self.target)

    def _set_view(self, view: View) -> None:
        self.view = view
        self._moving.start()
        self.update()
        self.moved.emit()

    def _request(self) -> None:
        if pyramid := self.loader.pyramid:
            level = pyramid.level_for(self.target.zoom * self.devicePixelRatioF())
            self.loader.want(pyramid.reading_order(self.target.rect, level))
            if self.loader.busy and not self._collector.isActive():
                self._collector.start()

    def _collect(self) -> None:
        was_open = self.bounds is not None
        try:
            if self.loader.collect() or self._slow_to_open:
                self.update()
        except SlidekinError as error:
            self.problem = f"This file cannot be shown.\n{error}"
            self.update()
        if self.bounds and not was_open:
            self.frame(self._focus, glide=False)
            self.changed.emit()
        if not self.loader.busy:
            self._collector.stop()

    def _reset(self) -> None:
        self._glide.stop()
        self._collector.stop()
        self.path = self.given_mpp = self._focus = None
        self.problem, self._framed = "", True
        self.use(None)
        for layer in self.layers:
            layer.reset()
        self.update()


def _drain(loader: Loader, *_: object) -> None:
    loader.close(wait=True)
