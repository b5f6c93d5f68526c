"""Soft bodies that yield, against ideal plasticity and linear hardening."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, key, set_all
from nodes.nucleus.plastic_scenes import LENGTH, bar, box, eased, growth, paint

from dgsim import cmds
from dgsim.geometry.enclosure import enclose

pytestmark = pytest.mark.usefixtures("device")


def volume(frame):
    return abs(enclose(cmds.getAttr("outputSoftBody1.worldMesh", time=frame)).volumes.sum())


def lump(size=(0.1, 0.1, 0.1), cells=4, name="sheet", **values):
    points, faces = box(size, (cells,) * 3)
    body = cmds.nSoftBody(cmds.createMesh(points, faces, name=name), volumeResolution=cells)
    set_all(body, **{"plasticity": True, "selfCollide": False} | values)
    set_all("nucleus1", airDensity=0)
    return body, points


@pytest.mark.parametrize(("strain", "kept"), [(0.01, 0), (0.05, 0.03), (-0.05, -0.03)])
@pytest.mark.parametrize(
    "options",
    [
        {"cells": 4},
        {"cells": 16, "quality": "draft"},
        {"quality": "high", "poissonRatio": 0},
        {"youngsModulus": 0, "shapeStiffness": 50, "volumeStiffness": 25},
        {"simulationResolution": "50%"},
    ],
    ids=["coarse", "fine", "high", "sponge", "reduced"],
)
def test_a_bar_keeps_what_it_was_strained_beyond_its_yield(options, strain, kept):
    _, points = bar(strain, **options)
    assert growth(20, points) == pytest.approx(kept, abs=0.002)


def test_hardening_lessens_the_set():
    _, points = bar(0.05, hardening=2)
    assert growth(20, points) == pytest.approx(0.01, abs=0.001)


@pytest.mark.parametrize("quality", ["draft", "high"])
def test_strain_beyond_the_yield_stays_at_the_rate_of_flow(quality):
    body, points = bar(0.05, 16, held=21, quality=quality)
    key(f"{body}.flow", {1: 0, 9: 2, 21: 0}, "step")
    assert growth(30, points) == pytest.approx(0.03 * (1 - np.exp(-2 * 0.5)), abs=0.001)


def test_a_hung_bar_sets_where_its_weight_passes_the_yield():
    """The set is (e - y) / hardening, and the strain e rises evenly to 0.03 at the top."""
    material = {"youngsModulus": 1e5, "poissonRatio": 0, "damping": 0.01, "hardening": 1, "yield": 0.01}
    body, points = lump((0.2, 0.025, 0.025), 16, **material)
    cmds.pin(body, points[:, 0] == 0)
    set_all("nucleus1", gravityDirection=(1, 0, 0))
    key("nucleus1.gravity", dict(enumerate(15 * np.append(eased(17), eased(9)[::-1]), 1)))
    assert growth(32, points, between=(0, 0.2)) == pytest.approx(0.02**2 / (2 * 0.03), rel=0.08)


@pytest.mark.parametrize(("stem", "stiffer"), [("yield", 10), ("flow", 0), ("hardening", 1000)])
def test_a_map_says_where_it_gives(stem, stiffer):
    """One half takes all the set s, so that 2 (0.02 + 0.05 s) + s = 0.1. The map fades over a cell."""
    body, points = bar(0.05, 16, hardening=0.05, flow=50)
    paint(body, stem, np.where(points[:, 0] < LENGTH / 2 + 1e-6, stiffer, 1))
    assert growth(20, points, between=(0, LENGTH * 3 / 8)) == pytest.approx(0, abs=0.001)
    assert growth(20, points, between=(LENGTH * 5 / 8, LENGTH)) == pytest.approx(0.055, abs=0.01)


def test_a_block_that_strikes_the_ground_stays_shorter_and_keeps_its_volume():
    """If all of its energy went into flow, it would shorten by a strain of density v^2 / 2 yield stress."""
    material = {"youngsModulus": 1e6, "poissonRatio": 0.3, "damping": 0, "flow": 1e6}
    body, points = lump(initialVelocity=(0, -3, 0), **material)
    set_all("nucleus1", usePlane=True, planeOrigin=(0, -0.06, 0), gravity=0, solverQuality="high")

    def shortening():
        return -np.log(np.mean(at(5)[points[:, 1] > 0.049, 1] - at(5)[points[:, 1] < -0.049, 1].mean()) / 0.1)

    assert 0.5 < shortening() / (1000 * 3**2 / (2 * 0.02 * 1e6)) < 1
    assert volume(5) == pytest.approx(volume(1), rel=0.005)
    set_all(body, plasticity=False)
    assert abs(shortening()) < 0.01


def test_a_puddle_stops_spreading_and_comes_to_rest():
    lump(shapeStiffness=2, volumeStiffness=40, **{"yield": 0})
    set_all("nucleus1", usePlane=True, planeOrigin=(0, -0.052, 0))
    assert 0.012 < np.ptp(at(80)[:, 1]) < 0.03
    assert np.abs(at(80) - at(79)).max() < 1e-3


def test_a_ball_that_lands_flat_does_not_buzz():
    cmds.polySphere(radius=0.1, name="sheet")
    cmds.setAttr("sheet.translateY", 0.5)
    set_all(cmds.nSoftBody("sheet"), plasticity=True, selfCollide=False, damping=0.001, **{"yield": 0.05})
    set_all("nucleus1", usePlane=True)
    assert np.ptp(at(30)[:, 1]) < 0.12 and volume(30) == pytest.approx(volume(1), rel=0.03)
    assert np.abs(at(31) - at(30)).max() < 1e-3


def test_turning_is_no_strain():
    body, points = lump(**{"yield": 0.005})
    set_all("nucleus1", gravity=0)
    cmds.pin(body, range(len(points)))
    key("sheet.rotateY", dict(enumerate(200 * eased(40), 1)))
    set_all(body, simulationData=True)
    cmds.currentTime(44)
    assert max(cmds.getAttr(f"{body}.strain")) < 1e-4


def test_a_set_bears_no_stress_and_stays_when_plasticity_is_turned_off():
    body, points = bar(0.2, simulationData=True, poissonRatio=0)
    key(f"{body}.plasticity", {1: 1, 11: 0}, "step")
    cmds.currentTime(11)
    middle = np.isclose(points[:, 0], LENGTH / 2)
    assert np.mean(cmds.getAttr(f"{body}.stress"), where=middle) == pytest.approx(0.02 * 1e5, rel=0.25)
    assert growth(20, points) == pytest.approx(0.18, abs=0.004)
    assert np.mean(cmds.getAttr(f"{body}.stress"), where=middle) < 0.002 * 1e5


def test_scrubbing_gives_the_same_bytes_and_another_body_stays_elastic():
    body, points = bar(0.05)
    other, corners = lump(name="other", plasticity=False, collide=False, localForce=(0, -50, 0), damping=0.02)
    cmds.pin(other, corners[:, 1] > 0.049)
    key(f"{other}.localForceY", {1: -50, 6: 0}, "step")
    key(f"{body}.plasticity", {1: 0, 3: 1}, "step")
    played = at(20)
    assert at(20, "other") == pytest.approx(corners, abs=1e-4)
    key(f"{body}.hardening", {1: 0, 5: 1}, "step")
    assert growth(20, points) < 0.025
    key(f"{body}.hardening", {5: 0}, "step")  # which solves again from the state of frame 4
    assert at(20).tobytes() == played.tobytes() == afresh(20).tobytes()


@pytest.mark.parametrize("values", [{"yield": 0}, {"flow": 1e30}, {"hardening": 1e30}, {"yield": 1e30}])
def test_crushing_stays_finite(values):
    bar(-0.9, 4, **values)
    assert np.abs(at(16)).max() < 1
