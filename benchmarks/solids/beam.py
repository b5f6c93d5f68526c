"""Time a stiff cantilever in both solvers, and print a Markdown table. Run it on a quiet machine.

Each runs until the tip is within 5 % of where multigrid's comes to rest. The local solver gets the fewest
substeps that carry all of the stiffness. Times include the solver's set-up, but not filling or compiling.
The exit status is 1 if multigrid is not 3 times as quick, or its frame grows over 1.5 times as fast as the
points.
"""

from __future__ import annotations

import argparse
import math
import sys
import time
from collections.abc import Sequence

import attrs
import numpy as np

from benchmarks import report
from dgsim import cmds

LENGTH, WIDTH, YOUNG, POISSON, DENSITY, GRAVITY = 1.0, 0.2, 1e8, 0.3, 1000.0, 9.81
TIMOSHENKO = DENSITY * GRAVITY / YOUNG * (1.5 * LENGTH**4 / WIDTH**2 + 1.2 * (1 + POISSON) * LENGTH**2)
_DAMPING = 0.022  # s, which brings it to rest soonest
_WITHIN, _FRAMES = 0.05, 6
_CHEAPEST = 0.68  # of the local solver's usual substeps; with fewer the beam gets softer
_GLIMPSE = 0.04  # of a frame, from which those are counted
_COLUMNS = "Solver", "Tetrahedra", "Substeps", "s a frame", "Frames to settle", "Sag then, mm", "s in all"


@attrs.frozen
class Result:
    substeps: int
    sags: np.ndarray  # m, after each frame
    seconds: np.ndarray

    @property
    def frame_seconds(self) -> float:
        return float(np.median(self.seconds[1:] if len(self.seconds) > 1 else self.seconds))


def build(cells: int) -> str:
    """With so many cells across."""
    cmds.file(new=True, force=True)
    cmds.polyCube(width=LENGTH, height=WIDTH, depth=WIDTH, name="beam")
    body = cmds.nSoftBody("beam", volumeResolution=round(cells * LENGTH / WIDTH))
    material = {"youngsModulus": YOUNG, "poissonRatio": POISSON, "density": DENSITY, "damping": _DAMPING}
    for name, value in (material | {"selfCollide": False}).items():
        cmds.setAttr(f"{body}.{name}", value)
    cmds.setAttr("nucleus1.gravity", GRAVITY)
    cmds.pin(body, cmds.points("beam")[:, 0] < 0)
    return body


def play(frames: int, until: float = math.nan, patience: float = math.inf) -> Result:
    """It stops early once the sag is near `until`, or after `patience` seconds."""
    cmds.currentTime(1)
    times = [time.perf_counter()]
    rest, sags = cmds.points("beam"), []
    for frame in range(2, frames + 2):
        cmds.currentTime(frame)
        sags.append(float((rest - cmds.points("beam"))[rest[:, 0] > 0, 1].mean()))
        times.append(time.perf_counter())
        if abs(sags[-1] / until - 1) < _WITHIN or times[-1] - times[0] > patience:
            break
    return Result(cmds.getAttr("nucleus1.substepsTaken"), np.array(sags), np.diff(times))


def compare(cells: int, patience: float) -> tuple[Result, Result]:
    body = build(cells)
    cmds.setAttr(f"{body}.solverMode", "local")
    cmds.setAttr("nucleus1.timeScale", _GLIMPSE)
    usual = play(1).substeps / _GLIMPSE
    cmds.setAttr("nucleus1.timeScale", 1)
    cmds.setAttr(f"{body}.solverMode", "multigrid")
    multigrid = play(_FRAMES)
    cmds.setAttr(f"{body}.solverMode", "local")
    cmds.setAttr("nucleus1.solverQuality", "draft")
    cmds.setAttr("nucleus1.subSteps", math.ceil(_CHEAPEST * usual))
    return multigrid, play(_FRAMES, multigrid.sags[-1], patience)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.solids.beam", description=__doc__)
    parser.add_argument("--cells", type=int, nargs=2, default=[7, 16], help="across; by default, 7 and 16")
    parser.add_argument(
        "--seconds", type=float, default=20, help="begin no local frame after so long; by default, 20"
    )
    options = parser.parse_args(arguments)
    compare(1, 0)  # which compiles
    print(report.hardware(), f"\nBeam theory gives a sag of {1e3 * TIMOSHENKO:.2f} mm.\n", sep="\n")
    print(report.header(_COLUMNS), flush=True)
    frames = []
    for cells in options.cells:
        results, totals = compare(cells, options.seconds), []
        converged = results[0].sags[-1]
        for name, result in zip(("multigrid", "local"), results, strict=True):
            is_off = np.append(True, np.abs(result.sags / converged - 1) >= _WITHIN)
            count = min(np.flatnonzero(is_off)[-1] + 1, len(result.sags))
            totals.append(result.seconds[:count].sum())
            sag = f"{1e3 * result.sags[count - 1]:.2f} of {1e3 * converged:.2f}"
            times = (
                f"{result.frame_seconds:.2f}",
                f"{'over ' * is_off[-1].item()}{count}",
                sag,
                f"{totals[-1]:.1f}",
            )
            print(report.row([name, f"{25 * cells**3:,}", result.substeps, *times]), flush=True)
        frames.append(results[0].frame_seconds)
    small, large = ((5 * cells + 1) * (cells + 1) ** 2 for cells in options.cells)
    speedup, growth = totals[1] / totals[0], frames[1] / frames[0]
    print(
        f"\nOn the larger beam, multigrid settles {'over ' * is_off[-1].item()}{speedup:.1f} times as soon."
    )
    print(f"Its frame takes {growth:.1f} times as long for {large / small:.1f} times the points.")
    return int(speedup < 3 or growth > 1.5 * large / small)


if __name__ == "__main__":
    sys.exit(main())
