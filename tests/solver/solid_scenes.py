"""Soft bodies for the solver alone."""

import itertools

import attrs
import numpy as np
from solver.scenes import NO_CONTACT, collider, topology

from dgsim.base.content import frozen_array
from dgsim.solver.inputs import Pin
from dgsim.solver.material_inputs import Solving
from dgsim.solver.solid_inputs import Solid


def block(size, cells, origin=(0, 0, 0)):
    """Points and tetrahedra: six to a cell, mirrored from each cell to the next."""
    size, cells = np.broadcast_to(size, 3), np.broadcast_to(cells, 3)
    points = np.indices(cells + 1).reshape(3, -1).T * size / cells + origin
    paths = [np.tri(4, 3, -1, int)[:, order] for order in itertools.permutations(range(3))]
    low = np.indices(cells).reshape(3, -1).T[:, None, None]
    corners = (low + (np.array(paths) ^ low % 2)).reshape(-1, 4, 3)
    return points, np.ravel_multi_index(corners.T, cells + 1).T


def volumes(points, tets):
    return np.linalg.det(points[tets[:, 1:]] - points[tets[:, :1]]) / 6


def volume_ratios(body, points):
    return volumes(points, body.material.tets) / volumes(body.points, body.material.tets)


def solid(
    mesh, *, young=1e5, poisson=0.3, surface=NO_CONTACT, pinned=None, name="jelly", mode=None, **material
):
    """`mesh` is points and tetrahedra. `pinned` is a mask. The rest go to `Solid`."""
    points, tets = mesh
    positive = np.where(volumes(points, tets)[:, None] > 0, tets, tets[:, [0, 1, 3, 2]])
    faces = positive[:, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]].reshape(-1, 3)
    _, first, counts = np.unique(np.sort(faces), axis=0, return_index=True, return_counts=True)
    moduli = {"shear_modulus": young / (2 + 2 * poisson), "bulk_modulus": young / (3 - 6 * poisson)}
    return attrs.evolve(
        collider((points, topology(faces[first[counts == 1]])), surface=surface, name=name),
        material=Solid(tets=frozen_array(tets, np.int32), **moduli | material),
        pins=() if pinned is None else (Pin(frozen_array(np.flatnonzero(pinned), np.int32)),),
        effects=(Solving(mode),) if mode else (),
    )
