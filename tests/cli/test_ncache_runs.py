from pathlib import Path

import numpy as np
import pytest
from formats.ncache_files import samples_in

from dgsim import cmds
from dgsim.formats import read_point_cache


def test_an_ncache_moves_the_body_and_holds_the_cloth(studio):
    studio.write("slide.xml", studio.box, studio.slide)
    studio.json("drape cape.obj --on box.obj --motion slide.pc2 -o out.pc2")
    studio.json("drape cape.obj --on box.obj --motion slide.xml -o out.xml")
    written = [sample["nClothShape1"] for sample in samples_in(Path("out.mcx")).values()]
    assert np.array_equal(written, read_point_cache("out.pc2").samples)
    assert [studio.json("info out.xml")[key] for key in ("points", "frames", "fps")] == [49, 6, 24]
    assert "also an input" in studio.call("drape cape.obj --on box.obj --motion slide.xml -o slide.mcx").err


def test_a_run_is_resumed_to_the_same_bytes(studio):
    studio.json("drape cape.obj --on box.obj --frames 1-5 -o whole.xml --save-scene shot.dgs")
    studio.json("run shot.dgs --frames 1-3 -o out.xml")
    Path(".out.0123abcd.part.mcx").touch()  # as a killed run leaves it
    result = studio.call("run shot.dgs -o out.xml --resume")
    assert "resuming after frame 3" in result.err and "simulating it again" not in result.err
    assert Path("out.mcx").read_bytes() == Path("whole.mcx").read_bytes()
    assert not list(Path().glob(".*.part*"))
    assert "other inputs" in studio.call("run shot.dgs -o out.xml --resume --set nClothShape1.caat=1").err


def test_a_cache_that_plays_is_not_written_over(studio):
    studio.json("drape cape.obj --on box.obj --frames 1-2 -o out.xml")
    cmds.attachNCache("out.xml", "nClothShape1")
    cmds.file("shot.dgs", save=True)
    assert "also an input" in studio.call("run shot.dgs -o out.xml").err


@pytest.mark.parametrize(
    "usage, cached", [(1, "cached"), (2, "cached by nClothShape1Cache1, from frame 1.5 of a.xml")]
)
def test_cache_usage_tells_where_each_frame_comes_from(studio, usage, cached):
    cmds.file(new=True, force=True)
    cloth = cmds.nCloth(cmds.importGeometry("cape.obj")[0])
    cmds.createNCache("a.xml", cloth, start=1, end=2)
    cmds.setAttr(f"{cloth}Cache1.scale", 2)
    cmds.file(rename="a.dgs")
    cmds.file(save=True)
    assert "at frame" not in studio.call("run a.dgs --frames 1-4 -o b.pc2").err
    lines = studio.call(f"run a.dgs --frames 1-4 --set {cloth}.cacheUsage={usage} -o c.pc2").err.splitlines()
    assert f"{cloth} at frame 2: {cached}." in lines and f"{cloth} at frame 4: simulated." in lines
