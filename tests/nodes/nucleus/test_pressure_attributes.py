"""Each attribute of pressure does what its doc says."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, key, set_all, sheet
from scipy.spatial import ConvexHull

from dgsim import DgsimError, cmds
from dgsim.geometry import primitives

BALL = primitives.sphere(0.5, 12, 12)
POLYGONS = np.split(BALL.topology.indices, np.cumsum(BALL.topology.counts)[:-1])


def ball(above=-1.0, mesh=None, **values):
    """A weightless ball of a fabric that stretches visibly, open below the height `above`."""
    faces = [face for face in POLYGONS if BALL.points[face, 1].min() > above]
    used = np.unique(np.concatenate(faces))
    points, faces = mesh or (BALL.points[used], [np.searchsorted(used, face).tolist() for face in faces])
    cloth = cmds.nCloth(cmds.createMesh(points, faces, name="sheet"))
    cmds.fabric(cloth, stretchWarp=500, stretchWeft=500, shear=250)
    set_all(cloth, selfCollide=False, **values)
    set_all("nucleus1", gravity=0)
    set_all(cloth, pressureUnit=25)
    return cloth


def growth(frame):
    """Of the volume."""
    return ConvexHull(at(frame)).volume / ConvexHull(at(1)).volume - 1


def test_pressure_is_in_steps_of_9_pascals_or_of_the_unit():
    cloth = ball(pressure=3)
    set_all(cloth, pressureUnit=cmds.attributeQuery("pressureUnit", node=cloth, listDefault=True)[0])
    set_all("nucleus1", solverQuality=3)
    assert growth(8) == pytest.approx(3 * 27 * 0.5 / (2 * 500), rel=0.15)
    in_steps = at(8)
    set_all(cloth, pressure=27, pressureUnit=1)
    assert np.array_equal(at(8), in_steps)


def test_keyed_pressure_inflates_and_then_sucks():
    key(f"{ball()}.pressure", {3: 0, 6: 2, 9: 2, 10: -0.3})
    assert growth(3) == pytest.approx(0, abs=1e-4)
    assert growth(9) > 0.05
    assert growth(16) < -0.05


@pytest.mark.parametrize("values", [{"pressure": 2}, {"pressureMethod": 1, "startPressure": 4}])
def test_a_map_leaves_part_of_the_cloth_without_pressure(values):
    faces = [face.tolist() for face in POLYGONS]
    count = len(BALL.points)
    both = np.concatenate([BALL.points, BALL.points + 2]), faces + [[k + count for k in f] for f in faces]
    ball(mesh=both, pressurePerVertex=[0] * count + [1] * count, pressureMapType=1, **values)
    moves = np.linalg.norm(at(6) - at(1), axis=1)
    assert moves[:count].max() < 1e-4
    assert moves[count:].mean() > 5e-3


def test_each_method_ignores_the_others_attributes():
    cloth = ball(startPressure=4, pumpRate=3)
    assert growth(4) == pytest.approx(0, abs=1e-4)
    set_all(cloth, pressureMethod=1, startPressure=0, pumpRate=0, pressure=4)
    assert growth(4) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("incompressibility", [1, 5, 50])
def test_start_pressure_is_shared_between_gas_and_cloth(incompressibility):
    ball(pressureMethod=1, startPressure=1, incompressibility=incompressibility, pressureDamping=0.3)
    set_all("nucleus1", solverQuality=3)
    modulus, cloth_modulus = 200 * incompressibility, 2 * 500 / (3 * 0.5)
    assert growth(4) == pytest.approx(25 / (modulus + 25 + cloth_modulus), rel=0.1)


def test_the_pump_adds_a_quarter_of_a_ball_a_second_and_stiffer_gas_overcomes_the_cloth():
    cloth = ball(pressureMethod=1, pumpRate=2, incompressibility=200)
    assert growth(7) == pytest.approx(0.125, rel=0.05)
    assert np.array_equal(at(7), afresh(7))
    set_all(cloth, incompressibility=1)
    assert 0 < growth(7) < 0.04


def test_no_incompressibility_is_no_gas():
    ball(pressureMethod=1, pumpRate=2, incompressibility=0)
    assert growth(4) == pytest.approx(0, abs=1e-4)


def test_damping_calms_the_volume():
    cloth = ball(pressureMethod=1, startPressure=4, stretchDamp=0)
    set_all("nucleus1", airDensity=0, timeScale=0.1, subSteps=40)
    ringing = np.ptp([growth(frame) for frame in range(10, 20)])
    set_all(cloth, pressureDamping=0.5)
    assert np.ptp([growth(frame) for frame in range(10, 20)]) < ringing / 5


def test_gas_seeps_out_of_cloth_that_is_not_tight():
    cloth, left = ball(pressureMethod=1, startPressure=4), []
    for tightness in (1, 0.7, 0):
        set_all(cloth, airTightness=tightness)
        left.append(growth(18))
    assert left[0] == pytest.approx(0.06, abs=0.01)
    assert left[0] > left[1] + 0.01 > left[2] + 0.02


def test_an_unsealed_balloon_flies_off():
    cloth = ball(-0.499, pressureMethod=1, startPressure=20)
    assert np.abs((at(18) - at(1)).mean(0)).max() < 0.02
    assert growth(18) > 0.2
    set_all(cloth, sealHoles=False)
    assert (at(18) - at(1))[:, 1].mean() > 0.5
    assert growth(18) < 0.02


def test_a_limp_parachute_fills_in_oncoming_air():
    cloth = ball(-0.01, pressureMethod=1, sealHoles=False, drag=0, lift=0)
    cmds.delete("fabric1")
    set_all(cloth, compressionResistance=0, bendResistance=0)
    cmds.pin(cloth, at(1)[:, 1] < 0.01)
    set_all("nucleus1", gravity=9.8, windDirection=(0, 1, 0))
    key("nucleus1.windSpeed", {24: 0, 25: 5})
    assert at(24)[:, 1].max() < 0.3
    assert at(48)[:, 1].max() > 0.48


def test_a_balloon_with_a_doubled_seam_holds_and_keeps_its_points():
    topology = BALL.topology
    points = np.zeros((len(topology.uvs), 3))
    points[topology.uv_indices] = BALL.points[topology.indices]
    faces = [face.tolist() for face in np.split(topology.uv_indices, np.cumsum(topology.counts)[:-1])]
    ball(mesh=(points, faces), pressureMethod=1, startPressure=4, sealHoles=False)
    assert len(at(18)) == len(points) > len(BALL.points)
    assert len(np.unique(at(18), axis=0)) == len(BALL.points)
    assert growth(18) == pytest.approx(0.06, abs=0.01)


def test_a_flat_mesh_is_refused_until_the_method_is_manual():
    cloth = sheet()
    set_all(cloth, pressureMethod=1)
    with pytest.raises(DgsimError, match=rf"{cloth}.pressureMethod .* flat .* Manual"):
        at(2)
    set_all(cloth, pressureMethod=0)
    assert at(3)[:, 1].max() < 0


def test_a_pillow_swells_about_as_fast_as_in_maya():
    """Maya took this box, at a pressure of 4, to a height of 4.25 by frame 5."""
    sizes = {"width": 8.19, "height": 0.3, "depth": 13.02}
    mesh = cmds.polyCube(subdivisionsX=6, subdivisionsY=3, subdivisionsZ=6, name="sheet", **sizes)[0]
    set_all(cmds.nCloth(mesh), pressure=4)
    set_all("nucleus1", gravity=0)
    assert np.ptp(at(5)[:, 1]) == pytest.approx(4.25, rel=0.15)


def test_pumped_gas_stays_when_another_cloth_joins():
    key(f"{ball(pressureMethod=1, incompressibility=50)}.pumpRate", {3: 4, 4: 0})
    alone = growth(8)
    cmds.setStartFrame(sheet("late", height=3), 6)
    assert alone > 0.05
    assert growth(8) == pytest.approx(alone, rel=0.05)


@pytest.mark.parametrize("values", [{"pressure": 2}, {"pressureMethod": 1, "startPressure": 4}])
def test_balloon_switches_the_pressure_and_can_be_keyed(values):
    cloth = ball(damp=3, **values)
    full = growth(8)
    key(f"{cloth}.balloon", {1: 0, 4: 1, 12: 0}, "step")
    assert growth(3) == pytest.approx(0, abs=1e-5)
    assert growth(11) == pytest.approx(full, rel=0.15) and full > 0.02
    assert growth(20) < 0.1 * full
    assert np.array_equal(at(20), afresh(20))
