"""Time a soft ball that is dropped on the ground, and print a Markdown table. Run it on a quiet machine.

The first frame is not timed. The exit status is 1 if dgsim stops, or its volume is ever 5 % off.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.peers import BLENDER, NEWTON, RunError, record_in
from benchmarks.recording import Recording
from benchmarks.solids import in_dgsim
from benchmarks.solids.scene import DROP, Drop
from dgsim.geometry.tets import outer_faces

MOST_VOLUME_ERROR = 0.05
_COLUMNS = "Simulator", "Frames", "ms a frame", "Substeps", "Worst volume error", "Lowest, mm", "Peak MB"
_PATIENCE = 600.0  # s beyond --seconds, for setting up and compiling


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.solids", description=__doc__)
    parser.add_argument("--tets", type=int, default=50_000, help="the least number; by default, 50,000")
    parser.add_argument(
        "--seconds", type=float, default=15, help="begin no frame after so long; by default, 15"
    )
    parser.add_argument("--blender", action="store_true", help=f"also run Blender, installing {BLENDER} once")
    parser.add_argument("--newton", action="store_true", help=f"also run Newton, installing {NEWTON} once")
    options = parser.parse_args(arguments)
    drop = in_dgsim.describe(options.tets, options.seconds)
    print(report.hardware(), end="\n\n")
    print(f"{len(drop.tets):,} tetrahedra at volumeResolution {drop.resolution}, dropped {DROP} m:\n")
    print(report.header(_COLUMNS), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        drop.save(path := Path(folder) / "drop.npz")
        passes = _print_run("dgsim", drop, path)
        for peer in ("blender", "newton"):
            if getattr(options, peer):
                _print_run(peer, drop, path)
    return int(not passes)


def volume_error(rest: np.ndarray, triangles: np.ndarray, recording: Recording) -> float:
    """The worst of any frame, as a share of the volume at rest."""
    start, *volumes = (np.linalg.det(points[triangles]).sum() for points in (rest, *recording.points))
    return float(np.abs(np.array(volumes) / start - 1).max())


def _print_run(simulator: str, drop: Drop, path: Path) -> bool:
    try:
        recording = record_in(simulator, f"solids.in_{simulator}", path, patience=drop.seconds + _PATIENCE)
    except RunError as fault:
        print(report.row([simulator, fault]), flush=True)
        return False
    surface = in_dgsim.ball() if simulator == "dgsim" else (drop.points, outer_faces(drop.tets))
    error, lowest = volume_error(*surface, recording), recording.points[..., 1].min()
    cells = [
        simulator,
        f"{len(recording.seconds) * recording.share:.3g}",
        f"{1e3 * recording.frame_seconds:.0f}",
        f"{recording.mean_substeps:.0f}",
        "had not landed" if lowest > DROP / 10 else f"{100 * error:.1f} %",
        f"{1e3 * lowest:.0f}",
        f"{recording.peak_bytes[1] / 1e6:.0f}",
    ]
    print(report.row(cells), flush=True)
    return error <= MOST_VOLUME_ERROR


if __name__ == "__main__":
    sys.exit(main())
