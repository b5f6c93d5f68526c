"""The gas and the bodies together."""

import math

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, key, nucleus, set_all
from pyro import smoke_scenes as s
from pytest import approx

import dgsim
from dgsim import cmds
from dgsim.geometry.volume import Volume
from dgsim.solver.material_inputs import Yielding
from dgsim.solver.pyro import guests, stepping

pytestmark = pytest.mark.usefixtures("scene")
G = 9.8


def velocities(frame, body=0):
    return list(nucleus()["snapshot"].get(frame).motions.values())[body][1]


def test_a_plume_under_a_sheet_that_spans_a_closed_box(monkeypatch):
    """The divergence is worked out here, from the velocities on the faces before and after the pressure."""
    s.plume(32, **s.SHUT)
    cmds.pin(s.sheet(23, 1.1, 0.61), s.rim(23))
    shown = s.volume(48)
    density, heights = shown.dense("density"), s.centres(shown)[..., 1]
    above = density[heights > at(48)[:, 1].max()].sum() / density.sum()
    assert density[(heights > 0.5) & (heights < 0.6)].mean() > 0.05

    stir, found = stepping.Gas.stir, []

    def outflow(gas, tiles):
        faces = {"flow": gas.projected().reshape(-1, 8, 8, 8, 4)}
        flow = Volume(corner=(0, 0, 0), cell=1, shape=shown.shape, tiles=tiles, fields=faces).dense("flow")
        return np.linalg.norm(sum(np.diff(flow[..., a], axis=a, append=0) for a in range(3)))

    def watched(gas, last, pyro, tiles, *rest):
        with monkeypatch.context() as unsolved:
            unsolved.setattr(stepping.Gas, "stir", stir)
            unsolved.setattr("dgsim.solver.pyro.projection.Projection.record", lambda *_: None)
            idle = stepping.Gas(gas.sizes, *stepping.hardware())
            idle.stir(last, pyro, tiles, *rest)
        given = stir(gas, last, pyro, tiles, *rest)
        found.append(outflow(gas, tiles) / outflow(idle, tiles))
        return given

    monkeypatch.setattr(stepping.Gas, "stir", watched)
    s.volume(49)
    print(f"smoke above {above:.1e}, divergence left {found[0]:.1e}")
    assert above < 0.01 and found[0] < 1e-3


def test_gas_and_a_free_sheet_keep_their_momentum():
    cmds.pyro(size=(2, 2, 2), resolution=40, **s.PLAIN, **s.OPEN)
    cloth = s.sheet(height=0.8, density=0.2)
    set_all("nucleus1", gravity=0)
    key(f"{cloth}.localForceY", {1: 24, 3: 0}, "step")
    mass = 0.2 * 0.4**2
    own, of_gas = mass * velocities(10)[:, 1].mean(), 1.2 * s.total(10, "velocity")[1]
    print(f"the gas has {of_gas / mass:.3f} and the sheet {own / mass:.3f} of the momentum")
    assert of_gas > mass / 2 and own + of_gas == approx(mass, rel=0.05)


def test_a_stiff_sheet_in_a_closed_pipe_rests_on_the_air_below():
    s.box(**s.SHUT)
    cloth = s.sheet(12, 1.1, 0.52, drag=0, lift=0)
    cmds.fabric(cloth, bend=1)
    assert 0.52 - at(12)[:, 1].mean() < 0.05 * G * (11 / 24) ** 2 / 2


def test_with_no_air_density_a_sheet_falls_as_if_there_were_no_gas():
    s.plume(airDensity=0)
    s.sheet()
    fallen = at(6)
    cmds.setAttr("pyroShape1.enable", False)
    assert np.array_equal(at(6), fallen)


@pytest.mark.parametrize("density", [0.01, 0.001])
def test_very_light_cloth_stays_stable(density):
    s.plume(24)
    cloth = s.sheet(11, density=density)
    cmds.fabric(
        cloth, stretchWarp=2e4 * density, stretchWeft=2e4 * density, shear=500 * density, bend=1e-5 * density
    )
    cmds.pin(cloth, [0, 10, 110, 120])
    quickest = max(np.abs(velocities(frame)).max() for frame in range(2, 37))
    assert quickest < 2 * np.abs(s.volume(36).dense("velocity")).max() < 6
    assert at(36)[60, 1] > 0.5


def test_hard_pins_hold_and_stir_the_air():
    s.box(20, **s.OPEN)
    cmds.pin(s.sheet(height=0.4), range(81))
    key("sheet.translateY", {1: 0, 25: 1})
    assert at(4)[:, 1] == approx(0.525, abs=1e-6)
    flow = s.volume(4).dense("velocity")[..., 1]
    assert flow[10, 10, 10] == approx(1, rel=0.15) and flow[10, 10, 16] < 0


