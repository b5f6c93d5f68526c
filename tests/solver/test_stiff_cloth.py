"""Cloth that multigrid solves, against theory and the local solver."""

import functools

import attrs
import numpy as np
import pytest
from solver import (
    test_awkward_meshes,
    test_bending,
    test_contact,
    test_contact_with_pins,
    test_motion,
    test_pins,
    test_stretch,
    test_ties,
)
from solver.scenes import NO_CONTACT, G, X, Y, Z, cloth, collider, grid, inputs, irregular, run, sphere
from solver.test_stretch import hanging, lengthening, strip

import dgsim
from dgsim.base.content import content_key
from dgsim.solver.inputs import Ground
from dgsim.solver.material_inputs import Tearing
from dgsim.solver.simulator import Simulator

pytestmark = pytest.mark.usefixtures("device")
STIFF = {"stretch_warp": 2000, "stretch_weft": 2000}


def sag_over_theory(mesh, modulus, **options):
    """Drag in a long substep also lightens cloth at rest, which would hide false stretch."""
    played = hanging(mesh, **{"quality": "normal", "mode": "multigrid", "drag": 3.0, **options})
    sag = lengthening(played) * (1 + 3.0 * 1.2 / 0.2 / 24 / played.state.substeps)
    return sag / (0.2 * G / (2 * modulus)), played.state.substeps


def slow(*cases):
    return [pytest.param(*case, marks=pytest.mark.slow) for case in cases]


@pytest.mark.parametrize("kind", [grid, irregular])
def test_stiff_strip(kind, measured):
    ratio, substeps = sag_over_theory(strip(200, kind), 2000, **STIFF)
    assert measured(ratio) == pytest.approx(1, abs=0.1)
    assert substeps < 20


@pytest.mark.parametrize("kind", [grid, irregular])
def test_soft_cloth_stretches_as_it_should(kind, measured):
    assert measured(sag_over_theory(strip(80, kind), 100)[0]) == pytest.approx(1, abs=0.1)


def test_the_warp_and_the_weft_keep_their_own_moduli():
    mesh = test_stretch._with_uvs(5 * X, -Y)
    assert sag_over_theory(mesh, 300, stretch_weft=300)[0] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("gamma", [1, 10])
def test_a_stiff_cantilever_droops_as_it_should(gamma, measured, monkeypatch):
    monkeypatch.setattr(test_bending, "cloth", functools.partial(cloth, mode="multigrid"))
    assert measured(test_bending.droop(gamma)) == pytest.approx(test_bending.DROOP[gamma], rel=0.15)


def swing(side, mode, frames=1, effects=(), most_substeps=None, **options):
    sheet = cloth(grid(1, side - 1), surface=NO_CONTACT, pinned=slice(side), mode=mode, **options)
    return run(
        inputs(attrs.evolve(sheet, effects=sheet.effects + effects), most_substeps=most_substeps), frames
    )


def test_a_sheet_swings_as_in_the_local_solver_and_needs_fewer_substeps():
    stiff, local, hurried = (
        swing(100, "multigrid", 10),
        swing(100, "local", 10),
        swing(100, "local", 10, (), 16),
    )
    assert stiff.points() == pytest.approx(local.points(), abs=0.05)
    assert stiff.state.substeps == hurried.state.substeps
    assert stiff.simulator.stretch(stiff.state) < 0.6 * hurried.simulator.stretch(hurried.state)


def test_automatic_takes_the_quicker_solver_that_can_do_it():
    def is_multigrid(side, **options):
        automatic, local = (swing(side, mode, **options).state for mode in (None, "local"))
        return automatic.substeps < local.substeps

    assert is_multigrid(80, bend=1e-2)
    assert not is_multigrid(80)
    assert not is_multigrid(80, bend=1e-2, effects=(Tearing(threshold=0.5),))


@pytest.mark.parametrize(
    ("module", "name", "arguments"),
    [
        (test_awkward_meshes, "faces_with_no_area", []),
        (test_awkward_meshes, "a_loose_point_just_falls", []),
        (test_awkward_meshes, "mixed_winding", []),
        (test_awkward_meshes, "triangles_quads_and_larger_polygons_together", []),
        (test_awkward_meshes, "a_fin_on_a_non_manifold_edge_stays_on", []),
        (test_awkward_meshes, "a_cloth_with_no_area_hangs_as_a_string", []),
        (test_awkward_meshes, "one_triangle_lands_in_its_shape", []),
        (test_bending, "a_curved_shape_stays_at_rest", ["sphere", float]),
        (test_contact, "cloth_on_cloth_keeps_momentum", []),
        (test_contact_with_pins, "a_cape_whose_pins_stop_dead_keeps_its_stretch_limit", []),
        (test_motion, "momentum_is_kept", [test_motion.DAMPED, float]),
        (test_pins, "hard_pins_follow_their_input_exactly_and_carry_the_cloth", []),
        (test_pins, "a_pin_can_let_go_and_take_hold_again", []),
        (test_ties, "two_cloths_share_their_momentum_unless_one_has_no_weight", [1]),
        (test_ties, "a_seam_between_different_counts_closes_to_the_thickness_without_crossing", []),
        *slow(
            (test_contact, "a_sheet_folded_in_three_comes_to_rest", []),
            (test_contact, "a_small_ball_at_fifty_metres_a_second_takes_the_sheet_along", []),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_holds_for_the_local_solver(module, name, arguments, monkeypatch):
    monkeypatch.setattr(module, "cloth", functools.partial(cloth, mode="multigrid"))
    getattr(module, f"test_{name}")(*arguments)


def test_any_schedule_and_a_restored_frame_give_the_same_bytes():
    sheet = cloth(
        irregular(0.6, 36, origin=0.25 * Y - 0.3 * (X + Z)), pinned=[0], bend=1e-3, mode="multigrid"
    )
    scrap = cloth(grid(0.2, 8, origin=0.3 * Y))
    scene = inputs(scrap, sheet, collider(sphere(0.12, centre=0.12 * Y)), ground=Ground())
    dgsim.configure(device="cpu")
    *_, before, last = run(scene, 4, workers=1).states
    others = run(scene, 4, workers=2, backwards=True).state, Simulator(scene).step(before, scene, scene)
    assert {content_key(state) for state in others} == {content_key(last)}
    assert not last.crossings and np.ptp(last.positions[81:, 1]) > 0.05
