import numpy as np
import pytest

from dgsim import DgsimError
from dgsim.formats import open_writer, read_geometry, summarize
from dgsim.geometry.primitives import sphere

SCENE = """\
#usda 1.0
(upAxis = "Z")
def Xform "mover" {
    double3 xformOp:translate.timeSamples = {1: (0, 0, 0), 5: (8, 0, 0)}
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Mesh "patch" {
        uniform token orientation = "leftHanded"
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
        point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
        texCoord2f[] primvars:uv = [(0, 0), (1, 0), (0, 1)] (interpolation = "vertex")
    }
}
"""


def test_transforms_winding_and_usds_defaults(tmp_path):
    (tmp_path / "a.usda").write_text(SCENE)
    found = read_geometry(tmp_path / "a.usda")
    assert (found.metres_per_unit, found.up_axis, found.fps) == (0.01, "z", 24)
    (patch,) = found.meshes
    np.testing.assert_array_equal(patch.cache.samples[:, 1, 0], [1, 3, 5, 7, 9])
    assert patch.mesh.topology.indices.tolist() == patch.mesh.topology.uv_indices.tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0, 1, 2]", "[0, 1, 3]", "faces do not fit"),
        ("(1, 0, 0)", "(nan, 0, 0)", "point 1 of sample 0"),
        (", (0, 1)]", "]", "UVs 'uv'"),
        ("5: ", "1e9: ", "shorter range"),
        ("def Mesh", "def Points", "no Mesh"),
        (SCENE[200:], "", "damaged"),
        (SCENE, "v 0 0 0", "no USD file"),
        (SCENE, "", "empty"),
    ],
)
def test_what_cannot_be_read_is_refused(tmp_path, old, new, message):
    (tmp_path / "a.usda").write_text(SCENE.replace(old, new))
    with pytest.raises(DgsimError, match=f"a.usda.*{message}"):
        read_geometry(tmp_path / "a.usda")


@pytest.mark.parametrize("share", [0.001, 0.5, 0.99])
def test_a_truncated_binary_file(tmp_path, share, capfd):
    path, ball = tmp_path / "a.usdc", sphere()
    with open_writer(path, [("ball", ball)], start=1, fps=24, metres_per_unit=1) as writer:
        writer.write([ball.points])
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(DgsimError, match="damaged"):
        summarize(path)
    assert capfd.readouterr().err == ""
