"""Scenes that earlier versions saved must always open. Add samples; never save one again."""

from pathlib import Path

import numpy as np
import pytest

from dgsim import cmds

SAMPLES = Path(__file__).parent / "samples"


def test_a_version_1_cloth_scene_opens_and_simulates():
    cmds.file(str(SAMPLES / "cloth_v1.dgs"), open=True, force=True)
    assert cmds.getAttr("fabric1.density") == 0.06
    assert cmds.getAttr("nClothShape1.friction") == 0.4
    assert cmds.getAttr("nucleus1.solverQuality") == 2
    start = cmds.points("sheet")
    cmds.currentTime(12)
    points = cmds.points("sheet")
    assert cmds.points("table")[:, 1] == pytest.approx(-0.1)
    assert points[:4] == pytest.approx(start[:4])  # the pinned row
    assert points[:, 1].min() == pytest.approx(-0.093, abs=0.005)  # on the table, which has risen


def test_a_version_1_scene_with_curves_opens():
    cmds.file(str(SAMPLES / "curves_v1.dgs"), open=True, force=True)
    cords = cmds.getAttr("cords.worldMesh").topology
    assert (cords.curve_counts.tolist(), cords.cyclic.tolist()) == ([2, 3], [False, True])
    assert cords.attributes["width"] == pytest.approx([0.02, 0.02, 0.04, 0.04, 0.04])  # at a scale of 2
    assert cords.groups["ends"].vertices.tolist() == [0, 1]
    cmds.currentTime(2)
    np.testing.assert_array_equal(cmds.points("cords")[1], [2, 2, 0])
    assert cmds.getAttr("fringe.worldMesh").topology.attributes["radius"].tolist() == [1, 0.5, 0.25]
