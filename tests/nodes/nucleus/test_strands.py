import runpy
from pathlib import Path

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import key, set_all

from dgsim import DgsimError, cmds
from dgsim.geometry.curve_groups import segment_lengths

pytestmark = pytest.mark.usefixtures("scene")
G = 9.8


def line(start=(0, 1, 0), reach=(0.3, 0, 0), count=13):
    return np.linspace(start, np.add(start, reach), count)


def row(count=20, **options):
    return np.array([line((0, 1, 0.01 * k), **options) for k in range(count)])


def strands(curves, preset="Rope", **values):
    body = cmds.nStrands(cmds.createCurves(curves, name="strands"), preset)
    set_all(body, **values)
    return body


def shown(frame):
    return cmds.getAttr("outputCurves1.worldMesh", time=frame)


def at(frame):
    return shown(frame).points.astype(np.float64)


def widths(frame=1):
    return shown(frame).topology.attributes["width"]


def test_the_radius_its_map_and_the_curves_multiply_into_the_width_and_the_gap_to_the_ground():
    body = cmds.nStrands(cmds.createCurves(row(2) - (0, 0.95, 0), radius=[1, 2]))
    set_all(body, radius=0.004)
    cmds.setMap(body, "radius", [1.5] * 26)
    cmds.setAttr("nucleus1.usePlane", True)
    assert widths() == pytest.approx(np.repeat([0.012, 0.024], 13))
    assert at(10)[:, 1] == pytest.approx(widths(10) / 2, rel=0.03)


def test_a_keyed_radius_shows_and_given_widths_come_back_even_where_they_are_nothing():
    given = np.linspace(0.003, 0, 13, dtype=np.float32)
    body = cmds.nStrands(cmds.createCurves([line()], width=given), "Hair")
    assert np.array_equal(widths(3), given)
    key(f"{body}.radius", {1: 0.0015, 3: 0.003})
    assert widths(3) == pytest.approx(2 * given)


def test_a_hanging_strand_stretches_as_its_real_units_say(measured):
    strands([line(reach=(0, -0.5, 0))], pinPoints="Roots", density=900, radius=0.01, stretchStiffness=70)
    set_all("nStrandsShape1", damping=0.05)
    expected = 900 * np.pi * 0.01**2 * G * 0.5**2 / (2 * 70)
    assert measured((0.5 - at(12)[-1, 1]) / expected) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("resolution", ["full", "50%", "25%"])
def test_a_cable_sags_as_a_beam_at_each_resolution(resolution, measured):
    strands([line(count=25)], "Cable", pinPoints="Roots", segmentResolution=resolution, damping=0.1)
    set_all("nStrandsShape1", bendingStiffness=0.1)
    expected = 2500 * np.pi * 0.004**2 * G * 0.3**4 / (8 * 0.1)
    assert measured((1 - at(14)[-1, 1]) / expected) == pytest.approx(1, abs=0.05)


def test_presets_stand_out_as_their_names_say():
    reaches = []
    for preset in ("String", "Hair", "Rope", "Cable"):
        cmds.file(new=True, force=True)
        body = strands([line()], preset)
        assert cmds.getAttr(f"{body}.pinPoints") == (preset == "Hair")
        assert not cmds.getAttr(f"{body}.selfCollide")
        set_all(body, pinPoints="Roots", clampEnds=True, conserve=0.5)
        reaches.append(at(24)[:, 0].max())
    assert reaches == sorted(reaches) and reaches[0] < 0.06 and reaches[-1] > 0.28


def test_a_preset_is_one_undo_step_is_the_same_when_applied_later_and_works_in_centimetres():
    strands(row(2), "Hair")
    in_metres = at(5)
    cmds.file(new=True, force=True)
    cmds.currentUnit(linear="cm")
    curves, before = cmds.createCurves(100 * row(2)), cmds.ls()
    with pytest.raises(DgsimError, match="Did you mean 'Hair'"):
        cmds.nStrands(curves, preset="Hiar")
    cmds.nStrands(curves, preset="Cable")
    cmds.undo()
    assert cmds.ls() == before
    cmds.applyPreset(cmds.nStrands(curves, preset="Cable"), "hair")
    assert at(5) / 100 == pytest.approx(in_metres, abs=2e-4)
    assert cmds.listPresets("nStrands")[:4] == ["Hair", "Rope", "Cable", "String"]


