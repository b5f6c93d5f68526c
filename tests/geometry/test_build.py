import numpy as np
import pytest
import torch

from dgsim import DgsimError
from dgsim.geometry.build import build_mesh, checked_frames

POINTS = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [2, 0, 0]]
FACES = [[0, 1, 2, 3], [1, 4, 2]]


def test_ragged_faces_and_both_kinds_of_uvs():
    per_point = build_mesh(POINTS, FACES, np.zeros((5, 2)), source="test").topology
    per_corner = build_mesh(POINTS, FACES, np.zeros((7, 2)), source="test").topology
    assert per_point.counts.tolist() == [4, 3]
    assert per_point.indices.tolist() == per_point.uv_indices.tolist() == [0, 1, 2, 3, 1, 4, 2]
    assert per_corner.uv_indices.tolist() == list(range(7))


def test_tensors_are_read_and_arrays_are_copied():
    points, faces = torch.tensor(POINTS, dtype=torch.float32, requires_grad=True), np.array([[0, 1, 2]], "i4")
    mesh = build_mesh(points, faces, attributes={"mass": torch.ones(5, dtype=torch.bfloat16)}, source="test")
    faces[:] = 0
    assert mesh.points.tolist() == POINTS
    assert mesh.topology.indices.tolist() == [0, 1, 2]
    assert mesh.topology.attributes["mass"].tolist() == [1] * 5


@pytest.mark.parametrize("faces", [[], None, np.zeros((0, 3), int), [[0, 0, 1]], [[0.0, 1.0, 4.0]]])
def test_untidy_meshes_are_allowed(faces):
    assert len(build_mesh(POINTS + POINTS, faces, source="test").points) == 10


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"points": [*POINTS[:4], [0, np.nan, 0]]}, "point 4 holds nan"),
        ({"points": [*POINTS[:4], [1e39, 0, 0]]}, "point 4 .* too large"),
        ({"points": [[0, 0], [1, 1]]}, r"shape \[2, 2\]"),
        ({"points": [[0, 0, 0], [1, 1]]}, "different lengths"),
        ({"points": []}, "no points"),
        ({"points": "cube"}, "not all numbers"),
        ({"faces": [0, 1, 2]}, "not rows"),
        ({"faces": ["abc"]}, "not rows"),
        ({"faces": [[0, 1, 2], [0, 1]]}, "face 1 has 2 corners"),
        ({"faces": [[0, 1, 2], [5, 1, 2]]}, "face 1 uses point 5; .* 0 to 4"),
        ({"faces": [[0, 1, -1]]}, "point -1"),
        ({"faces": [[0, 1, 2.5]]}, "point 2.5"),
        ({"faces": [[0, 1, 2**32]]}, "point 4294967296"),
        ({"uvs": np.zeros((6, 2))}, r"\[5, 2\] .* \[7, 2\]"),
        ({"attributes": {"mass": [1, 2]}}, "attribute 'mass' has shape"),
        ({"attributes": {"mass": [1, 1, np.inf, 1, 1]}}, "'mass': point 2"),
        ({"attributes": [1, 2]}, "needs a name"),
        ({"color_sets": {"paint": np.zeros((5, 2))}}, r"\[5, 3\] or \[5, 4\]"),
    ],
)
def test_bad_input_gets_one_plain_error(change, message):
    with pytest.raises(DgsimError, match=f"^createMesh: .*{message}"):
        build_mesh(**{"points": POINTS, "faces": FACES, **change}, source="createMesh")


def test_frames():
    frames = np.zeros((3, 5, 3))
    checked = checked_frames(frames, 5, source="test")
    assert (checked.dtype, checked.flags.writeable) == (np.float32, False)
    with pytest.raises(DgsimError, match="5 points, but the mesh has 4"):
        checked_frames(frames, 4, source="test")
    with pytest.raises(DgsimError, match=r"shape \[5, 3\]"):
        checked_frames(frames[0], 5, source="test")
    frames[2, 1, 0] = np.nan
    with pytest.raises(DgsimError, match="point 1 of sample 2"):
        checked_frames(frames, 5, source="test")
