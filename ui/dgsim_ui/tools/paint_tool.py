"""The brush in the viewport."""

from __future__ import annotations

import math

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from dgsim import DgsimError
from dgsim.geometry.brush import FALLOFFS
from dgsim.geometry.sight import Hit
from dgsim.geometry.vectors import unit_rows
from dgsim_ui import theme
from dgsim_ui.tools.handle import polygon
from dgsim_ui.tools.open_map import OpenMap, Stroke
from dgsim_ui.tools.options import RADII, Options
from dgsim_ui.tools.picking import Picker
from dgsim_ui.viewport import Drawn, Viewport

_SPACING = 0.25  # of the radius, between dabs
_MOST_DABS = 24  # for one move of the mouse
_GROWTH_PER_PIXEL = 0.01  # of the radius, while B is held
# The cosine between a normal and the way to the eye, below which paint stops. A pleat's flank is above it.
_TURNED_AWAY = -0.7
_RING = np.stack([wave(np.linspace(0, 2 * np.pi, 49)) for wave in (np.cos, np.sin)], axis=1)
_RING_COLOUR = "#ff5a4f"


class PaintTool:
    def __init__(self, viewport: Viewport, map_: OpenMap, picker: Picker, options: Options) -> None:
        self._viewport, self._map, self._picker, self._options = viewport, map_, picker, options
        self.is_b_held = False
        self.pointer: QPointF | None = None
        self._stroke: Stroke | None = None
        self._last_dab = QPointF()
        self._spacing = 1.0  # in pixels, at the last dab
        self._sizing: tuple[QPointF, float] | None = None  # where the drag began, and the radius then
        map_.changed.connect(self._check_stroke)

    def _check_stroke(self) -> None:
        """A mesh that loses or gains vertices under the brush ends the stroke."""
        values = self._map.values
        if self._stroke and (values is None or len(values) != len(self._stroke.opacity)):
            self.abandon()

    @property
    def is_dragging(self) -> bool:
        return self._stroke is not None

    def press(self, event: QMouseEvent) -> bool:
        if event.button() != Qt.MouseButton.LeftButton:
            return False
        now, self.pointer = self._options.now, event.position()
        if self.is_b_held:
            self._sizing = event.position(), now.radius
            return True
        operation, value = now.operation, now.value
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            operation = "smooth"
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            value = {"add": -value, "scale": 1 / (value or 1)}.get(operation, float(value == 0))
        stroke = self._map.begin(operation, value)
        if not self._drawn():
            raise DgsimError(f"{self._map.shape} is not on show, so it cannot be painted; show it first.")
        self._stroke, self._spacing = stroke, 1.0
        self._dab(stroke, event.position())
        self._map.show(stroke.values)
        return True

    double_click = press

    def move(self, event: QMouseEvent) -> bool:
        if self._sizing:
            start, radius = self._sizing
            radius *= math.exp((event.position().x() - start.x()) * _GROWTH_PER_PIXEL)
            self._options.set("radius", float(np.clip(float(f"{radius:.3g}"), *RADII)))
            return True
        self.pointer = event.position()
        if stroke := self._stroke:
            start, path = self._last_dab, event.position() - self._last_dab
            count = min(math.ceil(math.hypot(path.x(), path.y()) / self._spacing), _MOST_DABS)
            for step in range(count):
                self._dab(stroke, start + path * ((step + 1) / count))
            self._map.show(stroke.values)
        return True

    def release(self, event: QMouseEvent) -> bool:
        if event.button() != Qt.MouseButton.LeftButton:
            return False
        if self._stroke:
            self.move(event)
        stroke, self._stroke, self._sizing = self._stroke, None, None
        if stroke:
            self._map.apply(stroke)
        return True

    def key(self, event: QKeyEvent) -> bool:
        if event.key() == Qt.Key.Key_B:
            if not event.isAutoRepeat():
                self.is_b_held = event.type() == QEvent.Type.KeyPress
            return True
        return event.key() == Qt.Key.Key_Escape and self.abandon()

    def abandon(self) -> bool:
        """Give up the stroke, and return whether there was one."""
        stroke, self._stroke, self._sizing = self._stroke, None, None
        if stroke:
            self._map.show(self._map.values)
        return stroke is not None

    def paint(self, painter: QPainter) -> None:
        found = self._hit(self.pointer) if self.pointer is not None else None
        if not found or self.pointer is None:
            return
        drawn, hit = found
        now, points = self._options.now, drawn.mesh.points
        vertex = hit.corners[np.linalg.norm(points[hit.corners] - hit.position, axis=1).argmin()]
        normals = np.broadcast_to(hit.normal, points.shape) if drawn.mesh.is_curves else drawn.normals
        self._paint_ring(painter, hit.position, normals[vertex], Qt.PenStyle.SolidLine)
        if self._stroke and now.mirrors_strokes:
            twin = np.argmax(drawn.sources == self._map.twins()[drawn.sources[vertex]])
            self._paint_ring(painter, points[twin], normals[twin], Qt.PenStyle.DashLine)
        values = self._stroke.values if self._stroke else self._map.values
        if values is not None:
            text = f"radius {now.radius:.3g}" if self.is_b_held else f"{values[drawn.sources[vertex]]:.3g}"
            for colour, shift in ((theme.LINE, 1), ("white", 0)):
                painter.setPen(QColor(colour))
                painter.drawText(self.pointer + QPointF(12 + shift, shift - 10), text)

    def _paint_ring(
        self, painter: QPainter, centre: np.ndarray, normal: np.ndarray, style: Qt.PenStyle
    ) -> None:
        tangents = np.linalg.svd(normal[None])[2][1:]
        projected = self._viewport.camera.project(centre + self._options.now.radius * _RING @ tangents)
        if (projected[:, 2] > 0).all():
            for colour, width in ((QColor(0, 0, 0, 120), 3.5), (QColor(_RING_COLOUR), 1.5)):
                painter.setPen(QPen(colour, width, style if width < 2 else Qt.PenStyle.SolidLine))
                painter.drawPolyline(polygon(projected))

    def _drawn(self) -> Drawn | None:
        drawn = self._picker.drawn(self._map.shape) if self._map.shape else None
        values = self._map.values
        return drawn if drawn and values is not None and len(values) == drawn.input_count else None

    def _hit(self, at: QPointF) -> tuple[Drawn, Hit] | None:
        """Other objects are not in the way, so a body can be painted under its clothes."""
        drawn = self._drawn()
        return self._picker.hit(at, [drawn]) if drawn else None

    def _dab(self, stroke: Stroke, at: QPointF) -> None:
        self._last_dab = at
        if not (found := self._hit(at)):
            return
        drawn, hit = found
        now, points = self._options.now, drawn.mesh.points
        self._spacing = max(_SPACING * now.radius / self._viewport.camera.pixel_size(hit.position), 1)
        squares = [(along - spot) ** 2 for along, spot in zip(points.T, hit.position.tolist(), strict=True)]
        shares = np.sqrt(sum(squares)) / now.radius
        near = np.flatnonzero(shares < 1)
        if not (now.paints_through or drawn.mesh.is_curves):
            # Paint spreads along the surface, and stops where that turns its back to the eye.
            side = np.sign(hit.normal @ self._picker.to_eye(hit.position[None])[0])
            facing = side * (drawn.normals[near] * unit_rows(self._picker.to_eye(points[near]))).sum(1)
            places = near, hit.corners, near[facing > _TURNED_AWAY]
            near = near[self._map.surface().are_joined(*(drawn.sources[own] for own in places))]
        opacity = np.zeros(drawn.input_count)
        strengths = now.opacity * FALLOFFS[now.falloff](shares[near].astype(float))
        np.maximum.at(opacity, drawn.sources[near], strengths)
        stroke.cover(np.maximum(opacity, opacity[self._map.twins()]) if now.mirrors_strokes else opacity)
