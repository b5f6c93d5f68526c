"""The rest state of a rigid body, and how its points give its pose and motion."""

from __future__ import annotations

import math

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, SimulationError
from dgsim.geometry.inertia import inertia_of
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.turns import nearest_rotations
from dgsim.solver.inputs import Body
from dgsim.solver.shape import Shape

_LOOSE = 1e-6  # of the mean point: the area of one that is on no face
_NEWTON_STEPS = 100


@attrs.frozen
class Hull:
    """To forces and ties its points are masses like any others. Those have the body's mass and centre."""

    arms: np.ndarray  # [m, 3] from the centre of mass, along the principal axes
    moments: np.ndarray  # [3] of inertia about those, in m^2: for each kilogram
    shares: np.ndarray  # [m] of the mass
    volume: float
    point_areas: np.ndarray

    @property
    def bulk(self) -> np.ndarray:
        return self.volume * self.shares

    @property
    def spacing(self) -> np.ndarray:
        """Nothing happens between its points, so only its size counts."""
        return np.full(len(self.arms), math.cbrt(self.volume) / 2)

    @property
    def diagonals(self) -> np.ndarray:
        return np.zeros((0, 2), int)

    @property
    def leverages(self) -> np.ndarray:
        """[m] the most that a push turns each point along itself, over how far it moves the whole."""
        crossed = np.cross(self.arms[:, None], np.eye(3))
        return np.linalg.eigvalsh(np.einsum("nik,njk->nij", crossed, crossed / self.moments))[:, -1]

    def pose(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centre and the rotation that best put its points at these."""
        centre = np.einsum("n,nc->c", self.shares, positions)
        return centre, nearest_rotations(np.einsum("n,ni,nj->ij", self.shares, positions - centre, self.arms))

    def motion(self, rotation: np.ndarray, velocities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The velocity, and the angular momentum for each kilogram, of the best fit to these."""
        velocity = np.einsum("n,nc->c", self.shares, velocities)
        own = np.einsum("ni,ij->nj", velocities - velocity, rotation)
        spread = np.einsum("n,ni,nj->ij", self.shares, self.arms, self.arms)
        swing = np.einsum("n,nc->c", self.shares, np.cross(self.arms, own))
        spin = np.linalg.solve(np.trace(spread) * np.eye(3) - spread, swing)
        return velocity, rotation @ (self.moments * spin)


def build_hull(shape: Shape, body: Body) -> Hull:
    origin = body.points[0]
    try:
        inertia = inertia_of(Mesh(body.points - origin, body.topology))
    except DgsimError as error:
        raise SimulationError(f"{body.name} cannot be rigid: {error}") from None
    arms = np.einsum("ni,ij->nj", shape.points - origin - inertia.centre, inertia.axes)
    a, b, c = arms[shape.triangles.T]
    thirds = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 6
    areas = np.bincount(shape.triangles.ravel(), thirds.repeat(3), len(arms))
    areas = np.maximum(areas, _LOOSE * areas.mean())
    return Hull(arms, inertia.moments, _balanced(areas, arms), inertia.volume, areas)


def _balanced(areas: np.ndarray, arms: np.ndarray) -> np.ndarray:
    """Shares that go by the areas, tilted exponentially until their mean arm is 0. All stay positive."""
    arms, logs = arms / np.abs(arms).max(0), np.log(areas)
    for _ in range(_NEWTON_STEPS):
        shares = np.exp(logs - logs.max())
        shares /= shares.sum()
        mean = np.einsum("n,nc->c", shares, arms)
        if np.abs(mean).max() < 1e-14:
            break
        tilt = np.linalg.solve(np.einsum("n,ni,nj->ij", shares, arms - mean, arms - mean), mean)
        logs = logs - np.einsum("nc,c->n", arms, tilt) / max(np.abs(tilt).sum(), 1)
    return shares
