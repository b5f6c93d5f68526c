"""Time long hair on a turning head, and print a Markdown table. Run it on a quiet machine.

The first frame is not timed. The exit status is 1 if dgsim stops, or a strand ever stretches by 2 %.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from benchmarks import report
from benchmarks.hair import scene
from benchmarks.peers import BLENDER, NEWTON, RunError, record_in

MOST_STRETCH = 0.02
_COLUMNS = (
    "Simulator",
    "Strands",
    "Frames",
    "ms a frame",
    "Substeps",
    "Worst stretch",
    "Deepest, mm",
    "Peak MB",
)
_PATIENCE = 600.0  # s beyond --seconds, for setting up and compiling


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hair", description=__doc__)
    parser.add_argument("--strands", type=int, default=10_000, help="of 16 points; by default, 10,000")
    parser.add_argument("--frames", type=int, default=36, help="by default, 36: one turn to each side")
    parser.add_argument(
        "--seconds", type=float, default=20, help="begin no frame after so long; by default, 20"
    )
    parser.add_argument("--blender", action="store_true", help=f"also run Blender, installing {BLENDER} once")
    parser.add_argument("--newton", action="store_true", help=f"also run Newton, installing {NEWTON} once")
    parser.add_argument(
        "--peer-strands", type=int, help="run the peers, and dgsim again, on this many instead"
    )
    options = parser.parse_args(arguments)
    print(report.hardware(), end="\n\n")
    print(report.header(_COLUMNS), flush=True)
    passes = _print_run("dgsim", options.strands, options)
    peers = [peer for peer in ("blender", "newton") if getattr(options, peer)]
    for simulator in ["dgsim", *peers] if options.peer_strands else peers:
        _print_run(simulator, options.peer_strands or options.strands, options)
    return int(not passes)


def _print_run(simulator: str, strands: int, options: argparse.Namespace) -> bool:
    limits, patience = (strands, options.frames, options.seconds), options.seconds + _PATIENCE
    try:
        recording = record_in(simulator, f"hair.in_{simulator}", *limits, patience=patience)
    except RunError as error:
        print(report.row([simulator, strands, error]), flush=True)
        return False
    points = recording.points.reshape(-1, scene.POINTS, 3)
    stretch = scene.stretch(points)
    cells = [
        simulator,
        f"{strands:,}",
        len(recording.seconds),
        f"{1e3 * recording.frame_seconds:.0f}",
        f"{recording.mean_substeps:.0f}",
        f"{100 * stretch:.1f} %",
        f"{1e3 * scene.depth(points):.1f}",
        f"{recording.peak_bytes[1] / 1e6:.0f}",
    ]
    print(report.row(cells), flush=True)
    return stretch < MOST_STRETCH


if __name__ == "__main__":
    sys.exit(main())
