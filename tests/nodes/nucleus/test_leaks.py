"""Pressure in cloth that tears."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, key, nucleus, set_all
from nodes.nucleus.tear_scenes import pieces, surface
from nodes.nucleus.weak_cloth import replays_alike, weaken

from dgsim import cmds

RADIUS, STIFFNESS, PASCALS = 0.5, 500, 50
TAUT = PASCALS * RADIUS / STIFFNESS / 2  # half of the growth in area that Laplace's law gives
METHODS = {
    "manual": {"pressure": PASCALS},
    "gas": {"pressureMethod": 1, "startPressure": 2 * PASCALS, "pressureDamping": 0.3},
}


def ball(name="sheet", *, slit=1, lacks=0, is_inside_out=False, **values):
    """Weightless. It splits at so many vertices of its equator, and `lacks` some faces at a pole."""
    model = cmds.polySphere(radius=RADIUS, subdivisionsX=16, subdivisionsY=10)[0]
    points, faces = cmds.points(model), cmds.faces(model)[:: -1 if lacks else 1][lacks:]
    cmds.delete(model)
    cloth = cmds.nCloth(cmds.createMesh(points, [f[::-1] if is_inside_out else f for f in faces], name=name))
    cmds.fabric(cloth, stretchWarp=STIFFNESS, stretchWeft=STIFFNESS, shear=STIFFNESS / 2)
    is_weak = np.isin(np.arange(len(points)), np.flatnonzero(np.abs(points[:, 1]) < 1e-3)[:slit])
    set_all(cloth, selfCollide=False, pressureUnit=1, **values)
    weaken(cloth, is_weak, threshold=0.5 if slit else 100)
    set_all("nucleus1", gravity=0, subSteps=60)
    return cloth


def area(frame, node="sheet"):
    points, triangles = surface(frame, node)
    a, b, c = points[triangles.T]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def growth(frame, node="sheet"):
    """Of the area, which tells the tension."""
    return area(frame, node) / area(1, node) - 1


def opening(frame):
    """The area of a ball's one hole: what its faces' vector areas lack to cancel."""
    points, triangles = surface(frame)
    a, b, c = points[triangles.T]
    return np.linalg.norm(np.cross(b - a, c - a).sum(0)) / 2


def remembered(frame, name):
    at(frame)
    return nucleus().simulation.timeline.kept[frame - 1].solved.memory[0, name][0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("is_inside_out", [False, True])
def test_a_tear_holds_the_pressure_unless_it_leaks(method, is_inside_out):
    cloth = ball(slit=2, is_inside_out=is_inside_out, **METHODS[method])
    assert len(at(2)) == len(at(1)) + 2
    assert growth(12) > TAUT
    assert replays_alike()
    set_all(cloth, leakOnTear=True)
    assert growth(2) > TAUT
    assert growth(24) < TAUT / 4
    assert replays_alike()


@pytest.mark.parametrize("method", METHODS)
def test_nothing_leaks_before_a_tear_or_through_a_modelled_hole(method):
    cloth = ball(slit=0, lacks=1, **METHODS[method])
    tight = at(8)
    set_all(cloth, leakOnTear=True)
    assert at(8) == pytest.approx(tight, abs=1e-4)


def test_a_modelled_hole_can_leak_while_a_tear_does_not():
    def lost(slit):
        cmds.file(new=True, force=True)
        ball(slit=slit, lacks=1, sealHoles=False, **METHODS["gas"])
        return remembered(2, "gas")[0] - remembered(4, "gas")[0]

    assert lost(2) == pytest.approx(lost(0), rel=0.1)
    assert lost(0) > 0.001


def flows(frames, pressure):
    """In m^3/s, by the orifice law."""
    return np.array([0.6 * opening(frame) * np.sqrt(2 * pressure(frame) / 1.2) for frame in frames])


@pytest.mark.parametrize("method", METHODS)
def test_the_leak_follows_the_orifice_law_and_grows_with_the_tear(method):
    def pressure(frame):
        return remembered(frame, "gas")[2] if method == "gas" else PASCALS * share(frame)

    def share(frame):
        return remembered(frame, "pressure left") ** 2

    def held(frame):
        return remembered(frame, "gas")[0] if method == "gas" else share(frame) * stored

    losses, frames = [], range(8, 17)
    for slit in 1, 2:
        cmds.file(new=True, force=True)
        key(f"{ball(slit=slit, **METHODS[method])}.leakOnTear", {7: 0, 8: 1}, "step")
        key("nucleus1.timeScale", {7: 1, 8: 0.1}, "step")
        stored = 0.1 * area(1) ** 1.5 / (6 * np.sqrt(np.pi))
        losses.append(held(frames[0]) - held(frames[-1]))
        wanted = np.trapezoid(flows(frames, pressure), dx=0.1 / 24)
        assert losses[-1] == pytest.approx(wanted, rel=0.02)
    assert losses[1] > 1.5 * losses[0]


@pytest.mark.parametrize("method", METHODS)
def test_only_the_balloon_that_is_torn_goes_down(method):
    ball("whole", slit=0, leakOnTear=True, **METHODS[method])
    set_all("whole", translateX=5)
    ball(slit=2, leakOnTear=True, **METHODS[method])
    assert growth(24) < TAUT / 4
    assert growth(24, "whole") == pytest.approx(growth(8, "whole"), rel=0.1)
    assert growth(24, "whole") > TAUT


@pytest.mark.parametrize("method", METHODS)
def test_a_balloon_that_splits_in_two_lets_go_at_once(method):
    ball(slit=16, leakOnTear=True, **METHODS[method])
    assert pieces(2) == [144, 144]
    assert growth(3) < 0 < growth(2)
    assert np.linalg.norm(at(10) - at(9), axis=1).max() * 24 < 3
    assert replays_alike()


def test_a_kept_volume_has_lids_on_its_tears():
    cloth = ball(slit=2)
    cmds.force("syVolume", cloth, volume=1.3)
    assert len(at(2)) == len(at(1)) + 2
    torn = growth(12)
    assert replays_alike()
    set_all(cloth, tearing=False)
    assert torn == pytest.approx(growth(12), rel=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_more_holes_than_there_is_room_for_change_nothing(method, monkeypatch):
    cloth = ball(slit=0, leakOnTear=True, **METHODS[method])
    weaken(cloth, np.arange(len(at(1))) % 7 == 0, threshold=1)
    wanted = at(6)
    monkeypatch.setattr("dgsim.solver.vessels._SIDES_PER_POINT", 0)
    assert len(wanted) > len(at(1))
    assert np.array_equal(afresh(6), wanted)
