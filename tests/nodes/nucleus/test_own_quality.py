"""A body's own solverQuality."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, flag, key, set_all

from dgsim import DgsimError, cmds
from dgsim.solver.cloth_gauge import ClothGauge

pytestmark = pytest.mark.usefixtures("scene")


def rope():
    body = cmds.nStrands(cmds.createCurves([np.linspace((0, 2, 0), (0.3, 2, 0), 7)], name="rope"))
    set_all(body, pinPoints="Roots")
    return body


def jelly():
    body = cmds.nSoftBody(cmds.polyCube(width=0.3, height=0.3, depth=0.3)[0])
    set_all(body, volumeResolution=3)
    return body


def taken(frame):
    return cmds.getAttr("nucleus1.substepsTaken", time=frame)


@pytest.mark.parametrize("make", [flag, rope, jelly])
@pytest.mark.parametrize(("own", "other"), [("high", "draft"), ("draft", "high")])
def test_a_lone_body_moves_as_under_a_nucleus_of_its_quality(make, own, other):
    body = make()
    set_all("nucleus1", solverQuality=own)
    expected, count = at(4, body), taken(4)
    set_all("nucleus1", solverQuality=other)
    assert taken(4) != count
    set_all(body, solverQuality=own)
    assert taken(4) == count and np.array_equal(at(4, body), expected)


def test_each_body_asks_by_its_own_mesh_and_quality():
    fine, coarse = flag(side=60, size=1.0), flag(name="coarse", height=2.0)
    for body in (fine, coarse):
        set_all(body, selfCollide=False, collide=False)
    set_all("nucleus1", gravity=0)
    usual = taken(2)
    assert 16 < usual < 32
    set_all(coarse, solverQuality="high")
    assert taken(2) == 2 * 16  # and not twice the fine one's
    set_all(coarse, solverQuality="draft")
    assert taken(2) == usual


@pytest.mark.parametrize(("own", "is_accepted"), [("draft", True), ("normal", False)])
def test_each_body_is_judged_by_its_own_tolerance(own, is_accepted, monkeypatch):
    """A stretch of 3 % passes at draft, even beside a body that may have only 0.8 %."""
    set_all(flag(), solverQuality=own)
    set_all(rope(), solverQuality="high")
    set_all("nucleus1", gravity=0)
    least = taken(2)
    monkeypatch.setattr(ClothGauge, "false_stretch", lambda *_: 0.03)
    afresh(2)
    assert (taken(2) == least) == is_accepted


def test_it_can_be_keyed():
    key(f"{flag()}.solverQuality", {1: -1, 4: 2}, "step")
    assert taken(3) < 32 <= taken(4)
    assert np.array_equal(at(5), afresh(5))


def test_the_error_names_the_body_whose_quality_asks_too_much():
    flag()
    strict = flag(name="strict", height=2.0)
    set_all(strict, solverQuality="reference")
    set_all("nucleus1", timeScale=40)
    with pytest.raises(DgsimError, match=f"{strict} needs 5,120 substeps"):
        at(2)
