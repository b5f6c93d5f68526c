import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import dgsim
from dgsim import DgsimError, cmds
from dgsim.cmds.shapes import add_output_shape
from dgsim.nodes.matrices import ROTATE_ORDERS, euler_angles, rotation

pytestmark = pytest.mark.usefixtures("scene")


def placed(node, point=(1, 2, 3)):
    return (np.append(point, 1) @ node["worldMatrix"].get())[:3]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"t": (10, 0, 0)}, (11, 2, 3)),
        ({"rz": 90}, (-2, 1, 3)),
        ({"s": (2, 3, 4)}, (2, 6, 12)),
        ({"sh": (1, 10, 100)}, (33, 302, 3)),
        ({"sx": 2, "rz": 90, "tx": 10}, (8, 2, 3)),
        ({"rx": 90, "rz": 90}, (3, 1, 2)),
        ({"rx": 90, "rz": 90, "ro": "zyx"}, (-2, -3, 1)),
        ({"rz": 90, "rax": 90}, (3, 1, 2)),
        ({"rz": 90, "rp": (1, 0, 0)}, (-1, 0, 3)),
        ({"rz": 90, "rpt": (1, 0, 0)}, (-1, 1, 3)),
        ({"s": (2, 2, 2), "sp": (1, 1, 1)}, (1, 3, 5)),
        ({"rz": 90, "spt": (1, 0, 0)}, (-2, 2, 3)),
        ({"tx": 1, "opm": np.diag([2, 2, 2, 1])}, (4, 4, 6)),
    ],
)
def test_each_attribute_places_a_point(values, expected):
    assert placed(dgsim.create_node("transform", **values)) == pytest.approx(expected)


@pytest.mark.parametrize("order", ROTATE_ORDERS)
@pytest.mark.parametrize("middle", [-40, 90, -90])
def test_rotate_orders_agree_with_scipy_and_invert(order, middle):
    angles = dict(zip(order, (25, middle, 130), strict=True))
    turn = rotation([angles[axis] for axis in "xyz"], order)
    assert turn == pytest.approx(
        Rotation.from_euler(order, list(angles.values()), degrees=True).as_matrix().T
    )
    assert rotation(euler_angles(turn, order), order) == pytest.approx(turn)


def test_a_child_follows_its_parent_unless_it_does_not_inherit():
    top = dgsim.create_node("transform", rz=90)
    child = dgsim.create_node("transform", parent=top, tx=1)
    assert placed(child) == pytest.approx((-2, 2, 3))
    assert child["wm"].get() @ child["wim"].get() == pytest.approx(np.eye(4))
    assert child["pm"].get() @ child["pim"].get() == pytest.approx(np.eye(4))
    child["inheritsTransform"] = False
    assert placed(child) == pytest.approx((2, 2, 3))


def test_an_identity_transform_hands_on_the_same_array():
    cmds.polyCube()
    shape = dgsim.node("pCubeShape1")
    assert shape["worldMesh"].get().points is shape["outMesh"].get().points is shape["inMesh"].get().points
    cmds.setAttr("pCube1.ty", 2)
    moved = shape["worldMesh"].get()
    assert np.array_equal(moved.points, shape["outMesh"].get().points + np.array([0, 2, 0]))
    assert shape["worldMesh"].get(50) is moved
    assert not moved.points.flags.writeable


def test_a_world_space_input_is_not_moved_again():
    cmds.polyCube()
    cmds.xform("pCube1", t=(1, 2, 3), ro=(10, 20, 30), s=(1, -2, 3))
    shape = dgsim.node("pCubeShape1")
    output = add_output_shape(shape, shape["worldMesh"])
    assert output["worldMesh"].get() is shape["worldMesh"].get()
    assert output["outMesh"].get().points == pytest.approx(shape["outMesh"].get().points, abs=1e-6)


def test_points_beyond_32_bits_are_an_error():
    cmds.polyCube()
    cmds.setAttr("pCube1.tx", 1e39)
    with pytest.raises(DgsimError, match="pCubeShape1: its points are too far"):
        cmds.points("pCube1")