def test_a_soft_body_keeps_smoke_out():
    s.box(20)
    s.source(0.5, 2, volumeShape="Box", temperature=0)
    cube = cmds.polyCube(width=0.4, height=0.4, depth=0.4)[0]
    cmds.setAttr(f"{cube}.translateY", 0.6)
    set_all(cmds.nSoftBody(cube), volumeResolution=2, pyroInteraction=True)
    shown = s.volume(4)
    distances = np.abs(s.centres(shown) - at(4, cube).mean(0)).max(-1)
    density = shown.dense("density")
    assert density[distances < 0.19].max() == 0 < density[(distances > 0.21) & (distances < 0.4)].min()


def strand(**values):
    curve = cmds.createCurves([np.linspace((-0.2, 0.5, -0.2), (-0.2, 0.5, 0.2), 9)], name="sheet")
    made = cmds.nStrands(curve)
    set_all(made, **{"pinPoints": "None", "radius": 5e-4} | values)
    set_all("nucleus1", gravity=0)
    return made


def test_strands_take_on_the_flow_at_the_rate_of_their_influence():
    s.box()
    strand(pyroInteraction=True, pyroInfluence=4, radius=1e-4)
    set_all("nucleus1", windSpeed=1)
    assert velocities(7)[:, 0] == approx(1 - math.exp(-1), rel=0.03)


def test_a_surface_gives_its_rate_times_its_area_with_no_air_density():
    s.box(airDensity=0, fire=True, upres=2)
    cmds.pin(s.sheet(3, smokeRate=0.3, fuelRate=0.6), range(9))
    assert (s.total(5), s.total(5, "fuel")) == approx((0.3 * 0.16 / 6, 0.6 * 0.16 / 6), rel=1e-3)


def test_strands_and_soft_bodies_give_smoke_too():
    s.box(airDensity=0)
    made = strand(smokeRate=1, radius=0.01)
    assert s.total(7) == approx(0.02 * 0.4 / 4, rel=0.01)
    cmds.setAttr(f"{made}.smokeRate", 0)
    cube = cmds.polyCube(width=0.2, height=0.2, depth=0.2)[0]
    cmds.setAttr(f"{cube}.translate", 0.2, 0.5, 0)
    set_all(cmds.nSoftBody(cube), volumeResolution=2, smokeRate=1)
    assert s.total(7) == approx(0.24 / 4, rel=0.01)


def oven(**values):
    s.box(buoyancy=0, airDensity=0)
    s.source(0.5, 2, volumeShape="Box", temperature=1.5)
    return s.sheet(5, heatThreshold=0.5, **values)


def test_damage_grows_by_the_rate_times_the_temperature_over_the_threshold():
    cloth = oven(heatDamageRate=2, simulationData=True)
    set_all("nucleus1", gravity=0)
    assert cmds.getAttr(f"{cloth}.damage", time=7) == approx([0.5] * 25, rel=1e-4)
    assert cmds.getAttr(f"{cloth}.damage", time=20) == [1] * 25


def test_softened_cloth_stretches_as_much_further_as_it_has_lost_stiffness():
    cloth = oven(heatDamageRate=0, heatSoftening=0.75, drag=1, tangentialDrag=1, stretchDamp=2)
    cmds.fabric(cloth, stretchWarp=20, stretchWeft=20)
    cmds.pin(cloth, range(5))
    set_all("nucleus1", gravityDirection=(0, 0, 1))

    def extension():
        return np.mean([at(frame)[-5:, 2].mean() for frame in range(20, 30)]) - 0.2

    cold = extension()
    cmds.setAttr(f"{cloth}.heatDamageRate", 100)
    assert extension() == approx(4 * cold, rel=0.1)


def test_a_softened_body_stretches_further_and_keeps_its_volume():
    s.box(buoyancy=0, airDensity=0)
    s.source(0.5, 2, volumeShape="Box", temperature=1.5)
    cmds.polyCube(width=0.1, height=0.4, depth=0.1, sy=4, name="sheet")
    cmds.setAttr("sheet.translateY", 0.5)
    body, is_top = cmds.nSoftBody("sheet", volumeResolution=16), at(1)[:, 1] > 0.69
    cmds.pin(body, is_top)
    set_all(body, youngsModulus=2e5, poissonRatio=0.45, damping=0.05, heatThreshold=0.5, heatSoftening=0.5)

    def extension_and_thinning():
        return 0.3 - at(20)[:, 1].min(), 0.1 - np.ptp(at(20)[np.isclose(at(1)[:, 1], 0.5), 0])

    cold = extension_and_thinning()
    cmds.setAttr(f"{body}.heatDamageRate", 100)
    assert np.divide(extension_and_thinning(), cold) == approx(2, rel=0.07)


