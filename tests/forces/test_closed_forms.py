"""Each force against its formula, at two resolutions and two qualities."""

import numpy as np
import pytest
from forces.force_scenes import (
    DENSITY,
    EARTH,
    FPS,
    X,
    Y,
    Z,
    acceleration,
    centre,
    cloth_of,
    each_setup,
    enclosed,
    near,
    patch,
    tracer,
    velocity,
)
from nodes.nucleus.cloth_scenes import at, key, set_all

from dgsim import cmds

PLATE = 0.72  # kg/m^3


@each_setup
def test_gravity_takes_the_place_of_the_solvers(setup):
    cmds.force("syGravity", patch(setup, gravity=50))
    assert acceleration() == near(-EARTH * Y)


@each_setup
def test_terminal_speed_under_damp(setup):
    cmds.force("syDamp", patch(setup, gravity=EARTH), damp=0.002)
    assert velocity(18) == near(-EARTH / 10 * Y)


@each_setup
def test_air_slows_only_motion_along_the_normal(setup):
    cloth = patch(setup)
    set_all(cloth, initialVelocity=(1, 1, 0))
    cmds.force("syAir", cloth, damp=0.0004)
    assert centre(13) == near([0.5, (1 - np.exp(-1)) / 2, 0])


@pytest.mark.parametrize(("side", "way", "is_slowed"), [(1, 1, 1), (1, -1, 0), (-1, 1, 0), (-1, -1, 1)])
def test_air_on_one_side(side, way, is_slowed):
    cloth = patch()
    set_all(cloth, initialVelocity=(0, way, 0))
    cmds.force("syAir", cloth, damp=0.002, side=side)
    assert centre(7) == near(way * Y * ((1 - np.exp(-2.5)) / 10 if is_slowed else 0.25), 0.03)


@each_setup
@pytest.mark.parametrize("kind", ["syWind", "syTurbulence"])
@pytest.mark.parametrize(("way", "share"), [(Y, 1), (X, 0.1)])
def test_cloth_takes_on_the_speed_of_a_steady_wind(setup, kind, way, share):
    cmds.force(kind, patch(setup), wind=way / FPS, **{"intensity": 0} if kind == "syTurbulence" else {})
    rate, times = PLATE * share / DENSITY, np.array([5, 6]) / FPS
    assert velocity(7) == near(way * (1 + np.diff(np.exp(-rate * times))[0] * FPS / rate))


def gusts(setup, frames=range(3, 40), **attributes):
    """The wind's speed, from cloth so light that it keeps up."""
    cmds.file(new=True, force=True)
    cloth = patch(setup, size=2, density=0.01, bend=0)
    cmds.force("syWind", cloth, wind=2 * Y / FPS, deltaWind=0.5 * Y / FPS, deltaTime=3, **attributes)
    return np.array([velocity(frame)[1] for frame in frames])


def test_the_wind_stays_within_delta_wind_and_is_the_same_in_every_setup():
    first, *others = (gusts(setup) for setup in each_setup.args[1])
    assert 1.5 <= first.min() < 1.75 and 2.25 < first.max() <= 2.5
    for other in others:
        assert other == near(first)
    turning = np.flatnonzero(np.diff(np.sign(np.diff(first))))
    assert 3 <= np.diff(turning).mean() <= 7  # of random values, two in three are turning points


def test_turbulence_stays_within_its_intensity_and_is_the_same_in_every_setup():
    def path(setup):
        cmds.file(new=True, force=True)
        cloth = patch(setup, density=0.02, bend=1e-6)
        cmds.force("syTurbulence", cloth, wind=Y / FPS, intensity=0.4 / FPS, gridSize=50, frequency=3)
        return np.array([velocity(frame) for frame in range(5, 16)])

    first, *others = map(path, each_setup.args[1])
    assert 0.1 < np.abs(first - Y).max() <= 0.4
    for other in others:
        assert other == near(first)


