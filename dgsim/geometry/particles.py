"""Particles as a mesh: points with ids and no faces."""

from __future__ import annotations

import itertools

import numpy as np

from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.widths import WIDTH

VELOCITY, AGE = "velocity", "age"  # attributes, in units/s and s
_JITTER = 0.09  # of the spacing, along each axis
FILLED_RADIUS = 0.5 - _JITTER  # of the spacing: the largest with which no two balls of a filling overlap
_GOLDEN = (1 + 5**0.5) / 2


def particle_mesh(
    points: np.ndarray, ids: np.ndarray, width: float, velocities: np.ndarray, ages: np.ndarray
) -> Mesh:
    attributes = {WIDTH: np.full(len(ids), width), VELOCITY: velocities, AGE: ages}
    return Mesh(points, Topology((), (), attributes=attributes, ids=ids))


NO_PARTICLES = particle_mesh(np.zeros((0, 3)), np.zeros(0), 0.0, np.zeros((0, 3)), np.zeros(0))


def filling(mesh: Mesh, spacing: float) -> np.ndarray:
    """[n, 3] a grid inside a closed mesh. It is shaken a little, since true columns would never fall."""
    from dgsim.geometry.enclosure import enclose  # loads scipy
    from dgsim.geometry.voxels import winding_numbers

    solid = enclose(mesh)
    low, high = solid.points.min(0), solid.points.max(0)
    counts = np.maximum(np.floor((high - low) / spacing + 1e-6), 1).astype(int)
    corner = (low + high - counts * spacing) / 2
    is_inside = winding_numbers((solid.points[solid.triangles] - corner) / spacing, tuple(counts)) != 0
    cells = np.argwhere(is_inside) + 0.5
    return corner + spacing * (cells + np.random.default_rng(0).uniform(-_JITTER, _JITTER, cells.shape))


def _icosahedron() -> tuple[np.ndarray, np.ndarray]:
    signs = itertools.product((-1, 1), (-_GOLDEN, _GOLDEN), range(3))
    points = np.array([np.roll((0, a, b), turn) for a, b, turn in signs]) / np.hypot(1, _GOLDEN)
    triples = np.array(list(itertools.permutations(range(len(points)), 3)))
    a, b, c = points[triples.T]
    is_face = (np.stack([a * b, b * c, c * a]).sum(2) > 0.4).all(0) & ((np.cross(a, b) * c).sum(1) > 0)
    return points, triples[is_face & (triples.argmin(1) == 0)]


def balls(particles: Mesh, least_radius: float = 0.0) -> tuple[Mesh, np.ndarray]:
    """A ball of 20 triangles for each particle, and the normals of their points."""
    ways, triangles = _icosahedron()
    radii, count = np.maximum(particles.topology.attributes[WIDTH] / 2, least_radius), len(particles.points)
    points = particles.points[:, None] + radii[:, None, None] * ways.astype(np.float32)
    corners = triangles + len(ways) * np.arange(count)[:, None, None]
    topology = Topology(np.full(count * len(triangles), 3), corners.ravel())
    return Mesh(points.reshape(-1, 3), topology), np.tile(ways.astype(np.float32), (count, 1))
