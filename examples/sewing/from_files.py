"""Pieces that are placed around a body are sewn along a list of vertex pairs, and worn through a motion.

python examples/sewing/from_files.py PATTERN.obj SEAMS.txt BODY.obj MOTION.pc2 LAST_FRAME OUT.usdc
[PICTURE.png]

Each line of SEAMS.txt holds two vertices of the pattern, counted from 0.
"""

from __future__ import annotations

import sys

import numpy as np
from fitting import wear

from dgsim import cmds
from dgsim.cmds.examples.sewing import SEWING, sew_weightless


def main(
    pattern: str, seams: str, body: str, motion: str, last: str, out: str, picture: str | None = None
) -> None:
    cmds.file(new=True, force=True)
    (garment,), (figure,) = cmds.importGeometry(pattern), cmds.importGeometry(body, cache=motion)
    cloth = cmds.nCloth(garment)
    cmds.fabric(cloth, "cotton")
    cmds.nRigid(figure)
    pairs = np.loadtxt(seams, dtype=int)
    first, second = ([f"{garment}.vtx[{vertex}]" for vertex in side] for side in pairs.T)
    cmds.constrain("sew", first, second, pairing="listed", duration=SEWING / 24)
    sew_weightless()
    wear([garment], figure, int(last), picture)
    cmds.exportGeometry(garment, out, start=1, end=int(last))

    gaps = np.linalg.norm(np.subtract(*cmds.points(garment)[pairs.T]), axis=1) / cmds.getAttr(
        f"{cloth}.thickness"
    )
    print(
        "The seams' median, 95th percentile and worst gap, in thicknesses:",
        np.percentile(gaps, [50, 95, 100]).round(2),
    )
    assert np.percentile(gaps, 95) < 2  # where pleats are sewn in, other layers lie between the two


if __name__ == "__main__":
    if len(sys.argv) not in (7, 8):
        sys.exit(__doc__)
    main(*sys.argv[1:])