def test_heat_lowers_the_angle_of_a_crease_and_the_stiffness_in_compression():
    oven(heatDamageRate=100, heatSoftening=0.75, restitutionAngle=40)
    cmds.delete(cmds.ls(type="fabric"))
    bodies = []
    softened = guests.softened
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            guests, "softened", lambda *own: bodies.append((own[0], softened(*own))) or bodies[-1][1]
        )
        at(3)
    cold, hot = bodies[-1]
    assert hot.effect(Yielding).angle == approx(math.radians(10))
    assert hot.material.compression == approx(cold.material.compression / 4)


def test_heat_makes_cloth_tear_under_a_load_that_it_bore():
    cloth = oven(heatDamageRate=0, heatSoftening=1, tearing=True)
    cmds.fabric(cloth, stretchWarp=300, stretchWeft=300)
    cmds.pin(cloth, range(5))
    set_all("nucleus1", gravityDirection=(0, 0, 1))
    assert len(at(10)) == 25
    cmds.setAttr(f"{cloth}.heatDamageRate", 5)
    assert len(at(10)) > 25


@pytest.mark.parametrize(("load", "tears"), [(0.8, False), (1.25, True)])
def test_heat_lowers_both_the_stiffness_and_the_strain_at_which_cloth_tears(load, tears):
    """With half of each, it has a quarter of its strength."""
    cloth = oven(heatDamageRate=100, heatSoftening=0.5, tearing=True, tearThreshold=0.01, stretchDamp=2)
    cmds.fabric(cloth, stretchWarp=300, stretchWeft=300)
    cmds.pin(cloth, range(5))
    set_all("nucleus1", gravityDirection=(0, 0, 1))
    carried = 0.1 * 0.4 * 3 / 4  # kg/m, below the first row that is free to split
    key("nucleus1.gravity", {1: 0, 16: load * (0.01 * 300 / 4) / carried})
    assert (len(at(24)) > 25) == tears


def busy():
    s.plume(32, gridMode="Sparse", fire=True, useColor=True, upres=2, vorticity=2, subSteps=2)
    cmds.setAttr("pyroSource1.fuel", 5)
    cmds.pin(s.sheet(height=0.35, heatDamageRate=3, smokeRate=0.1, colorInfluence=5), range(9))


def test_scrubbing_and_other_threads_give_the_same_bytes(monkeypatch):
    """The passes also run backwards, which would reveal a race."""
    busy()
    dgsim.configure(threads=1)
    try:
        played, points = s.volume(7), at(7)
        nucleus().simulation.timeline.kept.drop_from(3)
        cmds.dgdirty("nucleus1.currentTime")
        assert s.same_bytes(s.volume(7), played) and np.array_equal(at(7), points)
        dgsim.configure(threads=3)
        monkeypatch.setattr(stepping.Stepper.__init__, "__defaults__", (True,))
        nucleus().release()
        cmds.dgdirty("nucleus1.currentTime")
        assert s.same_bytes(s.volume(7), played) and np.array_equal(at(7), points)
    finally:
        dgsim.configure()


def test_a_saved_scene_gives_the_same_smoke(tmp_path):
    busy()
    played = s.volume(3)
    cmds.file(rename=str(tmp_path / "smoke.dgs"))
    cmds.file(save=True)
    cmds.file(str(tmp_path / "smoke.dgs"), open=True, force=True)
    assert s.same_bytes(s.volume(3), played)


@pytest.mark.parametrize("side", [3, 9])
def test_a_landing_releases_one_puff_where_it_happened_whatever_the_mesh(side):
    s.box(20, buoyancy=0)
    puff = s.source(0.8, 0.2, volumeShape="Box", density=24)
    cloth = s.sheet(side, 0.1, 0.4, pyroInteraction=False)
    cmds.setAttr("sheet.translateX", 0.2)
    set_all("nucleus1", usePlane=True, planeOriginY=0.3, airDensity=0)
    cmds.trigger(puff, "contact", cloth)
    landing = math.ceil(1 + 24 * math.sqrt(2 * 0.1 / G))
    assert s.total(landing) == 0
    assert s.total(landing + 4) == approx(0.2**3, rel=1e-3)
    assert s.middle(landing + 4) == approx((0.2, 0.3, 0), abs=0.01)
