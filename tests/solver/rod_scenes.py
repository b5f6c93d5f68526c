"""Strands for the solver alone."""

import attrs
import numpy as np
from solver.scenes import NO_CONTACT

from dgsim.base.content import frozen_array
from dgsim.geometry.mesh import Topology
from dgsim.solver.inputs import Body, Pin
from dgsim.solver.rod_inputs import Rod


def strands(*curves, cyclic=False, pinned=None, surface=NO_CONTACT, **rod):
    """`pinned` indexes the points of all curves. The rest go to `Rod`."""
    topology = Topology(
        [], [], curve_counts=list(map(len, curves)), cyclic=np.broadcast_to(cyclic, len(curves))
    )
    points = frozen_array(np.concatenate(curves), float)
    body = Body(name="strands", points=points, topology=topology, material=Rod(**rod), surface=surface)
    if pinned is None:
        return body
    return attrs.evolve(body, pins=(Pin(frozen_array(np.arange(len(points))[pinned], np.int32)),))


def line(end, segments, start=(0, 0, 0)):
    return np.linspace(np.array(start, float), end, segments + 1)


def helix(radius, drop, turns, segments):
    """It winds down about Y."""
    t = np.linspace(0, 1, segments + 1)
    return np.column_stack(
        [radius * np.cos(2 * np.pi * turns * t), -drop * t, radius * np.sin(2 * np.pi * turns * t)]
    )


def ring(radius, segments):
    return helix(radius, 0, 1, segments)[:-1]


def lengths(points):
    return np.linalg.norm(np.diff(points, axis=-2), axis=-1)
