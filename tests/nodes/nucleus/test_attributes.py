"""Each attribute does what its description says."""

import attrs
import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, flag, grid, key, set_all, sheet, table

from dgsim import cmds
from dgsim.nodes.nucleus.fabric_presets import PRESETS


def fall(frame=13):
    return -at(frame)[:, 1].mean()


def low_and_high(plug, values, measure):
    results = []
    for value in values:
        cmds.setAttr(plug, value)
        results.append(measure())
    return results


def upright(side=6, size=0.5):
    """A sheet in the XY plane whose first row is its top, at a height of 0."""
    points, quads = grid(side, size)
    points = np.stack([points[:, 0], -size / 2 - points[:, 2], points[:, 1]], -1)
    cloth = cmds.nCloth(cmds.createMesh(points, quads, name="sheet"))
    cmds.setAttr(f"{cloth}.scalingRelation", "World Space")
    cmds.pin(cloth, range(side))
    cmds.setAttr(f"{cloth}.drag", 1)
    return cloth


def test_gravity_is_in_metres_a_second_squared_and_any_direction_will_do():
    sheet()
    set_all("nucleus1", airDensity=0, gravity=4, gravityDirection=(30, 0, 40), subSteps=50)
    assert (at(25) - at(1)).mean(0) == pytest.approx([1.2, 0, 1.6], abs=0.005)
    set_all("nucleus1", gravityDirection=(0, 0, 0))
    assert at(5) == pytest.approx(at(1), abs=1e-6)


def test_time_scale_and_space_scale_scale_the_fall():
    sheet()
    set_all("nucleus1", airDensity=0, subSteps=50)
    usual = fall()
    set_all("nucleus1", timeScale=0.5)
    assert fall() == pytest.approx(usual / 4, rel=0.01)
    set_all("nucleus1", timeScale=1, spaceScale=0.1)
    assert fall() == pytest.approx(usual * 10, rel=0.01)


@pytest.mark.parametrize(
    ("plug", "values"),
    [
        ("nucleus1.airDensity", (1, 5)),
        ("nClothShape1.drag", (0.05, 0.5)),
        ("nClothShape1.pointMass", (1, 0.2)),
    ],
)
def test_the_air_slows_a_fall(plug, values):
    sheet()
    fast, slow = low_and_high(plug, values, fall)
    assert 0 < slow < 0.8 * fast


def test_the_ground_stops_the_cloth_at_its_thickness():
    cloth = sheet()
    set_all(cloth, thickness=0.01)
    set_all("nucleus1", usePlane=True, planeOrigin=(0, -0.2, 0))
    assert at(20)[:, 1] == pytest.approx(-0.19, abs=1e-3)
    set_all(cloth, collide=False)
    assert fall(20) > 1


def test_friction_holds_cloth_on_a_tilted_ground():
    cloth = sheet()
    set_all("sheet", rotateZ=20)
    set_all("nucleus1", usePlane=True, planeOrigin=(0, -0.006, 0), planeNormal=(-1.82, 5, 0))
    assert fall() > 0.05
    set_all("nucleus1", planeFriction=1)
    assert fall() < 0.005
    set_all("nucleus1", planeFriction=0.1)
    set_all(cloth, friction=1)
    assert fall() < 0.005


def test_the_transform_of_a_nucleus_moves_its_ground_and_turns_its_gravity():
    cloth = sheet()
    set_all("sheet", rotateZ=90)
    set_all("nucleus1", usePlane=True, rotateZ=90, translateX=0.3, scale=(2, 3, 4))
    assert at(20)[:, 0] == pytest.approx(0.3 - cmds.getAttr(f"{cloth}.thickness"), abs=1e-3)
    set_all("nucleus1", useTransform=False, usePlane=False)
    assert fall() > 0.5


def test_substeps_rise_with_the_quality_and_the_minimum():
    flag(side=12)
    cmds.currentTime(2)
    counts = low_and_high("nucleus1.solverQuality", range(4), lambda: cmds.getAttr("nucleus1.substepsTaken"))
    assert counts == sorted(set(counts))
    set_all("nucleus1", solverQuality=0, subSteps=500)
    assert cmds.getAttr("nucleus1.substepsTaken") == 500


def test_the_report_gives_the_stretch_and_is_computed_only_when_read(monkeypatch):
    from dgsim.solver.simulator import Simulator

    cmds.fabric(upright(), stretchWarp=20, stretchWeft=20)
    with monkeypatch.context() as patch:
        patch.delattr(Simulator, "stretch")
        at(30)
    assert cmds.getAttr("nucleus1.stretch") == pytest.approx(0.2 * 9.8 * 0.45 / 20, rel=0.15)
    assert cmds.getAttr("nucleus1.crossings") == 0


