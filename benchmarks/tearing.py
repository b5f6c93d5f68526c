"""What tearing in every frame costs, beside the same sheet untorn: `python -m benchmarks.tearing`.

Runs repeat exactly, so each frame counts with its quickest time. Where a crack goes is chaotic, and with it
how the sheet crumples: `--sizes` and `--rates` try other tears.
"""

from __future__ import annotations

import argparse
import dataclasses
import itertools
import sys
import time
from typing import NamedTuple

import numpy as np

from benchmarks import report, run_dgsim, scenes
from dgsim import cmds

COLUMNS = (
    *("Scene", "Vertices", "Rate", "Self-collision", "Untorn, ms a frame", "Torn", "Times as long"),
    *("Substeps", "Frames that tore"),
)


class Run(NamedTuple):
    """Of each frame but the first."""

    seconds: np.ndarray
    substeps: np.ndarray
    has_torn: np.ndarray


def pulled(size: int) -> scenes.Scene:
    """Pinned along two opposite edges, which swing apart like a book's covers."""
    scene = scenes.hang(size)
    pins = np.append(scene.pins, scene.pins + size * (size - 1))
    start = scene.points[pins]
    opening = np.outer(np.sign(start[:, 0]) * (start[:, 2] + 0.5), (0.04, 0, 0))
    return dataclasses.replace(scene, pins=pins, pin_path=lambda seconds: start + seconds * opening)


def half_hung(size: int) -> scenes.Scene:
    """As `unzipped` hangs half-way through its tear. Untorn, it shows what hanging so costs by itself."""
    scene = scenes.hang(size)
    return dataclasses.replace(scene, pins=scene.pins[size // 2 :])


SCENES = {
    "hang": scenes.hang,
    "unzipped": scenes.hang,
    "half_hung": half_hung,
    "pulled": pulled,
    "drape": scenes.drape,
    "pile": scenes.pile,
}


def run(scene: scenes.Scene, tears: bool, rate: int, from_corner: bool = False) -> Run:
    """From a corner, one tip bears all that the crack has freed, which is the dearest way to tear."""
    sheet = run_dgsim.build(scene)
    # So weak that it would always tear further, and so slow that it lasts.
    for name, value in (("tearing", tears), ("tearThreshold", 1e-4), ("tearsPerFrame", rate)):
        cmds.setAttr(f"nClothShape1.{name}", value)
    if from_corner:
        cmds.setMap(
            "nClothShape1",
            "tearThreshold",
            np.where(np.arange(len(scene.points)) == scene.pins[-1] + 1, 0.5, 1),
        )
    seconds, substeps, counts = [], [], []
    for frame in range(2, scene.frames + 2):
        began = time.perf_counter()
        cmds.currentTime(frame)
        counts.append(len(cmds.points(sheet)))
        seconds.append(time.perf_counter() - began)
        substeps.append(cmds.getAttr("nucleus1.substepsTaken"))
    return Run(np.array(seconds[1:]), np.array(substeps[1:]), np.diff(counts) > 0)


def compared(scene: scenes.Scene, rate: int, runs: int, from_corner: bool = False) -> list[str]:
    """The last five columns. The two take turns, so that a busy spell slows both."""
    whole, torn = zip(
        *((run(scene, False, rate), run(scene, True, rate, from_corner)) for _ in range(runs)), strict=True
    )
    times = [1000 * np.min([own.seconds for own in kind], axis=0).mean() for kind in (whole, torn)]
    return [
        *(f"{own:.1f}" for own in times),
        f"{times[1] / times[0]:.2f}",
        f"{whole[0].substeps.mean():.0f}, {torn[0].substeps.mean():.0f}",
        f"{torn[0].has_torn.sum()} of {len(torn[0].has_torn)}",
    ]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[100], help="vertices along one side")
    parser.add_argument("--rates", nargs="+", type=int, default=[2], help="points that split in a frame")
    parser.add_argument("--runs", type=int, default=12)
    options = parser.parse_args(arguments)
    print(f"{report.hardware()}\n\n{report.header(COLUMNS)}")
    for name, collides, size, rate in itertools.product(
        options.scenes, (False, True), options.sizes, options.rates
    ):
        scene = dataclasses.replace(SCENES[name](size), self_collide=collides)
        label = name, f"{len(scene.points):,}", str(rate), "on" if collides else "off"
        print(report.row([*label, *compared(scene, rate, options.runs, name == "unzipped")]), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
