"""What tearing in every frame costs, beside the same sheet untorn: `python -m benchmarks.tearing`.

A tear changes the scene: `hang` comes to hang by a narrowing neck, which needs more substeps and crumples it.
So it is also run with no more substeps than it takes untorn, and beside an untorn sheet that hangs by as
wide a neck as the torn one has on average.
"""

from __future__ import annotations

import argparse
import dataclasses
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks import report, run_dgsim, scenes
from dgsim import cmds

TEARS_A_FRAME = 2
COLUMNS = (
    *("Scene", "Self-collision", "Untorn, ms a frame", "Torn", "Times as long"),
    *("Substeps", "Frames that tore"),
)


class Run(NamedTuple):
    seconds: float
    substeps: float
    torn_frames: int
    frames: int


def pulled(size: int) -> scenes.Scene:
    """Pinned along two opposite edges, which swing apart like a book's covers."""
    scene = scenes.hang(size)
    pins = np.append(scene.pins, scene.pins + size * (size - 1))
    start = scene.points[pins]
    opening = np.outer(np.sign(start[:, 0]) * (start[:, 2] + 0.5), (0.04, 0, 0))
    return dataclasses.replace(scene, pins=pins, pin_path=lambda seconds: start + seconds * opening)


def by_a_neck(size: int) -> scenes.Scene:
    scene = scenes.hang(size)
    return dataclasses.replace(scene, pins=scene.pins[: max(size - TEARS_A_FRAME * scene.frames // 2, 2)])


class Pairing(NamedTuple):
    untorn: Callable[[int], scenes.Scene]
    torn: Callable[[int], scenes.Scene]
    has_equal_substeps: bool = False


SCENES = {
    "pulled apart": Pairing(pulled, pulled),
    "hang": Pairing(scenes.hang, scenes.hang),
    "hang, equal substeps": Pairing(scenes.hang, scenes.hang, True),
    "hang, equal neck": Pairing(by_a_neck, scenes.hang),
}


def run(scene: scenes.Scene, tears: bool, most_substeps: float | None = None) -> Run:
    """Means over the frames, without the first."""
    sheet = run_dgsim.build(scene)
    # So weak that it would always tear further, and so slow that it lasts.
    for name, value in (("tearing", tears), ("tearThreshold", 1e-4), ("tearsPerFrame", TEARS_A_FRAME)):
        cmds.setAttr(f"nClothShape1.{name}", value)
    if most_substeps:
        cmds.setAttr("nucleus1.maxSubSteps", round(most_substeps))
    seconds, substeps, counts = [], [], []
    for frame in range(2, scene.frames + 2):
        began = time.perf_counter()
        cmds.currentTime(frame)
        counts.append(len(cmds.points(sheet)))
        seconds.append(time.perf_counter() - began)
        substeps.append(cmds.getAttr("nucleus1.substepsTaken"))
    torn = int(np.count_nonzero(np.diff(counts)))
    return Run(float(np.mean(seconds[1:])), float(np.mean(substeps[1:])), torn, len(counts) - 1)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100, help="vertices along one side")
    parser.add_argument("--runs", type=int, default=3, help="of which the quickest counts")
    options = parser.parse_args(arguments)
    print(f"{report.hardware()}\n\n{report.header(COLUMNS)}")
    for name, (*builders, is_equal) in SCENES.items():
        for collides in (True, False):
            untorn, scene = (
                dataclasses.replace(own(options.size), self_collide=collides) for own in builders
            )
            whole = min(run(untorn, False) for _ in range(options.runs))
            torn = min(run(scene, True, whole.substeps if is_equal else None) for _ in range(options.runs))
            times = [f"{1000 * own.seconds:.0f}" for own in (whole, torn)]
            counts = f"{whole.substeps:.0f}, {torn.substeps:.0f}", f"{torn.torn_frames} of {torn.frames}"
            slowing = f"{torn.seconds / whole.seconds:.2f}"
            print(report.row([name, "on" if collides else "off", *times, slowing, *counts]))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
