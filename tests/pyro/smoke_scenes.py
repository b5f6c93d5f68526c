"""Small scenes of smoke, and their measures. The box is a metre a side, and stands on the origin."""

import numpy as np
from nodes.nucleus.cloth_scenes import grid, set_all

from dgsim import cmds

SHUT = dict.fromkeys(("boundaryX", "boundaryY", "boundaryZ"), "Both sides")
OPEN = dict.fromkeys(SHUT, "None")
PLAIN = {"vorticity": 0, "dissipation": 0, "cooling": 0}


def box(resolution=16, **values):
    return cmds.pyro(size=(1, 1, 1), resolution=resolution, **PLAIN | values)


def source(height=0.2, width=0.25, **values):
    return cmds.pyroSource(**{"translate": (0, height, 0), "scale": (width,) * 3} | values)


def plume(resolution=16, **values):
    box(resolution, **values)
    source()


def sheet(side=9, size=0.4, height=0.5, density=0.1, **values):
    """Level, and coupled."""
    cloth = cmds.nCloth(cmds.createMesh(*grid(side, size, height), name="sheet"))
    cmds.fabric(cloth, density=density)
    set_all(cloth, **{"pyroInteraction": True, "selfCollide": False} | values)
    return cloth


def rim(side):
    index = np.arange(side * side).reshape(side, side)
    return np.setdiff1d(index, index[1:-1, 1:-1])


def volume(frame):
    cmds.currentTime(frame)
    return cmds.volume()


def centres(shown):
    """[x, y, z, 3]"""
    return shown.corner + (np.moveaxis(np.indices(shown.shape), 0, -1) + 0.5) * shown.cell


def total(frame, name="density"):
    """Over the box's volume."""
    shown = volume(frame)
    return shown.dense(name).sum((0, 1, 2), dtype=float) * shown.cell**3


def middle(frame, name="density"):
    shown = volume(frame)
    weights = shown.dense(name).ravel().astype(float)
    return weights @ centres(shown).reshape(-1, 3) / weights.sum()


def same_bytes(one, other):
    fields = (np.array_equal(values, other.fields[name]) for name, values in one.fields.items())
    return np.array_equal(one.tiles, other.tiles) and all(fields)