@pytest.mark.parametrize(
    ("choice", "held"),
    [("None", []), ("Roots", [0, 13]), ("Tips", [12]), ("Both Ends", [0, 12, 13]), ("Attribute", [4, 15])],
)
def test_pin_points_hold_just_what_they_name(choice, held):
    ring = [(0, 1, 1), (0.1, 1, 1), (0.1, 1, 1.1), (0, 1, 1.1)]
    marks = np.isin(np.arange(17), [4, 15])
    body = cmds.nStrands(cmds.createCurves([line(), ring], [False, True], attributes={"clip": marks}))
    set_all(body, pinPoints=choice, pinAttribute="clip")
    assert np.flatnonzero(np.abs(at(3) - at(1)).max(1) < 1e-6).tolist() == held


def test_maps_run_from_root_to_tip_by_length_or_come_from_an_attribute():
    curve = line(count=4)[:3] * ((1, 1, 1), (0.5, 1, 1), (1, 1, 1))
    body = cmds.nStrands(cmds.createCurves([curve], attributes={"wet": [True, False, True]}))
    for name in ("radius", "density", "stretch", "bendingStiffness", "twist", "damping", "adhesion"):
        cmds.setMap(body, name, vertexGroup="rootToTip", black=0.5, white=0.1)
        assert cmds.getMap(body, name) == pytest.approx([0.5, 0.4, 0.1])
    cmds.setMap(body, "friction", pointAttribute="wet", black=0.2, white=0.9)
    assert cmds.getMap(body, "friction") == pytest.approx([0.9, 0.2, 0.9])


def scalp():
    """An upright wall behind the roots of `row`."""
    return cmds.createMesh(
        [(-0.01, 0.5, -0.5), (-0.01, 1.5, -0.5), (-0.01, 1.5, 0.7), (-0.01, 0.5, 0.7)],
        [range(4)],
        name="scalp",
    )


def grown(**values):
    body = strands(row(), "Hair", **values)
    return body, cmds.constrain("attach", "strands.group[roots]", scalp())


@pytest.mark.parametrize("values", [{}, {"guideDensity": "10%", "segmentResolution": "50%"}])
def test_a_turning_scalp_carries_roots_and_their_direction_just_as_pins_on_parented_curves_do(values):
    grown(**values)
    key("scalp.rotateY", {1: 0, 6: 120})
    attached = at(8)
    turn = np.reshape(cmds.getAttr("scalp.worldMatrix", time=8), (4, 4))[:3, :3]
    assert attached[::13] == pytest.approx(row()[:, 0] @ turn, abs=1e-6)
    cmds.delete("attach1")
    key("strands.rotateY", {1: 0, 6: 120})
    assert at(8) == pytest.approx(attached, abs=2e-3)


def test_a_deforming_scalp_turns_what_grows_from_it(tmp_path):
    wall = scalp()
    body = cmds.nStrands(cmds.createCurves(row(2), name="strands"), "Cable", attachTo=wall)
    set_all(body, ignoreSolverGravity=True, damping=0.1, bendingStiffness=1)
    rest = cmds.points(wall)
    cmds.animatePoints(wall, [rest, rest + (rest[:, 1:2] - 1) * (1, 0, 0)])
    heading = at(12)[12] - at(12)[0]
    assert heading / 0.3 == pytest.approx((0.5**0.5, -(0.5**0.5), 0), abs=0.01)
    expected = at(12)
    cmds.file(rename=str(tmp_path / "hair.dgs"))
    cmds.file(cmds.file(save=True), open=True, force=True)
    assert np.array_equal(at(12), expected)


def test_without_its_offset_a_root_starts_on_the_surface():
    _, attach = grown()
    set_all(attach, keepOffset=False)
    assert at(1) == pytest.approx(row().reshape(-1, 3) - (0.01, 0, 0), abs=1e-6)


def test_an_attachment_takes_roots_from_their_pins_and_lets_them_slide_yield_or_go():
    def drop(**values):
        cmds.file(new=True, force=True)
        set_all(grown()[1], **values)
        assert at(5)[::13, 0] == pytest.approx(0, abs=0.01)
        return 1 - at(5)[::13, 1].mean()

    assert drop(mode="Slide") > 1.5 * drop(mode="Slide", slideFriction=0.9) > 0.01
    assert 1e-4 < drop(strength=0.05) < 0.05
    assert drop() == 0
    cmds.setKeyframe("attach1.active", time=1, value=1)
    cmds.setKeyframe("attach1.active", time=4, value=0)
    assert at(3)[0, 1] == pytest.approx(1, abs=1e-3) and at(9)[0, 1] < 0.9


