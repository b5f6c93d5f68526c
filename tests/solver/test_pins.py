"""Hard pins follow their input exactly, and soft ones as springs that no mesh changes."""

import attrs
import numpy as np
import pytest
from solver.scenes import (
    NO_CONTACT,
    WEIGHTLESS,
    G,
    Run,
    X,
    Y,
    Z,
    cloth,
    grid,
    inputs,
    irregular,
    moved,
    run,
)

pytestmark = pytest.mark.usefixtures("device")
EVERYWHERE = slice(None)
MESHES = {"coarse": grid(0.5, 4), "fine": irregular(0.5, 20)}


def test_hard_pins_follow_their_input_exactly_and_carry_the_cloth():
    flag = cloth(grid(0.5, 10, axes=(X, -Y)), pinned=np.arange(11), drag=1.5)

    def scene(frame):
        return inputs(moved(flag, flag.points + min(frame, 12) * (0.03 * Z + 0.01 * X)), air_density=1.2)

    played = run(scene, 60)
    for frame in range(61):
        assert (played.points(frame)[:11] == scene(frame).bodies[0].points[:11]).all()
    assert played.settle(1e-3).points() == pytest.approx(scene(60).bodies[0].points, abs=0.01)


def test_a_pin_can_let_go_and_take_hold_again():
    held = cloth(grid(0.5, 4), pinned=EVERYWHERE)
    played = run(lambda frame: inputs(attrs.evolve(held, pins=()) if 2 < frame < 9 else held), 9)
    assert (played.points(2) == held.points).all()
    assert played.points(8)[:, 1] == pytest.approx(-G * 0.25**2 / 2, rel=0.02)
    assert (played.points(9) == held.points).all()


def test_a_pin_of_no_strength_does_nothing():
    free, limp = (cloth(grid(0.5, 4), pinned=pinned, strength=0.0) for pinned in (None, [0, 4]))
    assert (run(inputs(limp), 6).points() == run(inputs(free), 6).points()).all()


@pytest.mark.parametrize("quality", ["draft", "reference"])
@pytest.mark.parametrize("mesh", MESHES)
@pytest.mark.parametrize(("strength", "frequency"), [(0.25, 10), (0.5, 30), (0.75, 90)])
def test_a_soft_pin_gives_way_by_its_strength_alone(strength, frequency, mesh, quality, measured):
    sheet = cloth(MESHES[mesh], surface=NO_CONTACT, pinned=EVERYWHERE, strength=strength)
    sag = -Run(inputs(sheet, quality=quality)).settle().points()[:, 1]
    measured(sag.mean())
    assert sag == pytest.approx(G / frequency**2, rel=0.01)


def test_a_soft_pin_lags_alike_on_any_mesh_and_catches_up():
    def lag(mesh):
        sheet = cloth(mesh, surface=NO_CONTACT, pinned=EVERYWHERE, strength=0.25)
        played = run(
            lambda frame: inputs(moved(sheet, sheet.points + frame / 24 * Y), gravity=WEIGHTLESS), 24
        )
        return np.arange(25) / 24 - played.path()[..., 1].mean(1)

    times = np.arange(25) / 24
    for mesh in MESHES.values():
        assert lag(mesh) == pytest.approx(times * np.exp(-10 * times), abs=0.002)


@pytest.mark.parametrize("length", [0.7, 1.3])
def test_a_pinned_edge_that_changes_length_leaves_the_cloth_below_calm(length):
    """As skinning does to a waistband. Each yarn along the edge runs almost, but not quite, pin to pin."""
    points, quads = grid(0.5, 10, axes=(X, -Y))
    flag = cloth((points, quads), pinned=np.arange(11))
    turned = points[:, :2] @ np.array([[1, 0.03], [-0.03, 1]])
    flag = attrs.evolve(flag, topology=attrs.evolve(quads, uvs=turned, uv_indices=quads.indices))

    def scene(frame):
        return inputs(moved(flag, points * (1 + (length - 1) * min(frame / 10, 1), 1, 1)))

    rows = run(scene, 30).points().reshape(11, 11, 3)
    assert np.linalg.norm(np.diff(rows[1:], axis=1), axis=2).max() < 0.05 * max(length, 1.05)
