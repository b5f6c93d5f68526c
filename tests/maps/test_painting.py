import numpy as np
import pytest

from dgsim import DgsimError, cmds
from dgsim.cmds.painting import packed


@pytest.fixture
def flag(scene):
    flag = cmds.polyPlane(name="flag", subdivisionsX=8, subdivisionsY=4)[0]
    cmds.nCloth(flag)
    return flag


def test_each_operation_blends_by_its_opacity_and_keeps_the_limits(flag):
    cmds.paintMap(flag, "mass", "replace", 3, vertices=[0, 1], opacity=[1, 0.5])
    cmds.paintMap(flag, "mass", "add", -1.5, vertices="flag.vtx[1:2]")
    cmds.paintMap(flag, "mass", "scale", 2)
    assert cmds.getAttr("nClothShape1.massPerVertex")[:4] == [6, 1, 0, 2]
    cmds.paintMap(flag, "pinStrength", "add", 7, vertices=[3])
    assert np.array_equal(cmds.getMap(flag, "pinStrength"), np.arange(45) == 3)


def test_smoothing_spreads_a_peak_evenly_and_across_a_split_seam(scene):
    quad = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    mesh = cmds.createMesh(np.vstack([quad, quad - [1, 0, 0]]), [[0, 1, 2, 3], [4, 5, 6, 7]])
    cmds.setVertexGroup(mesh, "peak", [0, 3, 5, 6])
    cmds.paintMap(mesh, "group[peak]", "smooth")
    weights = cmds.getVertexGroup(mesh, "peak")
    assert 0 < weights[1] == weights[4] < weights[0] == weights[5] < 1
    cmds.setVertexGroup(mesh, "side", [1, 2])
    cmds.paintMap(mesh, "group[side]", "smooth")
    assert cmds.getVertexGroup(mesh, "side")[4] > 0


@pytest.mark.parametrize("shift", [0, 3])
def test_mirroring_copies_one_side_in_object_space(scene, flag, shift):
    points = cmds.points(flag)
    mesh = cmds.createMesh(points + np.array([shift, 0, 0]), cmds.faces(flag))
    cmds.xform(mesh, rotation=(0, 30, 0), translation=(1, 0, 0))
    cmds.setMap(cmds.nCloth(mesh), "bend", 2 + points[:, 0] + points[:, 2])
    cmds.mirrorMap(mesh, "bend", "-x")
    assert np.allclose(cmds.getMap(mesh, "bend"), 2 - abs(points[:, 0]) + points[:, 2])


def test_paint_goes_over_a_texture_which_stays_connected(flag):
    cmds.setMap(flag, "friction", texture=cmds.createNode("ramp"))
    before = cmds.getMap(flag, "friction")
    cmds.paintMap(flag, "friction", value=5, vertices=[0])
    assert np.array_equal(cmds.getMap(flag, "friction"), [5, *before[1:]])
    cmds.setAttr("nClothShape1.frictionMapType", "Texture")
    assert np.array_equal(cmds.getMap(flag, "friction"), before)


def test_a_constraint_component_is_painted_too(flag):
    cmds.constrain("transform", "flag.vtx[0:3]")
    component = cmds.ls(type="nComponent")[0]
    cmds.paintMap(component, "strength", value=0.25, vertices=[1])
    cmds.paintMap(component, "strength", "add", 1, vertices=[1, 2])
    assert cmds.getAttr(f"{component}.strengthPerVertex")[:4] == [1, 1.25, 2, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cmds.paintMap("flag", "mass", "blur"), "no operation"),
        (lambda: cmds.paintMap("flag", "mass", opacity=2), "from 0 to 1"),
        (lambda: cmds.paintMap("flag", "mass", opacity="half"), "no stroke"),
        (lambda: cmds.paintMap("flag", "mass", opacity=packed(np.ones(46))), "45 vertices"),
        (lambda: cmds.paintMap("flag", "mass", value=1e300), "smaller values"),
        (lambda: cmds.paintMap("flag", "group[hem]"), "no vertex group"),
        (lambda: cmds.mirrorMap("flag", "mass", "x"), "no side"),
    ],
)
def test_a_bad_call_changes_nothing(flag, call, message):
    with pytest.raises(DgsimError, match=message):
        call()
    assert cmds.listMaps(flag) == []
