"""The dropped ball in Blender's soft body. That has no volume, so each edge of the lattice is a spring."""

from __future__ import annotations

import itertools

import bpy
import numpy as np

from benchmarks import scenes
from benchmarks.recording import Recording, peak_bytes
from benchmarks.run_blender import FLOOR, add_collider, add_mesh
from benchmarks.solids.scene import Drop, run_from_command_line

_SLOWING = 1000  # its accelerations are in thousandths of a unit per frame squared


def run(drop: Drop) -> Recording:
    bytes_before = peak_bytes()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    stage = bpy.context.scene
    stage.gravity = (0, -scenes.GRAVITY, 0)
    add_collider(*FLOOR, drop.thickness)
    edges = np.unique(np.sort(drop.tets[:, list(itertools.combinations(range(4), 2))].reshape(-1, 2)), axis=0)
    ball = add_mesh(drop.points, [], edges)
    settings = ball.modifiers.new("soft", "SOFT_BODY").settings
    settings.use_goal, settings.friction = False, 0
    settings.speed = _SLOWING**0.5 / scenes.FPS
    settings.mass = drop.density * drop.volume / len(drop.points)
    # Springs of this force for a unit of strain give the bulk modulus, and so a shear modulus of 3/5 of it.
    # Matching the shear modulus instead, the ball collapses.
    lengths = np.linalg.norm(np.subtract(*drop.points[edges.T]), axis=1)
    force = 9 * drop.bulk_modulus * drop.volume / lengths.sum()
    settings.pull = settings.push = force / (force + _SLOWING)
    quickest = (force / lengths.min() / settings.mass) ** 0.5
    settings.step_min = settings.step_max = steps = max(round(4 * quickest / scenes.FPS), settings.step_min)
    stage.frame_set(1)

    def step() -> np.ndarray:
        stage.frame_set(stage.frame_current + 1)
        vertices = ball.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        points = np.empty(3 * len(vertices), np.float32)
        vertices.foreach_get("co", points)
        return points.reshape(-1, 3)

    return drop.record(step, lambda: steps, bytes_before)


if __name__ == "__main__":
    run_from_command_line(run)
