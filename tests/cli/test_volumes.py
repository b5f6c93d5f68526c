"""Smoke from scripts and the command line: to OpenVDB files, and in pictures."""

from pathlib import Path

import numpy as np
import pytest
from cli.test_resume import files, saved, solver  # noqa: F401
from formats.openvdb_library import opened
from PIL import Image
from pyro.smoke_scenes import box, plume, sheet, source, volume

from dgsim import DgsimError, cmds

LINES = {"alone": "--volumes {0}/s.####.vdb", "with cloth": "-o {0}/out.pc2 --volumes {0}/s.####.vdb"}


@pytest.fixture
def call(solver):  # noqa: F811
    return solver.call


def shot(kind):
    plume(8)
    if kind == "with cloth":
        sheet(4)
    return f"{saved(5)} {LINES[kind]}"


def test_a_file_holds_the_frames_fields_where_the_scene_has_them(call):
    cmds.currentUnit(linear="cm")
    cmds.pyro(resolution=12, fire=True, useColor=True)
    cmds.pyroSource(fuel=10, color=(1, 0.5, 0))
    assert cmds.exportVolume("pyro1", "a/s_###.vdb", start=1, end=4) == "a/s_###.vdb"
    assert sorted(path.name for path in Path("a").iterdir()) == [f"s_00{n}.vdb" for n in (1, 2, 3, 4)]
    (about, grids), shown = opened("a/s_004.vdb"), volume(4)
    assert about["metres_per_unit"] == 0.01
    names = ["density", "temperature", "fuel", "flame", "Cd", "vel"]
    assert sorted(grids) == sorted(names)
    for grid, name in zip(map(grids.get, names), shown.fields, strict=True):
        found = np.zeros_like(shown.dense(name))
        found[tuple(np.transpose(grid["indices"]))] = grid["values"]
        assert np.array_equal(found, shown.dense(name))
    middle = np.average(grids["fuel"]["places"], axis=0, weights=grids["fuel"]["values"])
    np.testing.assert_allclose(middle, cmds.getAttr("pyroSource1.translate")[0], atol=3)


def test_a_frame_with_no_gas_leaves_no_gap(call):
    cmds.setAttr(f"{box(8)}.enable", False)
    cmds.exportVolume("pyro1", "a/s.vdb", start=2, end=2)
    assert {name: grid["count"] for name, grid in opened("a/s.vdb")[1].items()} == {"density": 0}


def test_each_of_several_pyros_has_its_own_files(call):
    box(8)
    cmds.select(cmds.createNode("nucleus"))
    box(8, name="fire")
    cmds.exportVolume(["pyro1", "fire"], "a/s.vdb", end=2)
    assert sorted(files("a")) == [f"s_{name}.000{n}.vdb" for name in ("fire", "pyro1") for n in (1, 2)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("pCube1", "a/s.vdb"), "pCube1 holds no smoke"),
        (("pyro1", "a/s.abc"), "written as OpenVDB"),
        (("pyro1", "c/s.vdb"), "folder c does not exist"),
        (("pyro1", "a/s.vdb", 3, 1), "cannot run from 3 back to 1"),
        (("pyro1", "a/s.vdb", 1.5, 3), "only at whole frames"),
    ],
)
def test_a_bad_export_is_refused(call, arguments, message):
    box(8), cmds.polyCube()
    with pytest.raises(DgsimError, match=message):
        cmds.exportVolume(*arguments)
    assert files("a", "*") == {}


def test_run_says_what_it_needs(call):
    sheet(4)
    assert "has no smoke" in call(f"{saved()} --volumes a/s.vdb").err
    cmds.file(new=True, force=True)
    line = shot("alone").split(" --")[0]
    for options, message in {
        "": "nothing to write",
        "-o a/out.abc": "give --volumes in place of -o",
        "--volumes a/s.abc": "written as OpenVDB",
        "-o a/s.vdb --volumes a/t.vdb": "give one of them",
    }.items():
        result = call(f"{line} {options}")
        assert (result.status, result.solved, message in result.err) == (1, 0, True), result.err


def test_run_writes_what_a_script_does_at_whole_frames(call, studio):
    line = shot("with cloth")
    cmds.exportVolume("pyro1", "a/s.vdb")
    summary = studio.json(f"{line.format('b')} --step 0.5")
    assert summary["volumes"] == [str(Path(f"b/s.000{n}.vdb")) for n in range(1, 6)]
    assert files("a") == files("b", "s.*")
    assert studio.json("run shot.dgs -o t.#.vdb --frames 3-4")["files"] == ["t.3.vdb", "t.4.vdb"]
    assert Path("t.4.vdb").read_bytes() == files("a")["s.0004.vdb"] != files("a")["s.0003.vdb"]


@pytest.mark.parametrize("kind", LINES)
def test_a_run_is_resumed_mended_and_extended_to_the_same_bytes(call, kind):
    line = shot(kind)
    assert call(f"{line.format('a')} --frames 1-7").solved == 6
    again = f"{line.format('b')} --resume"
    assert call(again, 2).status == 130
    assert len(files("b", "s.*")) == 3
    assert [call(again).solved, call(again).solved] == [2, 0]
    Path("b/s.0002.vdb").write_text("damaged")
    assert call(again).solved == 1
    extended = call(f"{again} --frames 1-7")
    assert (extended.status, extended.solved) == (0, 2)
    assert files("a") == files("b")
    other = call(f"{again} --frames 1-7 --set pyroSource1.density=1")
    assert (other.status, "other inputs" in other.err) == (1, True)
    assert files("a") == files("b")


def test_volumes_are_added_to_a_finished_cache(call):
    line = shot("with cloth")
    call(line.format("a"))
    call("run shot.dgs -o b/out.pc2")
    assert call(f"{line.format('b')} --resume").status == 0
    assert files("a") == files("b")


def blue(path):
    pixels = np.array(Image.open(path), int)
    return pixels[..., 2] - pixels[..., 0] > 40


def test_smoke_alone_fills_a_playblast_and_a_picture_unless_it_is_hidden(call):
    cmds.pyro(size=(4, 4, 4), resolution=24, useColor=True)
    source(1.0, 0.5, color=(0, 0, 1))
    line = saved(5)
    assert call("playblast shot.dgs -o a/p.png --size 60x60 --no-number").status == 0
    rows = np.flatnonzero(blue("a/p.0005.png").any(1))
    assert (blue("a/p.0001.png").any(), len(rows) > 35) == (False, True)
    assert call(f"{line} --volumes b/s.vdb --frames 4-5 --picture p.png").status == 0
    assert blue("p.png").mean() > 0.1
    cmds.polyCube()
    cmds.setAttr("pyro1.visibility", False)
    cmds.playblast("a/q.png", startTime=5, endTime=5, widthHeight=(60, 60))
    assert not blue("a/q.0005.png").any()


def test_a_failure_keeps_the_frames_before_it(call):
    box(32, gridMode="Sparse", sparseCapacity=20_000)
    cmds.setKeyframe(source(width=0.05), attribute="scale", time=2)
    cmds.setKeyframe("pyroSource1", attribute="scale", time=3, value=2)
    result = call(f"{saved()} --volumes a/s.vdb")
    assert result.status == 1
    assert "sparseCapacity" in result.err
    assert ("keeps frames 1 to 2." in result.err, len(files("a"))) == (True, 2)


def test_a_picture_of_no_gas_is_only_the_backdrop(call):
    box(8, enable=False)
    assert call(f"{saved(2)} --volumes a/s.vdb --picture p.png").status == 0
    assert not blue("p.png").any()
