"""How much quicker `dgsim drape` is at a reduced resolution: `python -m benchmarks.proxy`.

The frames are timed, and so is the whole command, with its start-up and its writing. With no files, it drapes
the demo's sundress.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from benchmarks import report
from dgsim import cmds
from dgsim.cmds.shapes import create_mesh_shape
from dgsim.geometry.figure import dance, mannequin
from dgsim.geometry.sundress import sundress

COLUMNS = (
    *("Resolution", "ms a frame", "Times faster", "Whole command, s", "Times faster"),
    *("Substeps", "Worst stretch", "Frames with crossings"),
)


@dataclass(frozen=True)
class Run:
    frame_seconds: float
    seconds: float
    substeps: float
    stretch: float
    crossed_frames: int


def write_sundress(folder: Path) -> tuple[Path, Path, Path]:
    """The garment, the body and its motion."""
    files = folder / "sundress.obj", folder / "mannequin.obj", folder / "dance.pc2"
    cmds.file(new=True, force=True)
    figure = mannequin()
    body, frames = create_mesh_shape(figure, "mannequin"), dance(figure)
    cmds.animatePoints(body, frames)
    cmds.exportGeometry(create_mesh_shape(sundress(), "sundress"), files[0], 1, 1)
    cmds.exportGeometry(body, files[1], 1, 1)
    cmds.exportGeometry(body, files[2], 1, len(frames))
    return files


def drape(arguments: Sequence[object]) -> Run:
    command = [sys.executable, "-m", "dgsim", "drape", *map(str, arguments), "--json"]
    began = time.perf_counter()
    finished = subprocess.run(command, stdout=subprocess.PIPE)
    seconds = time.perf_counter() - began
    if finished.returncode:  # the command has said why
        sys.exit(finished.returncode)
    summary = json.loads(finished.stdout)
    stepped = summary["per_frame"][2:] or summary["per_frame"]
    crossed = sum(frame["crossings"] > 0 for frame in summary["per_frame"])
    frame_seconds, substeps = (mean(frame[name] for frame in stepped) for name in ("seconds", "substeps"))
    return Run(frame_seconds, seconds, substeps, summary["stretch"], crossed)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("garment", nargs="?", type=Path)
    parser.add_argument("--on", type=Path, metavar="BODY")
    parser.add_argument("--motion", type=Path, metavar="PC2")
    parser.add_argument("--resolution", choices=("50", "33", "25"), default="25")
    parser.add_argument("--frames", metavar="A-B")
    parser.add_argument("--runs", type=int, default=2, help="of which the quickest counts; one may compile")
    options = parser.parse_args(arguments)
    if bool(options.garment) != bool(options.on) or (options.motion and not options.garment):
        parser.error("give both a garment and --on BODY, or no files for the built-in dress")
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    with tempfile.TemporaryDirectory() as name:
        folder, given = Path(name), (options.garment, options.on, options.motion)
        garment, body, motion = given if options.garment else write_sundress(folder)
        shot = [garment, "--on", body, "-o", folder / "draped.pc2"]
        shot += ["--motion", motion] * bool(motion) + ["--frames", options.frames] * bool(options.frames)
        runs = [
            [drape([*shot, "--resolution", share]) for share in ("full", options.resolution)]
            for _ in range(options.runs)
        ]
    full, reduced = (min(own, key=lambda run: run.seconds) for own in zip(*runs, strict=True))
    print(f"{report.hardware()}\n\n{report.header(COLUMNS)}")
    for label, run in (("full", full), (f"{options.resolution} %", reduced)):
        frames = f"{1000 * run.frame_seconds:.0f}", f"{full.frame_seconds / run.frame_seconds:.2f}"
        whole = f"{run.seconds:.1f}", f"{full.seconds / run.seconds:.2f}"
        quality = f"{run.substeps:.0f}", f"{100 * run.stretch:.1f} %", run.crossed_frames
        print(report.row([label, *frames, *whole, *quality]))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
