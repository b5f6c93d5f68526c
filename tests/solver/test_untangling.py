"""A dirty scene goes on calmly, and comes clean."""

import attrs
import numpy as np
import pytest
from solver.contact_scenes import capsule, crosses, ease, speeds, tube, turned
from solver.scenes import (
    WEIGHTLESS,
    Run,
    X,
    Y,
    Z,
    cloth,
    collider,
    grid,
    inputs,
    moved,
    run,
    sphere,
    topology,
)

from dgsim.solver.inputs import Ground, Surface

pytestmark = pytest.mark.usefixtures("device")
SHIRT = {"stretch_damping": 1e-3, "bend_damping": 1e-3, "drag": 0.24}
SPIKE = np.array([(0, 0, 0), (0.04, 0.3, 0), (-0.02, 0.3, -0.035), (-0.02, 0.3, 0.035)])
SPIKE_FACES = topology([(1, 2, 0), (2, 3, 0), (3, 1, 0), (3, 2, 1)])


def top_speed(played, body=0):
    return max(speeds(played, frame, body).max() for frame in range(1, len(played.states)))


def test_cloth_pinched_between_overlapping_capsules_is_calm_and_comes_free():
    points, quads = grid(0.4, 24, origin=(-0.2, 0, -0.2))
    sheet = cloth((points, quads), pinned=np.abs(points[:, 0]) > 0.199, **SHIRT)
    along_y, faces = capsule(0.05, 0.1)

    def scene(frame):
        height = 0.08 - 0.04 * (ease(frame, 0, 12) - ease(frame, 36, 48))
        jaws = [collider((turned(along_y, X * np.pi / 2) + Y * side * height, faces)) for side in (1, -1)]
        return inputs(sheet, *jaws, air_density=1.2)

    played = run(scene, 60)
    assert played.states[24].crossings > 0
    while_held = [speeds(played, frame) for frame in range(20, 37)]
    assert np.mean(while_held) < 0.03
    assert np.max(while_held) < 0.3
    assert top_speed(played) < 1
    assert not crosses(played, -1)
    assert np.abs(played.points()[:, 1]).max() < 0.03


def curled_through_itself():
    """A sheet rolled up about a diagonal until its corner passes down through its middle."""
    points, quads = grid(0.4, 24, origin=(-0.2, 0, -0.2))
    diagonal = (X + Z) / np.sqrt(2)
    along, radius = points @ diagonal, 0.03
    curled = np.maximum(along - 0.07, 0)
    angle = np.minimum(curled / radius, 1.5 * np.pi)
    beyond = curled - radius * angle
    points += np.outer(radius * np.sin(angle) - curled, diagonal)
    return points + np.outer(radius * (1 - np.cos(angle)) - beyond, Y), quads


def test_a_corner_pushed_through_the_middle_comes_out_without_a_burst():
    played = run(inputs(cloth(curled_through_itself(), **SHIRT), gravity=WEIGHTLESS, air_density=1.2), 24)
    counts = [state.crossings for state in played.states]
    assert counts[0] > 5
    assert max(counts) <= 1.5 * counts[0]
    assert top_speed(played) < 2  # once free, the corner springs back
    assert max(map(played.simulator.stretch, played.states)) < 0.02
    assert not crosses(played, -1)


def test_a_crossing_stays_put_if_nothing_is_to_undo_it():
    passive = Surface(self_crossover_push=0.0, self_trapped_check=False)
    played = run(inputs(cloth(curled_through_itself(), surface=passive, **SHIRT), gravity=WEIGHTLESS), 12)
    assert played.state.crossings == pytest.approx(played.states[0].crossings, abs=4)
    assert top_speed(played) < 0.1


@pytest.mark.parametrize("layer", [0.0, 1.0])
def test_a_jacket_that_starts_three_millimetres_through_a_shirt_is_outside_within_ten_frames(layer):
    heights, angles = np.linspace(0, 0.4, 28), np.linspace(0, 2 * np.pi, 64, endpoint=False)
    dent = np.clip(2 * np.outer(np.sin(np.pi * heights / 0.4), np.cos(angles)) - 0.5, 0, 1)
    collar = np.arange(27 * 64, 28 * 64)
    shirt = cloth(tube([0.15] * 28, heights, 64), pinned=collar, **SHIRT)
    outer, faces = tube(0.158 - 0.011 * dent, heights + 0.003, 64)
    jacket = cloth((turned(outer, Y * 0.03), faces), pinned=collar, surface=Surface(layer=layer), **SHIRT)
    played = run(inputs(shirt, jacket, air_density=1.2), 10)
    assert played.states[0].crossings > 100
    assert not crosses(played, 10)
    assert top_speed(played, 1) < 0.5


@pytest.mark.parametrize("layers", [(0.0, 1.0), (1.0, 0.0)])
def test_the_higher_layer_untangles_to_the_outside(layers):
    flat, quads = grid((2.6, 0.2), (24, 16), origin=(-1.3, -0.1, 0), axes=(X, Y))
    shells = []
    for lean, layer in zip((0.04, -0.04), layers, strict=True):
        angle, radius = flat[:, 0] + lean, 0.1 + lean * (flat[:, 1] + 0.02)
        points = np.stack([radius * np.sin(angle), flat[:, 1] + lean / 10, radius * np.cos(angle)], axis=1)
        shells.append(cloth((points, quads), surface=Surface(layer=layer, thickness=0.001), **SHIRT))
    played = run(inputs(*shells, gravity=WEIGHTLESS, air_density=1.2), 10)
    first, second = (played.points(body=k).reshape(17, 25, 3)[:, 12, 2] for k in (0, 1))
    assert played.states[0].crossings > 0
    assert not crosses(played, -1)
    assert (np.sign(second - first) == layers[1] - layers[0]).all()


