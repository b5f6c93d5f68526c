"""Record one scene in dgsim, through its commands and at its default quality."""

from __future__ import annotations

import importlib
import math
from typing import Any

import numpy as np

from benchmarks import scenes
from benchmarks.modes import DEFAULT, MODES
from benchmarks.recording import Recording, peak_bytes, record, runner_parser
from dgsim import cmds
from dgsim.base.garbage import collector_paused


def load_solver() -> None:
    """As the first frame would, but sooner, so that torch's memory is not taken for the scene's."""
    with collector_paused():
        importlib.import_module("dgsim.solver.cast")


def run(scene: scenes.Scene, mode: str = DEFAULT, seconds: float = math.inf) -> Recording:
    load_solver()
    bytes_before = peak_bytes()
    sheet = build(scene)
    for node_type, values in MODES[mode].items():
        for node in cmds.ls(type=node_type):
            _set(node, **values)

    def step(frame: int) -> np.ndarray:
        cmds.currentTime(frame + 1)
        return cmds.points(sheet)

    return record(scene, step, lambda: cmds.getAttr("nucleus1.substepsTaken"), bytes_before, seconds)


def build(scene: scenes.Scene) -> str:
    cmds.file(new=True, force=True)
    sheet = cmds.createMesh(scene.points, scene.quads, name="sheet")
    if scene.pin_path:
        frames = np.tile(scene.points, (scene.frames + 1, 1, 1))
        frames[:, scene.pins] = [scene.pin_path(frame / scenes.FPS) for frame in range(scene.frames + 1)]
        cmds.animatePoints(sheet, frames)
    cloth = cmds.nCloth(sheet)
    cmds.fabric(
        cloth,
        density=scenes.DENSITY,
        stretchWarp=scenes.STRETCH,
        stretchWeft=scenes.STRETCH,
        shear=scenes.SHEAR,
        bend=scenes.BEND,
    )
    _set(cloth, thickness=scene.gap / 2, friction=scenes.FRICTION, selfCollide=scene.self_collide)
    _set(
        "nucleus1", gravity=scenes.GRAVITY, airDensity=0, usePlane=scene.ground, planeFriction=scenes.FRICTION
    )
    if len(scene.pins):
        cmds.pin(cloth, scene.pins)
    if scene.collider:
        _set(cmds.nRigid(cmds.createMesh(*scene.collider)), thickness=scene.gap / 2, friction=scenes.FRICTION)
    return sheet


def _set(node: str, **values: Any) -> None:
    for name, value in values.items():
        cmds.setAttr(f"{node}.{name}", value)


if __name__ == "__main__":
    parser = runner_parser(__doc__)
    parser.add_argument("--mode", choices=MODES, default=DEFAULT)
    arguments = parser.parse_args()
    run(scenes.SCENES[arguments.scene](arguments.size), arguments.mode, arguments.seconds).save(
        arguments.output
    )
