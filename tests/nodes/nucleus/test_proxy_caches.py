"""What is written for a body that is solved on a proxy is its visible geometry, as others read it."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import set_all
from pxr import Usd, UsdGeom

from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")


def cloth():
    sheet = cmds.polyPlane(sx=12, sy=12, name="thing")[0]
    set_all(cmds.nCloth(sheet), simulationResolution="25%")


def soft_body():
    ball = cmds.polySphere(radius=0.2, sx=12, sy=8, name="thing")[0]
    set_all(cmds.nSoftBody(ball, volumeResolution=3), simulationResolution="50%")


def strands():
    lines = [np.linspace((0, 0, z), (0.2, 0, z), 9) for z in np.linspace(0, 0.1, 12)]
    curves = cmds.createCurves(lines, name="thing", width=0.003)
    set_all(cmds.nStrands(curves), guideDensity="25%", segmentResolution="50%")


@pytest.mark.parametrize("make", [cloth, soft_body, strands])
def test_caches_hold_every_visible_point(make, tmp_path):
    make()
    rest = cmds.points("thing")
    cmds.setAttr("nucleus1.airDensity", 0)
    cmds.exportGeometry("thing", tmp_path / "out.pc2", 1, 4)
    cmds.exportGeometry("thing", tmp_path / "out.usda", 1, 4)

    cached = np.fromfile(tmp_path / "out.pc2", "<f4", offset=32).reshape(4, len(rest), 3)
    assert np.array_equal(cached[0], rest)
    assert cached[3] - rest == pytest.approx(np.tile([0, -9.8 / 2 / 8**2, 0], (len(rest), 1)), abs=0.004)

    stage = Usd.Stage.Open(str(tmp_path / "out.usda"))
    (prim,) = (prim for prim in stage.Traverse() if prim.IsA(UsdGeom.PointBased))
    assert np.array_equal(UsdGeom.PointBased(prim).GetPointsAttr().Get(4), cached[3])
    if make is strands:
        assert list(UsdGeom.BasisCurves(prim).GetCurveVertexCountsAttr().Get()) == [9] * 12
        assert np.array(UsdGeom.BasisCurves(prim).GetWidthsAttr().Get()) == pytest.approx(0.003)
    else:
        corners = np.concatenate(cmds.faces("thing"))
        assert np.array_equal(UsdGeom.Mesh(prim).GetFaceVertexIndicesAttr().Get(), corners)
