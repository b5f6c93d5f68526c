"""A small sheet that tears early and carries data, for the tests of what reads a torn mesh."""

import numpy as np
from nodes.nucleus.cloth_scenes import key, set_all
from nodes.nucleus.tear_scenes import mesh_of

from dgsim import cmds
from dgsim.cmds.resolve import find_geometry

APART = 14  # a frame by which it is in pieces


def painted_sheet(cells=8, **values):
    """With UVs, the attribute "wear", the colours "dye" and the group "hem", pulled along X."""
    points, faces = mesh_of("grid", 1.0, cells)
    x, z = points[:, 0], points[:, 2]
    data = {"attributes": {"wear": x + z / 100}, "colorSets": {"dye": np.column_stack([x, z, x * z])}}
    cloth = cmds.nCloth(cmds.createMesh(points, faces, points[:, ::2], name="sheet", **data))
    cmds.setVertexGroup("sheet", "hem", np.flatnonzero(z < 0.4), 0.25 + x[z < 0.4] / 2)
    set_all(cloth, **{"tearing": True} | values)
    set_all("nucleus1", gravity=0, airDensity=0)
    cmds.pin(cloth, np.flatnonzero(np.isin(x, (0, x.max()))))
    key("sheet.scaleX", {1: 1, 101: 4})
    return cloth


def shown(frame, node="sheet"):
    return find_geometry(node).visible_shape["worldMesh"].get(frame)


def tearing_frame():
    return next(frame for frame in range(1, APART) if len(shown(frame).points) > len(shown(1).points))


def stretches(frame, node="sheet"):
    """Of the sides of a surface that stays whole."""
    now, rest = shown(frame, node), shown(1, node)
    assert np.array_equal(now.topology.indices, rest.topology.indices)
    return np.divide(
        *(np.linalg.norm(np.subtract(*own.points[own.topology.sides.T]), axis=1) for own in (now, rest))
    )
