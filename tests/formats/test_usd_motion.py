"""Skeletons, instances and uneven samples in USD, against USD's own baking and against closed forms."""

import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdSkel

from dgsim import DgsimError, cmds
from dgsim.formats import Reading, read_geometry

FACES = """int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]"""
TRIANGLE = f"""{FACES}
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 2, 0)]"""


def moved(x, y, z):
    return f"((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), ({x}, {y}, {z}, 1))"


def translate(value):
    return f'double3 xformOp:translate{value}\nuniform token[] xformOpOrder = ["xformOp:translate"]'


BOUND = '(prepend apiSchemas = ["SkelBindingAPI"])'
CHARACTER = f"""
def SkelRoot "hero" {BOUND} {{
    rel skel:skeleton = </hero/bones>
    {translate(".timeSamples = {1: (0, 0, 0), 5: (0, 0, 4)}")}
    def Skeleton "bones" {BOUND} {{
        {translate(" = (3, 0, 0)")}
        uniform token[] joints = ["hip", "hip/knee", "hip/tail"]
        uniform matrix4d[] bindTransforms = [{moved(0, 0, 0)}, {moved(0, 1, 0)}, {moved(0, 0, -1)}]
        uniform matrix4d[] restTransforms = [{moved(0, 0, 0)}, {moved(0, 1, 0)}, {moved(0, 0, -1)}]
        rel skel:animationSource = </hero/bones/walk>
        def SkelAnimation "walk" {{
            uniform token[] joints = ["hip/knee", "hip"]
            float3[] translations = [(0, 1, 0), (0, 0.5, 0)]
            half3[] scales = [(1, 1, 1), (1, 1, 1)]
            quatf[] rotations.timeSamples = {{
                1: [(1, 0, 0, 0), (1, 0, 0, 0)], 5: [(0.6, 0, 0, 0.8), (0.8, 0.6, 0, 0)]}}
            uniform token[] blendShapes = ["other", "bulge"]
            float[] blendShapeWeights.timeSamples = {{1: [1, 0], 5: [1, 1]}}
        }}
    }}
    def Mesh "leg" {BOUND} {{
        {TRIANGLE}
        uniform token[] skel:joints = ["hip/tail", "hip/knee", "hip"]
        int[] primvars:skel:jointIndices = [2, 0, 2, 1, 1, 0] (interpolation = "vertex"; elementSize = 2)
        float[] primvars:skel:jointWeights = [1, 0, 0.5, 0.5, 0.75, 0.25] (
            interpolation = "vertex"; elementSize = 2)
        matrix4d primvars:skel:geomBindTransform = {moved(0, 0.25, 0)}
        uniform token[] skel:blendShapes = ["bulge"]
        rel skel:blendShapeTargets = </hero/bulge>
    }}
    def Mesh "pad" {BOUND} {{
        {TRIANGLE}
        int[] primvars:skel:jointIndices = [1] (interpolation = "constant")
        float[] primvars:skel:jointWeights = [1] (interpolation = "constant")
    }}
    def Mesh "face" {BOUND} {{
        {TRIANGLE}
        uniform token[] skel:blendShapes = ["bulge"]
        rel skel:blendShapeTargets = </hero/bulge>
    }}
    def BlendShape "bulge" {{
        uniform int[] pointIndices = [2]
        uniform vector3f[] offsets = [(0, 0, 1)]
        uniform vector3f[] inbetweens:half = [(1, 0, 0)] (weight = 0.5)
    }}
}}
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **asked):
        (tmp_path / "a.usda").write_text(f"#usda 1.0\n{text}\n")
        return read_geometry(tmp_path / "a.usda", Reading(**asked)).meshes

    return read


def baked(path, times):
    """By the mesh's name, [times, points, 3] in the world. USD bakes at the stage's whole time codes."""
    stage = Usd.Stage.Open(str(path))
    stage.SetEditTarget(stage.GetSessionLayer())
    stage.SetStartTimeCode(times[0])
    stage.SetEndTimeCode(times[-1])
    assert UsdSkel.BakeSkinning(stage.Traverse())
    meshes = [UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    return {
        mesh.GetPrim().GetName(): [
            [mesh.ComputeLocalToWorldTransform(t).Transform(p) for p in mesh.GetPointsAttr().Get(t)]
            for t in times
        ]
        for mesh in meshes
    }


@pytest.mark.parametrize(
    ("extra", "is_linear"),
    [
        ("", True),
        ('uniform token primvars:skel:skinningMethod = "dualQuaternion"', False),
        (
            "point3f[] points.timeSamples = {1: [(0,0,0), (1,0,0), (0,2,0)], 5: [(0,0,0), (2,0,0), (0,3,0)]}",
            False,
        ),
    ],
)
def test_skinning_and_blend_shapes_match_usds_own(read, tmp_path, extra, is_linear):
    items = read(CHARACTER.replace("uniform token[] skel:joints", f"{extra}\nuniform token[] skel:joints"))
    expected = baked(tmp_path / "a.usda", range(1, 6))
    assert [item.path for item in items] == ["hero/leg", "hero/pad", "hero/face"]
    for item in items:
        assert (item.cache.start, item.cache.step, item.mesh.topology.attributes) == (1, 1, {})
        np.testing.assert_allclose(item.cache.samples, expected[item.name], atol=1e-5, err_msg=item.name)
    assert (items[0].skin is not None) == is_linear


def test_a_skeleton_is_posed_between_frames(read):
    pad = read(CHARACTER, step=0.25)[1]
    assert (pad.cache.step, len(pad.cache.samples), pad.skin.skeleton.names) == (
        0.25,
        17,
        ["hip", "knee", "tail"],
    )
    sides = np.linalg.norm(pad.cache.samples[:, 2] - pad.cache.samples[:, 0], axis=1)
    assert sides == pytest.approx(2, abs=1e-5)  # straight lines between frames would shorten it


def test_a_skinned_instance_moves_with_its_own_place(read):
    copy = f'def Xform "twin" (instanceable = true; references = </hero>) {{\n{translate(" = (0, 9, 0)")}\n}}'
    leg, *_, twin, _, _ = read(
        CHARACTER.replace("= {1: (0, 0, 0), 5: (0, 0, 4)}", "= {}") + copy.replace("Xform", "")
    )
    assert twin.path == "twin/leg"
    np.testing.assert_allclose(
        twin.cache.samples[:] - leg.cache.samples[:], np.tile([0, 9, 0], (5, 3, 1)), atol=1e-5
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[2, 0, 2, 1, 1, 0]", "[2, 0, 2, 1, 7, 0]", "a joint that is none of its 3"),
        ("[2, 0, 2, 1, 1, 0]", "[2, 0]", "do not fit its points"),
        ("pointIndices = [2]", "pointIndices = [3]", "blend shapes do not fit"),
        ("bindTransforms", "other", "bind pose"),
    ],
)
def test_a_damaged_skin_is_refused(read, old, new, message):
    with pytest.raises(DgsimError, match=f"/hero/leg: .*{message}"):
        read(CHARACTER.replace(old, new))


def test_the_real_figure_matches_usds_own_and_its_bind_pose_is_upright(shared_data):
    path = shared_data / "usd/RiggedFigure.usdz"
    (figure,) = read_geometry(path).meshes
    np.testing.assert_allclose(figure.cache.samples, baked(path, range(31))[figure.name], atol=1e-5)
    assert np.ptp(figure.skin.points, axis=0) == pytest.approx([1.18, 1.45, 0.326], abs=0.01)


def test_a_point_instancer_gives_each_copy_that_is_not_masked(read):
    items = read(f"""def PointInstancer "buttons" {{
        {translate(" = (0, 10, 0)")}
        rel prototypes = [</buttons/kinds/plain>, </buttons/kinds/raised>]
        int[] protoIndices = [1, 0, 0]
        int64[] invisibleIds = [1]
        point3f[] positions.timeSamples = {{
            1: [(1, 0, 0), (2, 0, 0), (3, 0, 0)], 3: [(5, 0, 0), (2, 0, 0), (3, 0, 0)]}}
        float3[] scales = [(2, 2, 2), (1, 1, 1), (-1, 1, 1)]
        over "kinds" {{
            {translate(" = (99, 0, 0)")}
            def Mesh "plain" {{\n{TRIANGLE}\n}}
            def Xform "raised" {{
                {translate(" = (0, 0, 1)")}
                def Mesh "cap" {{\n{TRIANGLE}\n{translate(" = (0, 0, 2)")}\n}}
            }}
        }}
    }}""")
    assert [item.path for item in items] == ["buttons/raised_0/cap", "buttons/plain_2"]
    assert items[0].cache.samples[:, 1].tolist() == [[3, 10, 6], [5, 10, 6], [7, 10, 6]]
    assert (items[1].mesh.points[1].tolist(), items[1].mesh.topology.indices.tolist()) == (
        [2, 10, 0],
        [2, 1, 0],
    )


def test_an_instancer_of_itself_is_refused(read):
    with pytest.raises(DgsimError, match="levels of nesting"):
        read('def PointInstancer "a" {\nrel prototypes = </a>\nint[] protoIndices = [0]\n}')


def rising(times):
    samples = ", ".join(
        f"{time}: [(0, {index}, 0), (1, 0, 0), (0, 0, 1)]" for index, time in enumerate(times)
    )
    return f'def Mesh "a" {{\n{FACES}\npoint3f[] points.timeSamples = {{{samples}}}\n}}'


def test_shutter_samples_are_all_met(read):
    cache = read(rising([0.75, 1, 1.25, 1.75, 2, 2.25]))[0].cache
    assert (cache.start, cache.step) == (0.75, 0.25)
    assert cache.samples[:, 0, 1].tolist() == [0, 1, 2, 2.5, 3, 4, 5]


def test_time_codes_that_are_not_frames(read, tmp_path):
    cache = read("(timeCodesPerSecond = 6000; framesPerSecond = 30)\n" + rising([200, 400, 600]))[0].cache
    assert (cache.start, cache.step, cache.samples[:, 0, 1].tolist()) == (1, 1, [0, 1, 2])
    assert read_geometry(tmp_path / "a.usda").fps == 30


@pytest.mark.usefixtures("scene")
def test_guides_and_proxies_are_imported_only_if_picked(read, tmp_path):
    def stage(*purposes):
        read("".join(f'def Mesh "{p}" {{\n{TRIANGLE}\nuniform token purpose = "{p}"\n}}\n' for p in purposes))
        cmds.file(new=True, force=True)
        return tmp_path / "a.usda"

    assert cmds.importGeometry(stage("default", "render", "proxy", "guide")) == ["default", "render"]
    assert cmds.importGeometry(stage("proxy", "guide")) == ["proxy"]
    assert cmds.importGeometry(stage("render", "proxy"), meshes="proxy") == ["proxy"]
