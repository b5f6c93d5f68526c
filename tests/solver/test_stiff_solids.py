"""Soft bodies that multigrid solves, against the theory of elasticity and the local solver."""

import functools

import attrs
import numpy as np
import pytest
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation
from solver import solid_scenes, test_solids
from solver.scenes import WEIGHTLESS, G, Run, X, Y, Z, box, cloth, collider, grid, inputs, moved, run
from solver.solid_scenes import block
from solver.test_solids import LENGTH, SAG, TOUCHING, WIDTH, bar, momenta, sag

import dgsim
from dgsim.base.content import content_key
from dgsim.base.errors import SimulationError
from dgsim.solver.coarse_grids import prolongations
from dgsim.solver.inputs import Ground, Surface
from dgsim.solver.material_inputs import Yielding
from dgsim.solver.simulator import Simulator

solid = functools.partial(solid_scenes.solid, mode="multigrid", damping=0.005)
hung = functools.partial(test_solids.hung, mode="multigrid")
BENDING = 1000 * (1.5 * LENGTH**4 / WIDTH**2 + 1.2 * 1.3 * LENGTH**2)  # Timoshenko's, times E over g


def energies(played):
    return np.array([sum(played.simulator.energies(state, played.scene(0))) for state in played.states])


def tip(played, frame=-1):
    rest = played.scene(0).bodies[0].points
    return (played.points(frame) - rest)[rest[:, 1] == 0, 0].mean()


@pytest.mark.parametrize(
    "test, arguments",
    [
        (test_solids.test_a_hanging_bar_stretches_as_its_modulus_says, [2]),
        (test_solids.test_it_gets_thinner_by_poissons_ratio, [0.45]),
        (test_solids.test_it_gets_thinner_by_poissons_ratio, [-0.2]),
        (test_solids.test_a_stiffness_map_and_a_density_map_act_where_they_are, []),
        (test_solids.test_a_keyed_material_takes_effect, []),
        (test_solids.test_it_rings_down_as_its_damping_says, [1]),
        (test_solids.test_a_cantilever_sags_as_timoshenko_says, [2, 0.1]),
        (test_solids.test_a_bar_at_rest_stays_so, []),
        (test_solids.test_a_flattened_or_inverted_bar_recovers, [(1, 0, 1)]),
        (test_solids.test_a_flattened_or_inverted_bar_recovers, [(1, 1, -0.3)]),
        (test_solids.test_one_tetrahedron_moves_alike_in_both_windings, []),
        (test_solids.test_cubes_that_meet_off_centre_keep_their_momenta, []),
        (test_solids.test_damping_slows_neither_flight_nor_spin, []),
        (test_solids.test_cells_that_share_only_an_edge_make_a_hinge, []),
        (test_solids.test_a_hard_landing_gains_no_energy, [{"most_substeps": 6}]),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                (test_solids.test_it_rings_down_as_its_damping_says, [3]),
                (test_solids.test_a_cantilever_sags_as_timoshenko_says, [4, 0.03]),
                (test_solids.test_flesh_squashes_alike_at_two_resolutions, []),
                (test_solids.test_a_hard_landing_gains_no_energy, [{}]),
            ]
        ),
    ],
    ids=lambda value: getattr(value, "__name__", None) or str(value),
)
def test_what_holds_for_the_local_solver(test, arguments, monkeypatch):
    monkeypatch.setattr(test_solids, "solid", functools.partial(solid_scenes.solid, mode="multigrid"))
    test(*arguments)


@pytest.mark.parametrize("young", [1e7, 5e9])
def test_a_stiff_cantilever_needs_no_more_substeps(young, measured):
    played = run(inputs(hung(bar(2), young=young, poisson=0.3, damping=0.02), gravity=(G, 0, 0)), 5)
    assert measured(tip(played) / (BENDING * G / young)) == pytest.approx(1, rel=0.03)
    assert {state.substeps for state in played.states[1:]} == {16}


def test_a_cantilever_swings_as_in_the_local_solver():
    local, stiff = (
        run(inputs(hung(bar(), young=1e6, poisson=0.3, mode=mode), gravity=(G, 0, 0)), 8)
        for mode in ("local", "multigrid")
    )
    for frame in range(9):
        assert tip(stiff, frame) == pytest.approx(tip(local, frame), abs=0.1 * BENDING * G / 1e6)


def test_uneven_tetrahedra_in_any_direction_stretch_as_they_should():
    points = bar(2)[0]
    is_inside = (points > 1e-6) & (points < np.array([WIDTH, LENGTH, WIDTH]) - 1e-6)
    points += np.random.default_rng(0).uniform(-0.003, 0.003, points.shape) * is_inside
    turn = Rotation.from_rotvec([0.3, 0.5, 0.2])
    body = moved(hung((points, Delaunay(points).simplices), young=1e8), turn.apply(points))
    ended = run(inputs(body, gravity=tuple(turn.apply(-G * Y))), 3).points()
    assert -turn.inv().apply(ended)[points[:, 1] == 0, 1].mean() == pytest.approx(SAG / 1000, rel=0.03)


