"""Maya's camera: Y up, turning about a centre of interest."""

from __future__ import annotations

import functools
import math
import operator

import attrs
import numpy as np
from numpy.typing import ArrayLike

from dgsim.base.content import frozen_array

# Yaw and pitch in degrees. All but the first look along an axis, without perspective.
VIEWS = {"Perspective": (35.0, 18.0), "Front": (0.0, 0.0), "Side": (90.0, 0.0), "Top": (0.0, 90.0)}

_HALF_HEIGHT = math.tan(math.radians(35 / 2))  # of the picture, at a distance of 1
_DEGREES_PER_PIXEL = 0.35
_DOLLY_PER_PIXEL = 0.004
_DISTANCES = 1e-4, 1e7
_MARGIN = 1.12


@functools.lru_cache(maxsize=4)
def _axes(yaw: float, pitch: float) -> np.ndarray:
    (sy, sp), (cy, cp) = np.sin(np.radians([yaw, pitch])), np.cos(np.radians([yaw, pitch]))
    return frozen_array([[cy, 0, -sy], [-sy * sp, cp, -cy * sp], [sy * cp, sp, cy * cp]], np.float64)


@attrs.define
class Camera:
    """Pixels are logical ones, counted from the top left of the picture."""

    centre: tuple[float, ...] = (0.0, 0.5, 0.0)
    distance: float = 5.0
    yaw: float = VIEWS["Perspective"][0]
    pitch: float = VIEWS["Perspective"][1]
    is_orthographic: bool = False
    width: int = 640
    height: int = 480

    @property
    def pose(self) -> tuple[object, ...]:
        """Equal for as long as it shows the same."""
        return _FIELDS(self)

    @property
    def axes(self) -> np.ndarray:
        """Rows that point right, up, and out of the picture."""
        return _axes(self.yaw, self.pitch)

    @property
    def eye(self) -> np.ndarray:
        return self.centre + self.axes[2] * self._eye_distance

    @property
    def _eye_distance(self) -> float:
        # Zooming a flat view in must not put the eye inside what it shows.
        return self.distance * (100 if self.is_orthographic else 1)

    def project(self, points: ArrayLike) -> np.ndarray:
        """[n, 3]: x and y in pixels, and the distance in front of the eye, which is negative behind it."""
        right, up, back = self.axes @ (np.asarray(points, float).reshape(-1, 3) - self.eye).T
        size = self._pixel_size_at(-back)
        return np.stack([self.width / 2 + right / size, self.height / 2 - up / size, -back], axis=1)

    def ray(self, x: float, y: float) -> tuple[np.ndarray, np.ndarray]:
        """The origin and the unit direction of the line of sight through a pixel."""
        right, up, back = self.axes
        across = (right * (x - self.width / 2) + up * (self.height / 2 - y)) * self._pixel_size_at(1.0)
        if self.is_orthographic:
            return self.eye + across, -back
        return self.eye, (across - back) / np.linalg.norm(across - back)

    def pixel_size(self, point: ArrayLike) -> float:
        """Scene units to a pixel, at a point."""
        ahead = self._eye_distance + float(np.subtract(self.centre, point).ravel() @ self.axes[2])
        return float(self._pixel_size_at(ahead))

    def _pixel_size_at(self, depth: np.ndarray | float) -> np.ndarray | float:
        depth = self.distance if self.is_orthographic else np.maximum(np.abs(depth), 1e-12)
        return depth * 2 * _HALF_HEIGHT / self.height

    def view_matrix(self) -> np.ndarray:
        """From the world to the eye's space, for column vectors."""
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.axes, -self.axes @ self.eye
        return matrix

    def projection_matrix(self) -> np.ndarray:
        aspect = self.width / self.height
        if self.is_orthographic:
            scale = 1 / (self.distance * _HALF_HEIGHT)
            matrix = np.diag([scale / aspect, scale, -1 / self._eye_distance, 1])
            matrix[2, 3] = -1
            return matrix
        near, far = self.distance / 50, self.distance * 2000
        matrix = np.diag([1 / (_HALF_HEIGHT * aspect), 1 / _HALF_HEIGHT, (far + near) / (near - far), 0])
        matrix[2, 3], matrix[3, 2] = 2 * far * near / (near - far), -1
        return matrix

    def tumble(self, across: float, down: float) -> None:
        """By a drag of so many pixels."""
        self.yaw -= across * _DEGREES_PER_PIXEL
        self.pitch = min(max(self.pitch + down * _DEGREES_PER_PIXEL, -90), 90)

    def track(self, across: float, down: float) -> None:
        right, up, _ = self.axes
        self.centre = tuple(self.centre + (up * down - right * across) * self._pixel_size_at(self.distance))

    def dolly(self, across: float, down: float) -> None:
        """Right and down come nearer."""
        self._stand_off(self.distance * math.exp(-(across + down) * _DOLLY_PER_PIXEL))

    def look(self, view: str) -> None:
        self.yaw, self.pitch = VIEWS[view]
        self.is_orthographic = view != "Perspective"

    @property
    def view(self) -> str:
        flat = (name for name, angles in VIEWS.items() if angles == (self.yaw, self.pitch))
        return next(flat, "Perspective") if self.is_orthographic else "Perspective"

    def fit(self, points: np.ndarray) -> None:
        """Fill the picture with some points. A single point is only centred."""
        centre = (points.min(axis=0).astype(float) + points.max(axis=0)) / 2
        self.centre = tuple(centre)
        right, up, back = self.axes @ (points - centre).T
        needed = np.maximum(np.abs(up), np.abs(right) * self.height / self.width) * _MARGIN / _HALF_HEIGHT
        if needed.any():
            self._stand_off(float((needed if self.is_orthographic else needed + back).max()))

    def _stand_off(self, distance: float) -> None:
        self.distance = min(max(distance, _DISTANCES[0]), _DISTANCES[1])


_FIELDS = operator.attrgetter(*attrs.fields_dict(Camera))
