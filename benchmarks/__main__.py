"""Time and judge cloth scenes, and print a Markdown table. Run it on a quiet machine.

The first frame is not timed. DGSIM_DEVICE and DGSIM_THREADS pick the hardware. The exit status is 1 if a run
stops, or if dgsim fails the judge at its default settings.
"""

from __future__ import annotations

import argparse
import functools
import itertools
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import comparison, report, roofline
from benchmarks.ledger import Ledger
from benchmarks.measure import measure_blender, measure_dgsim
from benchmarks.modes import DEFAULT, MODES, applies
from benchmarks.peers import BLENDER, RunError
from benchmarks.plot import save_plot
from benchmarks.scenes import SCENES, USUAL

_SMALLEST = 8  # vertices a side; with fewer, the twisted strip has no waist to judge
_SCENE_FOR_MODES = "drape"  # the one in which cloth meets both itself and a collider


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    scenes = options.scenes or ([_SCENE_FOR_MODES] if options.modes else USUAL)
    cases = list(itertools.product(scenes, options.sizes))
    if options.device:
        os.environ["DGSIM_DEVICE"] = options.device  # every runner reads it
    print(report.hardware(), end="\n\n")
    if options.compare:
        return _compare(cases, options)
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
        "--sizes", nargs="+", type=int, help="vertices a side; by default 100, or with --compare 32 100 316"
    )
    parser.add_argument("--device", help="cpu or cuda, for dgsim and Newton")
    parser.add_argument("--runs", type=int, default=2, help="keep dgsim's fastest of so many; by default, 2")
    extra = parser.add_mutually_exclusive_group()
    extra.add_argument("--blender", action="store_true", help=f"also run Blender, installing {BLENDER} once")
    extra.add_argument(
        "--modes",
        action="store_true",
        help=f"compare the kinds of contact; by default, on {_SCENE_FOR_MODES}",
    )
    extra.add_argument(
        "--compare",
        type=Path,
        metavar="FILE",
        help="run Blender and Newton too, keep each run in this JSON file, and print all that it holds",
    )
    limited = parser.add_argument_group("with --compare")
    for name, default, text in (
        ("seconds", 30, "dgsim begins no frame after so long"),
        ("peer-seconds", 10, "nor does a peer"),
        ("patience", 300, "a run is stopped after so many seconds more, for setting up and its last frame"),
    ):
        limited.add_argument(f"--{name}", type=float, default=default, help=f"{text}; by default, {default}")
    names = list(comparison.NAMES)
    limited.add_argument("--only", nargs="*", choices=names, default=names, help="run just these")
    limited.add_argument("--again", action="store_true", help="replace their kept runs")
    limited.add_argument("--plot", type=Path, metavar="PNG", help="draw time against size")
    options = parser.parse_args(arguments)
    options.sizes = options.sizes or ([32, 100, 316] if options.compare else [100])
    if min(options.sizes) < _SMALLEST or options.runs < 1:
        parser.error(f"give --sizes of {_SMALLEST} or more, and --runs of 1 or more")
    return options


def _compare(cases: Sequence[tuple[str, int]], options: argparse.Namespace) -> int:
    from dgsim.gpu.device import torch_device

    ledger, device = Ledger(options.compare), torch_device().type
    for (scene, size), simulator in itertools.product(cases, options.only):
        default = comparison.default_case(scene, size, simulator, device)
        limit = options.seconds if simulator == "dgsim" else options.peer_seconds
        if options.again:
            ledger.forget(default)
        comparison.searched(default, functools.partial(ledger.run, limit=limit, patience=options.patience))
    print(comparison.table(ledger, device))
    defaults = [runs[0] for found in comparison.kept_runs(ledger, device) for runs in found if runs]
    timed, ours = [run for run in defaults if not run.error], [run for run in defaults if not run.case.steps]
    if options.plot and timed:
        save_plot(timed, options.plot)
    if device == "cpu" and "dgsim" in options.only:
        print(f"\n{roofline.table(options.sizes)}")
    return int(any(run.error or run.faults for run in ours))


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
