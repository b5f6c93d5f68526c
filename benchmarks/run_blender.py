"""Record one scene in Blender's cloth. It runs in a Python that has bpy."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

from benchmarks import scenes
from benchmarks.recording import Recording, peak_bytes, record, runner_parser

_STEPS, _COLLISION_PASSES = 5, 2  # Blender's defaults
# The best of the settings tried for each scene: `hang` passes only soft, and `pile` is quickest stiff.
_STIFFNESS = {"hang": 7, "drape": 15, "pile": 100, "twist": 15}
FLOOR = [[-3, 0, -3], [-3, 0, 3], [3, 0, 3], [3, 0, -3]], [[0, 1, 2, 3]]


def run(name: str, size: int, steps: int, seconds: float) -> Recording:
    scene, bytes_before = scenes.SCENES[name](size), peak_bytes()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    stage = bpy.context.scene
    stage.gravity = (0, -scenes.GRAVITY, 0)
    stage.render.fps = scenes.FPS
    if scene.collider:
        add_collider(*scene.collider, scene.gap)
    if scene.ground:
        add_collider(*FLOOR, scene.gap)
    cloth = add_mesh(scene.points, scene.quads)
    _animate_pins(cloth, scene)
    modifier = cloth.modifiers.new("cloth", "CLOTH")
    modifier.settings.quality = steps
    _set_material(modifier.settings, name, size)
    _set_contact(modifier.collision_settings, scene)
    if len(scene.pins):
        cloth.vertex_groups.new(name="pins").add(scene.pins.tolist(), 1, "REPLACE")
        modifier.settings.vertex_group_mass = "pins"
    stage.frame_set(1)

    def step(frame: int) -> np.ndarray:
        stage.frame_set(frame + 1)
        vertices = cloth.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        points = np.empty(3 * len(vertices), np.float32)
        vertices.foreach_get("co", points)
        return points.reshape(-1, 3)

    return record(scene, step, lambda: steps, bytes_before, seconds)


def add_mesh(points: ArrayLike, faces: ArrayLike, edges: ArrayLike = ()) -> Any:
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata(np.asarray(points).tolist(), np.asarray(edges).tolist(), np.asarray(faces).tolist())
    added = bpy.data.objects.new("object", mesh)
    bpy.context.scene.collection.objects.link(added)
    return added


def add_collider(points: ArrayLike, faces: ArrayLike, gap: float) -> None:
    collider = add_mesh(points, faces)
    collider.modifiers.new("collision", "COLLISION")
    collider.collision.thickness_outer = gap
    collider.collision.cloth_friction = 100 * scenes.FRICTION


def _animate_pins(cloth: Any, scene: scenes.Scene) -> None:
    if not scene.pin_path:
        return
    cloth.shape_key_add(name="rest")
    for frame in range(1, scene.frames + 1):
        points = scene.points.copy()
        points[scene.pins] = scene.pin_path(frame / scenes.FPS)
        key = cloth.shape_key_add(from_mix=False)
        key.data.foreach_set("co", points.ravel())
        for offset, weight in enumerate((0, 1, 0)):
            key.value = weight
            key.keyframe_insert("value", frame=frame + offset)


def _set_material(settings: Any, name: str, size: int) -> None:
    """Blender's units are not physical, so the values keep the proportions of its cotton preset."""
    settings.time_scale = 1000**0.5 / scenes.FPS  # its frame lasts 1/sqrt(1000) s whatever the rate
    settings.mass = 0.3 * (32 / size) ** 2
    settings.tension_stiffness = settings.compression_stiffness = _STIFFNESS[name]
    settings.shear_stiffness = 1
    settings.bending_stiffness = 0.005
    settings.air_damping = 0
    if name == "hang":  # it passes only undamped
        settings.tension_damping = settings.compression_damping = 0
        settings.shear_damping = settings.bending_damping = 0


def _set_contact(contact: Any, scene: scenes.Scene) -> None:
    contact.use_collision = bool(scene.collider or scene.ground)
    contact.use_self_collision = scene.self_collide
    contact.distance_min = contact.self_distance_min = scene.gap
    contact.self_friction = 100 * scenes.FRICTION
    contact.collision_quality = _COLLISION_PASSES


if __name__ == "__main__":
    parser = runner_parser(__doc__)
    parser.add_argument("--steps", type=int, default=_STEPS, help="its quality")
    arguments = parser.parse_args()
    run(arguments.scene, arguments.size, arguments.steps, arguments.seconds).save(arguments.output)
