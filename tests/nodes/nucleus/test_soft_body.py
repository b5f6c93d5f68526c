"""nSoftBody, from the commands."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, key, set_all

from dgsim import DgsimError, cmds
from dgsim.cmds import examples
from dgsim.geometry.enclosure import enclose

pytestmark = pytest.mark.usefixtures("scene")


def block(size=(0.04, 0.2, 0.04), cells=10, **values):
    cmds.polyCube(width=size[0], height=size[1], depth=size[2], name="sheet")
    body = cmds.nSoftBody("sheet", volumeResolution=cells)
    set_all(body, **{"selfCollide": False} | values)
    return body


def volume(frame, shape="outputSoftBody1"):
    return abs(enclose(cmds.getAttr(f"{shape}.worldMesh", time=frame)).volumes.sum())


def hung_extension(body, frames):
    rest = at(1)
    cmds.pin(body, rest[:, 1] > 0)
    return np.mean([(rest - at(frame))[rest[:, 1] < 0, 1] for frame in frames])


def test_a_hung_bar_lengthens_as_youngs_modulus_says_in_centimetres():
    cmds.currentUnit(linear="cm")
    body = block((4, 20, 4), youngsModulus=1e5, poissonRatio=0, damping=0.01)
    set_all("nucleus1", gravity=9.81)
    assert hung_extension(body, range(14, 18)) / 100 == pytest.approx(1000 * 9.81 * 0.2**2 / 2e5, rel=0.03)


def test_a_round_body_sags_alike_at_two_resolutions():
    cmds.polyCylinder(radius=0.05, height=0.2, name="sheet")
    body = cmds.nSoftBody("sheet", volumeResolution=5)
    set_all(body, selfCollide=False, damping=0.02)
    coarse = hung_extension(body, range(7, 11))
    set_all(body, volumeResolution=10)
    assert hung_extension(body, range(7, 11)) == pytest.approx(coarse, rel=0.1)


@pytest.mark.parametrize("cells", [10, 20])
def test_a_beam_bends_as_timoshenko_says_at_two_resolutions(cells, measured):
    body = block(cells=cells, youngsModulus=1e5, poissonRatio=0.3, damping=0.15)
    set_all("nucleus1", gravity=0.5, gravityDirectionX=1, gravityDirectionY=0)
    rest = at(1)
    cmds.pin(body, rest[:, 1] > 0)
    expected = 1000 * 0.5 / 1e5 * (1.5 * 0.2**4 / 0.04**2 + 1.2 * 1.3 * 0.2**2)
    assert measured((at(31) - rest)[rest[:, 1] < 0, 0].mean() / expected) == pytest.approx(1, abs=0.04)


def _by_group(body, top):
    cmds.setVertexGroup("sheet", "top", weights=top * 1.0)
    cmds.setAttr(f"{body}.pinGroup", "top", type="string")


@pytest.mark.parametrize(
    "hold",
    [
        cmds.pin,
        _by_group,
        lambda body, top: set_all(body, pinStrengthMapType="Per-vertex", pinStrengthPerVertex=top * 1.0),
    ],
)
def test_a_pinned_face_of_eight_vertices_is_held_all_over(hold):
    """Held by its corners alone, it would sag several times as far."""
    body = block((0.2, 0.2, 0.2), 4, youngsModulus=1e5, poissonRatio=0, damping=0.01)
    rest = at(1)
    hold(body, rest[:, 1] > 0)
    key("sheet.translateX", {1: 0, 2: 0.01})
    sags = (rest - at(12))[:, 1]
    assert np.abs(sags[rest[:, 1] > 0]).max() < 1e-7
    assert sags[rest[:, 1] < 0].mean() == pytest.approx(1.96e-3, rel=0.1)


def test_flesh_on_bent_bones_follows_keeps_its_volume_and_still_collides():
    examples.load("flesh")
    set_all("nSoftBodyShape1", selfCollide=False)
    rest = cmds.points("arm")
    hand = rest[:, 0] > 0.29
    tips = np.array([at(frame, "arm")[hand].mean(0) for frame in range(8, 15)])
    assert np.abs(tips - (0, 0.31, 0)).max() < 0.04 and np.ptp(tips[:, 0]) > 0.01
    assert volume(14) == pytest.approx(volume(1), rel=0.05)
    set_all("nucleus1", usePlane=True, planeOrigin=(0, -0.085, 0))
    key("bones.translateY", {1: 0, 4: -0.02})
    assert at(6, "arm")[:, 1].min() == pytest.approx(-0.083, abs=0.004)


def test_an_inner_mesh_carries_and_turns_the_flesh_and_is_saved(tmp_path):
    block((0.2, 0.2, 0.2), 4, damping=0.02)
    cmds.polyCube(width=0.11, height=0.11, depth=0.11, name="core")
    key("core.rotateY", {1: 0, 5: 90})
    key("core.translateX", {1: 0, 5: 0.1})
    cmds.select("sheet", "core")
    cmds.addSkeleton()
    rest, end = at(1), at(12)
    assert end == pytest.approx(rest[:, ::-1] * (1, 1, -1) + (0.1, 0, 0), abs=0.003)
    cmds.file(rename=str(tmp_path / "flesh.dgs"))
    cmds.file(save=True)
    cmds.file(str(tmp_path / "flesh.dgs"), open=True, force=True)
    assert np.array_equal(at(12), end)


def test_a_skeleton_outside_the_body_or_on_cloth_is_refused():
    body = block(cells=2)
    far = cmds.createCurves([[(1, 0, 0), (2, 0, 0)]])
    with pytest.raises(DgsimError, match=r"nSoftBodyShape1.skeleton holds no flesh.*move it inside"):
        cmds.addSkeleton(body, far)
    assert not cmds.listConnections(f"{body}.skeleton")
    with pytest.raises(DgsimError, match="is not a soft body"):
        cmds.addSkeleton(cmds.nCloth(cmds.polyPlane()[0]), far)


def test_the_command_refuses_at_once_and_leaves_nothing():
    plane, before = cmds.polyPlane()[0], cmds.ls()
    with pytest.raises(DgsimError, match=r"nSoftBodyShape1.inputMesh cannot be a soft body: it is flat"):
        cmds.nSoftBody(plane)
    assert cmds.ls() == before


def test_check_names_the_place_once():
    body = block(cells=2)
    opened = cmds.createMesh(cmds.points("sheet"), cmds.faces("sheet")[2:], name="opened")
    cmds.connectAttr(f"{opened}Shape.worldMesh", f"{body}.inputMesh", force=True)
    (finding,) = cmds.checkScene()["findings"]
    assert (finding["check"], finding["level"], finding["node"]) == ("volume", "error", body)
    assert finding["remedy"] == "Fill the hole there." and [*finding["vertices"].values()] == [[0]]


def test_the_real_solid_stands_on_the_ground(shared_data):
    (cow,) = cmds.importGeometry(str(shared_data / "solids" / "spot.obj"))
    cmds.xform(cow, scale=(0.2, 0.2, 0.2))
    floor = float(cmds.points(cow)[:, 1].min()) - 0.01
    body = cmds.nSoftBody(cow)
    set_all("nucleus1", usePlane=True, planeOrigin=(0, floor, 0))
    assert cmds.getAttr("nucleus1.crossings", time=1) == 0
    assert at(10, cow)[:, 1].min() == pytest.approx(floor + cmds.getAttr(f"{body}.thickness"), abs=0.004)
    assert volume(10) == pytest.approx(volume(1), rel=0.05)
