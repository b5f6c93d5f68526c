"""A limb of three bones that stands on the origin, and a shot in which it is elsewhere, bent and moving."""

import numpy as np

from dgsim.geometry.primitives import cylinder
from dgsim.geometry.skin import Skeleton, Skin
from dgsim.nodes.matrices import affine, rotation

BONE, RADIUS, AROUND = 0.4, 0.08, 10
PLACE, SPEED = np.array([40.0, 0, -25]), np.array([0.05, 0, 0.02])


def tube(radius=RADIUS, low=0, high=3 * BONE, rings=24, *, is_open=False):
    mesh = cylinder(radius, high - low, AROUND, rings)
    points = mesh.points + np.array([0, (low + high) / 2, 0])
    faces = np.split(mesh.topology.indices, np.cumsum(mesh.topology.counts)[:-1])
    return points, [face.tolist() for face in faces if len(face) == 4 or not is_open]


def pose(frame, bend=50, turn=170):
    """[4, 4, 4]: a root that stays at the origin, and the bones. `frame` counts from the shot's first."""
    hips = affine(rotation([0, turn + 2 * frame, 0]), PLACE + frame * SPEED)
    knee = affine(rotation([0, 0, bend + 3 * frame]), np.array([0, BONE, 0])) @ hips
    return np.array([np.eye(4), hips, knee, affine(rotation([0, 0, bend]), np.array([0, BONE, 0])) @ knee])


def skin(points, poses):
    binds = np.array([affine(np.eye(3), np.array([0, y, 0])) for y in (0, 0, BONE, 2 * BONE)])
    passed = np.clip((points[:, 1, None] - [BONE, 2 * BONE]) / (BONE / 2) + 0.5, 0, 1)
    weights = -np.diff(passed, prepend=1, append=0)
    skeleton = Skeleton(["root", "hips", "knee", "ankle"], np.array([-1, 0, 1, 2]), np.array(poses))
    return Skin(skeleton, points, binds, np.tile([1, 2, 3], (len(points), 1)), weights)


def shot(points, count, **angles):
    limb = skin(points, [pose(frame, **angles) for frame in range(count)])
    return np.array([limb.sample(frame) for frame in range(count)])


def axis(points):
    """The centres of a tube's rings."""
    return points.reshape(-1, AROUND, 3).mean(1)


def length(points):
    return np.linalg.norm(np.diff(axis(points), axis=0), axis=1).sum()
