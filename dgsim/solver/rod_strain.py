"""The strain and the load at the points of strands, at the surface of a round section."""

from __future__ import annotations

import numpy as np

from dgsim.gpu import rod_columns
from dgsim.solver.inputs import Body
from dgsim.solver.layout import Part
from dgsim.solver.rod_inputs import BROKEN, Rod
from dgsim.solver.rods import HELD, KEPT
from dgsim.solver.state import Memory
from dgsim.solver.strands import Strands

_LEAST_RADIUS = 1e-9  # m


def rod_strains(part: Part, body: Body, memory: Memory, bending: bool) -> tuple[np.ndarray, np.ndarray]:
    """The greatest principal strain, and the pull in newtons that would give the same von Mises stress."""
    strands, rod, values = part.structure, body.material, part.shape.values
    assert isinstance(strands, Strands) and isinstance(rod, Rod)
    is_whole = strands.whole_lengths(memory.get((part.index, BROKEN))) > 0
    stretch, force = _along(strands, memory[part.index, KEPT], np.flatnonzero(is_whole))
    if not bending:
        return stretch, force
    is_firm = is_whole.copy()
    clamps = memory[part.index, HELD]
    is_firm[clamps] |= strands.lengths[clamps] == 0
    joints = np.flatnonzero(is_firm & is_firm[strands.behind] & (is_whole | is_whole[strands.behind]))
    curvature, twist = _turns(strands, memory[part.index, KEPT], joints)
    radii = np.maximum(values(body.surface.thickness), _LEAST_RADIUS)
    stretch += curvature * radii
    force += 4 * values(rod.bend) * curvature / radii
    shearing = 2 * values(rod.twist) * twist / radii
    return (stretch + np.hypot(stretch, twist * radii)) / 2, np.hypot(force, np.sqrt(3) * shearing)


def _along(strands: Strands, kept: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the segment beside each point that has more, whether it is pulled or pushed."""
    columns = np.array([rod_columns.EXTENSION, rod_columns.TENSION])
    extension, tension = np.abs(kept[strands.cells(rows, columns)]).T
    strain, force = np.zeros((2, len(strands.bulk)))
    for ends in (strands.points[rows], strands.points[strands.ahead[rows]]):  # neither names a point twice
        strain[ends] = np.maximum(strain[ends], extension / strands.lengths[rows])
        force[ends] = np.maximum(force[ends], tension)
    return strain, force


def _turns(strands: Strands, kept: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """[bend and twist, points] in radians a metre, away from rest."""
    x, y, z = kept[strands.cells(joints, rod_columns.STRAIN + np.arange(3))].T / strands.joint_lengths[joints]
    turns = np.zeros((2, len(strands.bulk)))
    turns[:, strands.points[joints]] = np.hypot(x, y), np.abs(z)
    return turns
