"""A seeded sample of the long runs in run.py, and a case of each fault that they have found."""

import gc
import random
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

if sys.platform != "linux":
    pytest.skip("they fork, and read /proc", allow_module_level=True)

from stress import edits, extremes, features, memory, pairs
from stress.watching import outcome

from dgsim import DgsimError, cmds, node

EXTREMES, PAIRS = extremes.cases(), pairs.cases()
pytestmark = pytest.mark.filterwarnings("ignore::dgsim.DgsimWarning")


def sample(cases, count):
    return random.Random(0).sample(sorted(cases), count)


@pytest.mark.parametrize(
    "name", ["nCloth.selfCollideWidthScale=1e+300", "nucleus.planeOriginY=1e+300", "fabric.modulus=1e+300"]
)
def test_a_number_beyond_single_precision_does_not_overflow(name):
    assert outcome(EXTREMES[name])[0] != "FAULT"


@pytest.mark.parametrize("name", [*sample(EXTREMES, 30), "nCloth.patternScale=1e-30"])
@pytest.mark.slow
def test_an_extreme_gives_finite_output_or_a_plain_error(name):
    result, message = outcome(EXTREMES[name])
    assert result != "FAULT", message


@pytest.mark.parametrize("value", ["nan", "inf", "-inf"])
def test_no_number_takes_nan_or_infinity(value):
    for row in extremes.numeric_rows():
        with pytest.raises(DgsimError, match=f"{row.attribute.name}.*finite"):
            row.attribute.checked(float(value), row.plug)


def test_a_start_that_could_never_be_caught_up_with_is_refused():
    features.build()
    cmds.setAttr("nucleus1.startFrame", -1e9)
    with pytest.raises(DgsimError, match=r"nucleus1: frame 1 is over 1,000,000 frames .* startFrame"):
        cmds.points("sheet")


def test_cloth_that_is_scaled_to_a_line_is_no_wall_to_smoke():
    features.build("smoke")
    cmds.setAttr("sheet.scaleX", 0)
    cmds.currentTime(3)
    assert all(np.isfinite(values).all() for values in extremes.outputs())


@pytest.mark.parametrize("name", sample(PAIRS, 6))
@pytest.mark.slow
def test_two_features_work_together(name):
    PAIRS[name]()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_random_edits_save_open_and_undo(seed):
    edits.check_edits(seed)


@pytest.mark.slow
def test_a_write_that_is_cut_short_leaves_the_earlier_file():
    """In a process of its own, since one with threads or CUDA cannot fork."""
    command = [sys.executable, Path(__file__).with_name("run.py"), "writes", r"pc2|a\.mcx|jpg|map\.|autosave"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "{'ok': 7}" in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
def test_reloading_takes_no_more_memory():
    memory.check_reloads(("tearing", "particles"), 20)
    memory.check_maya_reloads(20)


def test_a_closed_scene_is_freed_with_no_search_for_cycles():
    """Python begins one by the count of objects, however large they are."""

    def held():
        simulation = node("nucleus1").simulation
        state = simulation.timeline.state(simulation.sampler, 2)
        simulator = simulation.timeline.simulator(simulation.sampler, state)
        shown = node("nClothShape1")["outputMesh"].get().points
        return node("sheet"), simulation.sampler, simulator, state.solved.positions, shown

    features.build("stitched_patch")
    cmds.currentTime(3)
    cmds.points("sheet")
    references = [*map(weakref.ref, held())]
    gc.disable()
    try:
        cmds.file(new=True, force=True)
        assert [type(own()) for own in references if own() is not None] == []
    finally:
        gc.enable()


def test_opening_a_small_maya_scene_does_not_put_off_that_search():
    gc.collect()
    gc.collect(1)
    cmds.file(memory.MAYA_SCENE, open=True, force=True)
    assert gc.get_count()[2] > 0
