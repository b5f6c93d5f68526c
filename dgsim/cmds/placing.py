"""Finding the values of a transform's attributes that put it in a given place."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.graph import Node
from dgsim.graph.dag import inverse
from dgsim.nodes.matrices import ROTATE_ORDERS, Triple, decompose, euler_angles, rotation


def space_matrix(node: Node) -> np.ndarray:
    """From the space in which a transform's values count to the world."""
    offset = node["offsetParentMatrix"].get()
    return offset @ node["parentMatrix"].get() if node["inheritsTransform"].get() else offset


def local_matrix_for(node: Node, world_matrix: np.ndarray) -> np.ndarray:
    return world_matrix @ inverse(space_matrix(node), node)


def rotate_order(node: Node) -> str:
    return ROTATE_ORDERS[node["rotateOrder"].get()]


def angles_for(node: Node, turn: np.ndarray) -> Triple:
    """The `rotate` that, after the node's rotateAxis, makes this [3, 3] rotation."""
    return euler_angles(rotation(node["rotateAxis"].get()).T @ turn, rotate_order(node))


def set_changed(node: Node, name: str, values: Any) -> None:
    """Set only the parts of a triple that differ, so that the others may be locked or connected."""
    for plug, value in zip(node[name].children, values, strict=True):
        if abs(plug.get() - value) > 1e-12 * max(1.0, abs(value)):
            plug.set(value)


def set_local_matrix(node: Node, matrix: np.ndarray) -> None:
    """Set scale, shear, rotate and translate. The pivots stay as they are."""
    if not np.allclose(matrix[:, 3], (0, 0, 0, 1)):
        raise DgsimError(f"{node}: a matrix must end its rows in 0, 0, 0 and 1; put the translation last.")
    scale, shear, turn = decompose(matrix, node)
    set_changed(node, "scale", scale)
    set_changed(node, "shear", shear)
    set_changed(node, "rotate", angles_for(node, turn))
    shift_to(node, "translate", matrix[3, :3])


def keep_place(node: Node, world_matrix: np.ndarray) -> bool:
    """Put a transform back after its parent has changed. One that is all locked, as a body's, goes along."""
    if all(node[name].locked for name in ("translate", "rotate", "scale")):
        return False
    if not np.array_equal(world_matrix, node["worldMatrix"].get()):
        set_local_matrix(node, local_matrix_for(node, world_matrix))
    return True


def own_turn(node: Node) -> np.ndarray:
    return rotation(node["rotateAxis"].get()) @ rotation(node["rotate"].get(), rotate_order(node))


def space_turn(node: Node) -> np.ndarray:
    return decompose(space_matrix(node), node)[2]


def turn_by(node: Node, angles: np.ndarray, order: str, *, in_world: bool) -> None:
    """Further, about the world's axes or its own. The angles are added where that comes to the same."""
    turn, own = rotation(angles, order), own_turn(node)
    wanted = own @ space_turn(node) @ turn @ space_turn(node).T if in_world else turn @ own
    summed = angles + node["rotate"].get()
    is_same = np.allclose(
        rotation(node["rotateAxis"].get()) @ rotation(summed, rotate_order(node)), wanted, 0, 1e-12
    )
    set_changed(node, "rotate", summed if is_same else angles_for(node, wanted))


def shift_to(node: Node, name: str, origin: np.ndarray, turn: np.ndarray | None = None) -> None:
    """Change an offset, which `turn` rotates, so that the object's origin is at `origin` in its parent."""
    missing = origin - node["matrix"].get()[3, :3]
    set_changed(node, name, node[name].get() + (missing if turn is None else missing @ turn.T))
