"""Run by `make_inputs.py`, in a Python that has `bpy`. Blender is Z up, and the figure faces -Y."""

import math
import sys
from pathlib import Path

import bpy

FRAMES = range(1001, 1101)
STRIDE = 26  # frames for two steps
TRUNK = {
    "hips": (None, (0, 0, 92), (0, 0, 106)),
    "chest": ("hips", (0, 0, 106), (0, 0, 140)),
    "head": ("chest", (0, 0, 146), (0, 0, 168)),
}
LIMBS = {
    "arm": ("chest", (16.6, 1, 137), (37, 2.4, 122)),
    "forearm": ("arm", (37, 2.4, 122), (63, -7, 107)),
    "thigh": ("hips", (8, 0, 90), (8.6, -0.8, 50)),
    "shin": ("thigh", (8.6, -0.8, 50), (8.2, 2, 4)),
}
SIDES = {"_L": 1, "_R": -1}

folder = Path(sys.argv[1])
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.unit_settings.scale_length, scene.render.fps = 0.01, 24
scene.frame_start, scene.frame_end = FRAMES[0], FRAMES[-1]

bpy.ops.wm.obj_import(filepath=str(folder / "rest.obj"))
body = bpy.context.object
body.name = body.data.name = "body"
bpy.ops.object.transform_apply()

bpy.ops.object.add(type="ARMATURE", enter_editmode=True)
rig = bpy.context.object
rig.name = "hero"
bones = dict(TRUNK)
for ending, side in SIDES.items():
    for name, (parent, *ends) in LIMBS.items():
        bones[name + ending] = parent + ending * (parent in LIMBS), *((side * x, y, z) for x, y, z in ends)
for name, (parent, head, tail) in bones.items():
    bone = rig.data.edit_bones.new(name)
    bone.head, bone.tail, bone.parent = head, tail, parent and rig.data.edit_bones[parent]
    bone.align_roll((0, -1, 0))  # so that X bends each forwards and Z sideways
bpy.ops.object.mode_set(mode="OBJECT")
body.select_set(True)
bpy.ops.object.parent_set(type="ARMATURE_AUTO")

for frame in FRAMES:
    # It is in mid-stride at the first frame, on a circle of 3 m about a place well off the origin.
    phase, bearing = 2 * math.pi * (frame - 995) / STRIDE, 1.2 + 0.012 * (frame - FRAMES[0])
    rig.location = 500 + 300 * math.cos(bearing), 200 + 300 * math.sin(bearing), 1.2 * math.cos(2 * phase)
    rig.rotation_euler = 0, 0, bearing + math.pi
    rig.keyframe_insert("location", frame=frame)
    rig.keyframe_insert("rotation_euler", frame=frame)
    turns = {"hips": (0, 0.1 * math.sin(phase), 0), "chest": (0.05, -0.18 * math.sin(phase), 0)}
    for ending, side in SIDES.items():
        swing = side * math.sin(phase)
        turns["thigh" + ending] = 0.1 + 0.36 * swing, 0, 0
        turns["shin" + ending] = -0.4 - 0.35 * side * math.cos(phase), 0, 0
        turns["arm" + ending] = -0.25 * swing, 0, -0.3 * side
        turns["forearm" + ending] = 0.35, 0, 0
    for name, turn in turns.items():
        bone = rig.pose.bones[name]
        bone.rotation_mode, bone.rotation_euler = "XYZ", turn
        bone.keyframe_insert("rotation_euler", frame=frame)

bpy.ops.export_scene.fbx(
    filepath=str(folder / "hero.fbx"),
    add_leaf_bones=False,
    bake_anim_use_all_actions=False,
    bake_anim_use_nla_strips=False,
    bake_anim_simplify_factor=0,
)
bpy.ops.wm.alembic_export(filepath=str(folder / "hero.abc"), start=FRAMES[0], end=FRAMES[-1])
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "hero.blend"))
