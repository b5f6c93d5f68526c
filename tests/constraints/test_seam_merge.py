"""Merged seams are one surface, whatever the panels' counts and windings."""

from collections import Counter

import numpy as np
import pytest
from constraints.seam_scenes import SIZE, one_cloth, panel, row, two_cloths
from nodes.nucleus.cloth_scenes import at, key

from dgsim import DgsimError, cmds

pytestmark = pytest.mark.usefixtures("scene")


def outline(name):
    """The length of the edges that have one face. No edge may run the same way in two."""
    sides = Counter(
        (a, b) for face in cmds.faces(name) for a, b in zip(face, face[1:] + face[:1], strict=True)
    )
    assert max(sides.values()) == 1
    points = cmds.points(name)
    return sum(np.linalg.norm(points[a] - points[b]) for a, b in sides if (b, a) not in sides)


@pytest.mark.parametrize("side", [3, 4, 9])
@pytest.mark.parametrize("winding", [1, -1])
def test_a_closed_seam_leaves_no_border_and_keeps_the_uvs(side, winding):
    for name, (points, quads), way in ("upper", panel(3, SIZE), 1), ("lower", panel(side, -0.002), winding):
        cmds.nCloth(cmds.createMesh(points, quads[:, ::way], uvs=points[:, :2], name=name))
    cmds.constrain("stitch", row("upper", 6, 3), row("lower", 0, side))
    merged = cmds.mergeSeams(["upper", "lower"])
    assert outline(merged) == pytest.approx(6 * SIZE + 0.004, abs=1e-4)
    mesh = cmds.getAttr(f"{merged}.worldMesh")
    topology = mesh.topology
    assert len(topology.counts) == 4 + (side - 1) ** 2
    assert topology.uvs[topology.uv_indices] == pytest.approx(mesh.points[topology.indices, :2], abs=0.002)


def test_a_seam_is_merged_once_it_has_closed_or_throughout_for_export(tmp_path):
    cmds.constrain("sew", *two_cloths(gap=0.05), duration=0.1)
    merged, held = cmds.mergeSeams(["upper", "sheet"]), cmds.mergeSeams(["upper", "sheet"], frame=5)
    assert [len(at(frame, merged)) for frame in (1, 5)] == [18, 15]
    cmds.file(cmds.file(tmp_path / "merged.dgs", save=True), open=True)
    assert [len(at(frame, held)) for frame in (1, 5)] == [15, 15]
    (exported,) = cmds.importGeometry(cmds.exportGeometry(held, tmp_path / "merged.usda", 1, 5))
    assert at(5, exported) == pytest.approx(at(5, merged), abs=1e-6)


def test_a_sewn_seam_that_is_let_go_opens_again():
    key(cmds.force("sySew", "sheet", one_cloth()) + ".active", {1: 1, 3: 0}, "step")
    merged = cmds.mergeSeams("sheet")
    assert [len(at(frame, merged)) for frame in (2, 5)] == [15, 18]
    cmds.delete(merged)
    assert cmds.ls(type="seamMerge") == []


def test_a_cloth_with_no_seam_is_refused():
    one_cloth()
    with pytest.raises(DgsimError, match="sheet has no seam"):
        cmds.mergeSeams("sheet")
