"""10,000 strands of the Hair preset on a turning head: `python -m benchmarks.hair`."""

from __future__ import annotations

import argparse
import sys
import time

import numpy as np

from benchmarks import hair_scene as scene
from benchmarks.recording import peak_bytes
from dgsim import cmds

MOST_SECONDS, MOST_STRETCH, MOST_BYTES = 0.5, 0.02, 2e9


def build(strands: int, frames: int) -> tuple[str, str]:
    """The curves, and their body."""
    cmds.file(new=True, force=True)
    head = cmds.polySphere(radius=scene.HEAD, subdivisionsAxis=32, subdivisionsHeight=24, name="head")[0]
    curves = cmds.createCurves(list(scene.groom(strands)), name="hair")
    for moved in (head, curves):
        for frame in range(frames + 1):
            cmds.setKeyframe(moved, attribute="rotateY", time=frame + 1, value=np.degrees(scene.angle(frame)))
    body = cmds.nStrands(curves, preset="Hair")
    cmds.nRigid(head)
    return curves, body


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strands", type=int, default=10_000)
    parser.add_argument("--frames", type=int, default=36)
    options = parser.parse_args(arguments)
    curves, _ = build(options.strands, options.frames)
    rows = []
    for frame in range(2, options.frames + 2):
        began = np.array([time.perf_counter(), time.process_time()])
        cmds.currentTime(frame)
        points = cmds.points(curves).reshape(-1, scene.POINTS, 3)
        seconds = [time.perf_counter(), time.process_time()] - began
        rows.append(
            [*seconds, cmds.getAttr("nucleus1.substepsTaken"), scene.stretch(points), scene.depth(points)]
        )
    (wall, processor, substeps), (stretch, depth) = np.mean(rows[1:], 0)[:3], np.max(rows, 0)[3:]
    print(f"{wall:.3f} s a frame ({processor:.3f} s of processor), {substeps:.1f} substeps")
    print(f"stretch {stretch:.2%}, depth {1000 * depth:.1f} mm, {peak_bytes() / 1e9:.2f} GB")
    return int(wall >= MOST_SECONDS or stretch >= MOST_STRETCH or peak_bytes() >= MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
