"""The move handle's shape on the screen, and where a drag of one of its parts leads."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from dgsim_ui import theme
from dgsim_ui.tools.picking import segment_distances
from dgsim_ui.viewport import Camera

_LENGTH, _CENTRE, _GRIP, _HEAD = 90, 7, 7, 14  # pixels
_PLANE = np.array([[0.36, 0.36], [0.56, 0.36], [0.56, 0.56], [0.36, 0.56]])  # in lengths
_EDGE_ON = 0.2  # the sine of the angle to the line of sight, below which a part is too flat to drag
_COLOURS = {"x": "#f0524f", "y": "#7bd650", "z": "#4f86ff", "xyz": "#8fdcff"}
_COLOURS |= {"yz": _COLOURS["x"], "xz": _COLOURS["y"], "xy": _COLOURS["z"]}
_ACTIVE = "#ffe14d"


class Handle:
    """A part is named by the world axes that it moves along: "x", "xz", or "xyz" for the centre."""

    def __init__(self, camera: Camera, position: np.ndarray) -> None:
        self._camera, self.position = camera, position
        sight = camera.ray(*camera.project(position)[0, :2])[1]
        length = _LENGTH * camera.pixel_size(position)
        centre = camera.project(position)[0]
        self.outlines: dict[str, np.ndarray] = {}  # [k, 2] pixels, in the order in which they take a click
        if centre[2] <= 0:
            return
        self.outlines["xyz"] = centre[:2] + _CENTRE * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        for part, facing in zip(("yz", "xz", "xy"), np.abs(sight), strict=True):
            if facing > _EDGE_ON:
                self.outlines[part] = camera.project(position + length * _PLANE @ _axes(part))[:, :2]
        for part, facing in zip("xyz", sight, strict=True):
            if 1 - facing**2 > _EDGE_ON**2:
                self.outlines[part] = camera.project(position + length * np.outer([0.12, 1], _axes(part)))[
                    :, :2
                ]

    def part_at(self, at: QPointF) -> str:
        """Or "" for none."""
        gaps = {}
        for part, outline in self.outlines.items():
            if len(part) == 1:
                gaps[part] = segment_distances(outline[:1], outline[1:], at)[0]
            elif polygon(outline).containsPoint(at, Qt.FillRule.OddEvenFill):
                return part
        return min((part for part in gaps if gaps[part] <= _GRIP), key=gaps.__getitem__, default="")

    def place(self, part: str, at: QPointF) -> np.ndarray | None:
        """The spot of a part's line or plane that is under the pointer; None beyond its horizon."""
        origin, direction = self._camera.ray(at.x(), at.y())
        axes = _axes(part)
        if len(part) == 1:
            # Of the planes that hold the axis, the one that faces the eye best.
            sight = self._camera.ray(*self._camera.project(self.position)[0, :2])[1]
            normal = sight - sight @ axes.T @ axes
        else:
            normal = np.cross(*axes) if len(part) == 2 else self._camera.axes[2]
        slope, height = direction @ normal, (self.position - origin) @ normal
        if slope * height <= 0 or abs(slope) < 1e-3:
            return None
        return self.position + (origin + height / slope * direction - self.position) @ axes.T @ axes

    def paint(self, painter: QPainter, active: str, fixed: str) -> None:
        """The axes in `fixed` are greyed."""
        for part, outline in reversed(self.outlines.items()):
            is_fixed = all(axis in fixed for axis in part)
            colour = QColor(theme.DIM_TEXT if is_fixed else _ACTIVE if part == active else _COLOURS[part])
            painter.setPen(QPen(colour, 2 if len(part) == 1 else 1.2))
            if len(part) == 1:
                start, tip = outline
                along = (tip - start) / np.linalg.norm(tip - start)
                base, across = tip - _HEAD * along, np.array([-along[1], along[0]]) * _HEAD / 3.5
                painter.drawPolyline(polygon(np.array([start, base])))
                outline = np.array([tip, base + across, base - across])
            else:
                colour.setAlpha(90 if len(part) == 2 else 30)
            painter.setBrush(colour)
            painter.drawPolygon(polygon(outline))


def polygon(pixels: np.ndarray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in pixels[:, :2].tolist()])


def _axes(part: str) -> np.ndarray:
    return np.eye(3)[["xyz".index(axis) for axis in part]]
