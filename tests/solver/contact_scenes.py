"""Shapes for contact tests, and an independent judge of crossings."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from solver.scenes import topology

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangulate


def ease(frame, first, last):
    share = np.clip((frame - first) / (last - first), 0, 1)
    return share * share * (3 - 2 * share)


def turned(points, vector, centre=(0, 0, 0)):
    return Rotation.from_rotvec(vector).apply(np.subtract(points, centre)) + centre


def tube(radii, heights, around):
    """Rings about the Y axis, facing outwards if the heights rise. `radii` is [rings] or [rings, around]."""
    angles = np.linspace(0, 2 * np.pi, around, endpoint=False)
    radii = np.broadcast_to(np.reshape(radii, (len(heights), -1)), (len(heights), around))
    points = np.stack(np.broadcast_arrays(radii * np.sin(angles), np.c_[heights], radii * np.cos(angles)), 2)
    at = np.arange(radii.size).reshape(radii.shape)
    beside = np.roll(at, -1, axis=1)
    return points.reshape(-1, 3), topology(
        np.stack([at[:-1], beside[:-1], beside[1:], at[1:]], 2).reshape(-1, 4)
    )


def capsule(radius, length, around=16):
    """Along Y, with a pinhole at each tip."""
    tilt = np.linspace(0.01, np.pi / 2, 5)
    radii, caps = radius * np.sin(tilt), length / 2 + radius * np.cos(tilt)
    middle = np.linspace(-length / 2, length / 2, 8)[1:-1]
    return tube([*radii, *[radius] * 6, *radii[::-1]], [*-caps, *middle, *caps[::-1]], around)


def crosses(played, frame, bodies=None):
    """Whether ipctk finds an edge through a face, among the cloth or between it and one collider."""
    ipctk = pytest.importorskip("ipctk")
    frame %= len(played.states)
    cloths, colliders = [], []
    for index, body in enumerate(played.scene(frame).bodies):
        if bodies is None or index in bodies:
            start = Mesh(played.scene(0).bodies[index].points, body.topology)
            triangles = body.topology.indices[triangulate(start)[0]]
            points = played.points(frame, index) if body.material else body.points
            (cloths if body.material else colliders).append((points, triangles))
    for meshes in [[*cloths, collider] for collider in colliders] or [cloths]:
        firsts = np.cumsum([0] + [len(points) for points, _ in meshes])
        points = np.concatenate([points for points, _ in meshes])
        faces = np.concatenate(
            [triangles + first for (_, triangles), first in zip(meshes, firsts, strict=False)]
        )
        if ipctk.has_intersections(ipctk.CollisionMesh(points, ipctk.edges(faces), faces), points):
            return True
    return False


def crossing_frames(played, bodies=None):
    return [frame for frame in range(len(played.states)) if crosses(played, frame, bodies)]


def speeds(played, frame=-1, body=0):
    """Over the whole frame, at 24 frames/s."""
    return 24 * np.linalg.norm(played.points(frame, body) - played.points(frame - 1, body), axis=1)
