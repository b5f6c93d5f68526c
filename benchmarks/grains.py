"""Grains that fall on a sheet whose border is pinned: `python -m benchmarks.grains`."""

from __future__ import annotations

import argparse
import sys
import time

import numpy as np
from scipy.interpolate import LinearNDInterpolator

from benchmarks import report
from dgsim import cmds

SLOWEST = 1.5  # s a frame
COLUMNS = ("Grains", "Vertices", "s a frame", "Slowest frame", "Substeps", "Stretch", "Sag (m)", "Leaked")
_WIDTH, _RADIUS = 0.6, 0.004  # m, of the block of grains and of each; the sheet is a metre square


def build(grains: int, size: int, mass: float, substeps: int) -> None:
    cmds.file(new=True, force=True)
    cmds.polyPlane(width=1, height=1, subdivisionsX=size - 1, subdivisionsY=size - 1, name="sheet")
    border = (np.abs(cmds.points("sheet")[:, ::2]) > 0.4999).any(1)
    cloth = cmds.nCloth("sheet")
    cmds.fabric(cloth, "denim")
    cmds.setAttr(f"{cloth}.friction", 0.5)
    cmds.pin(cloth, border)
    cmds.setAttr("nucleus1.maxSubSteps", substeps)
    pitch = 2.4 * _RADIUS
    side = round(_WIDTH / pitch)
    layer, row, column = np.unravel_index(np.arange(grains), (grains // side**2 + 1, side, side))
    cells = np.c_[row - (side - 1) / 2, layer, column - (side - 1) / 2]
    cells += np.random.default_rng(0).uniform(-0.08, 0.08, cells.shape)
    cmds.nParticle(cells * pitch + (0, 0.05, 0), name="sand", radius=_RADIUS, pointMass=mass / grains)


def leaked() -> int:
    sheet, sand = cmds.points("sheet"), cmds.points("sand")
    return int((sand[:, 1] < LinearNDInterpolator(sheet[:, ::2], sheet[:, 1])(sand[:, ::2])).sum())


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grains", type=int, default=50_000)
    parser.add_argument("--size", type=int, default=100, help="vertices along one side")
    parser.add_argument("--mass", type=float, default=5, help="of all grains, in kilograms")
    parser.add_argument("--substeps", type=int, default=0, help="the most; 0 leaves it to the solver")
    parser.add_argument("--frames", type=int, default=48, help="that are timed, after the first")
    options = parser.parse_args(arguments)
    build(options.grains, options.size, options.mass, options.substeps)
    seconds, substeps = [], []
    for frame in range(2, options.frames + 3):
        began = time.perf_counter()
        cmds.currentTime(frame)
        cmds.points("sand")
        seconds.append(time.perf_counter() - began)
        substeps.append(cmds.getAttr("nucleus1.substepsTaken"))
    mean, lost = float(np.mean(seconds[1:])), leaked()
    cells = [f"{options.grains:,}", f"{options.size**2:,}", f"{mean:.2f}", f"{max(seconds[1:]):.2f}"]
    cells += [f"{np.mean(substeps[1:]):.0f}", f"{cmds.getAttr('nucleus1.stretch'):.1%}"]
    cells += [f"{-cmds.points('sheet')[:, 1].min():.3f}", str(lost)]
    print(f"{report.hardware()}\n\n{report.header(COLUMNS)}\n{report.row(cells)}")
    return int(mean > SLOWEST or lost > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
