"""What Maya's constraints do, against closed forms."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, grid, key, set_all, sheet, table

from dgsim import cmds
from dgsim.cmds.resolve import find_node

G = 9.8
PER_STRENGTH = 2000  # 1/s^2, where at least 0.1 kg is linked
SHAPE, HANDLE = "dynamicConstraintShape1", "dynamicConstraint1"


def plate(name="sheet", side=3, size=1.0, height=0.0, **values):
    """A level square metre of 0.2 kg that meets nothing, not even air."""
    body = sheet(name, side=side, size=size, height=height)
    set_all(body, **{"collide": False, "selfCollide": False, "thickness": 0.005} | values)
    cmds.setAttr("nucleus1.airDensity", 0)
    return body


def ceiling(height=0.5):
    """A mesh like the plate's, above it."""
    set_all(cmds.nRigid(cmds.createMesh(*grid(3, 1.0, height), name="ceiling")), collide=False)
    return "ceiling"


def hung(**values):
    """Each vertex from the one above it, at rest by the tenth frame."""
    plate()
    return cmds.constrain("pointToPoint", "sheet", ceiling(), **{"strength": 0.2, "damp": 1} | values)


def curtain(side, quality="normal"):
    """A square metre that hangs from its first row."""
    points, quads = grid(side, 1.0)
    body = cmds.nCloth(cmds.createMesh(points[:, [0, 2, 1]] * (1, -1, 1), quads, name="sheet"))
    cmds.setAttr(f"{body}.selfCollide", False)
    cmds.setAttr("nucleus1.solverQuality", quality)
    return cmds.points("sheet")


def height(frame, node="sheet"):
    return at(frame, node)[:, 1].mean()


def fall(frames):
    return -G / 2 * (frames / 24) ** 2


