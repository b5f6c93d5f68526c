"""Time and judge cloth scenes, and print a Markdown table. Run it on a quiet machine.

The first frame is not timed. DGSIM_DEVICE and DGSIM_THREADS pick the hardware. The exit status is 1 if a run
stops, or if dgsim fails the judge at its default settings.
"""

from __future__ import annotations

import argparse
import itertools
import sys
from collections.abc import Sequence

from benchmarks import report
from benchmarks.measure import measure_blender, measure_dgsim
from benchmarks.modes import DEFAULT, MODES, applies
from benchmarks.peers import BLENDER, RunError
from benchmarks.scenes import SCENES, USUAL

_SMALLEST = 8  # vertices a side; with fewer, the twisted strip has no waist to judge
_SCENE_FOR_MODES = "drape"  # the one in which cloth meets both itself and a collider


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    scenes = options.scenes or ([_SCENE_FOR_MODES] if options.modes else USUAL)
    cases = list(itertools.product(scenes, options.sizes))
    print(report.hardware(), end="\n\n")
    if options.modes:
        passes = [_print_modes(scene, size, options.runs) for scene, size in cases]
    else:
        of_blender = ("Blender's ms", "Blender's verdict", "Times faster") if options.blender else ()
        print(report.header(("Scene", "Vertices", *report.COLUMNS, *of_blender)), flush=True)
        passes = [_print_scene(scene, size, options.runs, options.blender) for scene, size in cases]
    return 0 if all(passes) else 1


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, help=f"by default, {', '.join(USUAL)}")
    parser.add_argument(
        "--sizes", nargs="+", type=int, default=[100], help="vertices a side; by default, 100"
    )
    parser.add_argument("--runs", type=int, default=2, help="keep dgsim's fastest of so many; by default, 2")
    extra = parser.add_mutually_exclusive_group()
    extra.add_argument("--blender", action="store_true", help=f"also run Blender, installing {BLENDER} once")
    extra.add_argument(
        "--modes",
        action="store_true",
        help=f"compare the kinds of contact; by default, on {_SCENE_FOR_MODES}",
    )
    options = parser.parse_args(arguments)
    if min(options.sizes) < _SMALLEST or options.runs < 1:
        parser.error(f"give --sizes of {_SMALLEST} or more, and --runs of 1 or more")
    return options


def _print_scene(scene: str, size: int, runs: int, with_blender: bool) -> bool:
    cells, passes = [scene, f"{len(SCENES[scene](size).points):,}"], False
    try:
        ours = measure_dgsim(scene, size, DEFAULT, runs)
        cells += report.cells(ours)
        if with_blender:
            theirs = measure_blender(scene, size)
            verdict = str(theirs.verdict).replace(
                "crosses", f"crosses in {theirs.verdict.crossed_frames} frames"
            )
            cells += [report.milliseconds(theirs), verdict, report.speedup(ours, theirs)]
        passes = not ours.verdict.faults
    except RunError as error:
        cells.append(str(error))
    print(report.row(cells), flush=True)
    return passes


def _print_modes(scene: str, size: int, runs: int) -> bool:
    built = SCENES[scene](size)
    print(f"{scene}, {len(built.points):,} vertices:\n")
    print(report.header(("Mode", *report.COLUMNS, "Times faster")), flush=True)
    default, all_finished = None, True
    for mode in MODES:
        if not applies(mode, built):
            continue
        try:
            result = measure_dgsim(scene, size, mode, runs)
            default = result if mode == DEFAULT else default
            cells = [*report.cells(result), report.speedup(result, default) if default else ""]
        except RunError as error:
            cells, all_finished = [str(error)], False
        print(report.row([mode, *cells]), flush=True)
    print()
    return all_finished and default is not None and not default.verdict.faults


if __name__ == "__main__":
    sys.exit(main())