def test_turbulence_differs_from_cell_to_cell_and_hardly_within_one():
    cloths = [tracer(x * X, f"at{k}") for k, x in enumerate([0.5, 0.53, 3.5])]
    cmds.force("syTurbulence", cloths, gridSize=1, intensity=3 / FPS)
    here, beside, away = (velocity(3, cloth) for cloth in cloths)
    assert np.linalg.norm(beside - here) < 0.2 * np.linalg.norm(away - here)


@each_setup
def test_a_magnet_pulls_by_its_formula_and_not_past_its_reach(setup):
    inside, outside = patch(setup), patch(setup, place=-0.21 * Y, name="far")
    cmds.force("syMagnet", [inside, outside], translate=4 * Y, distanceMax=4.2, strength=2 / FPS**2)
    # With y from the edge of its reach, y'' = 2 y / 4.2.
    assert centre(13)[1] == near(0.2 * (np.cosh(0.5 * np.sqrt(2 / 4.2)) - 1), 0.025)
    assert np.abs(at(13, "far") - at(1, "far")).max() < 1e-6


def test_cloth_comes_to_rest_on_a_magnet_and_follows_it():
    cloth = tracer()
    magnet = cmds.force("syMagnet", cloth)
    cmds.force("syDamp", cloth, damp=0.005)
    key(f"{magnet}.translateX", {1: 0.1, 8: 0.5})
    assert centre(24) == pytest.approx(0.5 * X, abs=1e-3)


def ball(rings, quality, has_hole=False, **fabric):
    shape = cmds.polySphere(radius=0.5, subdivisionsX=2 * rings, subdivisionsY=rings)[0]
    points, faces = cmds.points(shape), cmds.faces(shape)
    mesh = cmds.createMesh(points, faces[has_hole:], name="sheet")
    cloth = cloth_of(mesh, quality, stretchLimit=1, **fabric)
    return cloth, lambda frame: enclosed(at(frame), faces) / enclosed(points, faces)


@each_setup
def test_a_volume_balances_the_pressure_inside_it(setup):
    """The cloth is too soft to matter, so 500 Pa (volume - V / V0) + 50 Pa = 0."""
    cloth, ratio = ball(setup[0] + 2, setup[1], stretchWarp=1, stretchWeft=1, shear=0.5, bend=0, density=0.5)
    set_all(cloth, pressure=50, pressureUnit=1)
    cmds.force("syVolume", cloth, volume=1.2, damp=0.0002)
    assert ratio(6) == near(1.3)


def test_a_volume_works_on_an_open_mesh_and_two_add_up():
    cloth, ratio = ball(6, "normal", has_hole=True, stretchWarp=1, stretchWeft=1, shear=0.5, density=0.5)
    for volume in (1.1, 1.5):
        cmds.force("syVolume", cloth, volume=volume, damp=0.0002)
    assert ratio(6) == near(1.3, 0.03)


def test_a_volume_leaves_a_flat_sheet_to_fall():
    cmds.force("syVolume", patch(gravity=EARTH), volume=3)
    assert acceleration() == near(-EARTH * Y)


@each_setup
def test_a_uniform_flow(setup):
    cmds.force("flowField", patch(setup), speed=2, strength=3, direction=5 * Z, rotateY=90)
    assert centre(13) == near(2 * X * (0.5 - (1 - np.exp(-1.5)) / 3))


@pytest.mark.parametrize(("radius", "speed"), [(2, 0.25), (4, 0.5), (8, 0.25)])
def test_a_vortex_flow_is_rankines(radius, speed):
    flow = {"flowType": "Vortex", "direction": Y, "speed": 0.5, "size": 4, "strength": 500}
    cmds.force("flowField", tracer(radius * X + Z), translate=Z, **flow)
    assert velocity(3) == near(-speed * Z)


def flow_at(places, **attributes):
    """One cloth of loose scraps, which keep up with the flow."""
    scrap = 0.005 * np.array([X, Z, -X - Z])
    points = (places[:, None] + scrap).reshape(-1, 3)
    cloth = cloth_of(cmds.createMesh(points, np.arange(len(points)).reshape(-1, 3), name="sheet"), bend=0)
    cmds.force("flowField", cloth, strength=2000, **attributes)
    return (at(3).astype(float) - at(2)).reshape(-1, 3, 3).mean(1) * FPS


