"""Links of every kind, against closed forms."""

import attrs
import numpy as np
import pytest
from solver.contact_scenes import crossing_frames, turned
from solver.scenes import (
    NO_CONTACT,
    WEIGHTLESS,
    G,
    Run,
    X,
    Y,
    Z,
    box,
    cloth,
    collider,
    grid,
    run,
    sphere,
    topology,
)

from dgsim.base.content import frozen_array
from dgsim.solver.inputs import Ground, Inputs, World
from dgsim.solver.tie_inputs import Anchor, Side, Tie, Ties, Unwelded

pytestmark = pytest.mark.usefixtures("device")
PATCH = grid(0.1, 2, origin=(-0.05, 0, -0.05))
MASS = 0.2 * 0.1**2


def side(body, vertices, **values):
    """`body` is an index, or a mesh or points that are led."""
    if isinstance(body, int):
        return Side(body=("body", body), vertices=frozen_array(vertices, np.int32), **values)
    points, faces = body if isinstance(body, tuple) else (body, None)
    chosen = np.arange(len(points)) if vertices is None else vertices
    return Side(
        body=Anchor(frozen_array(points, float), faces), vertices=frozen_array(chosen, np.int32), **values
    )


def tied(bodies, *ties, **world):
    """Each tie is two sides, a pairing and its other fields."""
    made = tuple(
        Tie(key=str(k), first=a, second=b, pairing=pairing, **rest)
        for k, (a, b, pairing, rest) in enumerate(ties)
    )
    return Inputs(
        World(effects=(Ties(made),), **world), tuple(bodies), tuple(("body", k) for k in range(len(bodies)))
    )


def patch(mesh=PATCH, **options):
    return cloth(mesh, **{"surface": NO_CONTACT} | options)


def hung(**values):
    """A patch that hangs by a link from above each point."""
    return (side(0, range(9)), side(PATCH[0] + Y, None), "listed", {"measure": "mass"} | values)


@pytest.mark.parametrize("quality", ["normal", "high"])
def test_a_spring_has_its_period_and_keeps_its_swing(quality):
    drop = -run(tied([patch()], hung(stiffness=np.pi**2 * 4), quality=quality), 48).path()[:, 4, 1]
    expected = G / (4 * np.pi**2) * (1 - np.cos(2 * np.pi * np.arange(49) / 24))
    assert drop == pytest.approx(expected, abs=0.03 * expected.max())


def test_a_rubber_band_only_pulls():
    def rise(pulls_only):
        return run(tied([patch()], hung(pulls_only=pulls_only), gravity=(0, G, 0)), 6).points()[4, 1]

    assert (rise(False), rise(True)) == pytest.approx((0, G / 32), abs=0.005)


def test_a_length_is_reached_in_its_closing_time_and_never_too_fast():
    def heights(closing_time):
        return run(tied([patch()], hung(length=0.5, closing_time=closing_time)), 24).path()[:, 4, 1]

    assert heights(1.0)[[0, 12, 24]] == pytest.approx([0, 0.25, 0.5], abs=1e-4)
    assert heights(0.0)[[2, 4, 24]] == pytest.approx([0.25, 0.5, 0.5], abs=1e-4)


def test_pull_fades_with_distance_and_drag_gives_a_terminal_speed():
    pulled = hung(stiffness=0, pull=4 * G, dropoff=(0.0, 1.0), dropoff_distance=8.0, drag=6.0)
    assert run(tied([patch()], pulled), 72).points()[4, 1] == pytest.approx(-1, abs=0.1)
    assert run(tied([patch()], hung(stiffness=0, drag=10.0)), 24).velocities()[4, 1] == pytest.approx(
        -G / 10, rel=0.03
    )


@pytest.mark.parametrize(
    ("distance", "delay", "falls_from"), [(0.02, 0.0, None), (0.005, 0.0, 2), (0.005, 0.5, 13)]
)
def test_a_link_breaks_when_it_has_been_too_open_for_its_delay(distance, delay, falls_from):
    scene = tied([patch()], hung(stiffness=1000.0, damping=60.0, break_distance=distance, break_delay=delay))
    played = run(scene, 20)
    fall = 0 if falls_from is None else G / 2 * ((20 - falls_from) / 24) ** 2
    assert -played.points()[4, 1] == pytest.approx(G / 1000 + fall, rel=0.1)
    again = Run(scene, workers=2)
    again.states = played.states[:8]
    assert again.play(13).state.positions.tobytes() == played.state.positions.tobytes()