@pytest.mark.parametrize("winding", [1, -1])
def test_cloth_that_starts_in_a_collider_comes_out_however_that_is_wound(winding):
    points, faces = sphere(0.1)
    polygons = np.split(faces.indices, faces.face_starts[1:])
    ball = collider((points, topology([polygon[::winding] for polygon in polygons])))
    sheet = cloth(grid(0.4, 24, origin=(-0.2, 0.085, -0.2)), surface=Surface(friction=1.0), **SHIRT)
    played = run(inputs(sheet, ball, air_density=1.2), 12)
    assert played.states[0].crossings > 0
    assert not crosses(played, -1)
    assert played.points()[:, 1].max() == pytest.approx(0.104, abs=0.004)


def test_push_out_lifts_cloth_that_lies_wholly_inside():
    patch = cloth(grid(0.02, 2, origin=(-0.01, 0.09, -0.01)), **SHIRT)
    left, lifted = (
        run(inputs(patch, collider(sphere(0.1), surface=surface), gravity=WEIGHTLESS), 1).points()
        for surface in (Surface(), Surface(push_out=1.0, push_out_radius=0.02))
    )
    assert left == pytest.approx(patch.points, abs=1e-6)
    assert np.linalg.norm(lifted, axis=1) == pytest.approx(0.106, abs=0.004)


def test_layers_that_are_lifted_together_do_not_cross_each_other():
    points, quads = grid((0.2, 0.1), (20, 10), origin=(-0.1, 0, -0.05))
    folded = np.column_stack([np.abs(points[:, 0]), 0.04 * points[:, 0] - 0.012, points[:, 2]])
    folded[:, [0, 2]] += 0.02 * points[:, :1]
    floor = collider(
        grid(1, 4, origin=(-0.5, 0, -0.5), axes=(Z, X)), surface=Surface(push_out=1.0, push_out_radius=0.03)
    )
    played = run(inputs(cloth((folded, quads), **SHIRT), floor), 6)
    assert played.points()[:, 1].min() > 0
    assert not any(crosses(played, frame, [0]) for frame in range(7))


def test_a_tangled_frame_restores_to_the_same_bytes_on_any_threads():
    sheet = cloth(curled_through_itself(), **SHIRT)
    scene = inputs(
        sheet, collider(sphere(0.08, centre=(-0.1, -0.06, -0.1))), ground=Ground(origin=(0, -0.14, 0))
    )
    played = run(scene, 3, workers=1)
    assert played.states[1].crossings > 0
    for options in ({"workers": 3}, {"workers": 1, "backwards": True}):
        other = Run(scene, **options)
        other.states = [attrs.evolve(state) for state in played.states[:2]]
        assert other.play(2).state.positions.tobytes() == played.state.positions.tobytes()


def nailing(place, depth):
    sheet = cloth(grid(0.4, 8, origin=(-0.2, 0.01, -0.2)), **SHIRT)
    table = collider(grid(1.0, 2, origin=(-0.5, 0, -0.5), axes=(Z, X)), name="table")

    def scene(frame):
        height = 0.05 - (0.05 + depth) * ease(frame, 0, 8) + 0.3 * ease(frame, 12, 36)
        return inputs(
            sheet, table, collider((SPIKE + np.insert(place, 1, height), SPIKE_FACES)), air_density=1.2
        )

    return scene


@pytest.mark.parametrize("depth", [0.0, 0.1])
@pytest.mark.parametrize("place", [(0.013, 0.021), (0.03, 0.003)])
def test_cloth_that_a_spike_nails_to_a_table_lies_still_and_comes_free(place, depth):
    played = run(nailing(place, depth), 30)
    assert played.states[10].crossings > 0
    assert max(state.positions[:, 1].max() for state in played.states) < 0.03
    assert not crosses(played, -1)


def test_wherever_a_spike_drives_cloth_through_a_table_it_is_free_a_second_later():
    places = np.random.default_rng(0).uniform(0, 0.05, (24, 2))
    assert [place for place in places if crosses(run(nailing(place, 0.1), 48), -1)] == []


@pytest.mark.parametrize("push", [0.0, 1.0])
def test_cloth_slides_off_a_spike_that_it_starts_on(push):
    """With no push, the trapped check does it alone."""
    surface = Surface(friction=2.0, crossover_push=push)
    sheet = cloth(grid(0.4, 8, origin=(-0.2, 0.03, -0.2)), surface=surface, **SHIRT)
    spike = collider((SPIKE + np.array([0.013, 0, 0.021]), SPIKE_FACES), surface=surface)
    played = run(inputs(sheet, spike, gravity=WEIGHTLESS), 12)
    assert played.states[0].crossings > 0
    assert not crosses(played, -1)
    assert top_speed(played) < 1


@pytest.mark.parametrize("cells", [10, 37])
def test_a_hard_pin_dragged_deep_in_a_colliders_gap_does_not_thrash_the_cloth(cells):
    points, quads = grid(0.8, 8, origin=(-0.4, 0.082, -0.4))
    sheet = cloth((points, quads), pinned=[4], surface=Surface(friction=0.0), **SHIRT)
    floor = collider(grid(2.0, cells, origin=(-1, 0, -1.3), axes=(Z, X)), surface=Surface(thickness=0.08))

    def scene(frame):
        return inputs(
            moved(sheet, points - 0.081 * Y * ease(frame, 0, 12) - 0.6 * Z * ease(frame, 12, 24)), floor
        )

    played = run(scene, 30)
    pin_speed = max(speeds(played, frame)[4] for frame in range(1, 31))
    assert top_speed(played) < 3 * pin_speed
    assert not any(state.crossings for state in played.states)
