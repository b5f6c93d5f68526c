"""Meshes and measures for the tests of air and pressure."""

import attrs
import numpy as np
from scipy.spatial import ConvexHull
from solver.scenes import NO_CONTACT, cloth, topology


def with_effects(body, *effects):
    return attrs.evolve(body, effects=effects)


def outward_hull(points):
    faces = ConvexHull(points).simplices
    is_inward = np.linalg.det(points[faces]) < 0
    faces[is_inward] = faces[is_inward, ::-1]
    return faces


def icosphere(divisions, radius=0.5):
    """Points, and 20 * 4^divisions outward triangles."""
    corners = [(0, a, b * (1 + 5**0.5) / 2) for a in (-1, 1) for b in (-1, 1)]
    points = np.concatenate([np.roll(corners, k, axis=1) for k in range(3)])
    points /= np.linalg.norm(points[0])
    for _ in range(divisions):
        edges = np.unique(np.sort(outward_hull(points)[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)), axis=0)
        middles = points[edges].sum(1)
        points = np.concatenate([points, middles / np.linalg.norm(middles, axis=1, keepdims=True)])
    return radius * points, outward_hull(points)


def balloon(points, faces, *effects, **material):
    """Isotropic, and damped so that it settles."""
    material = {"shear": 1000.0, "stretch_damping": 1e-3, **material}
    return with_effects(cloth((points, topology(list(faces))), surface=NO_CONTACT, **material), *effects)


def radius(points):
    return np.linalg.norm(points - points.mean(0), axis=1).mean()


def volume(points):
    """Of something convex."""
    return ConvexHull(points).volume
