"""Dynamic colliders, and their motion as the solver has it."""

import numpy as np
from nodes.nucleus.cloth_scenes import at, set_all
from scipy.spatial.transform import Rotation

from dgsim import cmds

SKIN = 0.002  # the thickness that a box of these sizes is given


def box(name="box", size=(0.2, 0.2, 0.2), place=(0, 0, 0), turn=(0, 0, 0), cuts=1, **values):
    sides = dict(zip(("width", "height", "depth"), size, strict=True))
    cmds.polyCube(**sides, subdivisionsX=cuts, subdivisionsY=cuts, subdivisionsZ=cuts, name=name)
    set_all(name, translate=tuple(place), rotate=tuple(turn))
    body = cmds.nDynamicCollider(name)
    set_all(body, **values)
    set_all("nucleus1", airDensity=0)
    return body


def centre(frame, name="box"):
    return at(frame, name).astype(float).mean(0)


def rotation(frame, name="box"):
    """Since the start."""
    now, then = (at(own, name) - centre(own, name) for own in (frame, 1))
    return Rotation.align_vectors(now, then)[0]


def motion(frame, element=0):
    """Positions and velocities in SI."""
    cmds.currentTime(frame)
    positions, velocities = cmds.getAttr("nucleus1.snapshot").motions["inputActive", element]
    return positions, velocities.astype(float)


def spin(frame, element=0):
    positions, velocities = motion(frame, element)
    arms, relative = positions - positions.mean(0), velocities - velocities.mean(0)
    return np.linalg.solve(np.square(arms).sum() * np.eye(3) - arms.T @ arms, np.cross(arms, relative).sum(0))


def momenta(frame):
    """[bodies, 3] from the solver's own masses."""
    from nodes.nucleus.cloth_scenes import nucleus

    cmds.currentTime(frame)
    inputs, simulation = cmds.getAttr("nucleus1.snapshot").roll.inputs, nucleus().simulation
    state = simulation.timeline.state(simulation.sampler, frame - 1)
    layout = simulation.timeline.simulator(simulation.sampler, state).layout
    each = layout.masses(inputs.bodies)[:, None] * state.solved.velocities
    return np.array([each[part.rows].sum(0) for part, _ in layout.solved])


def crossed_frames(last):
    return [frame for frame in range(1, last + 1) if cmds.getAttr("nucleus1.crossings", time=frame)]
