"""Going on after a run was stopped or killed."""

import json
import subprocess
import sys
import tracemalloc
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from nodes.nucleus import plastic_scenes
from nodes.nucleus.cloth_scenes import flag, grid, key, nucleus, set_all, sheet, table
from nodes.nucleus.tear_scenes import pulled_sheet

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.cmds import examples
from dgsim.formats import read_point_cache
from dgsim.formats.journal import Journal
from dgsim.geometry.primitives import plane
from dgsim.solver import provenance

ROOT = Path(__file__).parents[2]
DRAPE = "drape cape.obj --on box.obj --motion slide.pc2"
JOURNAL = Path("b/.out.pc2.resume")


@pytest.fixture
def solver(studio, monkeypatch):
    """Counts the frames that are solved, and presses Ctrl-C once there are `most`."""
    from dgsim.solver.cast import Cast

    tally, step = SimpleNamespace(count=0, most=None), Cast.step

    def counted(*arguments):
        if tally.count == tally.most:
            raise KeyboardInterrupt
        tally.count += 1
        return step(*arguments)

    def call(line, most=None):
        tally.count, tally.most = 0, most
        result = studio.call(line)
        result.solved = tally.count
        return result

    monkeypatch.setattr(Cast, "step", counted)
    for folder in "ab":
        Path(folder).mkdir()
    cmds.file(new=True, force=True)
    tally.call = call
    return tally


def files(folder, pattern="[!.]*"):
    return {path.name: path.read_bytes() for path in Path(folder).glob(pattern)}


def saved(last=6):
    cmds.playbackOptions(minTime=1, maxTime=last)
    cmds.file("shot.dgs", save=True, force=True)
    return "run shot.dgs"


def assert_goes_on(solver, line, name, most):
    whole = solver.call(f"{line} -o a/{name} --json")
    assert solver.call(f"{line} -o b/{name}", most).status == 130
    rest = solver.call(f"{line} -o b/{name} --resume --json")
    assert (rest.status, rest.solved) == (0, whole.solved - most), rest.err
    assert files("a") == files("b") != {}
    reports = [
        [frame | {"seconds": 0} for frame in json.loads(run.out)["per_frame"]] for run in (rest, whole)
    ]
    assert reports[0] == reports[1]


@pytest.mark.parametrize("name", ["out.pc2", "out.usdc", "out.usda", "out.abc", "out.obj", "out_##.obj"])
def test_each_format_has_the_bytes_of_an_unbroken_run(solver, name):
    assert_goes_on(solver, DRAPE, name, 3)


def torn():
    set_all(pulled_sheet(cells=8, pace=0.04), simulationData=True)


def reduced():
    set_all(flag(side=12), simulationResolution="50%")


def late():
    flag()
    for name, frame in ("early", 4), ("late", 10):
        start = f"{sheet(name, height=frame / 20)}.startFrame"
        cmds.disconnectAttr("nucleus1.startFrame", start)
        cmds.setAttr(start, frame)


def on_another_nucleus():
    """The flag is also a collider for the sheet above it."""
    flag()
    follower = cmds.createMesh(*grid(), name="follower")
    cmds.connectAttr("outputCloth1.worldMesh[0]", "followerShape.inMesh", force=True)
    cmds.connectAttr("time1.outTime", f"{cmds.createNode('nucleus')}.currentTime")
    cmds.nCloth(cmds.createMesh(*grid(size=0.3, height=0.02), name="upper"))
    cmds.nRigid(follower)
    assert cmds.listConnections("nucleus2.inputPassive")


def between_frames():
    sheet()
    table(-0.02)
    key("table.translateY", {frame / 2: 0.02 * (frame % 2) for frame in range(2, 25)})
    set_all("nucleus1", samplesPerFrame=2)


def teleported():
    set_all(flag(), teleportDistance=1)
    key("sheet.translateX", {1: 0, 8: 5}, "step")


def pushed_by_a_plug_in():
    cmds.loadPlugin(str(ROOT / "examples/buoyancy.py"), quiet=True)
    cmds.force("buoyancy", sheet())


SCENES = {
    "plastic": lambda: plastic_scenes.pulled(0.3, held=9, cells=2),
    "ties": lambda: examples.load("zip"),
    **{own.__name__: own for own in (torn, reduced, late, on_another_nucleus, between_frames, teleported)},
}


@pytest.mark.parametrize("build", SCENES.values(), ids=SCENES)
def test_each_kind_of_state_is_taken_up(solver, build):
    build()
    assert_goes_on(solver, saved(12), "out.usdc", 7)