@pytest.mark.parametrize("switch", ["nucleus1.enable", "nClothShape1.isDynamic"])
def test_cloth_that_is_switched_off_shows_its_input(switch, steps):
    sheet()
    key("sheet.translateY", {1: 0, 5: 1})
    cmds.setAttr(switch, False)
    assert at(5)[:, 1] == pytest.approx(1)
    assert cmds.getAttr("nucleus1.substepsTaken") == 0
    assert not steps


def test_each_cloth_gets_its_own_points_when_another_is_off_or_gone():
    sheet("first", side=3, height=1), sheet("second", side=4, height=2), table(height=-5)
    sheet("third", side=5, height=3)
    expected = at(4, "third")
    cmds.setAttr("nClothShape1.isDynamic", False)
    cmds.delete("nCloth2")
    assert cmds.points("third") == pytest.approx(expected, abs=0.01)


def test_a_nucleus_with_only_colliders_reports_nothing(steps):
    table()
    cmds.currentTime(5)
    assert [cmds.getAttr(f"nucleus1.{name}") for name in ("substepsTaken", "stretch", "crossings")] == [0] * 3
    assert not steps


def test_stretch_resistance_is_in_steps_of_100_newtons_a_metre():
    cloth = upright()
    soft, stiff = low_and_high(f"{cloth}.stretchResistance", (0.2, 0.8), lambda: -at(30)[-1, 1] - 0.5)
    assert [soft, stiff] == pytest.approx([0.2 * 9.8 * 0.5**2 / (2 * y) for y in (20, 80)], rel=0.15)


def test_compression_resistance_holds_up_a_standing_sheet():
    cloth = upright()
    set_all("nucleus1", gravityDirection=(0, 1, 0))
    soft, stiff = low_and_high(f"{cloth}.compressionResistance", (10, 100), lambda: at(10)[-1, 1] + 0.5)
    assert soft > 3 * stiff > 0


@pytest.mark.parametrize(
    ("plug", "values"), [("nClothShape1.shearResistance", (0, 5)), ("fabric1.shear", (20, 200))]
)
def test_shear_stiffness_resists_a_sideways_pull(plug, values):
    cloth = upright(size=0.2)
    set_all(cloth, compressionResistance=1000)
    if plug.startswith("fabric"):
        cmds.fabric(cloth)
    set_all("nucleus1", gravityDirection=(0.2, -1, 0), solverQuality=3)
    soft, stiff = low_and_high(plug, values, lambda: at(12)[-1, 0] - 0.1)
    assert soft > 1.5 * stiff > 0


@pytest.mark.parametrize(
    ("plug", "values"), [("nClothShape1.bendResistance", (0.1, 20)), ("fabric1.bend", (2e-5, 4e-3))]
)
def test_bend_stiffness_holds_up_an_overhang(plug, values):
    cloth = sheet(size=0.15)
    cmds.pin(cloth, range(12))
    cmds.setAttr(f"{cloth}.drag", 1)
    if plug.startswith("fabric"):
        cmds.fabric(cloth)
    limp, stiff = low_and_high(plug, values, lambda: -at(20)[-1, 1])
    assert limp > 3 * stiff > 0


@pytest.mark.parametrize("name", ["stretchDamp", "damp"])
def test_damping_calms_a_bounce(name):
    cloth = upright()
    set_all(cloth, stretchResistance=0.2, stretchDamp=0, drag=0)
    lively, calm = low_and_high(
        f"{cloth}.{name}", (0, 3), lambda: np.ptp([at(f)[-1, 1] for f in range(8, 16)])
    )
    assert calm < lively / 3


def test_a_fabric_has_a_grain_a_weight_and_a_limit():
    cloth = upright()  # the warp runs along X, so the weft bears the weight

    def growth(**values):
        cmds.fabric(cloth, **values)
        return -at(30)[-1, 1] - 0.5

    usual = growth(stretchWarp=2000, stretchWeft=20)
    assert growth(stretchWarp=20, stretchWeft=2000) < usual / 10
    assert growth(stretchWarp=2000, stretchWeft=20, density=0.4) == pytest.approx(2 * usual, rel=0.15)
    assert growth(stretchLimit=0.01) < 0.007