@pytest.mark.parametrize(("side", "quality"), [(5, "normal"), (13, "draft"), (13, "high")])
@pytest.mark.parametrize("by", ["vertex", "edge"])
def test_the_default_transform_holds_a_square_metre_to_half_a_millimetre(side, quality, by):
    start, held = curtain(side, quality), [side // 2] if by == "vertex" else list(range(side))
    cmds.constrain("transform", [f"sheet.vtx[{k}]" for k in held])
    sags = [(start - at(frame))[held, 1].mean() for frame in range(2, 14)]
    assert np.abs(sags).max() < 0.002
    if (by, quality) != ("vertex", "draft"):  # there the cloth is still bouncing
        assert np.mean(sags) == pytest.approx(0.2 * G / (20 * 200), rel=0.3)


@pytest.mark.parametrize(("side", "quality"), [(5, "normal"), (13, "draft"), (13, "high")])
def test_weak_glue_bears_the_weight_and_tears_under_a_tug(side, quality):
    start = curtain(side, quality)
    cmds.constrain("transform", f"sheet.vtx[0:{side - 1}]", glueStrength=0.1)
    cmds.constrain("transform", f"sheet.vtx[{side**2 - side}:{side**2 - 1}]")
    key("dynamicConstraint2.translateY", {5: -0.5, 9: -0.6})
    assert np.abs(at(5) - start)[:side].max() < 0.002
    assert (start - at(11))[:side, 1].min() > 0.05


@pytest.mark.parametrize(("side", "quality"), [(3, "normal"), (7, "high")])
def test_a_spring_swings_as_its_strength_says(side, quality):
    plate(side=side)
    cmds.setAttr("nucleus1.solverQuality", quality)
    cmds.constrain("transform", "sheet", strength=0.02)
    rate, frames = 0.02 * PER_STRENGTH, np.arange(24)
    expected = -G / rate * (1 - np.cos(rate**0.5 * frames / 24))
    assert [height(1 + frame) for frame in frames] == pytest.approx(expected, abs=0.03 * 2 * G / rate)


def test_a_transform_carries_turns_and_scales_what_it_holds():
    plate(compressionResistance=0, stretchResistance=0, shearResistance=0)
    start, hand = cmds.points("sheet"), cmds.createNode("transform", name="hand")
    cmds.constrain("transform", "sheet", hand, constraintMethod="Weld")
    for name, first, last in ("translateY", 0, 1), ("rotateY", 0, 90), ("scaleX", 1, 0.9):
        key(f"hand.{name}", {1: first, 6: last})
    x, y, z = start.T
    assert at(6) == pytest.approx(np.stack([z, y + 1, -0.9 * x], 1), abs=1e-4)


@pytest.mark.parametrize("kind", ["transform", "pointToSurface", "pointToPoint"])
def test_switching_on_grabs_the_cloth_where_it_is(kind):
    plate()
    cmds.constrain(kind, "sheet", ceiling(), damp=1)
    key(f"{SHAPE}.enable", {1: 0, 7: 1, 12: 0}, "step")
    assert height(6) == pytest.approx(fall(5), rel=0.03)
    assert height(11) == pytest.approx(height(6), abs=0.001)
    assert height(14) - height(11) == pytest.approx(fall(3), rel=0.05)


def test_broken_links_are_made_again_only_when_the_glue_is_back_at_1(tmp_path):
    plate()
    cmds.constrain("transform", "sheet", damp=1)
    key(f"{SHAPE}.glueStrength", {1: 1, 3: 0, 5: 0.9, 8: 1}, "step")
    assert height(7) == pytest.approx(fall(5), rel=0.03)
    assert height(12) == pytest.approx(height(7), abs=0.001)
    played = at(12)
    cmds.setAttr(f"{SHAPE}.displayConnections", False)
    assert afresh(12).tobytes() == played.tobytes()
    cmds.file(cmds.file(tmp_path / "grab.dgs", save=True), open=True)
    assert at(12).tobytes() == played.tobytes()


def test_glue_that_returns_to_1_with_nothing_broken_changes_nothing():
    hung()
    key(f"{SHAPE}.glueStrength", {1: 1, 3: 0.9, 8: 1}, "step")
    assert height(14) == pytest.approx(-G / 400, rel=0.03)


SAG = -G / (0.2 * PER_STRENGTH)  # 2.45 cm
FALLEN = fall(11)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, SAG),
        ({"constraintMethod": "Weld"}, 0),
        ({"constraintMethod": "Weld", "glueStrength": 0.5}, SAG / 100),
        ({"restLengthScale": 0.8}, SAG + 0.1),
        ({"restLengthMethod": "Constant", "restLength": 0.6}, SAG - 0.1),
        ({"glueStrength": 0.55}, SAG),
        ({"glueStrength": 0.25, "glueStrengthScale": 2.2}, SAG),
        ({"glueStrength": 0}, FALLEN),
        ({"force": 1}, 2 * SAG),
        ({"force": -2}, -SAG),
        ({"connectionMethod": "Within Max Distance", "maxDistance": 0.55}, SAG),
        ({"strength": 0, "motionDrag": 1}, 0),
    ],
    ids=str,
)
def test_where_a_hung_plate_comes_to(values, expected):
    hung(**values)
    assert height(12) == pytest.approx(expected, rel=0.03, abs=1e-4)


def test_glue_breaks_at_five_centimetres_times_its_strength():
    hung(glueStrength=0.45)
    assert height(16) < -0.2


def test_it_is_the_same_in_centimetres_at_another_rate():
    cmds.currentUnit(linear="cm", time="ntscf")
    plate(size=100.0)
    above = cmds.createMesh(*grid(3, 100.0, 30.0))
    cmds.constrain("pointToPoint", "sheet", above, strength=0.2, damp=1, restLengthMethod=1, restLength=40)
    assert height(30) == pytest.approx(100 * SAG - 10, rel=0.01)


def test_a_rubber_band_does_not_push():
    hung(constraintMethod="Rubber Band", restLengthScale=3)
    assert height(6) == pytest.approx(fall(5), rel=0.03)


def test_strength_keyed_up_from_nothing_draws_the_cloth_back():
    hung()
    key(f"{SHAPE}.strength", {1: 0, 5: 0.2}, "step")
    assert height(18) == pytest.approx(SAG, rel=0.03)


def test_motion_drag_gives_a_terminal_speed():
    hung(strength=0, motionDrag=0.5)
    assert (height(12) - height(11)) * 24 == pytest.approx(-G / 24, rel=0.03)


def test_the_ramps_scale_strength_and_density_by_length():
    node = find_node(hung(connectionMethod="Within Max Distance", maxDistance=0.55, dropoffDistance=2))
    node["strengthDropoff"] = [(0, 1, 0), (0.2, 0.5, 0)]
    assert height(18) == pytest.approx(2 * SAG, rel=0.03)
    node["dropoff"] = 0.5
    assert height(18) == pytest.approx(SAG / 0.75, rel=0.03)
    node["connectionDensityRange"] = [(0, 1, 0), (0.8, 0, 0)]
    assert height(12) == pytest.approx(FALLEN, rel=0.03)


