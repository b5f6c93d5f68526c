"""Benchmark scenes in no simulator's terms: metres, kilograms, seconds, Y up, 24 frames/s.

Blender's Python reads this too, so it needs only numpy.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

FPS = 24
GRAVITY = 9.81
DENSITY = 0.2  # kg/m^2
STRETCH = 2000.0  # N/m along the quad edges
SHEAR = 100.0  # N/m
BEND = 2e-5  # N m
FRICTION = 0.3


@dataclass(frozen=True)
class Scene:
    points: np.ndarray
    quads: np.ndarray
    frames: int
    pins: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    pin_path: Callable[[float], np.ndarray] | None = None  # seconds -> positions of the pins
    collider: tuple[np.ndarray, np.ndarray] | None = None  # points, triangles
    ground: bool = False  # the plane y = 0
    self_collide: bool = False

    @property
    def triangles(self) -> np.ndarray:
        return np.concatenate([self.quads[:, [0, 1, 2]], self.quads[:, [0, 2, 3]]])

    @cached_property
    def edges(self) -> np.ndarray:
        sides = np.stack([self.quads, np.roll(self.quads, -1, 1)], -1).reshape(-1, 2)
        return np.unique(np.sort(sides, 1), axis=0)

    @property
    def gap(self) -> float:
        """The distance that two touching surfaces keep."""
        a, b = self.points[self.quads[0, :2]]
        return min(0.004, 0.3 * float(np.linalg.norm(a - b)))


def sheet(n: int, width: float = 1.0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Centred coordinates u, v and the quads of a sheet 1 m long, with n vertices along u."""
    m = round(n * width)
    u, v = np.meshgrid(np.linspace(-0.5, 0.5, n), np.linspace(-0.5, 0.5, m) * width, indexing="ij")
    i = np.arange(n * m).reshape(n, m)
    quads = np.stack([i[:-1, :-1], i[:-1, 1:], i[1:, 1:], i[1:, :-1]], -1).reshape(-1, 4)
    return u.ravel(), v.ravel(), quads


def sphere(
    centre: tuple[float, float, float], radius: float, splits: int = 4
) -> tuple[np.ndarray, np.ndarray]:
    """A subdivided octahedron of 8 * 4 ** splits outward-facing triangles."""
    points = np.concatenate([np.eye(3), -np.eye(3)])
    faces = np.array([[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]])
    for _ in range(splits):
        sides = np.sort(np.stack([faces, np.roll(faces, -1, 1)], -1).reshape(-1, 2), 1)
        edges, index = np.unique(sides, axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = faces.T, index.reshape(-1, 3).T + len(points)
        points = np.concatenate([points, points[edges].sum(1)])
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        faces = np.hstack([[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]).T
    return points * radius + centre, faces


def hang(n: int) -> Scene:
    """A level sheet pinned along one edge swings down. No contact."""
    u, v, quads = sheet(n)
    return Scene(np.stack([u, 0 * u + 1.5, v], 1), quads, 48, pins=np.arange(n))


def drape(n: int) -> Scene:
    """A sheet falls over a ball and onto the ground."""
    u, v, quads = sheet(n)
    points = np.stack([u, 0 * u + 0.55, v], 1)
    ball = sphere((0, 0.3, 0), 0.2)
    return Scene(points, quads, 48, collider=ball, ground=True, self_collide=True)


def pile(n: int) -> Scene:
    """An upright, slightly wavy sheet falls on its edge and folds onto itself."""
    u, v, quads = sheet(n)
    points = np.stack([u, v + 0.6, 0.01 * np.sin(25 * v) + 0.004 * np.sin(9 * u)], 1)
    return Scene(points, quads, 48, ground=True, self_collide=True)


def twist(n: int) -> Scene:
    """The ends of a strip turn once each, against each other, while they draw closer."""
    u, v, quads = sheet(n, width=0.4)
    pins = np.flatnonzero(np.abs(u) == 0.5)

    def path(t: float) -> np.ndarray:
        done = min(t / 3, 1)
        angle = 2 * np.pi * done * np.sign(u[pins])
        x = u[pins] * (1 - 0.4 * min(2 * done, 1))
        return np.stack([x, 1.5 + v[pins] * np.sin(angle), v[pins] * np.cos(angle)], 1)

    points = np.stack([u, 0 * u + 1.5, v], 1)
    return Scene(points, quads, 72, pins=pins, pin_path=path, self_collide=True)


def statue(n: int) -> Scene:
    """As `drape` with no self-contact, on a ball of 131,072 triangles: the collider is the cost."""
    return replace(drape(n), collider=sphere((0, 0.3, 0), 0.2, splits=7), self_collide=False)


SCENES = {make.__name__: make for make in (hang, drape, pile, twist, statue)}
USUAL = ("hang", "drape", "pile", "twist")
