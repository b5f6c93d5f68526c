"""Small scenes for the tests of particles."""

import numpy as np
from nodes.nucleus.cloth_scenes import at, set_all

from dgsim import cmds

RADIUS, SHAPE = 0.01, "sandShape"


def block(counts=(4, 4, 4), bottom=0.05, pitch=2.4 * RADIUS):
    """A shaken grid about the Y axis."""
    cells = np.argwhere(np.ones(counts)) - (np.array(counts) - 1) * (0.5, 0, 0.5)
    return pitch * (cells + np.random.default_rng(1).uniform(-0.08, 0.08, cells.shape)) + (0, bottom, 0)


def sand(positions=None, name="sand", **values):
    """In a vacuum."""
    shape = cmds.nParticle(positions, name=name, **values)[1]
    set_all("nucleus1", airDensity=0)
    return shape


def ground(friction=0.5):
    set_all("nucleus1", usePlane=True, planeFriction=friction)


def pour(*objects, **flags):
    """Returns the emitter."""
    emitter = cmds.emitter(*objects, **flags)[-1]
    cmds.connectDynamic("sand", emitters=emitter)
    return emitter


def grains(frame):
    return at(frame, "sand")


def read(attribute, frame):
    return np.array(cmds.getAttr(f"{SHAPE}.{attribute}", time=frame))
