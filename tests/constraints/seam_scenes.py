"""Upright panels for the tests of attachments, seams and springs. They meet neither air nor each other."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, grid, set_all

from dgsim import cmds

G, SIZE, THICKNESS = 9.8, 0.2, 0.002
MASS = 0.2 * SIZE**2  # of one panel

resolutions_and_qualities = pytest.mark.parametrize(
    ("side", "quality"), [(3, "normal"), (7, "normal"), (3, "high"), (7, "high")]
)


def panel(side=3, top=0.0, unit=1.0):
    """Its first row is its top, and its last row its bottom. `unit` is metres in a scene unit."""
    points, quads = grid(side, SIZE)
    x, _, z = points.T
    return np.column_stack([x, top - SIZE / 2 - z, 0 * x]) / unit, quads


def bare_cloth(shape, name="sheet", quality="normal", **values):
    cloth = cmds.nCloth(cmds.createMesh(*shape, name=name))
    thickness = THICKNESS / cmds.getAttr("nucleus1.spaceScale")
    usual = {"selfCollide": False, "collide": False, "thickness": thickness, "scalingRelation": "World Space"}
    set_all(cloth, **usual | values)
    set_all("nucleus1", airDensity=0, solverQuality=quality)
    return cloth


def row(name, first, count):
    return f"{name}.vtx[{first}:{first + count - 1}]"


def two_cloths(side=3, gap=0.01, upper_side=3, unit=1.0, **options):
    """`sheet` lies `gap` below `upper`, which is pinned. Returns the sides that face each other."""
    cmds.pin(bare_cloth(panel(upper_side, SIZE, unit), "upper", **options), range(upper_side**2))
    bare_cloth(panel(side, -gap, unit), **options)
    return row("upper", upper_side * (upper_side - 1), upper_side), row("sheet", 0, side)


def one_cloth(side=3, gap=0.0, unit=1.0, **options):
    """The same as one mesh, whose pinned half comes last. Returns [side, 2] the facing pairs."""
    (lower, quads), (upper, _), count = panel(side, -gap, unit), panel(side, SIZE, unit), side**2
    cloth = bare_cloth((np.vstack([lower, upper]), np.vstack([quads, quads + count])), **options)
    cmds.pin(cloth, range(count, 2 * count))
    return np.column_stack([np.arange(side), np.arange(2 * count - side, 2 * count)])


def wall(depth=0.02, side=2, name="wall", unit=1.0):
    """A mesh of 4 m behind the panels, which faces them."""
    points, quads = grid(side, 4.0)
    x, _, z = points.T
    return cmds.createMesh(np.column_stack([x, z, 0 * x - depth]) / unit, quads, name=name)


def sag(frame, vertices=slice(3), name="sheet"):
    return float((at(1, name) - at(frame, name))[vertices, 1].mean())


def free_fall(frames):
    return pytest.approx(G / 2 * (frames / 24) ** 2, rel=0.05)
