"""A skirt and a top are cut flat, sewn onto a mannequin, and worn through its dance.

python examples/sewing/skirt_and_top.py [PICTURE.png]

dgsim/cmds/examples/sewing.py builds the scene.
"""

from __future__ import annotations

import sys

import numpy as np
from fitting import wear

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.sewing import seams


def opening(mesh: str, front: str, back: str) -> float:
    """How far the furthest vertex of one side is from the edges of the other."""
    own, other = (cmds.points(mesh)[cmds.getVertexGroup(mesh, group) > 0] for group in (front, back))
    spokes, edges = own[:, None] - other[:-1], np.diff(other, axis=0)
    along = np.clip((spokes * edges).sum(2) / (edges * edges).sum(1), 0, 1)
    return float(np.linalg.norm(spokes - along[..., None] * edges, axis=2).min(1).max())


def main(picture: str | None = None, last: int = 72) -> None:
    examples.load("sewing")
    garments = ["skirt", "top"]
    wear(garments, "figure", last, picture)

    for mesh, cloth in zip(garments, cmds.ls(type="nCloth"), strict=True):
        widest = max(opening(mesh, *seam) for seam in seams(mesh))
        print(f"{mesh}: the seams are open by at most {1e3 * widest:.1f} mm")
        assert widest < 1.5 * cmds.getAttr(f"{cloth}.thickness")
    assert cmds.points("skirt")[:, 1].max() > 1.0  # it still sits on the hips
    assert cmds.points("top")[:, 1].max() > 1.38


if __name__ == "__main__":
    main(*sys.argv[1:2])
