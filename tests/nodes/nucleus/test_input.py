"""Awkward input simulates, and wrong input gets one plain message."""

import re
import warnings

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, flag, grid, key, set_all, sheet, table

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.base.errors import SimulationError


def test_one_triangle_and_a_loose_point():
    points = np.array([[0, 0, 0], [5, 5, 5], [0.2, 0, 0], [0, 0, 0.2]])
    cmds.pin(cmds.nCloth(cmds.createMesh(points, [[0, 2, 3]], name="sheet")), [0])
    moved = at(6)
    assert np.isfinite(moved).all()
    assert moved[1, [0, 2]] == pytest.approx([5, 5])
    assert np.linalg.norm(moved[[0, 2, 3]], axis=1) == pytest.approx([0, 0.2, 0.2], abs=0.01)
    assert cmds.faces("sheet") == [[0, 2, 3]]


def test_the_output_keeps_the_uvs_and_attributes_of_the_input():
    points, quads = grid()
    cmds.nCloth(cmds.createMesh(points, quads, points[:, [0, 2]], "sheet", {"tag": points[:, 0]}))
    at(3)
    topology = cmds.getAttr("outputCloth1.outMesh").topology
    assert topology.uvs == pytest.approx(points[:, [0, 2]])
    assert topology.attributes["tag"] == pytest.approx(points[:, 0])


def test_centimetres_move_as_metres_do():
    def drape(unit, scale):
        cmds.file(new=True, force=True)
        cmds.currentUnit(linear=unit)
        cmds.fabric(flag(size=0.5 * scale), "cotton")
        table(height=-0.3 * scale, size=2 * scale)
        set_all("nucleus1", usePlane=True, planeOriginY=-0.35 * scale)
        return at(10) / scale

    assert drape("cm", 100) == pytest.approx(drape("m", 1), abs=5e-3)  # folds amplify rounding


@pytest.mark.parametrize(("size", "space_scale", "shown"), [(150, 1, "150 m"), (0.5, 0.01, "0.005 m")])
def test_an_absurd_size_draws_one_warning_with_the_remedy(size, space_scale, shown):
    cloth = sheet(size=size)
    cmds.setAttr("nucleus1.spaceScale", space_scale)
    with pytest.warns(DgsimWarning, match=f"nClothShape1 is {shown} across.*set spaceScale") as warned:
        at(1)
        cmds.setAttr(f"{cloth}.friction", 0.5)
        at(0)
    assert len(warned) == 1


def test_crossings_at_the_start_draw_one_warning_with_their_count():
    cloth = sheet()
    table(height=0)
    set_all("table", rotateX=90, translateZ=0.01, translateX=0.33)
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always", DgsimWarning)
        at(2), at(3)
        cmds.setAttr(f"{cloth}.friction", 0.5)
        at(2)
    count = cmds.getAttr("nucleus1.crossings", time=1)
    assert count >= 6
    (message,) = (str(item.message) for item in warned if item.category is DgsimWarning)
    assert re.match(f"nucleus1: {count} edges pass through a face at the start frame", message)


def test_a_blow_up_names_the_frame_and_the_body_and_keeps_the_good_frames(steps):
    cmds.rename(flag(), "flagShape")
    key("sheet.translateX", {1: 0, 5: 0, 6: 1e9})
    good = at(4)
    with pytest.raises(SimulationError, match=r"^Frame 6: .*flagShape"):
        at(9)
    steps.clear()
    assert np.array_equal(at(4), good)
    assert np.isfinite(at(5)).all()
    assert not steps
    key("sheet.translateX", {6: 0})
    assert np.isfinite(at(9)).all()
    assert len(steps) == 4


def test_a_topology_that_changes_in_time_is_refused_at_that_frame():
    transform, history = cmds.polyPlane(subdivisionsX=3, subdivisionsY=3)
    cmds.nCloth(transform)
    key(f"{history}.subdivisionsWidth", {1: 3, 4: 5}, tangent="step")
    with pytest.raises(DgsimError, match=r"nClothShape1\.inputMesh has other points or faces at frame 4"):
        at(6, transform)
    assert len(at(3, transform)) == 16


def test_a_pin_outside_the_mesh_is_named():
    flag()
    cmds.setAttr("pin1.vertices", [0, 36])
    with pytest.raises(DgsimError, match=r"pin1\.vertices holds 36.*0 to 35"):
        at(2)


def test_a_ground_needs_a_normal():
    sheet()
    set_all("nucleus1", usePlane=True, planeNormal=(0, 0, 0))
    with pytest.raises(DgsimError, match=r"nucleus1\.planeNormal has no length"):
        at(2)


@pytest.mark.parametrize(
    "plug", ["nucleus1.spaceScale", "nucleus1.subSteps", "nClothShape1.thickness", "pin1.strength"]
)
def test_a_value_out_of_range_is_refused(plug):
    flag()
    with pytest.raises(DgsimError, match=f"{plug} cannot be -1"):
        cmds.setAttr(plug, -1)


def test_wrong_wiring_is_refused():
    sheet(), table(), cmds.createNode("pin")
    with pytest.raises(DgsimError, match="cannot drive"):
        cmds.connectAttr("pin1.outPin", "nClothShape1.fabric")
    with pytest.raises(DgsimError, match="connect it instead"):
        cmds.setAttr("nClothShape1.fabric", 3)
    cmds.connectAttr("nRigidShape1.currentState", "nucleus1.inputActive[1]")
    with pytest.raises(DgsimError, match=r"inputActive\[1\] has the wrong source"):
        at(2)


def test_a_saved_scene_gives_the_same_points(tmp_path):
    cmds.fabric(flag(), "silk")
    table()
    key("table.translateY", {1: 0, 8: 0.05})
    expected = at(8)
    cmds.file(rename=str(tmp_path / "flag.dgs"))
    cmds.file(save=True)
    cmds.file(new=True, force=True)
    cmds.file(str(tmp_path / "flag.dgs"), open=True)
    assert at(8).tobytes() == expected.tobytes()
