"""Sub-frame samples, names and groups in what the commands write."""

from pathlib import Path

import numpy as np
import pytest

from dgsim import cmds
from dgsim.formats import open_writer, read_geometry, read_point_cache, summarize

DRAPE = "drape cape.obj --on box.obj --motion slide.pc2 --quality draft"
NAMES = ["out.abc", "out.usdc", "out.pc2", "out.####.obj"]

pytest.importorskip("alembic3d")


def cache_in(name):
    return read_point_cache(name) if name.endswith(".pc2") else read_geometry(name).meshes[0].cache


@pytest.mark.parametrize("step", [0.25, 0.1, 1 / 3, 2])
@pytest.mark.parametrize("name", NAMES)
def test_an_export_reads_back_with_its_step(studio, name, step):
    cmds.file(new=True, force=True)
    box = cmds.polyCube()[0]
    for frame in -1, 1:
        cmds.setKeyframe(box, attribute="translateX", time=frame, value=frame**3)
    cmds.exportGeometry(box, name, -1, 1, step=step)
    cache = cache_in(name)
    frames = cache.start + cache.step * np.arange(len(cache.samples))
    if step <= 1:  # USD's reader fills in whole frames
        assert (cache.start, len(frames)) == (-1, round(2 / step) + 1)
        assert cache.step == pytest.approx(step, rel=1e-4)
        expected = [cmds.getAttr(f"{box}.translateX", time=frame) for frame in frames]
        assert cache.samples[:].mean(axis=1)[:, 0] == pytest.approx(expected, abs=1e-4)
    assert (frames[-1], cache.samples[-1][:, 0].mean()) == pytest.approx((1, 1), abs=1e-3)


@pytest.mark.parametrize("name", ["out.abc", "out.####.obj"])
def test_drape_and_run_write_sub_frames(studio, name):
    summary = studio.json(f"{DRAPE} --frames 1001-1003 --step 0.25 -o {name} --save-scene shot.dgs")
    assert (summary["frames"], summary["step"], summary["end"]) == (3, 0.25, 1003)
    cache = cache_in(name)
    assert (cache.start, cache.step, len(cache.samples)) == (1001, 0.25, 9)
    assert "1001 to 1003 in steps of 0.25" in studio.call("run shot.dgs --step 0.25 -o run.pc2").out
    np.testing.assert_array_equal(cache_in("run.pc2").samples, cache.samples)


def test_a_cache_of_sub_frames_is_extended_to_the_same_bytes(studio):
    studio.json(f"{DRAPE} --step 0.33 -o whole.abc --save-scene shot.dgs")
    studio.json("run shot.dgs --step 0.33 --frames 1-3 -o out.abc")
    studio.json("run shot.dgs --step 0.33 --resume -o out.abc")
    assert Path("out.abc").read_bytes() == Path("whole.abc").read_bytes()
    assert summarize("out.abc").frames == 16


@pytest.mark.parametrize("step", ["0", "-1", "0.4", "2", "nan"])
def test_a_step_that_does_not_divide_a_frame_is_refused(studio, step):
    result = studio.call(f"{DRAPE} --step {step} -o out.abc")
    assert result.status and "even part of a frame" in result.err


@pytest.mark.parametrize("up_axis", ["y", "z"])
def test_alembic_out_has_the_names_units_and_axes_of_alembic_in(studio, up_axis):
    turn = 100 * (np.eye(3) if up_axis == "y" else np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]))
    cape = studio.cape.with_points(studio.cape.points @ turn)
    shot = {"start": 1, "fps": 25, "metres_per_unit": 0.01, "parents": [("hero:rig", "衣装")]}
    with open_writer("cape.abc", [("hero's cape", cape)], **shot) as writer:
        writer.write([cape])
    studio.write("box.abc", studio.box, studio.slide[:2], start=1001, fps=25, through=turn)
    studio.json(f"drape cape.abc --on box.abc --units cm --up-axis {up_axis} -o out.abc")
    file = read_geometry("out.abc")
    (item,) = file.meshes
    assert (item.path, item.cache.start, file.fps) == ("hero:rig/衣装/hero's cape", 1001, 25)
    assert item.mesh.points == pytest.approx(cape.points, abs=1e-4)
