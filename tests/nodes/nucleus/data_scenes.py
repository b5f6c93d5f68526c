"""Bodies of each kind under their own weight, whose strain and stress theory gives. Each is named "sheet"."""

import numpy as np
from nodes.nucleus.cloth_scenes import set_all
from nodes.nucleus.tear_scenes import mesh_of

from dgsim import cmds

G = 9.8


def strip(cells=12, stretch=400.0, **values):
    """A metre of 1 kg/m^2, which hangs from y = 0."""
    points, faces = mesh_of("grid", 1.0, cells)
    points = points[:, [0, 2, 1]] * (1, -1, 1)
    body = cmds.nCloth(cmds.createMesh(points, faces, name="sheet"))
    cmds.fabric(body, density=1, stretchWarp=stretch, stretchWeft=stretch, shear=stretch / 4)
    cmds.pin(body, np.flatnonzero(points[:, 1] == 0))
    set_all(body, **{"simulationData": True, "selfCollide": False, "stretchDamp": 1} | values)
    return body


def rope(count=1, points=21, **values):
    """Each a metre of 1 kg/m with EA = 400 N, which hangs from y = 0."""
    curves = [np.linspace((0.05 * k, 0, 0), (0.05 * k, -1, 0), points) for k in range(count)]
    body = cmds.nStrands(cmds.createCurves(curves, name="sheet"))
    set_all(body, radius=0.01, density=1 / (np.pi * 0.01**2), stretchStiffness=400, damping=0.05)
    set_all(body, **{"simulationData": True, "pinPoints": "Roots"} | values)
    return body


def column(**values):
    """0.4 m of 1000 kg/m^3 with E = 200 kPa, which stands on y = -0.2."""
    cmds.polyCube(width=0.1, height=0.4, depth=0.1, sx=2, sy=8, sz=2, name="sheet")
    body = cmds.nSoftBody("sheet")
    cmds.pin(body, cmds.points("sheet")[:, 1] < -0.199)
    set_all(body, youngsModulus=2e5, poissonRatio=0.3, volumeResolution=8, damping=0.02)
    set_all(body, **{"simulationData": True, "selfCollide": False} | values)
    return body


def read(body, name, frame):
    return np.array(cmds.getAttr(f"{body}.{name}", time=frame))
