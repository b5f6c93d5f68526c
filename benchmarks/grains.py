"""Sand that falls on a sheet whose border is pinned: `python -m benchmarks.grains`."""

from __future__ import annotations

import argparse
import math
import sys
import time

import numpy as np
from scipy.interpolate import LinearNDInterpolator

from benchmarks import report
from dgsim import cmds

SLOWEST = 1.5  # s a frame
COLUMNS = ("Grains", "kg", "Vertices", "s a frame", "Slowest", "Substeps", "Stretch", "Sag (m)", "Leaked")
# The presets are clothing, which such a load would truly stretch by tens of percent.
CANVAS = {"density": 0.4, "stretchWarp": 2e4, "stretchWeft": 2e4, "shear": 1e3, "bend": 1e-4}
_WIDEST = 0.8  # m, of the block of grains; the sheet is a metre square


def build_sheet(size: int, preset: str | None) -> None:
    cmds.file(new=True, force=True)
    cmds.polyPlane(width=1, height=1, subdivisionsX=size - 1, subdivisionsY=size - 1, name="sheet")
    border = (np.abs(cmds.points("sheet")[:, ::2]) > 0.4999).any(1)
    cloth = cmds.nCloth("sheet")
    cmds.fabric(cloth, preset, **({} if preset else CANVAS))
    cmds.setAttr(f"{cloth}.friction", 0.5)
    cmds.pin(cloth, border)


def drop(grains: int, radius: float, mass: float) -> None:
    pitch = 2.4 * radius
    side = round(min(150 * radius, _WIDEST) / pitch)
    layer, row, column = np.unravel_index(np.arange(grains), (grains // side**2 + 1, side, side))
    cells = np.c_[row - (side - 1) / 2, layer, column - (side - 1) / 2]
    cells += np.random.default_rng(0).uniform(-0.08, 0.08, cells.shape)
    cmds.nParticle(cells * pitch + (0, 0.05, 0), name="sand", radius=radius, pointMass=mass)


def pour(grains: int, radius: float, mass: float) -> None:
    """Within a second, from a spout so wide that they fill a fifth of the stream."""
    speed = 1.0
    width = min(math.sqrt(grains * 4 / 3 * radius**3 / (0.2 * speed)), _WIDEST / 2)
    cmds.nParticle(name="sand", radius=radius, pointMass=mass, maxCount=grains)
    (spout,) = cmds.emitter(type="volume", volumeShape="cylinder", position=(0, 0.3, 0), rate=grains)
    cmds.emitter(spout, edit=True, awayFromCenter=0, directionX=0, directionY=-1, directionalSpeed=speed)
    cmds.setAttr(f"{spout}.scale", width, 0.02, width)
    cmds.connectDynamic("sand", emitters=spout)


def leaked(last: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """The grains that were over the sheet and are now under it, and those that are over it now."""
    sheet, sand = cmds.points("sheet"), cmds.points("sand")
    heights = sand[:, 1] - LinearNDInterpolator(sheet[:, ::2], sheet[:, 1])(sand[:, ::2])
    is_inside = np.abs(sand[:, ::2]).max(1) < 0.5 - 2 * radius  # others may have gone round the border
    return np.intersect1d(last, np.flatnonzero(is_inside & (heights < 0))), np.flatnonzero(heights >= 0)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grains", type=int, default=50_000)
    parser.add_argument("--size", type=int, default=100, help="vertices along one side")
    parser.add_argument("--radius", type=float, default=0.004, help="in metres")
    parser.add_argument("--density", type=float, default=2600, help="of a grain, in kg/m^3")
    parser.add_argument("--fabric", help="a preset, in place of canvas")
    parser.add_argument("--pour", action="store_true", help="from a spout, and not as one block")
    parser.add_argument("--substeps", type=int, default=0, help="the most; 0 leaves it to the solver")
    parser.add_argument("--frames", type=int, default=48, help="that are timed, after the first")
    options = parser.parse_args(arguments)
    mass = options.density * 4 / 3 * math.pi * options.radius**3
    build_sheet(options.size, options.fabric)
    cmds.setAttr("nucleus1.maxSubSteps", options.substeps)
    (pour if options.pour else drop)(options.grains, options.radius, mass)
    seconds, substeps, lost, above = [], [], 0, np.arange(0)
    for frame in range(2, options.frames + 3):
        began = time.perf_counter()
        cmds.currentTime(frame)
        cmds.points("sand")
        seconds.append(time.perf_counter() - began)
        substeps.append(cmds.getAttr("nucleus1.substepsTaken"))
        through, above = leaked(above, options.radius)
        lost += len(through)
    mean = float(np.mean(seconds[1:]))
    cells = [f"{options.grains:,}", f"{options.grains * mass:.3g}", f"{options.size**2:,}", f"{mean:.2f}"]
    cells += [f"{max(seconds[1:]):.2f}", f"{np.mean(substeps[1:]):.0f}"]
    cells += [
        f"{cmds.getAttr('nucleus1.stretch'):.1%}",
        f"{-cmds.points('sheet')[:, 1].min():.3f}",
        str(lost),
    ]
    print(f"{report.hardware()}\n\n{report.header(COLUMNS)}\n{report.row(cells)}")
    return int(mean > SLOWEST or lost > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