def test_a_force_whose_code_cannot_be_stored_is_no_obstacle(solver):
    pushed_by_a_plug_in()
    assert_goes_on(solver, saved(), "out.pc2", 3)
    cmds.file(new=True, force=True)
    cmds.unloadPlugin("buoyancy")


def test_a_broken_rope_and_a_soft_body_are_taken_up(solver):
    examples.load("snapping_rope")
    assert_goes_on(solver, saved(18), "out.usda", 15)
    assert "curveVertexCounts.timeSamples" in Path("b/out.usda").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", examples.EXAMPLES)
def test_every_example_is_taken_up(solver, name):
    examples.load(name)
    stop = examples.EXAMPLES[name].best_frame + 2
    assert_goes_on(solver, f"{saved(stop + 4)} --quality draft", "out.usdc", stop)


def test_the_run_seed_is_taken_up(solver):
    cmds.force("syTurbulence", flag(), seed=0)
    line = saved()
    solver.call(f"{line} -o b/out.pc2", 3)
    seed = cmds.getAttr("nucleus1.runSeed")
    assert solver.call(f"{line} -o b/out.pc2 --resume").solved == 2
    solver.call(f"{line} -o a/out.pc2")
    assert files("a") != files("b")
    solver.call(f"{line} -o a/out.pc2 --set nucleus1.chosenRunSeed={seed}")
    assert files("a") == files("b")


def test_frames_before_the_range_are_not_solved_again(solver):
    flag()
    assert_goes_on(solver, f"{saved()} --frames 5-7", "out.pc2", 2)


def test_samples_between_frames_are_taken_up_and_another_step_is_refused(solver):
    assert_goes_on(solver, f"{DRAPE} --step 0.25 --frames 1-5", "out.pc2", 2)
    assert_refused(
        solver, f"{DRAPE} --step 0.5 --frames 1-5", "in steps of 0.25, and these differ from frame 1.25"
    )
    solver.call(f"{DRAPE} --step 0.25 -o a/out.pc2")
    assert solver.call(f"{DRAPE} --step 0.25 -o b/out.pc2 --resume").solved == 1
    assert files("a") == files("b")


def test_a_new_take_is_taken_up_and_a_later_blend_is_noticed(solver):
    flag()
    cmds.exportGeometry("sheet", "take1.pc2", 1, 8)
    cmds.newTake("take1.pc2", 3)
    cmds.setAttr("nucleus1.windSpeed", 6)
    cmds.smooth("sheet", iterations=3)
    (blend,) = cmds.blendShape(cmds.importTake("take1.pc2")[0], "sheet")
    key(f"{blend}.weight[0]", {6: 0, 8: 1})
    assert_goes_on(solver, saved(8), "out.pc2", 4)
    key(f"{blend}.weight[0]", {7: 0.2})
    refused = solver.call(f"{saved(8)} -o b/out.pc2 --resume")
    assert (refused.status, refused.solved) == (1, 3)  # up to the frame after the seam
    assert "changed from frame 7." in refused.err and files("a") == files("b")


def test_a_pre_roll_is_taken_up(solver):
    assert_goes_on(solver, f"{DRAPE} --rest-body box.obj --preroll 3 --settle 3", "out.pc2", 4)


KILLED = """
import os, sys
from dgsim.cli import main
from dgsim.formats.journal import Journal

def append(self, content, whole=Journal._append):
    if b'"step":4' in content:
        whole(self, content[: len(content) // 2])
        os.kill(os.getpid(), 9)
    return whole(self, content)

Journal._append = append
main(sys.argv[1:])
"""


def test_a_process_that_is_killed_in_mid_write_is_taken_up_and_its_litter_removed(solver):
    solver.call(f"{DRAPE} -o a/out.pc2")
    assert subprocess.run([sys.executable, "-c", KILLED, *DRAPE.split(), "-o", "b/out.pc2"]).returncode
    assert files("b", "*.part.pc2") and not files("b")
    rest = solver.call(f"{DRAPE} -o b/out.pc2 --resume")
    assert rest.solved == 2 and "resuming after frame 4" in rest.err
    assert files("a") == files("b") and set(files("b", "*")) == {"out.pc2", JOURNAL.name}


