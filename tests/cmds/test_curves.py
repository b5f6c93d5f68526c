import numpy as np
import pytest

from dgsim import DgsimError, cmds
from dgsim.geometry.tubes import tubes

LINE, TRIANGLE = [[0, 0, 0], [1, 0, 0]], [[0, 1, 0], [1, 1, 0], [0, 2, 0]]

pytestmark = pytest.mark.usefixtures("scene")


def mesh_of(name):
    return cmds.getAttr(f"{name}.worldMesh")


@pytest.mark.parametrize("radius", [[1, 2], [1, 1, 2, 2, 2], [[1, 1], [2, 2, 2]]])
def test_curves_take_values_for_each_curve_or_point(radius):
    name = cmds.createCurves([LINE, TRIANGLE], [False, True], radius=radius)
    assert mesh_of(name).topology.segments.tolist() == [[0, 1], [2, 3], [3, 4], [4, 2]]
    assert mesh_of(name).topology.attributes["radius"].tolist() == [1, 1, 2, 2, 2]
    cmds.select(f"{name}.cv[1:2]")
    assert cmds.ls(selection=True) == [f"{name}.vtx[1:2]"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cmds.createCurves([]), "empty"),
        (lambda: cmds.createCurves(LINE), "even for one curve"),
        (lambda: cmds.createCurves([LINE, []]), "curve 1 has 0 points"),
        (lambda: cmds.createCurves([LINE], True), "curve 0 has 2 points"),
        (lambda: cmds.createCurves([LINE], [True, False]), "each of 1 curves"),
        (lambda: cmds.createCurves([[[0, 0, 0], [np.nan, 0, 0]]]), "point 1 holds nan"),
        (lambda: cmds.createCurves([LINE], radius=[1, 2, 3]), "3 values"),
        (lambda: cmds.createCurves([LINE], width=-1), "0 or more"),
        (lambda: cmds.createRope(segments=2, cyclic=True), "whole number, 3 to"),
        (lambda: cmds.createRope(0), "above 0"),
        (lambda: cmds.growHair(), "select one mesh"),
        (lambda: cmds.growHair(cmds.createRope()), "no surface"),
        (lambda: cmds.growHair(f"{cmds.polyCube()[0]}.vtx[0]", count=5), "corners of some faces"),
    ],
)
def test_plain_errors(call, message):
    with pytest.raises(DgsimError, match=message):
        call()


@pytest.mark.parametrize("cyclic", [False, True])
def test_a_rope_is_a_metre_long_in_centimetres_too(cyclic):
    cmds.currentUnit(linear="cm")
    rope = mesh_of(cmds.createRope(segments=7, cyclic=cyclic))
    lengths = np.linalg.norm(np.subtract(*rope.points[rope.topology.segments.T]), axis=1)
    assert lengths == pytest.approx([100 / 7] * 7)


def test_hair_stands_evenly_on_a_sphere_and_moves_with_it():
    head = cmds.polySphere(radius=1, subdivisionsX=40, subdivisionsY=40)[0]
    cmds.xform(head, translation=(0, 5, 0), scale=(2, 2, 2))
    hair = cmds.growHair(head, length=0.5, segments=2, count=800)
    cmds.xform(head, translation=(0, 0, 0))
    points = cmds.points(hair).reshape(800, 3, 3)
    assert np.abs(np.linalg.norm(points, axis=2) - [2, 2.25, 2.5]).max() < 0.02
    assert np.histogram(points[:, 0, 1], 4, (-2, 2))[0] == pytest.approx([200] * 4, abs=8)  # by Archimedes


def test_imported_widths_come_back_out_of_strands(tmp_path):
    widths = np.float32([0.004, 0.002, 0.003, 0.002, 0.001])
    cmds.exportGeometry(cmds.createCurves([LINE, TRIANGLE], width=widths), tmp_path / "a.usda", 1, 1)
    cmds.exportGeometry(cmds.nStrands(cmds.importGeometry(tmp_path / "a.usda")), tmp_path / "b.obj", 1, 1)
    assert mesh_of(*cmds.importGeometry(tmp_path / "b.obj")).topology.attributes["width"] == pytest.approx(
        widths
    )


@pytest.mark.parametrize("cyclic", [False, True])
def test_a_tube_round_a_knot_holds_its_length_times_its_section(cyclic):
    t = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    path = np.c_[np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)]
    knot = mesh_of(cmds.createCurves([path], cyclic))
    tube = tubes(knot, np.full(200, 0.1), sides=24)
    volume = np.linalg.det(tube.points[tube.topology.indices].reshape(-1, 3, 3)).sum() / 6
    length = np.linalg.norm(np.subtract(*knot.points[knot.topology.segments.T]), axis=1).sum()
    assert volume == pytest.approx(np.pi * 0.01 * (length + (not cyclic) * 0.4 / 3), rel=0.02)
    assert sorted(tube.topology.sides.tolist()) == sorted(tube.topology.sides[:, ::-1].tolist())