def test_both_components_scale_a_links_strength():
    hung(strength=0.8)
    cmds.setAttr("nComponent1.strength", 0.5)
    number = cmds.createNode("transform")
    cmds.setAttr(f"{number}.translateX", 0.5)
    cmds.connectAttr(f"{number}.translateX", "nComponent2.strengthMap")
    assert height(24) == pytest.approx(SAG, rel=0.03)


@pytest.mark.parametrize(("stem", "painted"), [("strength", 0), ("glueStrength", 0.1)])
def test_a_map_lets_go_where_it_is_painted(stem, painted):
    plate()
    cmds.constrain("transform", "sheet", strength=0.1)
    node = find_node("nComponent1")
    node[f"{stem}PerVertex"], node[f"{stem}MapType"] = [1] * 3 + [painted] * 6, "Per-vertex"
    lowest = np.min([at(frame)[:, 1] for frame in range(2, 14)], axis=0)
    assert lowest[6:].max() < -0.6
    assert lowest[:3].min() > -0.6


def test_a_side_with_no_weight_is_not_felt():
    plate(), plate("upper", height=0.5)
    cmds.constrain("pointToPoint", "sheet", "upper", damp=1)
    cmds.constrain("transform", "upper", strength=0.2, damp=1)
    assert height(24, "upper") - 0.5 == pytest.approx(2 * SAG, rel=0.03)
    cmds.setAttr("nComponent1.weight", 0)
    assert height(24, "upper") - 0.5 == pytest.approx(SAG, rel=0.03)


@pytest.mark.parametrize(
    ("relation", "pairs"),
    [
        ("All to First", {(1, 0), (2, 0)}),
        ("Chain", {(1, 0), (2, 1)}),
        ("All to All", {(1, 0), (2, 0), (2, 1)}),
    ],
)
def test_which_components_are_linked(relation, pairs, steps):
    names = [plate(name, height=0.1 * k) for k, name in enumerate(["sheet", "second", "third"])]
    cmds.constrain("pointToPoint", names, componentRelation=relation)
    at(2)
    (ties,) = (effect.ties for effect in steps[0][1].world.effects if hasattr(effect, "ties"))
    assert {(tie.first.body[1], tie.second.body[1]) for tie in ties} == pairs


@pytest.mark.parametrize("method", ["Nearest Pairs", "Component Order"])
def test_two_vertices_of_one_cloth_are_drawn_together(method):
    plate(side=5, compressionResistance=0.1, shearResistance=0.01)
    cmds.setAttr("nucleus1.gravity", 0)
    cmds.constrain("pointToPoint", ["sheet.vtx[0]", "sheet.vtx[4]"], restLengthScale=0.5, cnm=method)
    assert np.linalg.norm(np.subtract(*at(12)[[0, 4]])) == pytest.approx(0.5, abs=0.005)


def test_match_draws_the_cloth_to_the_other_mesh():
    plate()
    points, quads = grid(3, 1.0, 0.3)
    points += (0.2, 0, 0)
    cmds.constrain("match", "sheet", cmds.createMesh(points, quads), damp=1)
    assert at(20) - points == pytest.approx(np.tile([0, -G / 1600, 0], (9, 1)), abs=0.001)


@pytest.mark.parametrize(("own", "shift"), [(0.5, 2 / 200), (1, 2 / 400)])
def test_tangent_strength_resists_motion_across_a_surface(own, shift):
    plate(), table(size=4.0)
    set_all("nucleus1", gravity=2, gravityDirection=(1, 0, 0))
    cmds.constrain("pointToSurface", "sheet", "table", strength=0.2, tangentStrength=0.2, damp=1)
    cmds.setAttr("nComponent1.tangentStrength", own)
    assert at(24)[4] == pytest.approx([shift, 0, 0], abs=0.03 * shift)


@pytest.mark.parametrize(("friction", "travel"), [(0, 0.25), (0.5, 2 / 24 * (0.5 - 1 / 24)), (1, 0)])
def test_sliding_is_slowed_by_friction(friction, travel):
    plate(), table(size=4.0)
    set_all("nucleus1", gravity=2, gravityDirection=(1, 0, 0))
    cmds.constrain("slideOnSurface", "sheet", "table", friction=friction)
    assert at(13)[4] == pytest.approx([travel, 0, 0], rel=0.03, abs=1e-4)


