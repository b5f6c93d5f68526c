"""Time `hang` in both of the cloth's solvers, held under 1 % of stretch. Run it on a quiet machine.

Each gets the fewest substeps that do so, sought in steps of a tenth from its default. The exit status is 1 if
multigrid fails the judge, is not 3 times as quick on the larger sheet, or its frame grows over 1.5 times as
fast as the vertices.
"""

from __future__ import annotations

import argparse
import math
import sys
import time
from collections.abc import Sequence

import numpy as np

from benchmarks import report, run_dgsim
from benchmarks.judge import judge, worst_stretch
from benchmarks.scenes import Scene, hang
from dgsim import cmds

_MOST_STRETCH, _RISE = 0.01, 1.1
_COLUMNS = "Solver", "Vertices", "Substeps", "ms a frame", "Worst stretch", "Verdict"


def cheapest(scene: Scene, mode: str) -> tuple[int, float, np.ndarray]:
    """The substeps, the seconds for a frame after the first, and the points at every frame."""
    sheet = run_dgsim.build(scene)
    cmds.setAttr("nClothShape1.solverMode", mode)
    substeps = cmds.getAttr("nucleus1.substepsTaken", time=2)
    while True:
        cmds.setAttr("nucleus1.subSteps", substeps)
        cmds.setAttr("nucleus1.maxSubSteps", substeps)
        frames = [scene.points]
        seconds: list[float] = []
        while worst_stretch(scene, frames[-1][None]) < _MOST_STRETCH:
            if len(frames) > scene.frames:
                return substeps, float(np.mean(seconds[1:])), np.array(frames)
            began = time.perf_counter()
            cmds.currentTime(len(frames) + 1)
            frames.append(cmds.points(sheet))
            seconds.append(time.perf_counter() - began)
        substeps = math.ceil(substeps * _RISE)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.multigrid", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100, 316], help="by default, 100 and 316")
    small, large = parser.parse_args(arguments).sizes
    print(f"{report.hardware()}\n\n{report.header(_COLUMNS)}", flush=True)
    seconds, passes = {}, True
    for size in small, large:
        for mode in "multigrid", "local":
            substeps, seconds[mode, size], frames = cheapest(hang(size), mode)
            verdict = judge("hang", hang(size), frames)
            passes &= mode == "local" or not verdict.faults
            figures = f"{1e3 * seconds[mode, size]:,.0f}", f"{100 * verdict.stretch:.2f} %"
            print(report.row([mode, f"{size**2:,}", substeps, *figures, verdict]), flush=True)
    speedup = seconds["local", large] / seconds["multigrid", large]
    growth, more = seconds["multigrid", large] / seconds["multigrid", small], (large / small) ** 2
    print(f"\nOn the larger sheet, multigrid is {speedup:.1f} times as quick.")
    print(f"Its frame takes {growth:.1f} times as long for {more:.1f} times the vertices.")
    return int(not passes or speedup < 3 or growth > 1.5 * more)


if __name__ == "__main__":
    sys.exit(main())
