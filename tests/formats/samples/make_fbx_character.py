"""Writes character.fbx, and Blender's own points for it. Run it with a Python that has `bpy`.

    python make_fbx_character.py FOLDER [RINGS AROUND BONES]

A tube in centimetres bends on frames 1001 to 1100, with a shape key, and a mirrored box on its last bone.
"""

import sys
from pathlib import Path

import bpy
import numpy as np

folder = Path(sys.argv[1])
rings, around, bone_count = map(int, sys.argv[2:] or (9, 6, 3))
FRAMES = (1001, 1002, 1037, 1060, 1100)
HEIGHT = 170

bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.unit_settings.scale_length = 0.01
scene.frame_start, scene.frame_end, scene.render.fps = 1001, 1100, 25


def linked(name, content, parent=None):
    thing = bpy.data.objects.new(name, content)
    scene.collection.objects.link(thing)
    thing.parent = parent
    return thing


rig = linked("rig", bpy.data.armatures.new("rig"))
bpy.context.view_layer.objects.active = rig
bpy.ops.object.mode_set(mode="EDIT")
bone, length = None, HEIGHT / bone_count
for number in range(bone_count):
    parent, bone = bone, rig.data.edit_bones.new(f"bone{number}")
    bone.parent, bone.head, bone.tail = parent, (0, 0, number * length), (0, 0, (number + 1) * length)
bpy.ops.object.mode_set(mode="OBJECT")

heights, angles = np.linspace(0, HEIGHT, rings).repeat(around), np.arange(rings * around) * 2 * np.pi / around
corners = [(0, 0), (0, 1), (1, 1), (1, 0)]
faces = [
    [(ring + up) * around + (place + on) % around for up, on in corners]
    for ring in range(rings - 1)
    for place in range(around)
]
body = linked("body 体", bpy.data.meshes.new("body"), rig)
body.data.from_pydata(np.stack([15 * np.cos(angles), 10 * np.sin(angles), heights], 1).tolist(), [], faces)
for name in ("skin", "shirt"):
    body.data.materials.append(bpy.data.materials.new(name))
for face in body.data.polygons[len(faces) // 2 :]:
    face.material_index = 1
for number in range(bone_count):
    group, weights = body.vertex_groups.new(name=f"bone{number}"), 2 - abs(heights / length - number - 0.5)
    for vertex in np.flatnonzero(weights > 0):
        group.add([int(vertex)], weights[vertex] / 2, "REPLACE")
body.modifiers.new("skin", "ARMATURE").object = rig
body.shape_key_add(name="Basis")
belly = body.shape_key_add(name="belly")
for point in belly.data[around * (rings // 3) : around * (rings // 2 + 1)]:
    point.co.xy *= 1.5

bpy.ops.mesh.primitive_cube_add(size=20)
hat = bpy.context.object
hat.name, hat.scale, hat.location = "hat", (-1, 1, 2), (3, 0, 0)
hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", f"bone{bone_count - 1}"

for frame, amount in ((1001, 0.2), (1050, 1.0), (1100, -0.6)):
    rig.location, rig.rotation_euler, belly.value = (frame - 960, 30, 0), (0, 0, amount), abs(amount)
    belly.keyframe_insert("value", frame=frame)
    for posed in rig.pose.bones:
        posed.rotation_mode, posed.rotation_euler = "XYZ", np.array([1.5, 1, 0.5]) * amount / bone_count
    for keyed in (rig, *rig.pose.bones):
        keyed.keyframe_insert("location", frame=frame)
        keyed.keyframe_insert("rotation_euler", frame=frame)


def points(thing, frame):
    scene.frame_set(frame)
    evaluated = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices]


found = {thing.name.split()[0]: np.float32([points(thing, at) for at in FRAMES]) for thing in (body, hat)}
np.savez_compressed(folder / "character_points.npz", frames=FRAMES, **found)
bpy.ops.export_scene.fbx(
    filepath=str(folder / "character.fbx"),
    add_leaf_bones=False,
    bake_anim_use_all_actions=False,
    bake_anim_use_nla_strips=False,
    bake_anim_simplify_factor=0,
)