def test_the_conversion_to_si(steps):
    cloth = flag()
    cmds.setAttr(f"{cloth}.scalingRelation", "World Space")
    set_all(cloth, pointMass=2, stretchResistance=3, compressionResistance=4, shearResistance=5)
    set_all(cloth, bendResistance=0.6, stretchDamp=0.7, damp=0.8, drag=0.5, thickness=0.002, friction=0.9)
    set_all(
        "nucleus1", spaceScale=2, timeScale=3, usePlane=True, planeOrigin=(1, -2, 3), planeNormal=(0, 5, 0)
    )
    at(2)
    world, (body,) = steps[-1][1].world, steps[-1][1].bodies
    others = {"stretch_damping": 0.015, "bend_damping": 0.015, "drag": 0}
    maya = {"density": 0.4, "stretch_warp": 300, "stretch_weft": 300, "compression": 8, "shear": 600}
    assert attrs.asdict(body.material) == pytest.approx(maya | {"bend": 2.4e-4, "stretch_limit": 1} | others)
    assert (body.surface.thickness, body.surface.friction) == (0.004, 0.9)
    assert np.array_equal(body.points, 2 * at(1))
    assert (world.duration, world.gravity) == (1 / 8, (0, -9.8, 0))
    assert (world.ground.origin, world.ground.normal) == ((2, -4, 6), (0, 1, 0))

    cmds.fabric(cloth, density=0.3, stretchWarp=10, stretchWeft=20, shear=30, bend=4e-5, stretchLimit=0.5)
    at(2)
    real = {"density": 0.3, "stretch_warp": 10, "stretch_weft": 20, "compression": None, "shear": 30}
    material = attrs.asdict(steps[-1][1].bodies[0].material)
    assert material == pytest.approx(real | {"bend": 4e-5, "stretch_limit": 0.5} | others)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_hangs(preset):
    cmds.fabric(upright(), preset)
    assert at(10)[-1, 1] == pytest.approx(-0.5, abs=0.02)


def test_the_least_value_of_every_material_attribute_simulates():
    cloth = flag()
    names = ["stretchResistance", "compressionResistance", "shearResistance", "bendResistance", "stretchDamp"]
    set_all(cloth, **dict.fromkeys([*names, "drag", "thickness", "friction"], 0))
    assert np.abs(at(4)).max() < 1
    cmds.fabric(cloth, density=1e-4, stretchWarp=0.01, stretchWeft=0.01, shear=0, bend=0, stretchLimit=0)
    assert np.abs(at(4)).max() < 1


def test_a_pin_holds_exactly_softly_or_not_at_all():
    flag()
    key("sheet.translateX", {1: 0, 7: 0.5})
    cmds.setAttr("nucleus1.gravity", 0)
    target = at(1)[0, 0] + 0.25
    hard, soft, free = low_and_high("pin1.strength", (1, 0.3, 0), lambda: abs(at(4)[0, 0] - target))
    assert hard < 1e-7 < soft < 0.9 * free
    assert free == pytest.approx(0.25, abs=1e-4)


def test_a_collider_carries_cloth_at_the_sum_of_their_thicknesses():
    cloth, collider = sheet(), table()
    set_all(cloth, thickness=0.01)
    set_all(collider, thickness=0.02)
    assert at(15)[:, 1] == pytest.approx(-0.07, abs=2e-3)


@pytest.mark.parametrize("switch", ["nClothShape1.collide", "nRigidShape1.collide", "nRigidShape1.isDynamic"])
def test_cloth_falls_through_a_collider_that_is_switched_off(switch):
    sheet(), table()
    through, held = low_and_high(switch, (False, True), fall)
    assert held < 0.1 < 0.5 < through


def test_a_rough_collider_takes_cloth_along():
    set_all(sheet(height=-0.093), friction=0)
    collider = table()
    key("table.translateX", {1: 0, 3: 0, 15: 0.2})
    slick, rough = low_and_high(f"{collider}.friction", (0, 2), lambda: at(15)[:, 0].mean())
    assert abs(slick) < 0.02 < 0.15 < rough


def test_self_collision_lets_one_layer_rest_on_another():
    (lower, quads), (upper, small_quads) = grid(), grid(4, 0.2, 0.05)
    mesh = cmds.createMesh(np.vstack([lower, upper]), np.vstack([quads, small_quads + 36]), name="sheet")
    cloth = cmds.nCloth(mesh)
    cmds.pin(cloth, range(36))
    through, held = low_and_high(f"{cloth}.selfCollide", (False, True), lambda: at(10)[36:, 1].min())
    assert through < -0.2 < 0 < held