def test_a_journal_may_be_cut_or_spoilt_anywhere(solver):
    solver.call(f"{DRAPE} -o a/out.pc2")
    solver.call(f"{DRAPE} -o b/out.pc2", 4)
    whole, solved = JOURNAL.read_bytes(), []
    for size in (0, 7, 16, *np.linspace(400, len(whole), 4, dtype=int)):
        JOURNAL.write_bytes(whole[:size] + b"\0\xff" * 20 * int(size > 16))
        solved.append(solver.call(f"{DRAPE} -o b/out.pc2 --resume").solved)
        assert files("a") == files("b")
    assert solved == sorted(solved, reverse=True) and (solved[0], solved[-1]) == (5, 1)


def test_with_nothing_there_it_starts_and_when_finished_it_does_nothing(solver):
    first = solver.call(f"{DRAPE} -o b/out.pc2 --resume --json")
    assert first.solved == 5 and "starting from the beginning" in first.err
    written = Path("b/out.pc2").stat().st_mtime_ns
    again = solver.call(f"{DRAPE} -o b/out.pc2 --resume --json")
    assert (again.status, again.solved) == (0, 0) and "finished already" in again.err
    assert Path("b/out.pc2").stat().st_mtime_ns == written
    assert json.loads(again.out) | {"seconds": 0} == json.loads(first.out) | {"seconds": 0}


@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-4] + b"oops")]
)
def test_a_finished_cache_that_is_gone_or_damaged_is_made_again(solver, harm):
    solver.call(f"{DRAPE} -o b/out.pc2")
    whole = files("b")
    harm(Path("b/out.pc2"))
    assert solver.call(f"{DRAPE} -o b/out.pc2 --resume").status == 0
    assert files("b") == whole


@pytest.mark.parametrize(("name", "first"), [("out.pc2", 1), ("out.usdc", 1), ("out.abc", 3), ("out.obj", 3)])
def test_a_finished_cache_goes_on_to_a_later_end(solver, name, first):
    if name.endswith(".abc"):
        pytest.importorskip("alembic3d")
    flag()
    sheet("other", height=1)
    line = saved()
    solver.call(f"{line} --frames {first}-9 -o a/{name}")
    solver.call(f"{line} --frames {first}-5 -o b/{name}")
    assert solver.call(f"{line} --frames {first}-9 -o b/{name} --resume", 2).status == 130
    assert solver.call(f"{line} --frames {first}-9 -o b/{name} --resume").solved == 2
    assert files("a") == files("b")


def test_a_finished_cache_that_cannot_be_read_back_is_simulated_again(solver):
    torn()
    line = saved()
    solver.call(f"{line} --frames 1-10 -o a/out.usdc")
    solver.call(f"{line} --frames 1-8 -o b/out.usdc")
    before = files("b")
    stopped = solver.call(f"{line} --frames 1-10 -o b/out.usdc --resume", 3)
    assert "simulating it again" in stopped.err and "keeps frames 1 to 8" in stopped.err
    assert files("b") == before
    solver.call(f"{line} --frames 1-10 -o b/out.usdc --resume")
    assert files("a") == files("b")


def assert_refused(solver, line, message):
    before = files("b", "*")
    result = solver.call(f"{line} -o b/out.pc2 --resume")
    assert (result.status, result.solved) == (1, 0)
    assert message in result.err and "start again without resuming" in result.err
    assert files("b", "*") == before


@pytest.mark.parametrize("most", [4, None], ids=["stopped", "finished"])
def test_other_inputs_are_refused_from_the_frame_at_which_they_differ(studio, solver, monkeypatch, most):
    solver.call(f"{DRAPE} -o b/out.pc2", most)
    assert_refused(solver, f"{DRAPE} --set fabric1.bend=1e-3", "changed from frame 1.")
    assert_refused(solver, f"{DRAPE} --fps 30", "changed from frame 1.")
    studio.write("other.pc2", studio.box, studio.slide + 1e-4 * (np.arange(6) > 2)[:, None, None])
    assert_refused(solver, DRAPE.replace("slide", "other"), "changed from frame 4.")
    studio.write("other.obj", studio.cape.with_points(studio.cape.points * 1.01))
    assert_refused(solver, DRAPE.replace("cape", "other"), "changed from frame 1.")
    with monkeypatch.context() as patch:
        patch.setattr("platform.machine", lambda: "abacus")
        patch.setattr("torch.cuda.get_device_name", lambda _: "abacus")
        assert_refused(solver, DRAPE, "(abacus)")
    with monkeypatch.context() as patch:
        patch.setattr("dgsim.solver.provenance.solver_version", lambda: "9.9")
        assert_refused(solver, DRAPE, "and this is 9.9")
    assert solver.call(f"{DRAPE} -o b/out.pc2 --resume").solved == (1 if most else 0)


