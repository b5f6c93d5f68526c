import dataclasses

import numpy as np
import pytest

from benchmarks import measure, proxy, reading, run_dgsim
from benchmarks.__main__ import main
from benchmarks.judge import judge
from benchmarks.modes import MODES
from benchmarks.scenes import SCENES
from dgsim import cmds, current_scene
from dgsim.formats import read_geometry
from dgsim.geometry.primitives import plane


def tables(text):
    """The rows of the Markdown, by their columns' names."""
    names, _, *rows = (line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("|"))
    return [dict(zip(names, row, strict=True)) for row in rows]


@pytest.mark.slow
def test_one_command_prints_the_processor_and_a_judged_row(capsys):
    assert main(["--scenes", "hang", "--sizes", "12", "--runs", "1"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Processor: ")
    (row,) = tables(printed)
    assert (row["Scene"], row["Vertices"], row["Verdict"]) == ("hang", "144", "passes")
    each = float(row["ms a frame"]) / float(row["Substeps"])
    assert float(row["ms a substep"]) == pytest.approx(each, rel=0.2, abs=0.005)


@pytest.mark.slow
def test_every_mode_runs_and_has_a_row(capsys, monkeypatch):
    def in_this_process(simulator, module, flag, mode, scene, size):
        return run_dgsim.run(SCENES[scene](size), mode)

    short = dataclasses.replace(SCENES["drape"](8), frames=4)
    monkeypatch.setitem(SCENES, "drape", lambda size: short)
    monkeypatch.setattr(measure, "record_in", in_this_process)
    assert main(["--modes", "--sizes", "8", "--runs", "1"]) == 1  # four frames do not reach the ground
    rows = tables(capsys.readouterr().out)
    assert [row["Mode"] for row in rows] == list(MODES)
    assert (rows[0]["Times faster"], rows[0]["Frames with crossings"]) == ("1.00", "0")


@pytest.mark.parametrize("name", SCENES)
def test_the_judge_fails_cloth_that_stands_still(name):
    scene = SCENES[name](8)
    verdict = judge(name, scene, np.tile(scene.points, (scene.frames + 1, 1, 1)))
    assert verdict.faults == (("leaves its pins",) if name == "twist" else ()) + ("moves wrongly",)


def test_the_judge_counts_crossings_and_measures_stretch():
    scene = SCENES["drape"](8)
    frames = np.tile(scene.points, (scene.frames + 1, 1, 1))
    frames[5:8, :, 1] = 0.31
    frames[9] *= [1.1, 1, 1.1]
    verdict = judge("drape", scene, frames)
    assert (verdict.crossed_frames, verdict.stretch) == (3, pytest.approx(0.1))
    assert str(verdict) == "stretches, crosses, moves wrongly"
    frames[9, 0] = np.nan
    assert str(judge("drape", scene, frames)) == "not finite, or not whole"


@pytest.mark.slow
def test_the_proxy_benchmark_times_both_resolutions_and_wants_a_body(capsys):
    assert proxy.main(["--frames", "1-2", "--runs", "1"]) == 0
    full, reduced = tables(capsys.readouterr().out)
    assert (full["Resolution"], reduced["Resolution"], reduced["Frames with crossings"]) == (
        "full",
        "25 %",
        "0",
    )
    assert float(reduced["Substeps"]) < float(full["Substeps"])
    with pytest.raises(SystemExit):
        proxy.main(["dress.obj"])
    assert "--on BODY" in capsys.readouterr().err


def test_the_files_of_the_reading_benchmark_hold_the_whole_sheet(tmp_path):
    for extension, content in reading.FILES.values():
        (tmp_path / f"a{extension}").write_bytes(content(plane(1, 1, 3, 3)))
        if extension == ".ma":
            cmds.file(tmp_path / "a.ma", open=True, force=True)
            mesh = current_scene().node("sheetShape")["inMesh"].get()
        else:
            mesh = read_geometry(tmp_path / f"a{extension}").meshes[0].mesh
        assert (len(mesh.points), (mesh.topology.counts - 2).sum()) == (16, 18)
