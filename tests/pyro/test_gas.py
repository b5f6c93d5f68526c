"""The gas alone, against theory."""

import math

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import key, nucleus, set_all
from pyro import smoke_scenes as s
from pytest import approx

import dgsim
from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")
G = 9.8


@pytest.mark.parametrize(("shape", "share"), [("Sphere", math.pi / 6), ("Box", 1)])
@pytest.mark.parametrize("upres", [1, 2])
def test_a_source_adds_its_rate_times_its_volume(shape, share, upres):
    s.box(20, upres=upres)
    s.source(0.5, scale=(0.5, 0.3, 0.4), rotate=(20, 30, 0), volumeShape=shape, temperature=0, density=6)
    assert s.total(5) == approx(6 * (4 / 24) * share * 0.06, rel=0.04)


def test_the_start_is_empty():
    s.plume()
    assert s.volume(1).shape == (16, 16, 16) and s.total(1) == 0


def test_smoke_and_heat_fade_exponentially():
    s.plume(buoyancy=0, dissipation=2, cooling=3)
    key("pyroSource1.active", {1: 1, 3: 0}, "step")
    for name, rate in ("density", 2), ("temperature", 3):
        assert s.total(9, name) / s.total(3, name) == approx(math.exp(-rate / 4), rel=1e-4)


def test_a_warm_ball_starts_to_rise_at_two_thirds_of_its_buoyancy():
    """It must push along half its own mass of air."""
    s.box(40, buoyancy=0.1, **s.OPEN)
    s.source(0.5, 0.3)
    assert s.volume(2).dense("velocity")[20, 20, 20, 1] == approx(2 / 3 * 0.1 * G / 24, rel=0.05)


@pytest.mark.parametrize("mode", ["Dense", "Sparse"])
@pytest.mark.parametrize(("cells", "lag"), [(2, 1e-3), (1.65, 0.5)])
def test_wind_carries_a_puff_at_its_own_speed(mode, cells, lag):
    """Whole cells in a step are exact. Otherwise the clamp lets it lag by part of a cell."""
    s.box(36, gridMode=mode)
    s.source(0.5, translate=(-0.25, 0.5, 0), temperature=0)
    key("pyroSource1.active", {1: 1, 3: 0}, "step")
    set_all("nucleus1", windSpeed=cells * 24 / 36)
    assert 36 * (s.middle(10) - s.middle(2)) == approx((8 * cells, 0, 0), abs=lag)
    assert s.total(10) == approx(s.total(2), rel=0.03)


def test_fuel_turns_into_heat_and_smoke_at_the_given_yields():
    s.box(fire=True, buoyancy=0, burnRate=4, heatRelease=2, smokeRelease=0.5)
    s.source(0.5, 2, volumeShape="Box", density=0, temperature=0.5, fuel=24)
    key("pyroSource1.active", {1: 1, 3: 0}, "step")
    left = math.exp(-4 * 6 / 24)
    found = [s.total(7, name) for name in ("fuel", "temperature", "density")]
    assert found == approx([left, 0.5 + 2 * (1 - left), 0.5 * (1 - left)], rel=1e-4)


def test_cold_fuel_does_not_burn():
    s.box(fire=True)
    s.source(temperature=0, density=0, fuel=5)
    assert s.total(4, "fuel") > 0 and s.total(4, "flame") == s.total(4) == 0


def test_colours_mix_by_density():
    s.box(useColor=True)
    s.source(density=3, color=(1, 0, 0))
    s.source(density=1, color=(0, 0, 1))
    shown = s.volume(6)
    assert shown.dense("color")[shown.dense("density") > 0.01] - (0.75, 0, 0.25) == approx(0, abs=1e-3)


def test_dense_and_sparse_agree_while_most_of_the_grid_sleeps():
    cmds.pyro(size=(3, 3, 3), resolution=64, vorticity=0)
    s.source(0.3, 0.3)
    dense = s.volume(16)
    cmds.setAttr("pyroShape1.gridMode", "Sparse")
    sparse = s.volume(16)
    assert len(sparse.tiles) < len(dense.tiles) / 3
    one, other = dense.dense("density"), sparse.dense("density")
    assert np.abs(one - other).sum() < 0.02 * one.sum()


@pytest.mark.parametrize(("sides", "share"), [({}, 0.01), (s.SHUT, 0.01), ({"boundaryY": "None"}, 0.02)])
def test_sleeping_air_resists_a_swirling_plume_as_waking_air_does(sides, share):
    cmds.pyro(size=(3, 2.6, 2.2), resolution=60, **sides)
    s.source(0.3, 0.3)
    dense = s.volume(28).dense("density")
    cmds.setAttr("pyroShape1.gridMode", "Sparse")
    assert np.abs(dense - s.volume(28).dense("density")).sum() < share * dense.sum()


def test_a_sparse_grid_of_one_tile_is_the_dense_one():
    s.plume(8)
    dense = s.volume(4).dense("density")
    cmds.setAttr("pyroShape1.gridMode", "Sparse")
    assert dense.any() and np.array_equal(dense, s.volume(4).dense("density"))


def test_an_upres_follows_the_same_motion_on_a_finer_grid():
    s.plume(upresDetail=0)
    coarse, height = s.volume(10), s.middle(10)[1]
    cmds.setAttr("pyroShape1.upres", 2)
    fine = s.volume(10)
    assert (fine.shape, fine.cell, fine.corner) == ((32, 32, 32), coarse.cell / 2, coarse.corner)
    assert np.array_equal(fine.dense("velocity")[::2, ::2, ::2], coarse.dense("velocity"))
    assert s.middle(10)[1] == approx(height, abs=coarse.cell / 2)


