"""Time smoke with a sheet, and a sparse grid beside a dense one. Run it on a quiet machine.

The exit status is 1 if the first takes over half a second a frame, or the sparse grid is not twice as quick
or differs by over 2 %.
"""

from __future__ import annotations

import argparse
import math
import sys
import time
from collections.abc import Sequence

import numpy as np

from benchmarks import report
from dgsim import cmds
from dgsim.geometry.volume import TILE

_COLUMNS = "Scene", "Cells a side", "Awake", "ms a frame", "MB in a state"


def with_sheet(resolution: int) -> None:
    """A plume under 2,601 points of silk, which is held by its corners."""
    sheet = cmds.polyPlane(width=1, height=1, subdivisionsX=50, subdivisionsY=50)[0]
    cmds.xform(sheet, translation=(0, 0.9, 0))
    cloth = cmds.nCloth(sheet)
    cmds.fabric(cloth, "silk")
    cmds.setAttr(f"{cloth}.pyroInteraction", True)
    cmds.pin(cloth, [0, 50, 2550, 2600])
    cmds.pyro(resolution=resolution)
    cmds.pyroSource()


def thin_plume(resolution: int, mode: str) -> None:
    cmds.pyro(size=(4, 4, 4), resolution=resolution, gridMode=mode)
    cmds.pyroSource(translate=(0, 0.3, 0), scale=(0.3,) * 3)


def timed(title: str, frames: int) -> tuple[float, np.ndarray]:
    """Prints a row. Gives the seconds for a frame after the first, and the last density."""
    seconds, tiles = [], []
    for frame in range(2, frames + 2):
        began = time.perf_counter()
        cmds.currentTime(frame)
        shown = cmds.volume()
        seconds.append(time.perf_counter() - began)
        tiles.append(len(shown.tiles))
    mean, cells = float(np.mean(seconds[1:])), np.mean(tiles) * TILE**3
    figures = f"{100 * cells / math.prod(shown.shape):.0f} %", f"{1e3 * mean:,.0f}", f"{32e-6 * cells:.0f}"
    print(report.row([title, shown.shape[0], *figures]), flush=True)
    return mean, shown.dense("density")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.smoke", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[64, 128], help="by default, 64 and 128")
    parser.add_argument("--frames", type=int, default=36, help="by default, 36")
    options = parser.parse_args(arguments)
    print(f"{report.hardware()}\n\n{report.header(_COLUMNS)}", flush=True)
    cmds.file(new=True, force=True)
    with_sheet(options.sizes[0])
    coupled, found = timed("A plume under a sheet", options.frames)[0], []
    for mode in "Dense", "Sparse":
        cmds.file(new=True, force=True)
        thin_plume(options.sizes[1], mode)
        found.append(timed(f"A thin plume, {mode.lower()}", options.frames))
    (dense, one), (sparse, other) = found
    in_all, by_cell = 100 * abs(other.sum() / one.sum() - 1), 100 * np.abs(one - other).sum() / one.sum()
    print(f"\nTheir last frames' smoke differs by {in_all:.1f} % in all, and {by_cell:.1f} % cell by cell.")
    return int(coupled > 0.5 or sparse > dense / 2 or by_cell > 2)


if __name__ == "__main__":
    sys.exit(main())
