import numpy as np
import pytest

import dgsim
from dgsim import DgsimError, cmds, formats
from dgsim.base.content import content_key
from dgsim.geometry.primitives import plane

pytestmark = pytest.mark.usefixtures("scene")
SHEET = plane(1, 1, 1, 1)
FRAMES = SHEET.points + np.arange(3, dtype="f4")[:, None, None] * np.float32([0, 1, 0])
PRIMITIVES = [kind for kind in dgsim.node_types() if "polyPrimitive" in kind.type_names()]


@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind.type_name, a.name) for kind in PRIMITIVES for a in kind.schema.roots if a.input],
)
def test_every_attribute_of_a_primitive_changes_its_mesh(kind, name):
    node = dgsim.create_node(kind, **({"sc": 2} if kind == "polyCylinder" else {}))
    before = content_key(node["output"].get())
    node[name] = {"axis": (1, 0, 0), "createUVs": 0, "roundCap": 1}.get(name, 7)
    assert content_key(node["output"].get()) != before


@pytest.mark.parametrize("values", [{"sw": 10**6, "sh": 10**6}, {"w": 1e300}])
def test_an_impossible_primitive_is_refused(values):
    with pytest.raises(DgsimError, match=r"polyPlane1 .*; use"):
        dgsim.create_node("polyPlane", **values)["output"].get()


def test_a_frozen_transform_can_be_inverted_and_can_turn_the_faces_over():
    node = dgsim.create_node("transformGeometry", inputGeometry=SHEET, transform=np.diag([2, 2, 2, 1]))
    node["invertTransform"] = node["reverseNormals"] = True
    mesh = node["outputGeometry"].get()
    assert np.array_equal(mesh.points, SHEET.points / 2)
    assert np.array_equal(mesh.topology.indices, SHEET.topology.indices[::-1])


def heights(node, times):
    return [float(node["outputGeometry"].get(time).points[0, 1]) for time in times]


def test_an_array_is_interpolated_and_held_at_its_ends():
    node = dgsim.create_node("pointAnimation", inputGeometry=SHEET, frames=FRAMES, startFrame=10)
    assert heights(node, [0, 10, 10.25, 12, 99]) == [0, 0, 0.25, 2, 2]
    assert (node["firstFrame"].get(), node["lastFrame"].get()) == (10, 12)
    assert node["og"].get(11).topology is SHEET.topology
    assert node["og"].get(11).points is node["og"].get(11).points


@pytest.mark.parametrize("kind", ["pointAnimation", "pointCache"])
def test_with_no_samples_the_mesh_passes_through(kind):
    assert dgsim.create_node(kind, inputGeometry=SHEET)["outputGeometry"].get() is SHEET


def test_frames_of_another_mesh_are_an_error():
    node = dgsim.create_node("pointAnimation", inputGeometry=plane(), frames=FRAMES)
    with pytest.raises(DgsimError, match="pointAnimation1: each frame has 4 points, but its mesh has 121"):
        node["outputGeometry"].get()


def write(path, frames):
    with formats.open_writer(path, [("sheet", SHEET)], start=1, fps=24, metres_per_unit=1) as writer:
        for frame in frames:
            writer.write([frame])
    return path


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, [0, 1, 2]),
        ({"unitScale": 10}, [0, 10, 20]),
        ({"timeScale": 2}, [0, 0, 0.5]),
        ({"frameOffset": -1}, [1, 2, 2]),
        ({"upAxis": "z"}, [0.5, 0.5, 0.5]),
    ],
)
def test_each_attribute_of_a_point_cache(tmp_path, values, expected):
    path = write(tmp_path / "a.pc2", FRAMES)
    assert heights(dgsim.create_node("pointCache", ig=SHEET, fileName=path, **values), [1, 2, 3]) == expected


def test_a_changed_file_is_read_again_once_dirtied(tmp_path):
    node = dgsim.create_node("pointCache", ig=SHEET, fileName=write(tmp_path / "a.pc2", FRAMES))
    assert heights(node, [1]) == [0]
    write(tmp_path / "a.pc2", FRAMES[1:])
    cmds.dgdirty(node)
    assert heights(node, [1]) == [1]


def test_a_missing_file_or_mesh_is_named(tmp_path):
    node = dgsim.create_node("pointCache", ig=SHEET, fileName=tmp_path / "a.usdc", meshIndex=1)
    with pytest.raises(DgsimError, match=r"a\.usdc: there is no such file"):
        heights(node, [1])
    write(tmp_path / "a.usdc", FRAMES)
    with pytest.raises(DgsimError, match="no moving mesh 1"):
        heights(node, [1])
