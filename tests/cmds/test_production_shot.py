import runpy
from pathlib import Path

import numpy as np
import pytest

SHOT = Path(__file__).parents[2] / "examples/production_shot/shot.py"


def assert_sits_on_the_hero(blender, take):
    """By Blender's own rig and its own reading of the cache, in centimetres."""
    found = blender(f"""
bpy.ops.wm.open_mainfile(filepath={str(take.with_name("hero.blend"))!r})
bpy.ops.wm.alembic_import(filepath={str(take)!r})
scene, result = bpy.context.scene, []
assert (scene.frame_start, scene.frame_end) == (1001, 1100)
for frame in 1001, 1030, 1059, 1060, 1100:
    scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    body = scene.objects["body"].evaluated_get(graph)
    for name in "skirt", "tunic":
        layer = scene.objects[name].evaluated_get(graph)
        points = [body.matrix_world.inverted() @ layer.matrix_world @ v.co for v in layer.data.vertices]
        feet = map(body.closest_point_on_mesh, points)
        result.append([(point - foot).dot(normal) for point, (_, foot, normal, _) in zip(points, feet)])
""")
    gaps = np.array(found)
    assert gaps.min() > 0, "no point is in the body"
    assert gaps[:, -32:].max() < 4 and np.median(gaps, axis=1).max() < 5, "the top edges hug it"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["fbx", "abc"])
def test_the_whole_job_from_a_script(kind, production_shot, blender, scene):
    runpy.run_path(str(SHOT))["main"](production_shot / f"hero.{kind}")
    assert_sits_on_the_hero(blender, production_shot / f"{kind}_take2.abc")