def test_curl_noise_has_its_speed_and_no_divergence():
    places = np.random.default_rng(0).uniform(-8, 8, (300, 1, 1, 3))
    places = places + 0.02 * np.array([np.eye(3), -np.eye(3)])
    flow = flow_at(places.reshape(-1, 3), flowType="Curl Noise", speed=0.05, size=2).reshape(-1, 2, 3, 3)
    assert np.sqrt(np.square(flow).sum(-1).mean()) == pytest.approx(0.05, rel=0.08)
    slopes = np.diagonal(flow[:, 0] - flow[:, 1], axis1=1, axis2=2)
    assert np.median(np.abs(slopes.sum(1))) < 0.1 * np.median(np.abs(slopes).sum(1))


def test_a_grid_is_blended_placed_by_its_transform_and_does_nothing_outside():
    nodes = np.stack(np.meshgrid(*(np.linspace(-1, 1, n) for n in (2, 3, 4)), indexing="ij"), -1)
    places = np.array([[0.3, -0.7, 0.9], [-0.5, 0.2, 0.1], [1.2, 0, 0]])
    grid = {"gridResolution": (2, 3, 4), "gridVelocities": 0.05 * nodes.reshape(-1, 3)}
    flow = flow_at(places + Y, flowType="Grid", scale=(2, 2, 2), translate=Y, rotateY=90, **grid)
    assert flow == near(0.05 * places * [[1], [1], [0]])


@each_setup
def test_mayas_gravity_and_drag_fields_give_a_terminal_speed(setup):
    cmds.connectDynamic(patch(setup), fields=cmds.gravity(magnitude=5) + cmds.drag(magnitude=10))
    assert velocity(18) == near(-0.5 * Y)


@each_setup
def test_mayas_air_field(setup):
    cmds.connectDynamic(patch(setup), f=cmds.air(m=2, s=0.125, att=0))
    assert centre(13) == near(2 * X * (0.5 - (1 - np.exp(-1.5)) / 3))


@each_setup
def test_mayas_vortex_field_and_its_attenuation(setup):
    cmds.connectDynamic(patch(setup), f=cmds.vortex(m=8, att=2, pos=(-4, 0, 0)))
    assert acceleration() == near(-0.5 * Z)


@each_setup
def test_mayas_turbulence_field_is_linear_between_its_nodes(setup):
    cloths = [patch(setup, place=x * X + 5 * Z, name=f"at{x}") for x in (1, 3, 9)]
    cmds.connectDynamic(cloths, f=cmds.turbulence(m=2, att=0, f=0.1))
    first, between, last = (acceleration(2, cloth) for cloth in cloths)
    assert np.abs(first - last).max() > 0.05 and np.abs([first, last]).max() <= 2
    assert between == near(0.75 * first + 0.25 * last)


def test_max_distance_with_attenuation_and_a_falloff_curve():
    inside, outside = tracer(X), tracer(4.1 * X, "far")
    (field,) = cmds.gravity(m=1, att=2, mxd=4)
    cmds.connectDynamic(inside, outside, f=field)
    assert acceleration() == near(-(0.75**2) * Y)
    cmds.setAttr(f"{field}.falloffCurve[0]", 0, 0, 1)
    cmds.setAttr(f"{field}.falloffCurve[1]", 1, 2, 1)
    assert acceleration() == near(-(0.75**2) * 0.5 * Y)
    assert velocity(3, "far") == pytest.approx(0, abs=1e-5)


def test_dynamics_weight_scales_fields_and_no_other_force():
    cloth = patch()
    set_all(cloth, dynamicsWeight=0.25)
    cmds.connectDynamic(cloth, f=cmds.gravity(m=8))
    cmds.force("syMagnet", cloth, translate=100 * X, distanceMax=200, strength=2 / FPS**2)
    assert acceleration() == near(X - 2 * Y)


@each_setup
def test_the_plug_in_force_makes_cloth_float_at_its_draught(setup, buoyancy):
    cmds.force("buoyancy", patch(setup, gravity=EARTH), level=0, lift=2, depth=0.4, drag=8)
    assert centre(48) == near(-0.2 * Y)