def test_a_finished_cache_is_refused_for_other_frames_or_a_change_after_the_solver(solver):
    set_all(flag(), localSpaceOutput=True)
    line = saved()
    solver.call(f"{line} -o b/out.pc2")
    assert_refused(solver, f"{line} --frames 2-6", "holds frames 1 to 6")
    assert_refused(solver, f"{line} --frames 1-4", "differ from frame 5")
    cmds.parent("outputCloth1", cmds.createNode("transform", name="mover"), shape=True, relative=True)
    assert_refused(solver, saved(), "changed from frame 1.")
    solver.call(f"{line} -o b/out.pc2")
    key("mover.translateX", {3: 0, 4: 1, 5: 0})
    assert_refused(solver, saved(), "changed from frame 4.")


def test_a_run_without_the_option_starts_again(solver):
    solver.call(f"{DRAPE} -o b/out.pc2", 3)
    assert solver.call(f"{DRAPE} -o b/out.pc2 --set fabric1.bend=1e-3", 0).status == 130
    assert solver.call(f"{DRAPE} -o b/out.pc2 --resume", 1).err.count("resuming after frame 4") == 1
    assert solver.call(f"{DRAPE} -o b/out.pc2 --set fabric1.bend=1e-3").solved == 5


def test_two_runs_cannot_write_one_cache(solver):
    solver.call(f"{DRAPE} -o b/out.pc2", 3)
    running = Journal(JOURNAL)
    assert "another run is writing" in solver.call(f"{DRAPE} -o b/out.pc2").err
    running.close()


def test_a_script_goes_on_and_leaves_nothing_unless_it_resumes(solver):
    flag()
    saved()
    cmds.exportGeometry("sheet", "a/out.pc2")
    assert set(files("a", "*")) == {"out.pc2"}
    cmds.file("shot.dgs", open=True, force=True)
    solver.count, solver.most = 0, 3
    with pytest.raises(KeyboardInterrupt):
        cmds.exportGeometry("sheet", "b/out.pc2")
    solver.most = None
    for _ in range(2):
        cmds.file("shot.dgs", open=True, force=True)
        cmds.exportGeometry("sheet", "b/out.pc2", resume=True)
    assert solver.count == 5 and files("a") == files("b")


def test_a_cache_of_frames_that_were_played_before_knows_its_inputs(solver):
    flag()
    cmds.currentTime(6)
    cmds.points("sheet")
    cmds.exportGeometry("sheet", "b/out.pc2", 1, 6, resume=True)
    key("nucleus1.gravity", {1: 9.8, 5: 1}, "step")
    with pytest.raises(DgsimError, match="from frame 5"):
        cmds.exportGeometry("sheet", "b/out.pc2", 1, 6, resume=True)


def test_a_journal_that_cannot_be_written_does_not_stop_the_run(solver, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    flag()
    monkeypatch.setattr(Journal, "_append", full)
    with pytest.warns(DgsimWarning, match="No space left"):
        cmds.exportGeometry("sheet", "b/out.pc2", 1, 4)
    assert len(read_point_cache("b/out.pc2").samples) == 4


def test_a_command_keeps_only_its_latest_states_in_memory(solver):
    solver.call(f"{DRAPE} -o b/out.pc2")
    assert nucleus().simulation.timeline.kept.steps == (4, 5)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["out.pc2", "out.usdc", "out.abc"])
def test_the_peak_of_memory_does_not_grow_with_the_shot(studio, name):
    floor, peaks = plane(1, 1, 140, 140), []
    for count in (2, 150, 300):  # the first loads the solver
        studio.write("floor.usdc", floor, floor.points + np.arange(count)[:, None, None] * (1e-4, 0, 0))
        tracemalloc.start()
        assert studio.call(f"drape cape.obj --on floor.usdc --quality draft -o {name}").status == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 0.05 * 150 * floor.points.nbytes


def test_the_libraries_need_no_record_of_being_installed(monkeypatch):
    wanted = {name: metadata.version(name) for name in ("numpy", "scipy", "warp-lang")}
    monkeypatch.setattr(metadata.Distribution, "discover", lambda **_: iter(()))
    provenance._library_versions.cache_clear()
    assert wanted.items() <= provenance.provenance().items()
