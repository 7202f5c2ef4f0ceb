"""Between arrays and Qt's images."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from desktop_app.imaging.picture import Pixels


def to_qimage(pixels: Pixels) -> QImage:
    """A copy in the format that Qt paints fastest."""
    pixels = np.ascontiguousarray(pixels)
    height, width, _ = pixels.shape
    image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def pixels_of(image: QImage) -> Pixels:
    """Transparent parts become white, as glass is."""
    flat = QImage(image.size(), QImage.Format.Format_RGBX8888)
    flat.fill(Qt.GlobalColor.white)
    with QPainter(flat) as painter:
        painter.drawImage(flat.rect(), image)
    rows = np.frombuffer(flat.constBits(), np.uint8).reshape(flat.height(), flat.width(), 4)
    return rows[:, :, :3].copy()
