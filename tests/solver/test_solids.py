"""Soft bodies against the theory of elasticity."""

import numpy as np
import pytest
from solver.scenes import WEIGHTLESS, G, Run, X, Y, Z, inputs, moved, run
from solver.solid_scenes import block, solid, volume_ratios

import dgsim
from dgsim.base.content import content_key, frozen_array
from dgsim.base.errors import SimulationError
from dgsim.solver.inputs import Ground, Surface
from dgsim.solver.simulator import Simulator

LENGTH, WIDTH = 0.2, 0.04
SAG = 1000 * G * LENGTH**2 / 2e5  # of the bar that hangs
TOUCHING = Surface(self_collide=False)


def bar(fineness=1):
    return block((WIDTH, LENGTH, WIDTH), np.array([2, 10, 2]) * fineness)


def hung(mesh, **material):
    return solid(mesh, pinned=mesh[0][:, 1] > LENGTH - 1e-6, **{"poisson": 0, "damping": 0.005} | material)


def sag(played, frame=-1):
    return -played.points(frame)[played.scene(0).bodies[0].points[:, 1] == 0, 1].mean()


def momenta(played, frame):
    state, masses = played.states[frame], played.simulator.layout.masses(played.scene(0).bodies)
    return masses @ state.velocities, masses @ np.cross(state.positions, state.velocities)


@pytest.mark.parametrize("fineness", [1, 2])
def test_a_hanging_bar_stretches_as_its_modulus_says(fineness):
    assert sag(Run(inputs(hung(bar(fineness)))).settle(most_frames=30)) == pytest.approx(SAG, rel=0.01)


@pytest.mark.parametrize("poisson", [0.3, 0.45, -0.2])
def test_it_gets_thinner_by_poissons_ratio(poisson):
    body = hung(bar(), poisson=poisson)
    points = Run(inputs(body)).settle(1e-3).points().reshape(3, 11, 3, 3)
    strain = (points[:, 6, :, 1] - points[:, 4, :, 1]).mean() / 0.04 - 1
    thinning = 1 - (points[2, 5, :, 0] - points[0, 5, :, 0]).mean() / WIDTH
    assert strain == pytest.approx(1000 * G * 0.1 / 1e5, rel=0.03)
    assert thinning / strain == pytest.approx(poisson, rel=0.03)


def test_a_stiffness_map_and_a_density_map_act_where_they_are():
    mesh = bar()
    ramp = frozen_array(1 + mesh[0][:, 1] / LENGTH, float)  # twice as much at the top
    stiffer, denser = hung(mesh, young=1e5 * ramp), hung(mesh, density=1000 * ramp)
    assert sag(Run(inputs(stiffer)).settle(1e-3)) == pytest.approx(2 * (1 - np.log(2)) * SAG, rel=0.02)
    assert sag(Run(inputs(denser)).settle(1e-3)) == pytest.approx(4 / 3 * SAG, rel=0.02)


def test_a_keyed_material_takes_effect():
    first, later = hung(bar()), hung(bar(), young=5e4, density=2000.0)
    played = run(lambda frame: inputs(first if frame <= 20 else later), 50)
    assert (sag(played, 20), sag(played)) == pytest.approx((SAG, 4 * SAG), rel=0.02)


@pytest.mark.parametrize("fineness", [1, 3])
def test_it_rings_down_as_its_damping_says(fineness):
    """The finer bar has too few substeps for its damping, and is calmed as a whole."""
    mesh, frequency = bar(fineness), np.pi / 2 * np.sqrt(1e4 / 1000) / LENGTH
    played = Run(inputs(hung(mesh, young=1e4, damping=0.006), gravity=WEIGHTLESS))
    played.disturb(displacement=lambda at: 1e-3 * np.cos(np.pi / 2 * at[:, 1:2] / LENGTH) * Y).play(8)
    sags = np.array([sag(played, frame) for frame in range(9)])
    # Samples of a damped vibration obey one linear recurrence.
    weights = np.linalg.lstsq(np.column_stack([sags[1:-1], sags[:-2]]), sags[2:], rcond=None)[0]
    exponent = 24 * np.log(np.roots([1, *-weights])[0])
    assert abs(exponent) == pytest.approx(frequency, rel=0.02)
    assert -exponent.real / abs(exponent) == pytest.approx(0.006 * frequency / 2, rel=0.1)


def test_flesh_squashes_alike_at_two_resolutions():
    def squash(cells):
        body = solid(block(0.2, cells, 0.002 * Y), young=1e4, poisson=0.48, damping=0.02, surface=TOUCHING)
        points = run(inputs(body, ground=Ground(friction=2.0)), 24).points()
        return 0.102 - points[body.material.tets, 1].mean()

    assert squash(4) == pytest.approx(squash(8), rel=0.1)