def test_tips_that_are_pinned_stay_while_attached_roots_leave():
    grown(pinPoints="Both Ends", guideDensity="25%")
    key("scalp.translateX", {1: 0, 4: 0.1})
    assert at(5).reshape(20, 13, 3)[:, [0, -1], 0] == pytest.approx(np.tile([0.1, 0.3], (20, 1)), abs=1e-6)


def test_strands_follow_a_target_that_is_made_cloth_afterwards():
    grown()
    assert at(4)[0, 1] == 1
    cmds.nCloth("scalp")
    assert at(4)[0, 1] < 0.97


@pytest.mark.parametrize("mover", ["strands", "scalp"])
def test_twenty_strands_keep_their_shape_and_swing_when_their_roots_jump_100_metres(mover, measured):
    body = grown()[0] if mover == "scalp" else strands(row(), "Hair")
    staying = at(9)
    cmds.setKeyframe(f"{mover}.translateX", time=4, value=0, outTangentType="step")
    cmds.setKeyframe(f"{mover}.translateX", time=5, value=100)
    set_all(body, teleportDistance=1)
    assert measured(np.abs(at(9) - (100, 0, 0) - staying).max()) < 0.002


def test_a_repeated_point_does_no_harm_and_is_reported_like_a_radius_in_the_wrong_unit():
    body = strands([line()[[0, 0, *range(1, 13), 12]]], "Hair")
    assert segment_lengths(shown(5)).sum() == pytest.approx(0.3, rel=0.01)
    (found,) = cmds.checkScene()["findings"]
    assert "2 segments with no length" in found["fault"] and found["vertices"] == {"strands": [1, 14]}
    set_all(body, radius=0.5)
    assert "radius of 0.5" in cmds.checkScene()["findings"][0]["fault"]


def test_bad_input_is_named_with_its_remedy():
    with pytest.raises(DgsimError, match="has no curves; give curves"):
        cmds.nStrands(scalp())
    body = strands(row(2), pinPoints="Attribute")
    with pytest.raises(DgsimError, match=r"nStrandsShape1\.pinAttribute is empty; name"):
        at(2)
    set_all(body, pinAttribute="root")
    with pytest.raises(DgsimError, match=r"nStrandsShape1\.pinAttribute: .*Did you mean 'roots'"):
        at(2)
    cmds.nStrands(cmds.createCurves(row(2), radius=0))
    with pytest.raises(DgsimError, match=r"nStrandsShape2\.radius is 0 at every point"):
        cmds.getAttr("nStrandsShape2.outputMesh")


def test_a_real_groom_sags_and_keeps_its_roots_lengths_and_widths(shared_data):
    (curves,) = cmds.importGeometry(shared_data / "hair" / "mohawk_blender.usdc")
    rest = cmds.getAttr(f"{cmds.listRelatives(curves, shapes=True)[0]}.worldMesh")
    cmds.nStrands(curves, preset="Hair")
    roots = rest.topology.curve_starts
    assert np.array_equal(at(4)[roots], rest.points[roots])
    assert 0.002 < (rest.points - at(4))[:, 1].mean() < 0.05
    now, before = (np.add.reduceat(segment_lengths(mesh), roots) for mesh in (shown(4), rest))
    assert now == pytest.approx(before, rel=0.01)
    assert np.array_equal(widths(4), rest.topology.attributes["width"])


def test_the_example_checks_itself(monkeypatch):
    monkeypatch.setattr("sys.argv", ["hair.py"])
    found = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "hair.py"))
    assert found["strands"](30).shape == (1200, 16, 3)


def test_a_reduced_groom_goes_on_from_an_initial_state():
    body = strands(row(), "Hair", guideDensity="25%", segmentResolution="50%", conserve=0.5)
    settled = at(16)
    cmds.currentTime(16)
    cmds.setInitialState(body)
    assert at(1) == pytest.approx(settled, abs=1e-6)
    assert at(2) == pytest.approx(settled, abs=0.02)
