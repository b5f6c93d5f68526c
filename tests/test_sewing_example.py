import runpy
from pathlib import Path

import numpy as np
import pytest

from dgsim import cmds

FOLDER = Path(__file__).resolve().parents[1] / "examples" / "sewing"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return lambda name: runpy.run_path(str(FOLDER / f"{name}.py"))


@pytest.mark.slow
def test_the_skirt_and_top_are_sewn_and_worn(example):
    ipctk = pytest.importorskip("ipctk")
    example("skirt_and_top")["main"](last=3)
    points, faces = np.zeros((0, 3)), np.zeros((0, 3), int)
    for mesh in ("skirt", "top", "figure"):
        triangles = np.array(cmds.faces(mesh))[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        points, faces = np.vstack([points, cmds.points(mesh)]), np.vstack([faces, triangles + len(points)])
    assert not ipctk.has_intersections(ipctk.CollisionMesh(points, ipctk.edges(faces), faces), points)


def test_a_pattern_from_files_is_sewn_round_a_pole(example, scene, tmp_path):
    pieces = [cmds.polyPlane(width=0.4, height=0.2, sx=10, sy=4)[0] for _ in range(2)]
    points = [
        cmds.points(piece) + np.array([0, side * 0.11, 0])
        for piece, side in zip(pieces, (1, -1), strict=True)
    ]
    faces = np.array(cmds.faces(pieces[0]))
    cmds.exportGeometry(
        cmds.createMesh(np.vstack(points), np.vstack([faces, faces + 55])), tmp_path / "pattern.usda"
    )
    pole = cmds.polyCylinder(radius=0.08, height=2)[0]
    cmds.xform(pole, rotation=(90, 0, 0))
    for name in ("pole.usda", "pole.pc2"):
        cmds.exportGeometry(pole, tmp_path / name, start=1, end=1)
    edge = np.flatnonzero(np.abs(points[0][:, 0]) > 0.199)
    np.savetxt(tmp_path / "seams.txt", np.column_stack([edge, edge + 55]), fmt="%d")
    inputs = [str(tmp_path / name) for name in ("pattern.usda", "seams.txt", "pole.usda", "pole.pc2")]
    example("from_files")["main"](*inputs, "2", str(tmp_path / "out.pc2"))
    assert cmds.points(cmds.ls(type="nCloth")[0])[:, 1].max() == pytest.approx(0.087, abs=0.004)
    assert (tmp_path / "out.pc2").exists()
