"""What is written over the view: the axes, the legend, the state of the cloth, and errors."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from dgsim.geometry.heat import HEAT
from dgsim_ui import theme
from dgsim_ui.viewport.colouring import RAMP
from dgsim_ui.viewport.contents import Contents
from dgsim_ui.viewport.layers.floor import AXIS_COLOURS, Grid, grid_spacing
from dgsim_ui.viewport.layers.labels import MARGIN, draw_plate, pixel_of, plate_for
from dgsim_ui.viewport.picture import Layer, Picture

_ALIGN = Qt.AlignmentFlag


class Axes(Layer):
    def paint(self, painter: QPainter, picture: Picture) -> None:
        camera = picture.camera
        origin, axes = QPointF(38, camera.height - 38), camera.axes
        for axis in np.argsort(axes[2]):
            tip = QPointF(axes[0, axis], -axes[1, axis])
            if tip.manhattanLength() > 0.05:
                painter.setPen(QPen(QColor(AXIS_COLOURS[axis]), 1.6))
                painter.drawLine(origin, origin + tip * 21)
                letter = QRectF(-8, -8, 16, 16).translated(
                    origin + tip * 21 + tip * 8 / np.hypot(tip.x(), tip.y())
                )
                painter.drawText(letter, _ALIGN.AlignCenter, "xyz"[axis])
        spacing = f"   grid {grid_spacing(camera):g}" if Grid.switch in picture.overlays else ""
        painter.setPen(QColor(theme.DIM_TEXT).lighter(115))
        painter.drawText(QPointF(78, camera.height - MARGIN - 3), camera.view + spacing)


class Legend(Layer):
    def paint(self, painter: QPainter, picture: Picture) -> None:
        corner = QPointF(picture.camera.width - MARGIN, picture.camera.height - MARGIN)
        if colours := picture.colours:
            _draw_legend(painter, corner, colours.title, colours.limits, RAMP)
        for scale in dict.fromkeys(picture.heat_scales.values()):
            corner.setY(_draw_legend(painter, corner, scale.title, (0, scale.top), HEAT).top() - 3)


def _draw_legend(
    painter: QPainter, corner: QPointF, text: str, limits: tuple[float, float] | None, colours: Sequence[str]
) -> QRectF:
    title = plate_for(painter, text, 240)
    box = QRectF(0, 0, max(title.width(), 190), title.height() + 31) if limits else title
    box.moveBottomRight(corner)
    draw_plate(painter, box, text, theme.TEXT)
    if not limits:
        return box
    bar = QRectF(box.left() + 7, box.bottom() - 30, box.width() - 14, 10)
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    for place, colour in zip(np.linspace(0, 1, len(colours)), colours, strict=True):
        ramp.setColorAt(place, QColor(colour))
    painter.fillRect(bar, ramp)
    sides = _ALIGN.AlignLeft, _ALIGN.AlignHCenter, _ALIGN.AlignRight
    for value, side in zip(np.linspace(*limits, 3), sides, strict=True):
        painter.drawText(bar.adjusted(0, 12, 0, 20), side, f"{value:g}")
    return box


def status_lines(contents: Contents) -> list[tuple[str, str]]:
    """Each with its colour."""
    lines = []
    if contents.is_isolated:
        lines.append(("Isolated", theme.TEXT))
    if contents.lagging_frame is not None:
        lines.append((f"Cloth is catching up: showing frame {contents.lagging_frame:g}", theme.CHANGED))
    elif contents.is_waiting:
        lines.append(("Cloth is catching up: showing its input", theme.CHANGED))
    if contents.is_preview:
        lines.append(("Stale preview: rewind for the true result", theme.STALE))
    return lines


class Status(Layer):
    def paint(self, painter: QPainter, picture: Picture) -> None:
        corner = QPointF(MARGIN, MARGIN)
        for text, colour in status_lines(picture.contents):
            box = plate_for(painter, text, picture.camera.width - 2 * MARGIN).translated(corner)
            draw_plate(painter, box, text, colour)
            corner += QPointF(0, box.height() + 3)


class Failures(Layer):
    """A ring at each object that failed, and each message once, kept inside the view."""

    def paint(self, painter: QPainter, picture: Picture) -> None:
        camera, colour = picture.camera, theme.LEVELS["error"]
        plates: dict[str, QRectF] = {}
        for failure in picture.contents.failures:
            place = pixel_of(camera, failure.position) or QPointF(camera.width / 2, camera.height / 2)
            painter.setPen(QPen(QColor(theme.LINE), 1.5))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(place, 8, 8)
            painter.drawText(QRectF(-8, -8, 16, 16).translated(place), _ALIGN.AlignCenter, "!")
            if failure.text in plates:
                continue
            text = textwrap.shorten(f"{failure.node.parent or failure.node}: {failure.text}", 500)
            box = plate_for(painter, text, min(340, camera.width - 2 * MARGIN))
            box.moveLeft(max(min(place.x() + 14, camera.width - MARGIN - box.width()), MARGIN))
            box.moveTop(max(min(place.y() + 12, camera.height - MARGIN - box.height()), MARGIN))
            for other in sorted(plates.values(), key=QRectF.top):
                if box.intersects(other):
                    box.moveTop(other.bottom() + 3)
            plates[failure.text] = box
            draw_plate(painter, box, text, colour)