@pytest.mark.parametrize("side", [3, 7])
def test_the_default_slide_is_loose(side):
    plate(side=side), table(height=0.1, size=4.0)
    cmds.constrain("slideOnSurface", "sheet", "table", damp=1)
    assert height(30) == pytest.approx(-G / 40, rel=0.03)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"localCollide": True}, -0.1 + 0.007),
        ({"localCollide": True, "collideWidthScale": 3}, -0.1 + 0.021),
        ({}, -0.1),
        ({"singleSided": False}, fall(8)),
    ],
    ids=str,
)
def test_a_link_keeps_its_point_off_the_surface(values, expected):
    plate(), table(size=4.0)
    cmds.constrain("pointToSurface", "sheet", "table", strength=0, tangentStrength=0, **values)
    assert height(9) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("scale", "share"), [(1, 0.75), (2, 0.875), (0.2, 0)])
def test_a_force_field_pushes_out_and_fades_to_its_rim(scale, share):
    plate(size=0.06)
    cmds.setAttr("nucleus1.gravity", 0)
    cmds.constrain("force", "sheet")
    set_all(HANDLE, translateY=-0.25, scale=(scale,) * 3)
    assert height(3) == pytest.approx(-share * fall(2), rel=0.04, abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("collisionExclusion", "sheet", "table"), -0.195),
        (("disableCollision", "table"), -0.195),
        (("disableCollision", "sheet"), fall(8)),
    ],
    ids=str,
)
def test_contact_is_excluded(arguments, expected):
    plate(collide=True), table()
    set_all("nucleus1", usePlane=True, planeOrigin=(0, -0.2, 0))
    assert height(9) == pytest.approx(-0.093, abs=0.001)
    cmds.constrain(*arguments)
    assert height(9) == pytest.approx(expected, rel=0.02)


def halves(gap=0.0):
    """One mesh of two panels, whose first is clamped."""
    points, quads = grid(5, 0.2)
    both = np.concatenate([points, points + np.array([0.2 + gap, 0, 0])]), np.concatenate([quads, quads + 25])
    body = cmds.nCloth(cmds.createMesh(*both, name="sheet"))
    set_all(body, bendResistance=100, damp=1)
    cmds.pin(body, range(25))


def opening(frame):
    points = at(frame)
    return np.linalg.norm(points[4:25:5] - points[25::5], axis=1)


@pytest.mark.parametrize("gap", [0, 0.02])
def test_welded_borders_keep_their_distance_until_the_glue_goes(gap):
    halves(gap)
    cmds.constrain("weldBorders", "sheet", maxDistance=0.03)
    key(f"{SHAPE}.glueStrength", {1: 1, 9: 0}, "step")
    assert opening(8) == pytest.approx(gap, abs=5e-4)
    assert at(8)[-1, 1] < -0.1
    assert opening(14).min() > 0.1


def test_a_weld_resists_bending_until_it_is_bent_too_far():
    halves()
    node = find_node(cmds.constrain("weldBorders", "sheet", maxDistance=0.03, bend=True, bendStrength=100))
    assert at(8)[-1, 1] > -0.05
    node["bendStrength"] = 0.1
    assert at(8)[-1, 1] < -0.1
    assert opening(12).max() < 0.001
    node["bendBreakAngle"] = 20
    assert opening(12).min() > 0.05


@pytest.mark.parametrize(("side", "quality"), [(4, "draft"), (9, "high")])
def test_a_weak_weld_between_different_counts_tears_under_a_tug(side, quality):
    plate(side=side), plate("other", side=side + 2)
    set_all("other", translateZ=1)
    set_all("nucleus1", solverQuality=quality, gravity=0)
    cmds.pin("sheet", range(side))
    cmds.constrain("transform", f"other.vtx[{(side + 2) * (side + 1)}:{(side + 2) ** 2 - 1}]")
    key(f"{HANDLE}.translateZ", {1: 0, 3: 0.01, 8: 0.15})
    cmds.constrain("weldBorders", "sheet", "other", glueStrength=0.1)
    gaps = [at(frame, "other")[0, 2] - at(frame)[-side, 2] for frame in (3, 10)]
    assert 0 < gaps[0] < 0.005
    assert gaps[1] > 0.1
