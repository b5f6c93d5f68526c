"""Text over the view. It is never taken for markup."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.marks import Colour

MARGIN = 8
_WRAPPED = int(Qt.TextFlag.TextWordWrap)
_BACKING = QColor(24, 26, 29, 205)


def pixel_of(camera: Camera, point: np.ndarray) -> QPointF | None:
    """None behind the eye."""
    x, y, depth = camera.project(point)[0]
    return QPointF(x, y) if depth > 0 else None


def draw_name(painter: QPainter, place: QPointF, text: str, colour: Colour) -> None:
    """With a shadow, so that it can be read over a pale surface."""
    for pen, shift in ((_BACKING, 1), (QColor.fromRgbF(*colour), 0)):
        painter.setPen(pen)
        painter.drawText(place + QPointF(shift, shift), text)


def plate_for(painter: QPainter, text: str, width: float) -> QRectF:
    """The room that some text needs, from the origin, when it is wrapped to a width."""
    size = painter.boundingRect(QRectF(0, 0, width - 14, 0), _WRAPPED, text).size()
    return QRectF(0, 0, size.width() + 14, size.height() + 6)


def draw_plate(painter: QPainter, box: QRectF, text: str = "", colour: str = "white") -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_BACKING)
    painter.drawRoundedRect(box, 3, 3)
    painter.setPen(QColor(colour))
    painter.drawText(box.adjusted(7, 3, -6, 0), _WRAPPED, text)
