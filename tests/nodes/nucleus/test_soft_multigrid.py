"""nSoftBody.solverMode, from the commands."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, key, set_all
from nodes.nucleus.test_soft_body import block

from dgsim import DgsimError, cmds

pytestmark = pytest.mark.usefixtures("scene")


def stiff_beam():
    return block((1, 0.2, 0.2), 10, youngsModulus=1e8, poissonRatio=0.3, damping=0.02)


def attach_root(**values):
    wall = cmds.polyCube(width=0.1, height=0.5, depth=0.5, name="wall")[0]
    cmds.xform(wall, translation=(-0.56, 0, 0))
    root = np.flatnonzero(cmds.points("sheet")[:, 0] < 0)
    return cmds.constrain("attach", [f"sheet.vtx[{k}]" for k in root], wall, **values)


def test_an_attachment_holds_a_stiff_beam_as_pins_do_and_carries_it():
    cmds.pin(stiff_beam(), cmds.points("sheet")[:, 0] < 0)
    pinned = at(6) - at(1)
    assert cmds.getAttr("nucleus1.substepsTaken", time=6) == 16
    cmds.file(new=True, force=True)
    stiff_beam()
    attach_root()
    key("wall.translateY", {6: 0, 9: 0.2})
    assert at(6) - at(1) == pytest.approx(pinned, abs=0.02 * float(np.abs(pinned).max()))
    assert at(15) - at(6) == pytest.approx(np.tile([0, 0.2, 0], (8, 1)), abs=1e-4)


def test_a_stiff_body_falls_when_its_attachment_lets_go():
    stiff_beam()
    key(f"{attach_root()}.active", {1: 1, 6: 1, 7: 0})
    fallen = (at(6) - at(12))[:, 1].mean()
    assert fallen == pytest.approx(cmds.getAttr("nucleus1.gravity") * 0.25**2 / 2, rel=0.03)


def test_scrubbing_back_through_a_landing_gives_the_same_bytes():
    block((0.1, 0.1, 0.1), 2, youngsModulus=1e8, solverMode="multigrid")
    set_all("nucleus1", usePlane=True, planeOrigin=(0, -0.06, 0))
    last, _ = at(6), at(3)
    key("nucleus1.gravity", {1: 9.8, 4: 9.8, 5: 1})
    assert not np.array_equal(at(6), last)
    key("nucleus1.gravity", {5: 9.8})
    assert np.array_equal(at(6), last)


def test_its_stress_is_measured():
    body = block((0.1, 0.4, 0.1), 8, youngsModulus=1e8, poissonRatio=0, solverMode="multigrid")
    cmds.pin(body, cmds.points("sheet")[:, 1] > 0)
    set_all(body, simulationData=True)
    stress = np.array(cmds.getAttr(f"{body}.stress", time=4))
    assert stress.max() == pytest.approx(1000 * 9.8 * 0.375, rel=0.1)


def test_multigrid_with_plasticity_is_refused():
    body = block(cells=2, solverMode="multigrid", plasticity=True)
    with pytest.raises(DgsimError, match=rf"{body}.solverMode .* {body}.plasticity.* automatic or local"):
        at(2)
    (finding,) = (own for own in cmds.checkScene()["findings"] if own["level"] == "error")
    assert finding["node"] == body
    assert finding["remedy"].startswith("Set solverMode to automatic or local")
