"""Each attribute of air and wind does what its doc says."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, grid, key, set_all, sheet

from dgsim import cmds


def scrap(name="sheet", centre=(0, 0, 0), **values):
    """A small free square that faces X, and meets nothing."""
    points, quads = grid(3, 0.1)
    body = cmds.nCloth(cmds.createMesh(points[:, [1, 0, 2]] + centre, quads, name=name))
    set_all(body, collide=False, selfCollide=False, **values)
    set_all("nucleus1", gravity=0)
    return body


def wall(**values):
    """A square metre that faces X, at the origin."""
    points, quads = grid(2, 1)
    body = cmds.nRigid(cmds.createMesh(points[:, [1, 0, 2]], quads, name="wall"))
    set_all(body, collide=False, **values)
    return body


def velocity(frame, node="sheet"):
    return (at(frame, node) - at(frame - 1, node)).mean(0) * 24


def felt_wind(node="sheet"):
    """Over the first frame of a scrap that goes wherever the air does."""
    return velocity(2, node)


TRACER = {"drag": 2, "lift": 0, "tangentialDrag": 1, "pointMass": 0.01}


@pytest.mark.parametrize(("drag", "density"), [(0.05, 1), (0.2, 1), (0.05, 3)])
def test_drag_and_air_density_set_the_terminal_speed(drag, density):
    set_all(sheet(side=3), drag=drag)
    set_all("nucleus1", airDensity=density)
    assert -velocity(24)[1] == pytest.approx(np.sqrt(2 * 0.2 * 9.8 / (density * 24 * drag)), rel=0.01)


def test_lift_makes_a_tilted_sheet_glide():
    cloth = sheet(side=3)
    cmds.setAttr("sheet.rotateZ", -20)
    assert velocity(12)[0] > 0.5
    set_all(cloth, lift=0)
    assert velocity(12)[0] == pytest.approx(0, abs=1e-3)


def test_tangential_drag_slows_a_sheet_that_falls_edge_on():
    cloth = scrap()
    set_all("nucleus1", gravity=9.8)
    assert -velocity(24)[1] > 9
    set_all(cloth, tangentialDrag=1)
    assert -velocity(24)[1] == pytest.approx(np.sqrt(2 * 0.2 * 9.8 / 1.2), rel=0.01)


@pytest.mark.parametrize("stem", ["drag", "lift", "tangentialDrag"])
def test_a_map_scales_its_attribute_vertex_by_vertex(stem):
    points, quads = grid(2, 0.2)
    mesh = cmds.createMesh(np.concatenate([points, points + 1]), [*quads, *quads + 4], name="sheet")
    cloth = cmds.nCloth(mesh)
    set_all("nucleus1", gravity=0, windSpeed=3, windDirection=(1, 1, 0))
    plain = {}
    for value in (0.025, 0.1):
        set_all(cloth, **{stem: value})
        plain[value] = at(4)
    set_all(cloth, **{f"{stem}PerVertex": [0.25] * 4 + [1] * 4, f"{stem}MapType": 1})
    assert np.abs(plain[0.025] - plain[0.1]).max() > 5e-3
    assert at(4) == pytest.approx(np.concatenate([plain[0.025][:4], plain[0.1][4:]]), abs=1e-3)


def test_wind_has_its_speed_and_direction_and_turns_with_the_nucleus():
    scrap(**TRACER)
    set_all("nucleus1", windSpeed=5, windDirection=(30, 0, 40))
    assert velocity(4) == pytest.approx([3, 0, 4], abs=0.02)
    set_all("nucleus1", rotateZ=90, scale=(2, 2, 2))
    assert velocity(4) == pytest.approx([0, 3, 4], abs=0.02)
    set_all("nucleus1", useTransform=False)
    assert velocity(4) == pytest.approx([3, 0, 4], abs=0.02)


def test_wind_is_in_metres_a_second_in_any_unit():
    scrap(**TRACER)
    set_all("nucleus1", windSpeed=1, spaceScale=0.5)
    assert velocity(4)[0] == pytest.approx(2, rel=0.01)


def test_noise_adds_gusts_that_scrub_to_the_same_bytes():
    scrap(**TRACER)
    set_all("nucleus1", windSpeed=2)
    spreads = []
    for noise in (0, 0.5, 1):
        set_all("nucleus1", windNoise=noise)
        spreads.append(np.linalg.norm(velocity(3) - [2, 0, 0]))
    assert spreads[0] < 0.02
    assert spreads[2] > 1.5 * spreads[1] > 0.15
    assert np.array_equal(at(5), afresh(5))


def test_local_wind_and_ignoring_the_solvers_act_on_one_cloth():
    scrap(localWind=(0, 2, 0), **TRACER)
    scrap("deaf", (0, 1, 0), ignoreSolverWind=True, localWind=(0, 0, 1), **TRACER)
    scrap("plain", (0, 2, 0), **TRACER)
    set_all("nucleus1", windSpeed=3)
    found = np.array([velocity(4, name) for name in ("sheet", "deaf", "plain")])
    assert found == pytest.approx(np.array([[3, 2, 0], [0, 0, 1], [3, 0, 0]]), abs=0.02)


def test_local_force_and_ignoring_gravity_act_on_one_cloth():
    scrap(localForce=(2, 0, 0))
    scrap("afloat", (0, 1, 0), ignoreSolverGravity=True)
    scrap("plain", (0, 2, 0))
    set_all("nucleus1", gravity=10, airDensity=0)
    found = np.array([velocity(4, name) - velocity(3, name) for name in ("sheet", "afloat", "plain")]) * 24
    assert found == pytest.approx(np.array([[2, -10, 0], [0, 0, 0], [0, -10, 0]]), abs=0.01)


def test_cloth_that_ignores_gravity_hangs_still_in_air():
    set_all(sheet(side=3), ignoreSolverGravity=True)
    assert at(12) == pytest.approx(at(1), abs=1e-6)


@pytest.mark.parametrize("conserve", [1, 0.8, 0])
def test_conserve_is_the_share_of_velocity_kept_each_frame(conserve):
    cloth = scrap()
    set_all("nucleus1", airDensity=0)
    key(f"{cloth}.localForceX", {2: 24, 3: 0})
    key(f"{cloth}.conserve", {2: 1, 3: conserve})
    assert [velocity(frame)[0] for frame in (3, 4, 5)] == pytest.approx(conserve ** np.arange(1, 4), abs=1e-3)


def test_a_shadow_lies_downwind_and_fades_over_its_distance():
    places = {"near": (0.2, 0, 0), "far": (1.5, 0, 0), "past": (2.5, 0, 0), "beside": (0.2, 0.7, 0)}
    places["upwind"] = (-0.5, 0, 0)
    for name, centre in places.items():
        scrap(name, centre, **TRACER)
    scrap("own", (0.2, 0.3, 0), localWind=(0, 0, 1), **TRACER)
    wall(windShadowDistance=2)
    set_all("nucleus1", windSpeed=1)
    assert [felt_wind(name)[0] for name in places] == pytest.approx([0.01, 0.5625, 1, 1, 1], abs=0.04)
    assert felt_wind("own") == pytest.approx([0, 0, 1], abs=0.04)


def test_a_shadow_moves_with_its_body_and_can_be_keyed_off():
    scrap(centre=(0.2, 0, 0), **TRACER)
    body = wall(windShadowDistance=20)
    set_all("nucleus1", windSpeed=1)
    key("wall.translateY", {1: 3, 3: 3, 4: 0})
    key(f"{body}.windShadowDistance", {7: 20, 8: 0})
    assert [velocity(frame)[0] for frame in (3, 6, 9)] == pytest.approx([1, 0, 1], abs=0.05)


def test_diffusion_blurs_a_shadows_edge():
    scrap(centre=(1, 0.35, 0), **TRACER)
    scrap("outside", (1, 0.65, 0), **TRACER)
    body = wall(windShadowDistance=10)
    set_all("nucleus1", windSpeed=1)
    assert [felt_wind()[0], felt_wind("outside")[0]] == pytest.approx([0, 1], abs=0.04)
    set_all(body, windShadowDiffusion=0.5)
    assert 0.15 < felt_wind()[0] < felt_wind("outside")[0] < 0.9


def test_cloth_shelters_itself_only_if_asked():
    points, quads = grid(3, 0.2)
    front, back = points[:, [1, 0, 2]], points[:, [1, 0, 2]] / 2 + (0.5, 0, 0)
    cloth = cmds.nCloth(cmds.createMesh(np.concatenate([front, back]), [*quads, *quads + 9], name="sheet"))
    set_all(cloth, windShadowDistance=10, **TRACER)
    set_all("nucleus1", gravity=0, windSpeed=1)
    assert (at(2) - at(1))[:, 0] * 24 == pytest.approx(1, abs=0.04)
    set_all(cloth, windSelfShadow=True)
    assert (at(2) - at(1))[:, 0] * 24 == pytest.approx([1] * 9 + [0] * 9, abs=0.04)


def test_a_moving_collider_pushes_air_within_its_distance():
    scrap(centre=(0.25, 0, 0), ignoreSolverWind=True, **TRACER)
    scrap("far", (1.2, 0, 0), **TRACER)
    body = wall()
    key("wall.translateX", {1: 0, 25: 2})
    assert felt_wind()[0] == 0
    set_all(body, airPushDistance=1)
    assert [felt_wind()[0], felt_wind("far")[0]] == pytest.approx([1.5, 0], abs=0.05)


def test_moving_cloth_pushes_air_for_others_but_not_for_itself():
    pusher = scrap("pusher", localForce=(10, 0, 0))
    plain = at(4, "pusher")
    set_all(pusher, airPushDistance=1)
    assert np.array_equal(at(4, "pusher"), plain)
    scrap(centre=(0, 0.2, 0), **TRACER)
    assert velocity(4)[0] > 0.3


def test_vorticity_turns_pushed_air_round_the_body():
    places = {"ahead": (0.3, 0.8, 0), "beside": (0, 1, 0), "behind": (-0.3, 0.8, 0)}
    for name, centre in places.items():
        scrap(name, centre, **TRACER)
    body = wall(airPushDistance=1)
    key("wall.translateX", {1: 0, 25: 1})
    assert [felt_wind(name)[1] for name in places] == pytest.approx([0, 0, 0], abs=1e-3)
    set_all(body, airPushVorticity=1)
    assert felt_wind("ahead")[1] > 0.3
    assert felt_wind("beside")[0] < -0.3
    assert felt_wind("behind")[1] < -0.3


def test_attributes_at_their_defaults_add_only_drag_and_lift(steps):
    cloth = sheet(side=2)
    wall()
    at(2)
    effects = {type(effect).__name__ for body in steps[-1][1].bodies for effect in body.effects}
    assert "Aerodynamics" in effects
    assert not effects & {"OwnMotion", "OwnWind", "WindShadow", "AirPush", "Pressure", "Gas"}
    set_all(cloth, drag=0, lift=0)
    at(2)
    assert "Aerodynamics" not in {type(effect).__name__ for effect in steps[-1][1].bodies[0].effects}
