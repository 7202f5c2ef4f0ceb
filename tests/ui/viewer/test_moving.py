import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication

from desktop_app.ui.viewer.minimap import Minimap

SPOT = QPointF(200, 150)


def scroll(driver, angle=0, pixels=None, modifiers=Qt.KeyboardModifier.NoModifier):
    phase = Qt.ScrollPhase.ScrollUpdate if pixels else Qt.ScrollPhase.NoScrollPhase
    deltas = pixels or QPoint(), QPoint(0, angle)
    event = QWheelEvent(SPOT, SPOT, *deltas, Qt.MouseButton.NoButton, modifiers, phase, False)
    QApplication.sendEvent(driver.canvas, event)


def test_turns_of_the_wheel_add_up_and_zoom_about_the_pointer(at_20x):
    before = at_20x.under(200, 150)
    scroll(at_20x, 120)
    scroll(at_20x, 120)
    at_20x.settle()
    assert at_20x.canvas.view.zoom == pytest.approx(2)
    assert at_20x.under(200, 150) == pytest.approx(before)


def test_a_trackpad_pans_and_pinches(at_20x):
    scroll(at_20x, pixels=QPoint(30, -40))
    assert (at_20x.canvas.view.x, at_20x.canvas.view.y) == (39_970, 30_040)
    before = at_20x.under(200, 150)
    pinch = QNativeGestureEvent(
        Qt.NativeGestureType.ZoomNativeGesture,
        QPointingDevice.primaryPointingDevice(),
        *(2, SPOT, SPOT, SPOT, 0.5, QPointF()),
    )
    QApplication.sendEvent(at_20x.canvas, pinch)
    scroll(at_20x, pixels=QPoint(0, 100), modifiers=Qt.KeyboardModifier.ControlModifier)
    assert at_20x.canvas.view.zoom == pytest.approx(3)
    assert at_20x.under(200, 150) == pytest.approx(before)


def test_dragging_carries_the_picture(at_20x):
    at_20x.drag((40_000, 30_000), (40_050, 30_010), (40_100, 30_060))
    assert (at_20x.canvas.view.x, at_20x.canvas.view.y) == (39_900, 29_940)


def test_keys_pan_zoom_and_fit(at_20x):
    at_20x.key(Qt.Key.Key_Right)
    assert at_20x.canvas.view.x > 40_000
    at_20x.key(Qt.Key.Key_Minus)
    assert at_20x.canvas.view.zoom < 1
    at_20x.key(Qt.Key.Key_Home)
    assert at_20x.canvas.visible_rect == at_20x.canvas.bounds


def test_the_picture_cannot_be_lost_off_screen(at_20x):
    scroll(at_20x, pixels=QPoint(1_000_000, 1_000_000))
    assert at_20x.canvas.visible_rect.area


def test_the_minimap_jumps_and_hides_when_all_is_in_view(at_20x, qtbot):
    (minimap,) = [layer for layer in at_20x.canvas.layers if isinstance(layer, Minimap)]
    area = minimap.area
    spot = area.topLeft() + QPointF(area.width() / 4, area.height() / 2)
    qtbot.mouseClick(at_20x.canvas, Qt.MouseButton.LeftButton, pos=spot.toPoint())
    assert at_20x.canvas.view.x == pytest.approx(20_000, abs=500)
    at_20x.key(Qt.Key.Key_Home)
    assert minimap.area.isEmpty()


@pytest.mark.parametrize(("mpp", "zoom"), [(0.5, 1), (0.25, 0.5)])
def test_20x_is_half_a_micron_to_a_pixel_whatever_the_scan(driver, flat_slide, mpp, zoom):
    driver.open(flat_slide(mpp=mpp)[0])
    driver.viewer.magnifier.buttons["20×"].click()
    driver.settle()
    assert driver.canvas.view.zoom == zoom
    assert driver.viewer.magnifier.reading.text() == "20×"


def test_no_scale_is_invented(driver, flat_slide):
    path, slide = flat_slide(mpp=None)
    driver.open(path)
    driver.viewer.magnifier.buttons["100%"].click()
    driver.settle()
    corner = driver.under(18, driver.canvas.height() - 18)
    assert driver.colour_at(corner) == slide.colour
    assert not driver.viewer.magnifier.buttons["20×"].isVisible()
    driver.canvas.set_mpp(0.5)
    assert driver.colour_at(corner) != slide.colour
    assert driver.viewer.magnifier.buttons["20×"].isVisible()


def test_pictures_side_by_side_share_a_physical_scale(at_20x, flat_slide):
    viewer = at_20x.viewer
    viewer.keep_beside()
    at_20x.settle()
    at_20x.open(flat_slide(mpp=0.25)[0])
    assert (viewer.beside.view.zoom, viewer.canvas.view.zoom) == (1, 0.5)
    viewer.beside.zoom_to(0.5)
    at_20x.settle()
    assert viewer.canvas.view.zoom == pytest.approx(0.25)
    assert viewer.beside_note.text() == "Same scale"

    at_20x.open(flat_slide(mpp=None)[0])
    assert viewer.beside.view.zoom == 0.5
    assert viewer.beside_note.text() == "Scales may differ"
