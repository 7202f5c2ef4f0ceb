"""Mouse, trackpad and keys: offered to the layers first, and otherwise panning and zooming."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QInputDevice, QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent

from desktop_app.ui.viewer.layer import Layer, is_drag

if TYPE_CHECKING:
    from desktop_app.ui.viewer.canvas import Canvas

ZOOM_STEP = 2**0.5
_WHEEL_NOTCH = 120
_PINCH_PIXELS = 100
_PAN_SHARE = 0.2
_PAN_KEYS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
# A tool in use has these before the window's shortcuts do.
_TOOL_KEYS = (
    Qt.Key.Key_Escape,
    Qt.Key.Key_Return,
    Qt.Key.Key_Enter,
    Qt.Key.Key_Backspace,
    Qt.Key.Key_Delete,
)
_ZOOM_KEYS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}


class Gestures(QObject):
    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._holder: Layer | None = None
        self._last: QPointF | None = None
        self._panning = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent | QWheelEvent | QNativeGestureEvent | QKeyEvent):
            return False
        if self._canvas.bounds is None:
            return False
        if isinstance(event, QMouseEvent):
            return self._mouse(event)
        if isinstance(event, QWheelEvent):
            return self._wheel(event)
        if isinstance(event, QNativeGestureEvent):
            return self._pinch(event)
        if event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(self._canvas.tool is not None and event.key() in _TOOL_KEYS)
            return event.isAccepted()
        return event.type() == QEvent.Type.KeyPress and self._key(event)

    @property
    def _layers(self) -> list[Layer]:
        return self._canvas.layers[::-1]

    def _mouse(self, event: QMouseEvent) -> bool:
        spot, left = event.position(), event.button() == Qt.MouseButton.LeftButton
        if event.button() == Qt.MouseButton.RightButton:
            return False
        match event.type():
            case QEvent.Type.MouseButtonPress:
                self._last, self._panning = spot, False
                self._holder = next((it for it in self._layers if left and it.press(spot)), None)
            case QEvent.Type.MouseMove:
                self._move(spot)
            case QEvent.Type.MouseButtonRelease:
                holder, clicked = self._holder, left and self._last is not None
                self._holder = self._last = None
                if holder:
                    holder.release(spot)
                elif clicked and not self._panning:
                    any(layer.click(spot) for layer in self._layers)
            case QEvent.Type.MouseButtonDblClick:
                if left and not any(layer.double_click(spot) for layer in self._layers):
                    self._canvas.zoom_to(self._canvas.target.zoom * 2, spot)
        return True

    def _move(self, spot: QPointF) -> None:
        if self._holder:
            self._holder.drag(spot)
        elif self._last is None:
            for layer in self._layers:
                layer.hover(spot)
        elif self._panning or is_drag(self._last, spot):
            self._canvas.go(self._canvas.view.panned(self._last - spot))
            self._last, self._panning = spot, True

    def _wheel(self, event: QWheelEvent) -> bool:
        canvas, pixels = self._canvas, QPointF(event.pixelDelta())
        trackpad = event.phase() != Qt.ScrollPhase.NoScrollPhase or (
            event.deviceType() == QInputDevice.DeviceType.TouchPad and not pixels.isNull()
        )
        if not trackpad:
            steps = event.angleDelta().y() / _WHEEL_NOTCH
            canvas.zoom_to(canvas.target.zoom * ZOOM_STEP**steps, event.position())
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            zoom = canvas.target.zoom * 2 ** (pixels.y() / _PINCH_PIXELS)
            canvas.zoom_to(zoom, event.position(), glide=False)
        else:
            canvas.go(canvas.target.panned(-pixels))
        return True

    def _pinch(self, event: QNativeGestureEvent) -> bool:
        if event.gestureType() != Qt.NativeGestureType.ZoomNativeGesture:
            return False
        zoom = self._canvas.target.zoom * (1 + event.value())
        self._canvas.zoom_to(zoom, event.position(), glide=False)
        return True

    def _key(self, event: QKeyEvent) -> bool:
        canvas, key = self._canvas, Qt.Key(event.key())
        if any(layer.key(event) for layer in self._layers):
            return True
        if key in _PAN_KEYS:
            across, down = _PAN_KEYS[key]
            step = QPointF(across * canvas.width(), down * canvas.height()) * _PAN_SHARE
            canvas.go(canvas.target.panned(step), glide=True)
        elif key in _ZOOM_KEYS:
            canvas.zoom_to(canvas.target.zoom * ZOOM_STEP ** _ZOOM_KEYS[key])
        elif key == Qt.Key.Key_Home:
            canvas.frame()
        else:
            return False
        return True
