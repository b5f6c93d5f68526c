from pathlib import Path

import numpy as np
import pytest

from dgsim import cmds
from dgsim.formats import read_point_cache

STILL = "drape cape.obj --on box.obj --frames 1-1 -o out.pc2"


def test_follow_carries_a_cape_that_friction_would_leave_behind(studio):
    line = "drape cape.obj --on box.obj --motion run.pc2 --set n*Shape1.friction=0 -o out.pc2"
    shifts = np.minimum(np.arange(16), 4)[:, None, None] * np.array([0.05, 0, 0])
    studio.write("run.pc2", studio.box, studio.box.points + shifts)
    travel = {}
    for flag in ("", "--follow"):
        assert studio.json(f"{line} {flag}")["crossings"] == 0
        samples = read_point_cache("out.pc2").samples
        np.testing.assert_array_equal(samples[0], studio.cape.points)
        travel[flag] = (samples[-1] - samples[0])[:, 0].mean()
    assert travel == pytest.approx({"": 0, "--follow": 0.2}, abs=0.02)


def test_a_preset_takes_the_place_of_the_usual_fabric(studio):
    assert studio.call(f"{STILL} --preset thickLeather").status == 0
    assert (cmds.getAttr("nClothShape1.bendResistance"), cmds.ls(type="fabric")) == (10, [])
    cmds.savePreset(cmds.fabric("nClothShape1", density=0.77), "felt.json")
    assert studio.call(f"{STILL} --preset burlap --fabric felt.json").status == 0
    assert (cmds.getAttr("nClothShape1.friction"), cmds.getAttr("fabric1.density")) == (2, 0.77)
    result = studio.call(f"{STILL} --preset berlap")
    assert (result.status, "Did you mean 'burlap'" in result.err) == (1, True)


def test_curves_in_a_file_are_left_out(studio):
    hair = "v 0 2 0\nv 0 3 0\nl -2 -1\n"
    Path("hairy.obj").write_text(Path("box.obj").read_text() + hair)
    Path("hair.obj").write_text(hair)
    studio.json("drape cape.obj --on hairy.obj --frames 1-2 -o out.pc2")
    assert (len(cmds.ls(type="nRigid")), cmds.ls(type="curves")) == (1, [])
    assert "only curves" in studio.call("drape hair.obj --on box.obj -o out.pc2").err
