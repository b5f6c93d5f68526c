"""The turning head in Blender's soft body, which takes any polylines. They are springs, with no twist.

Its hair dynamics moves only hair that a particle system has grown, and its cloth collides only by faces.
Its steps are explicit, so the springs are softer than the preset's: a strand's weight stretches them 0.5 %.
"""

from __future__ import annotations

import bpy
import numpy as np

from benchmarks import scenes
from benchmarks.hair import scene
from benchmarks.run_blender import add_mesh

_SLOWING = 1000  # its accelerations are in thousandths of a unit per frame squared
_MASS, _STRAIN = 0.05, 0.005


def set_up(strands: int, frames: int) -> scene.Step:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    stage = bpy.context.scene
    stage.gravity = (0, -scenes.GRAVITY, 0)
    stage.render.threads_mode, stage.render.threads = (
        "FIXED",
        1,
    )  # it would start its threads anew at each step
    bpy.ops.mesh.primitive_uv_sphere_add(segments=32, ring_count=24, radius=scene.HEAD)
    head = bpy.context.object
    head.modifiers.new("collision", "COLLISION")
    head.collision.thickness_outer, head.collision.thickness_inner = 0.001, 0.01
    rows = np.arange(strands * scene.POINTS).reshape(strands, -1)
    edges = np.column_stack([rows[:, :-1].ravel(), rows[:, 1:].ravel()])
    hair = add_mesh(scene.groom(strands).reshape(-1, 3), [], edges)
    hair.vertex_groups.new(name="roots").add(rows[:, :2].ravel().tolist(), 1, "REPLACE")
    settings = hair.modifiers.new("soft", "SOFT_BODY").settings
    settings.vertex_group_goal, settings.goal_default, settings.friction = "roots", 1, 0
    settings.speed, settings.mass = _SLOWING**0.5 / scene.FPS, _MASS
    force = _MASS * scene.POINTS * scenes.GRAVITY / _STRAIN  # for a unit of strain
    settings.pull = settings.push = force / (force + _SLOWING)
    quickest = (force * scene.POINTS / scene.LENGTH / _MASS) ** 0.5
    settings.step_min = settings.step_max = steps = round(4 * quickest / scene.FPS)
    for moved in (head, hair):
        for frame in range(frames + 1):
            moved.rotation_euler[1] = scene.angle(frame)
            moved.keyframe_insert("rotation_euler", frame=frame + 1)
    stage.frame_set(1)

    def step(frame: int) -> tuple[np.ndarray, int]:
        stage.frame_set(frame + 1)
        vertices = hair.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        points = np.empty(3 * len(vertices), np.float32)
        vertices.foreach_get("co", points)
        return scene.turned(points.reshape(-1, 3), frame), steps

    return step


if __name__ == "__main__":
    scene.run_from_command_line(set_up)
