"""What the nine Syflex forces add to the time of `hang`: `python -m benchmarks.forces`."""

from __future__ import annotations

import argparse
import dataclasses
import sys
import time

import numpy as np

from benchmarks import run_dgsim, scenes
from dgsim import cmds

MOST_SLOWING = 2.0


def with_seam(scene: scenes.Scene, size: int) -> scenes.Scene:
    """Cut across the middle, parallel to the pinned edge."""
    row = np.arange(size) + size * (size // 2)
    is_cut = np.isin(scene.quads, row) & (scene.quads.min(1, keepdims=True) >= row[0])
    quads = np.where(is_cut, scene.quads - row[0] + len(scene.points), scene.quads)
    return dataclasses.replace(scene, points=np.vstack([scene.points, scene.points[row]]), quads=quads)


def add_forces(sheet: str, size: int) -> None:
    """Each acts on the whole sheet: a breeze of 2 m/s, a magnet that reaches it all, a spring a column."""
    per_frame, hem = 1 / scenes.FPS, np.arange(size) + size * (size - 1)
    for kind in ("syGravity", "syDamp", "syAir", "syVolume", "sySew"):
        cmds.force(kind, sheet)
    cmds.force("syWind", sheet, wind=(2 * per_frame, 0, 0), deltaWind=(0, 0, per_frame))
    cmds.force("syTurbulence", sheet)
    cmds.force("syMagnet", sheet, translate=(0, 0, 0), distanceMax=3, strength=2 * per_frame**2)
    cmds.force("sySpring", sheet, np.column_stack([hem, hem - 2 * size]))


def frame_time(size: int, has_forces: bool) -> tuple[float, float]:
    """The processor's seconds and the substeps in a frame, without the first."""
    scene = scenes.hang(size)
    sheet = run_dgsim.build(with_seam(scene, size) if has_forces else scene)
    if has_forces:
        add_forces(sheet, size)
    seconds, substeps = [], []
    for frame in range(2, scene.frames + 2):
        began = time.process_time()
        cmds.currentTime(frame)
        cmds.points(sheet)
        seconds.append(time.process_time() - began)
        substeps.append(cmds.getAttr("nucleus1.substepsTaken"))
    return float(np.mean(seconds[1:])), float(np.mean(substeps[1:]))


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100, help="vertices along one side")
    parser.add_argument("--runs", type=int, default=3, help="of which the quickest counts")
    options = parser.parse_args(arguments)
    runs = [[frame_time(options.size, forced) for forced in (False, True)] for _ in range(options.runs)]
    plain, forced = (min(times) for times in zip(*runs, strict=True))
    print("| Scene | Processor ms a frame | Substeps | Times as long |\n|---|---|---|---|")
    for name, (seconds, substeps) in (("hang", plain), ("hang with all nine forces", forced)):
        print(f"| {name} | {1000 * seconds:.1f} | {substeps:.1f} | {seconds / plain[0]:.2f} |")
    return int(forced[0] >= MOST_SLOWING * plain[0])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
