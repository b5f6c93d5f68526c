"""The triangles that stop the gas."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.adjacency import islands, sides_of
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangulate
from dgsim.solver.inputs import Body


def collider_walls(body: Body) -> np.ndarray:
    corners, _ = triangulate(Mesh(body.points - body.points[:1], body.topology))
    return with_insides(body.points, body.topology.indices[corners])


def with_insides(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """[t, 4] as `Walls.triangles`. A shell has an inside if it is closed and wound alike."""
    sides = sides_of(triangles).astype(np.int64)
    shells = islands(len(points), sides)
    is_open = ~np.isin(sides[:, 0] << 32 | sides[:, 1], sides[:, 1] << 32 | sides[:, 0])
    a, b, c = (points - points[:1])[triangles.T]
    own = shells[triangles[:, 0]]
    signs = np.sign(np.bincount(own, np.einsum("tc,tc->t", a, np.cross(b, c)), len(points)))
    signs[shells[sides[is_open, 0]]] = 0
    return np.column_stack([triangles, signs[own]]).astype(np.int32)


def without_insides(triangles: np.ndarray) -> np.ndarray:
    return np.pad(triangles, ((0, 0), (0, 1))).astype(np.int32)