def test_limbs_that_nearly_touch_share_no_coarse_node():
    points, tets = block((0.05, 0.32, 0.04), (5, 32, 4))
    middles = points[tets].mean(1)
    tets = tets[(np.abs(middles[:, 0] - 0.025) > 0.005) | (middles[:, 1] > 0.3)]
    links = np.unique(
        np.sort(tets[:, [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]].reshape(-1, 2)), axis=0
    )
    grids, _ = prolongations(points, links, np.zeros(len(points), int), np.full(len(points), 0.01))
    weights = functools.reduce(lambda a, b: a @ b, grids).toarray()
    left, right = (
        weights[(points[:, 1] < 0.1) & (side * (points[:, 0] - 0.025) > 0)].any(0) for side in (-1, 1)
    )
    assert len(grids) > 1
    assert not (left & right).any()
    assert weights @ np.linalg.lstsq(weights, points, rcond=None)[0] == pytest.approx(points, abs=1e-9)


def test_pins_carry_a_stiff_bar_round():
    body = hung(bar(), young=1e8)

    def scene(frame):
        turn = Rotation.from_rotvec(np.array([0.6, 0, 0.8]) * 0.3 * min(frame, 10))
        return inputs(moved(body, turn.apply(np.array(body.points))))

    assert run(scene, 13).points() == pytest.approx(scene(13).bodies[0].points, abs=3e-4)


def test_a_stiff_body_tumbles_with_its_momenta_and_its_energy():
    body = solid(block((0.1, 0.2, 0.05), 3), young=1e8)
    played = Run(inputs(body, gravity=WEIGHTLESS))
    played.disturb(velocity=lambda at: X + np.cross(20 * Z + 6 * X, at)).play(24)
    for before, after in zip(momenta(played, 0), momenta(played, -1), strict=True):
        assert np.linalg.norm(after - before) < 1e-3 * np.linalg.norm(before)
    assert energies(played) == pytest.approx(energies(played)[0], rel=0.01)


def test_a_stiff_block_lands_without_gaining_energy_and_rests():
    body = solid(block(0.2, 3, 0.1 * Y), young=1e8, surface=TOUCHING)
    played = run(inputs(body, ground=Ground()), 24)
    assert energies(played)[1:].max() < energies(played)[0]
    assert played.points() == pytest.approx(body.points - 0.098 * Y, abs=1.5e-3)
    assert np.abs(played.state.velocities).max() < 5e-3


@pytest.mark.parametrize("slope, acceleration", [(0.2, 0.0), (0.5, 0.2)])
def test_friction_holds_a_stiff_block_or_lets_it_slide(slope, acceleration):
    body = solid(block((0.2, 0.1, 0.2), (4, 2, 4), 0.004 * Y), young=1e8, surface=TOUCHING)
    floor = collider(box((3, 0.1, 1), centre=-0.05 * Y))
    played = run(inputs(body, floor, gravity=(slope * G, -G, 0)), 10)
    gained = (played.velocities(10) - played.velocities(4))[:, 0].mean() * 4
    assert gained == pytest.approx(acceleration * G, abs=0.01 * G)


def test_stiff_blocks_stack_under_a_cloth():
    blocks = [
        solid(block(0.1, 2, at), young=1e8, surface=TOUCHING) for at in (0.002 * Y, 0.107 * Y + 0.02 * X)
    ]
    sheet = cloth(grid(0.2, 8, origin=(-0.03, 0.22, -0.05)), surface=Surface(self_collide=False))
    played = run(inputs(*blocks, sheet, ground=Ground()), 12)
    assert not any(state.crossings for state in played.states)
    assert played.points(body=1) == pytest.approx(blocks[1].points, abs=4e-3)
    assert played.points(body=2)[:, 1].max() == pytest.approx(0.21, abs=0.01)


def test_automatic_takes_the_quicker_solver_that_can_do_it():
    def substeps(young, mode=None, effects=()):
        body = hung(bar(), young=young, mode=mode)
        return run(inputs(attrs.evolve(body, effects=body.effects + effects)), 1).state.substeps

    assert substeps(1e5) == substeps(1e5, "local") > 16
    assert substeps(1e8) == 16
    assert substeps(1e8, effects=(Yielding(strain=0.1),)) == substeps(1e8, "local") > 500
    with pytest.raises(SimulationError, match=r"jelly.solverMode .* jelly.plasticity.* automatic or local"):
        substeps(1e8, "multigrid", (Yielding(strain=0.1),))


def test_each_body_keeps_its_own_solver_when_that_changes():
    def scene(frame):
        modes = ("local", "multigrid") if frame < 8 else ("multigrid", "local")
        return inputs(
            *(hung(bar(), young=young, mode=mode) for young, mode in zip((1e5, 2e5), modes, strict=True))
        )

    played = run(scene, 12)
    for frame in (7, 12):
        assert played.points(frame, 1)[:, 1].min() == pytest.approx(-SAG / 2, rel=0.03)
        assert sag(played, frame) == pytest.approx(SAG, rel=0.03)


def test_any_schedule_and_a_restored_frame_give_the_same_bytes():
    bodies = [
        solid(block(0.2, 6, at), young=1e7, surface=TOUCHING) for at in (0.004 * Y, 0.21 * Y + 0.03 * X)
    ]
    scene = inputs(*bodies, ground=Ground(), most_substeps=8)
    dgsim.configure(device="cpu")
    try:
        *_, before, last = run(scene, 3, workers=1).states
        others = run(scene, 3, workers=2, backwards=True).state, Simulator(scene).step(before, scene, scene)
    finally:
        dgsim.configure()
    assert (1, "skin dents vectors") in before.memory
    assert {content_key(state) for state in others} == {content_key(last)}