def test_the_last_of_two_rigid_ties_wins():
    left, right = (
        (side(0, range(9)), side(PATCH[0] + way * X, None), "listed", {"length": 0.0}) for way in (-0.1, 0.1)
    )
    assert run(tied([patch()], left, right), 4).points()[4, 0] == pytest.approx(0.1, abs=1e-5)
    assert run(tied([patch()], right, left), 4).points()[4, 0] == pytest.approx(-0.1, abs=1e-5)


@pytest.mark.parametrize("weight", [1.0, 0.0])
def test_two_cloths_share_their_momentum_unless_one_has_no_weight(weight):
    above = patch((PATCH[0] + 0.1 * Y, PATCH[1]))
    scene = tied(
        [patch(), above],
        (side(0, range(9), weight=weight), side(1, range(9)), "nearest", {}),
        gravity=WEIGHTLESS,
    )
    played = Run(scene).disturb(velocity=lambda at: (at[:, 1:2] > 0.05) * Y).play(3)
    assert played.velocities()[:, 1] == pytest.approx(1 / (1 + weight), abs=1e-3)


@pytest.mark.parametrize("length", [None, 0.0])
def test_a_fixed_attachment_turns_with_its_surface(length):
    points, faces = grid(0.08, 1, origin=(-0.04, -0.05, -0.04))  # smaller than the patch

    def scene(frame):
        turning = side((turned(points, Z * frame / 12), faces), None)
        return tied(
            [patch(compression=1e-3)],
            (side(0, range(9)), turning, "surface", {"sideways": np.inf, "length": length}),
        )

    expected = PATCH[0] if length is None else PATCH[0] * 0.8 - 0.05 * Y
    assert run(scene, 18).points() == pytest.approx(turned(expected, Z * 1.5), abs=1e-4)


@pytest.mark.parametrize("drag", [0.0, 20.0])
def test_a_sliding_attachment_runs_down_a_slope_and_stops_at_its_end(drag):
    slope = side(grid((1, 0.4), (20, 3), origin=(-0.2, 0.03, -0.2)), None)
    scene = tied(
        [patch()],
        (side(0, range(9)), slope, "surface", {"slides": True, "slide_drag": drag}),
        gravity=(2, -G, 0),
    )
    played = run(scene, 48)
    assert played.points(12)[4] == pytest.approx(
        [0.25 if not drag else 0.1 * (0.5 - 1 / 20), 0, 0], abs=0.004
    )
    assert played.path()[..., 0].max() < 0.84


def test_a_point_slides_round_a_ball_at_its_distance():
    ball, small = sphere(0.2, centre=(-0.05, -0.21, 0), cells=24), patch((PATCH[0] * 0.1, PATCH[1]))
    path = run(tied([small], (side(0, [4]), side(ball, None), "surface", {"slides": True})), 30).path()[:, 4]
    assert path[:, 1].min() < -0.4
    assert np.linalg.norm(path - (-0.05, -0.21, 0), axis=1) == pytest.approx(np.hypot(0.05, 0.21), abs=0.003)


def test_cloth_slides_over_cloth_and_keeps_clear_of_it():
    below = patch(grid((1, 0.4), (10, 2), origin=(-0.2, -0.02, -0.2)), pinned=slice(None))
    sliding = {"slides": True, "stiffness": 0.0, "clearance": 0.01}
    scene = tied(
        [patch(), below], (side(0, range(9)), side(1, range(33)), "surface", sliding), gravity=(2, -G, 0)
    )
    assert run(scene, 12).points()[4] == pytest.approx([0.25, -0.01, 0], abs=0.003)


def panels(gap, cells=(6, 9), **options):
    """Two that face each other across x = 0, and the vertices along that seam."""
    left = grid(0.2, cells[0], origin=(-0.2 - gap / 2, 0, 0))
    right = grid(0.2, cells[1], origin=(gap / 2, 0, 0))
    edges = [np.flatnonzero(np.abs(points[:, 0]) < gap / 2 + 1e-9) for points, _ in (left, right)]
    return left, right, edges


