"""Strands and soft bodies that meet things, and judges of them that share no code with the solver."""

import attrs
import numpy as np
import pytest
from scipy.spatial import cKDTree
from solver.scenes import collider
from solver.solid_scenes import block, solid

from dgsim.base.content import frozen_array
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.triangulate import triangulate
from dgsim.solver.inputs import Pin, Surface
from dgsim.solver.rod_inputs import Rod


def ropes(*curves, radius=0.005, pinned=None, cyclic=False, density=0.05, bend=2e-4, **surface):
    """`pinned` is indices into all the curves' points. The other keywords go to `Surface`."""
    points = np.concatenate(curves)
    topology = Topology([], [], curve_counts=list(map(len, curves)), cyclic=[cyclic] * len(curves))
    surface = Surface(**{"thickness": radius, "self_collide": False} | surface)
    return attrs.evolve(
        collider((points, topology), surface=surface, name="ropes"),
        material=Rod(density=density, stretch=2e4, bend=bend, twist=bend, damping=0.01, clamps_ends=False),
        pins=() if pinned is None else (Pin(frozen_array(np.arange(len(points))[pinned], np.int32)),),
    )


def cube(size, centre, *, cells=3, density=1000.0, young=5e4, **surface):
    mesh = block(size, cells, np.subtract(centre, np.divide(size, 2)))
    surface = Surface(**{"self_collide": False} | surface)
    return solid(mesh, young=young, density=density, damping=0.005, surface=surface)


def nearest(first, second):
    """The least distance between two polylines, to a hundredth of a segment."""
    a, b = (np.linspace(line[:-1], line[1:], 101).reshape(-1, 3) for line in (first, second))
    return cKDTree(a).query(b)[0].min()


def pierces(played, frame):
    """Whether ipctk finds an edge or a strand through a face of a solved body."""
    ipctk = pytest.importorskip("ipctk")
    points, faces, segments, first = [], [], [], 0
    for index, body in enumerate(played.scene(0).bodies):
        points.append(played.points(frame, index))
        faces.append(body.topology.indices[triangulate(Mesh(body.points, body.topology))[0]] + first)
        segments.append(body.topology.segments + first)
        first += len(body.points)
    points, faces = np.concatenate(points), np.concatenate(faces)
    if not len(faces):
        return False
    edges = np.concatenate([ipctk.edges(faces), *segments])
    return ipctk.has_intersections(ipctk.CollisionMesh(points, edges, faces), points)


def momenta(played, frame=-1):
    """[bodies, 3] of the solved bodies."""
    layout, bodies = played.simulator.layout, played.scene(0).bodies
    velocities = played.states[frame].velocities
    return np.array([part.masses(bodies[part.index]) @ velocities[part.rows] for part, _ in layout.solved])
