"""Rigidity follows the size that the yarns rest at."""

import numpy as np
import pytest

from dgsim import cmds


@pytest.mark.parametrize(
    ("settings", "width"),
    [({"restFromUVs": True, "patternScale": 0.6}, 0.6), ({"restLengthScale": 0.6}, 0.24)],
)
def test_rigid_cloth_eases_to_its_rest_size_without_spinning(settings, width):
    cmds.file(new=True, force=True)
    sheet = cmds.polyPlane(width=0.4, height=0.4, subdivisionsX=3, subdivisionsY=3)[0]
    cloth = cmds.nCloth(sheet)
    cmds.setAttr("nucleus1.gravity", 0)
    for name, value in (settings | {"rigidity": 1}).items():
        cmds.setAttr(f"{cloth}.{name}", value)
    cmds.currentTime(8)
    side = np.subtract(*cmds.points(sheet)[[3, 0]])
    assert np.linalg.norm(side) == pytest.approx(width, rel=0.01)
    assert abs(side[2]) < 0.1 * side[0]