def test_a_seam_between_different_counts_closes_to_the_thickness_without_crossing():
    left, right, (a, b) = panels(0.1)
    bodies = [cloth(left, pinned=left[0][:, 0] < -0.249, drag=1.0), cloth(right, drag=1.0)]
    seam = {"length": 0.0, "is_seam": True, "closing_time": 0.3, "pulls_only": True}
    played = run(tied(bodies, (side(0, a), side(1, b), "seam", seam), air_density=1), 24)
    ends = played.points(body=0)[a[[0, -1]]] - played.points(body=1)[b[[0, -1]]]
    assert np.linalg.norm(ends, axis=1) == pytest.approx(0.002, abs=3e-4)
    assert played.points(body=1)[:, 1].min() < -0.3
    assert not crossing_frames(played)


def test_a_seam_with_a_limb_in_its_way_stays_open_and_calm():
    left, right, (a, b) = panels(0.2)
    wall = collider(box((0.1, 1, 1)))
    seam = {"length": 0.0, "is_seam": True, "closing_time": 0.3, "pulls_only": True}
    scene = tied(
        [cloth(left, drag=1.0), cloth(right, drag=1.0), wall],
        (side(0, a), side(1, b), "seam", seam),
        gravity=WEIGHTLESS,
        air_density=1,
    )
    played = run(scene, 24)
    assert played.points(body=1)[b, 0] == pytest.approx(0.053, abs=0.002)
    assert np.abs(played.state.velocities).max() < 0.3
    assert not crossing_frames(played)


def sewn_strip(**values):
    """One mesh of two halves whose borders coincide, clamped at one end."""
    left, right, (a, b) = panels(0, (8, 8))
    faces = [mesh[1].indices.reshape(-1, 4) for mesh in (left, right)]
    mesh = np.concatenate([left[0], right[0]]), topology(np.concatenate([faces[0], faces[1] + 81]))
    body = cloth(mesh, pinned=mesh[0][:, 0] < -0.17, bend=0.05, drag=4.0)
    if not values:
        return Inputs(World(air_density=1), (body,))
    seam = np.append(a, b + 81)
    body = attrs.evolve(body, effects=(Unwelded(frozen_array(seam, np.int32)),))
    tie = (side(0, seam), side(0, seam), "nearest", {"max_distance": 0.01, "is_seam": True} | values)
    return tied([body], tie, air_density=1)


def test_a_seam_that_bends_as_the_cloth_does_droops_as_whole_cloth():
    def tip(**values):
        played = run(sewn_strip(**values), 24)
        assert played.state.crossings == 0
        return played.points()[-1, 1]

    assert tip(bend=0.05) == pytest.approx(tip(), rel=0.1)
    assert tip(bend=0.0) < -0.19
    assert tip(bend=0.001, break_angle=0.2) < -0.3


@pytest.mark.parametrize(("excludes", "height"), [("", 0.104), ("each other", 0.002), ("everything", None)])
def test_a_tie_can_exclude_contact(excludes, height):
    falling, table = cloth((PATCH[0] + 0.12 * Y, PATCH[1])), collider(grid(1, 1, origin=(-0.5, 0.1, -0.5)))
    scene = tied(
        [falling, table],
        (side(0, range(9)), side(1, range(4)), "none", {"excludes": excludes}),
        ground=Ground(),
    )
    assert run(scene, 12).points()[:, 1] == pytest.approx(
        height or 0.12 - G / 8, abs=3e-4 if height else 0.02
    )


def test_links_within_a_distance_are_thinned_by_their_density():
    def count(density):
        lower, upper = grid(1, 9), grid(1, 9, origin=0.1 * Y)
        tie = (side(0, range(100)), side(1, range(100)), "within", {"max_distance": 0.16, "density": density})
        return len(run(tied([patch(lower), patch(upper)], tie), 1).state.memory[0, "tie 0: links"])

    assert count((1.0,)) == 100 + 4 * 90
    assert count((0.5,)) == pytest.approx(230, abs=35)