@pytest.mark.parametrize("cells, within", [(2, 0.1), (4, 0.03)])
def test_a_cantilever_sags_as_timoshenko_says(cells, within):
    mesh, young, load = bar(cells // 2), 1e5, 1000 * 0.5
    body = hung(mesh, young=young, poisson=0.3, damping=0.15)
    tip = run(inputs(body, gravity=(0.5, 0, 0)), 30).points()[body.points[:, 1] == 0, 0].mean() - WIDTH / 2
    bending, shearing = 1.5 * LENGTH**4 / WIDTH**2, 1.2 * 1.3 * LENGTH**2
    assert tip == pytest.approx(load / young * (bending + shearing), rel=within)


def test_a_bar_at_rest_stays_so():
    body = solid(bar(), poisson=0.45)
    assert run(inputs(body, gravity=WEIGHTLESS), 12).points() == pytest.approx(body.points, abs=1e-6)


@pytest.mark.parametrize("scale", [(0, 1, 1), (1, 0, 1), (1, 1, -0.3)])
def test_a_flattened_or_inverted_bar_recovers(scale):
    body = solid(bar(), poisson=0.45, damping=0.005)
    played = Run(inputs(body, gravity=WEIGHTLESS)).disturb(displacement=lambda at: at * scale - at).play(36)
    assert volume_ratios(body, played.points()) == pytest.approx(1, abs=0.01)


def test_one_tetrahedron_moves_alike_in_both_windings():
    corners = 0.1 * np.array([0 * X, X, Y, Z]) + 0.05 * Y
    bodies = [solid((corners, np.array([tet])), surface=TOUCHING) for tet in ([0, 1, 2, 3], [1, 0, 2, 3])]
    one, other = (run(inputs(body, ground=Ground()), 12).path() for body in bodies)
    assert np.array_equal(one, other)
    assert one[..., 1].min() == pytest.approx(0.002, abs=1e-3)
    assert volume_ratios(bodies[0], one[-1]) == pytest.approx(1, abs=0.05)


def test_cubes_that_meet_off_centre_keep_their_momenta():
    cubes = [
        solid(block(0.1, 3, at), surface=TOUCHING, damping=0.005) for at in (-0.13 * X, 0.04 * Y + 0.02 * Z)
    ]
    played = Run(inputs(*cubes, gravity=WEIGHTLESS)).disturb(velocity=lambda at: (at[:, :1] < -0.01) * X)
    for before, after, within in zip(
        momenta(played, 0), momenta(played.play(12), -1), (1e-3, 0.02), strict=True
    ):
        assert np.linalg.norm(after - before) < within * np.linalg.norm(before)
    assert played.velocities(body=1)[:, 0].mean() > 0.3


def test_damping_slows_neither_flight_nor_spin():
    body = solid(block(0.1, 4, (-0.05,) * 3), damping=0.1)
    played = (
        Run(inputs(body, gravity=WEIGHTLESS)).disturb(velocity=lambda at: X + np.cross(10 * Z, at)).play(24)
    )
    for before, after in zip(momenta(played, 0), momenta(played, -1), strict=True):
        assert np.linalg.norm(after - before) < 5e-3 * np.linalg.norm(before)


def test_air_drags_on_the_skin_alone():
    body = solid(block(0.1, 4), density=10.0, young=1e3, drag=2.0)
    played = run(inputs(body, air_density=1.2), 24)
    assert played.velocities()[:, 1].mean() == pytest.approx(-0.01 * G / (1.2 * 2.0 * 0.06), rel=0.02)


def test_cells_that_share_only_an_edge_make_a_hinge():
    points, tets = block((0.2, 0.2, 0.1), (2, 2, 1), 0.01 * Y)
    middles = points[tets].mean(1)
    body = solid((points, tets[(middles[:, 0] > 0.1) == (middles[:, 1] > 0.11)]), surface=Surface())
    played = run(inputs(body, ground=Ground(), air_density=1.2), 12)
    assert volume_ratios(body, played.points()) == pytest.approx(1, abs=0.15)
    assert played.path()[..., 1].min() > 0


@pytest.mark.parametrize("world", [{}, {"quality": "draft"}, {"most_substeps": 6}])
def test_a_hard_landing_gains_no_energy(world):
    body = solid(block(0.3, 5, 0.02 * Y), young=6e4, poisson=0.45, surface=TOUCHING)
    played = Run(inputs(body, ground=Ground(), **world)).disturb(velocity=(3, -8, 0)).play(24)
    first, *later = (sum(played.simulator.energies(state, played.scene(0))) for state in played.states)
    assert max(later) < first
    assert volume_ratios(body, played.points()).mean() == pytest.approx(1, rel=0.1)


def test_substeps_follow_the_speed_of_sound():
    soft, stiff = (
        run(inputs(solid(bar(), young=young, mode="local")), 1).state.substeps for young in (1e5, 4e5)
    )
    assert stiff == pytest.approx(2 * soft, abs=2)
    with pytest.raises(SimulationError, match=r"jelly needs [\d,]+ substeps.*volumeResolution"):
        run(inputs(solid(bar(), young=2e11, mode="local")), 1)


def test_a_flat_body_is_refused():
    body = solid(bar())
    with pytest.raises(SimulationError, match="jelly has no volume"):
        Simulator(inputs(moved(body, body.points * (1, 1, 0))))


def test_any_schedule_and_a_restored_frame_give_the_same_bytes():
    body = solid(block(0.3, 11, 0.01 * Y), young=2e4, damping=0.05, surface=TOUCHING)
    scene = inputs(body, ground=Ground(), most_substeps=12)
    dgsim.configure(device="cpu")
    try:
        *_, before, last = run(scene, 4, workers=1).states
        others = run(scene, 4, workers=2, backwards=True).state, Simulator(scene).step(before, scene, scene)
    finally:
        dgsim.configure()
    assert {content_key(state) for state in others} == {content_key(last)}