def test_a_scene_in_centimetres_moves_as_one_in_metres():
    s.plume()
    height, speed = s.middle(8)[1], s.volume(8).dense("velocity").max()
    set_all("nucleus1", spaceScale=0.01)
    set_all("pyro1", translateY=50, scale=(100,) * 3)
    set_all("pyroSource1", translateY=20, scale=(25,) * 3)
    assert (s.middle(8)[1], s.volume(8).dense("velocity").max()) == approx(
        (100 * height, 100 * speed), rel=1e-3
    )


def test_a_closed_collider_keeps_smoke_out_and_a_moving_one_pushes_the_air():
    s.box(24)
    s.source(0.5, 2, volumeShape="Box", temperature=0)
    ball = cmds.polySphere(radius=0.2)[0]
    cmds.nRigid(ball)
    cmds.setAttr(f"{ball}.translateY", 0.5)
    key(f"{ball}.translateX", {1: -0.1, 25: 0.9})
    shown = s.volume(4)
    distances = np.linalg.norm(s.centres(shown) - (0.025, 0.5, 0), axis=-1)
    density = shown.dense("density")
    assert density[distances < 0.18].max() == 0 < density[(distances > 0.22) & (distances < 0.4)].min()
    # Beside a ball, potential flow runs back at half its speed times (R / r)^3.
    assert shown.dense("velocity")[12, 12, 19, 0] == approx(-0.5 * (0.2 / 0.3125) ** 3, abs=0.06)


def test_a_dynamic_collider_keeps_smoke_out_as_it_flies():
    s.box(24)
    s.source(0.5, 2, volumeShape="Box", temperature=0)
    ball = cmds.polySphere(radius=0.2)[0]
    cmds.xform(ball, translation=(-0.1, 0.5, 0))
    set_all(cmds.nDynamicCollider(ball), initialVelocityX=1, ignoreSolverGravity=True)
    shown = s.volume(4)
    distances = np.linalg.norm(s.centres(shown) - (0.025, 0.5, 0), axis=-1)
    density = shown.dense("density")
    assert density[distances < 0.18].max() == 0 < density[(distances > 0.22) & (distances < 0.4)].min()
    assert shown.dense("velocity")[12, 12, 19, 0] == approx(-0.5 * (0.2 / 0.3125) ** 3, abs=0.06)


@pytest.mark.parametrize("build", [s.plume, lambda: cmds.nParticle(position=[(0, 1, 0)])])
def test_a_check_times_a_scene_that_has_no_mesh(build):
    build()
    assert cmds.checkScene(timedFrames=2)["cost"]["timed_frames"] == 2


def test_a_closed_box_of_an_odd_size_keeps_its_smoke():
    cmds.pyro(size=(0.9, 1.3, 0.7), resolution=19, **s.PLAIN, **s.SHUT)
    s.source(0.3, 0.35)
    key("pyroSource1.active", {1: 1, 5: 0}, "step")
    assert s.middle(48)[1] > 1 and s.total(48) == approx(s.total(4), rel=0.2)


def refused(match):
    with pytest.raises(dgsim.DgsimError, match=match):
        s.volume(3)
    assert nucleus().simulation.timeline.kept.steps == ()


def test_a_grid_too_large_for_memory_is_refused():
    s.plume(4000)
    refused(r"pyroShape1's grid of 4000 x 4000 x 4000 cells is too large.*pyroShape1.resolution")


def test_a_turned_box_is_refused():
    s.plume()
    cmds.setAttr("pyro1.rotateY", 10)
    refused("set the rotate of pyro1 to 0")


def test_a_flat_box_is_refused():
    s.plume()
    cmds.setAttr("pyroShape1.sizeX", 0)
    refused(r"pyroShape1.size is .* above 0")


def test_a_sparse_grid_tells_when_its_capacity_runs_out():
    s.plume(32, gridMode="Sparse", sparseCapacity=2000)
    refused(r"Frame 2: pyroShape1 needs [\d,]+ cells, but pyroShape1.sparseCapacity is 2,000")


def test_time_scales_must_match_only_where_a_body_meets_the_gas():
    s.plume(timeScale=0.5)
    cloth = s.sheet()
    refused(r"pyroShape1.timeScale is 0.5 times nucleus1.timeScale, but nClothShape1")
    cmds.setAttr(f"{cloth}.pyroInteraction", False)
    assert s.total(3) > 0


def test_commands_name_what_is_missing():
    with pytest.raises(dgsim.DgsimError, match="there is no pyro"):
        cmds.pyroSource()
    with pytest.raises(dgsim.DgsimError, match="resolution"):
        cmds.pyro(resolutoin=3)
    assert not cmds.ls(type="pyro")
    cmds.pyro()
    with pytest.raises(dgsim.DgsimError, match="solves pyroShape1 already"):
        cmds.pyro()


def test_smoke_leaves_through_an_open_side_without_piling_up():
    s.box(20)
    s.source(0.5, 0.4, temperature=0)
    key("pyroSource1.active", {1: 1, 3: 0}, "step")
    set_all("nucleus1", windSpeed=0.9)
    assert s.total(26) < 1e-3 * s.total(2)
