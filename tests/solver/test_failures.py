"""What cannot be simulated is one plain error, and spoils nothing."""

import pytest
from solver.scenes import NO_CONTACT, Run, X, cloth, grid, inputs, moved, run

from dgsim.base.errors import SimulationError

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize(
    ("size", "bend", "world"),
    [(0.001, 2e-5, {}), (0.1, 10.0, {}), (1, 2e-5, {"least_substeps": 4097}), (1, 2e-5, {"duration": 60})],
    ids=["tiny", "stiff", "asked for", "long frame"],
)
def test_too_many_substeps(size, bend, world):
    scene = inputs(
        cloth(grid(size, 10), surface=NO_CONTACT, name="scarf", bend=bend), name="nucleus1", **world
    )
    with pytest.raises(SimulationError, match=r"scarf needs [\d,]+ substeps.*4,096.*nucleus1\.spaceScale"):
        run(scene, 1)


def test_the_most_substeps_are_allowed():
    assert run(inputs(cloth(grid(1, 2)), least_substeps=4096), 1).state.substeps == 4096


@pytest.mark.parametrize("jump", [1e6, 1e25])
@pytest.mark.parametrize("surface", [{"surface": NO_CONTACT}, {}], ids=["no contact", "self-collision"])
def test_a_blow_up_names_the_cloth_and_the_run_can_go_on(surface, jump):
    flag = cloth(grid(0.5, 6), pinned=[0, 6], name="flag", **surface)
    calm = inputs(flag)
    played = Run(calm).play(2)
    with pytest.raises(SimulationError, match=r"flag blew up at vertex \d+"):
        played.simulator.step(played.state, calm, inputs(moved(flag, flag.points + jump * X)))
    assert played.play(2).path().tobytes() == run(calm, 4).path().tobytes()


def test_the_count_stops_falling_back_to_one_at_which_frames_fail(monkeypatch):
    from dgsim.solver import substeps

    counts = []

    def cliff(self, state, *_):
        counts.append(state.substeps)
        return 0.1 if state.substeps < 30 else 0.007

    monkeypatch.setattr(substeps.ClothGauge, "false_stretch", cliff)
    run(inputs(cloth(grid(0.1, 2))), 80)
    assert min(counts[:40]) < 30 <= min(counts[-30:]) < 45
