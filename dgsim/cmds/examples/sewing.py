"""A skirt and a top are cut flat, sewn onto a mannequin, and worn through its dance."""

from __future__ import annotations

import numpy as np

from dgsim import cmds
from dgsim.geometry.figure import dance, mannequin

SEWING, SETTLING = 24, 12  # frames, before the motion's first
START = 1 - SEWING - SETTLING
Outline = tuple[list[float], list[float]]  # heights, and half the width at each
SKIRT: Outline = [0.6, 0.92, 1.07], [0.4, 0.25, 0.17]
TOP: Outline = [1.12, 1.24, 1.33, 1.5], [0.22, 0.235, 0.15, 0.15]
ARMPIT, NECK, NECKLINE = 1.245, 0.075, 1.35


def panel(outline: Outline, edge: float, depth: float) -> tuple[np.ndarray, np.ndarray]:
    """Flat and upright. Its rows are about `edge` apart, so two panels need not agree on their number."""
    heights, halves = outline
    rows = np.cumsum([0, *np.round(np.diff(heights) / edge)])
    y = np.interp(np.arange(rows[-1] + 1), rows, heights)[:, None]
    x = np.linspace(-1, 1, 4 * round(np.mean(halves) / edge / 2) + 1) * np.interp(y, heights, halves)
    points, index = (
        np.stack(np.broadcast_arrays(x, y, depth), -1).reshape(-1, 3),
        np.arange(x.size).reshape(x.shape),
    )
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4)
    centres = points[quads].mean(1)
    used, quads = np.unique(
        quads[(np.abs(centres[:, 0]) > NECK) | (centres[:, 1] < NECKLINE)], return_inverse=True
    )
    return points[used], quads.reshape(-1, 4)[:, :: int(np.sign(depth))]


def cut(name: str, outline: Outline, fabric: str) -> str:
    """One mesh of a front and a back, each with a vertex group for every edge that is sewn."""
    (front, quads), (back, more) = panel(outline, 0.02, 0.15), panel(outline, 0.023, -0.15)
    points = np.concatenate([front, back])
    mesh = cmds.createMesh(points, np.concatenate([quads, more + len(front)]), uvs=points[:, :2], name=name)
    cloth = cmds.nCloth(mesh)
    cmds.fabric(cloth, fabric)
    cmds.setAttr(f"{cloth}.friction", 0.5)
    x, y, z = points.T
    edges = {
        "Side": np.isclose(np.abs(x), np.interp(y, *outline)) & (y < ARMPIT),
        "Shoulder": y > TOP[0][-1] - 1e-6,
    }
    for edge, is_on in edges.items():
        for hand, is_there in {"left": x > 0, "right": x < 0}.items():
            if is_on.any():
                cmds.setVertexGroup(mesh, f"front_{hand}{edge}", is_on & is_there & (z > 0))
                cmds.setVertexGroup(mesh, f"back_{hand}{edge}", is_on & is_there & (z < 0))
    return mesh


def seams(mesh: str) -> list[tuple[str, str]]:
    fronts = [group for group in cmds.listVertexGroups(mesh) if group.startswith("front")]
    return [(group, group.replace("front", "back")) for group in fronts]


def sew_weightless() -> None:
    """Start early, with no gravity until the seams nearly hold, or the pieces would fall past the body."""
    cmds.setAttr("nucleus1.startFrame", START)
    cmds.setKeyframe("nucleus1.gravity", time=START + SEWING - 4, value=0)
    cmds.setKeyframe("nucleus1.gravity", time=START + SEWING + 4, value=9.8)


def build() -> None:
    figure = mannequin()
    body = cmds.createMesh(figure.points, figure.topology.indices.reshape(-1, 4), name="figure")
    cmds.animatePoints(body, dance(figure))
    garments = [cut("skirt", SKIRT, "cotton"), cut("top", TOP, "tablecloth")]
    cmds.setAttr(f"{cmds.nRigid(body)}.friction", 0.5)
    for mesh in garments:
        for front, back in seams(mesh):
            cmds.constrain("sew", f"{mesh}.group[{front}]", f"{mesh}.group[{back}]", duration=SEWING / 24)
    sew_weightless()
    cmds.playbackOptions(minTime=START)
    cmds.currentTime(START)
