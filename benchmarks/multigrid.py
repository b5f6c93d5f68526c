"""Time `hang` in both of the cloth's solvers, each held under 1 % of stretch. Run it on a quiet machine.

Each has an `errorLimit`, so it takes only the substeps that a frame needs. The exit status is 1 if multigrid
fails the judge or that stretch, is not 3 times as quick on the larger sheet, or its frame grows over 1.5 times
as fast as the vertices.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from benchmarks import report
from benchmarks.judge import judge
from benchmarks.peers import record_in
from benchmarks.scenes import hang

_MOST_STRETCH = 0.01
_ERROR_LIMIT = 0.009  # it is judged on a sample of the yarns, and leaves out their true stretch
_COLUMNS = "Solver", "Vertices", "ms a frame", "Substeps", "Worst stretch", "Verdict"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.multigrid", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100, 316], help="by default, 100 and 316")
    small, large = parser.parse_args(arguments).sizes
    print(f"{report.hardware()}\n\n{report.header(_COLUMNS)}", flush=True)
    seconds, holds = {}, True
    for size in small, large:
        for mode in "multigrid", "local":
            settings = f"nClothShape1.solverMode={mode}", f"nucleus1.errorLimit={_ERROR_LIMIT}"
            run = record_in("dgsim", "run_dgsim", *(f"--set={own}" for own in settings), "hang", size)
            verdict, seconds[mode, size] = judge("hang", hang(size), run.points), run.seconds[1:].mean()
            holds &= mode == "local" or (not verdict.faults and verdict.stretch < _MOST_STRETCH)
            figures = (
                f"{1e3 * seconds[mode, size]:,.0f}",
                f"{run.mean_substeps:.0f}",
                f"{verdict.stretch:.2%}",
            )
            print(report.row([mode, f"{size**2:,}", *figures, str(verdict)]), flush=True)
    speedup = seconds["local", large] / seconds["multigrid", large]
    growth, more = seconds["multigrid", large] / seconds["multigrid", small], (large / small) ** 2
    print(f"\nOn the larger sheet, multigrid is {speedup:.1f} times as quick.")
    print(f"Its frame takes {growth:.1f} times as long for {more:.1f} times the vertices.")
    return int(not holds or speedup < 3 or growth > 1.5 * more)


if __name__ == "__main__":
    sys.exit(main())
