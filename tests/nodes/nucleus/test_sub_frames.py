"""Inputs that swerve between frames."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, grid, key, set_all
from nodes.nucleus.tear_scenes import crosses, pulled_sheet

from dgsim import cmds
from dgsim.formats.pc2 import _HEADER

pytestmark = pytest.mark.usefixtures("scene")


def sheet_and_paddle(tmp_path=None):
    """In each frame the paddle rises 5 cm through where the sheet floats, and is back by the next."""
    points, quads = grid(6, 0.3)
    cmds.nCloth(cmds.createMesh(points, quads, name="sheet"))
    set_all("nucleus1", gravity=0, airDensity=0)
    points, quads = grid(2, 1.0, -0.02)
    if tmp_path is None:
        cmds.nRigid(cmds.createMesh(points, quads, name="paddle"))
        key("paddle.translateY", {1: 0, 1.5: 0.05, 2: 0})
        return
    cmds.exportGeometry(cmds.createMesh(points, quads, name="still"), tmp_path / "paddle.obj", 1, 1)
    samples = points + np.array([0, 0.025, 0.05, 0.025, 0])[:, None, None] * (0, 1, 0)
    header = _HEADER.pack(b"POINTCACHE2", 1, len(points), 1, 0.25, len(samples))
    (tmp_path / "paddle.pc2").write_bytes(header + samples.astype("<f4").tobytes())
    cmds.nRigid(cmds.importGeometry(tmp_path / "paddle.obj", cache=tmp_path / "paddle.pc2")[0])


def test_a_cache_with_samples_between_frames_is_followed_unasked(tmp_path):
    sheet_and_paddle(tmp_path)
    for time in (1.25, 1.4, 1.5, 1.75):
        assert at(time)[:, 1].min() > at(time, "paddle")[:, 1].max()
        assert not crosses(time, "sheet", "paddle")
    # Struck at 2.4 m/s, with no bounce.
    assert (at(3) - at(2))[:, 1].mean() * 24 == pytest.approx(2.4, rel=0.1)
    cmds.setAttr("nucleus1.samplesPerFrame", 1)
    assert np.abs(at(3)[:, 1]).max() < 1e-6


def test_keys_between_frames_count_when_asked_for_and_an_edit_to_one_is_noticed():
    sheet_and_paddle()
    assert np.abs(at(3)[:, 1]).max() < 1e-6
    cmds.setAttr("nucleus1.samplesPerFrame", 2)
    struck = at(3)
    assert struck[:, 1].min() > 0.1 and np.array_equal(afresh(3), struck)
    key("paddle.translateY", {1.5: 0.1})
    assert at(3)[:, 1].min() > 1.8 * struck[:, 1].min()


def test_more_samples_change_neither_a_fall_nor_its_cost():
    cmds.nCloth(cmds.createMesh(*grid(6, 0.3), name="sheet"))
    set_all("nucleus1", airDensity=0, subSteps=32, samplesPerFrame=4)
    assert at(13)[:, 1] == pytest.approx(-9.8 * 0.5**2 / 2, rel=0.005)
    assert cmds.getAttr("nucleus1.substepsTaken") == 32
    assert at(1.5)[:, 1] == pytest.approx(-9.8 / 48**2 / 2, rel=0.07), "a straight line would give twice that"


def test_cloth_tears_and_is_shown_between_frames():
    pulled_sheet(cells=8, pace=0.03)
    cmds.setAttr("nucleus1.samplesPerFrame", 3)
    counts = [len(at(time)) for time in np.arange(1, 8, 0.5)]
    assert counts[0::2] == counts[1::2] and counts[-1] > counts[0]


def test_a_teleport_is_not_taken_in_parts():
    cloth = cmds.nCloth(cmds.createMesh(*grid(4, 0.3), name="sheet"))
    cmds.pin(cloth, range(4))
    set_all(cloth, teleportDistance=5)
    set_all("nucleus1", gravity=0, samplesPerFrame=4)
    key("sheet.translateX", {2: 0, 3: 10})
    assert at(5) - at(1) == pytest.approx(np.tile((10, 0, 0), (16, 1)), abs=1e-3)
