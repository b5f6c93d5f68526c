"""The `xform` command."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds import placing
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.resolve import find_items
from dgsim.graph import Node, Selected, Shape
from dgsim.graph.attribute import refusal
from dgsim.graph.dag import inverse
from dgsim.graph.values import finite_array
from dgsim.nodes.matrices import decompose, euler_angles, rotation
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.transform import Transform

_PLAIN = {"scale": "scale", "shear": "shear", "rotation": "rotate", "rotateAxis": "rotateAxis"}


@command(
    q="query",
    ws="worldSpace",
    os="objectSpace",
    a="absolute",
    r="relative",
    m="matrix",
    roo="rotateOrder",
    cp="centerPivots",
    piv="pivots",
    sp="scalePivot",
    rp="rotatePivot",
    s="scale",
    sh="shear",
    ra="rotateAxis",
    ro="rotation",
    t="translation",
    bb="boundingBox",
)
def xform(
    *objects: Any,
    query: bool = False,
    worldSpace: bool = False,
    objectSpace: bool = False,
    absolute: bool = False,
    relative: bool = False,
    matrix: Any = None,
    rotateOrder: Any = None,
    centerPivots: bool = False,
    pivots: Any = None,
    scalePivot: Any = None,
    rotatePivot: Any = None,
    scale: Any = None,
    shear: Any = None,
    rotateAxis: Any = None,
    rotation: Any = None,
    translation: Any = None,
    boundingBox: bool = False,
) -> list[float] | str | None:
    """Set or query transforms, or query the positions of vertices. Moving a pivot leaves the object still.

    With `relative`, scale multiplies and the other values add.
    """
    if (worldSpace and objectSpace) or (absolute and relative):
        raise FlagError("xform: give only one of worldSpace and objectSpace, and of absolute and relative.")
    items = find_items(objects) if objects else list(scene().selection)
    if not items:
        raise DgsimError("xform: no object is named or selected; name one.")
    values = {
        **{"matrix": matrix, "rotateOrder": rotateOrder, "pivots": pivots, "scalePivot": scalePivot},
        **{"rotatePivot": rotatePivot, "scale": scale, "shear": shear, "rotateAxis": rotateAxis},
        **{"rotation": rotation, "translation": translation},
    }
    if query:
        flag = one_flag("xform", **values, boundingBox=boundingBox)
        if flag == "rotateOrder":
            return placing.rotate_order(_transform(items[0]))
        return np.concatenate(
            [_query(item, flag, worldSpace) for item in items], axis=None, dtype=float
        ).tolist()
    if boundingBox:
        raise FlagError("xform: boundingBox cannot be set; give query=True.")
    for node in map(_transform, items):
        if centerPivots:
            centre = _bounds(node, inverse(node["worldMatrix"].get(), node)).mean(0)
            _edit(node, "pivots", centre, in_world=False, relative=False)
        for flag, value in values.items():
            if value is not None:
                _edit(node, flag, value, in_world=worldSpace, relative=relative, along_own=objectSpace)
    return None


def _transform(item: Selected) -> Node:
    if item.vertices is not None:
        raise DgsimError(f"xform: vertices of {item.node} can only be queried for their translation.")
    node = item.node.parent if isinstance(item.node, Shape) else item.node
    if not isinstance(node, Transform):
        raise DgsimError(f"xform: {item.node} ({item.node.type_name}) cannot be placed; give a transform.")
    return node


def _moved(points: Any, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:3, :3] + matrix[3, :3]


def _bounds(node: Node, from_world: np.ndarray) -> np.ndarray:
    """[2, 3]: the lowest and the highest corner of the meshes below a node."""
    shapes = [n for n in node.walk() if isinstance(n, MeshShape) and not n["intermediateObject"].get()]
    points = np.vstack([np.empty((0, 3)), *(shape["worldMesh"].get().points for shape in shapes)])
    points = _moved(points if len(points) else node["worldMatrix"].get()[3:, :3], from_world)
    return np.array([points.min(0), points.max(0)])


def _query(item: Selected, flag: str, in_world: bool) -> Any:
    if item.vertices is not None and flag == "translation":
        return item.node["worldMesh" if in_world else "outMesh"].get().points[list(item.vertices)]
    node = _transform(item)
    world = node["worldMatrix"].get()
    match flag:
        case "matrix":
            return world if in_world else node["matrix"].get()
        case "boundingBox":
            return _bounds(node, np.eye(4) if in_world else inverse(placing.space_matrix(node), node))
        case "pivots":
            return [_query(item, pivot, in_world) for pivot in ("rotatePivot", "scalePivot")]
        case "rotatePivot" | "scalePivot":
            return _moved(node[flag].get(), world) if in_world else node[flag].get()
        case "translation":
            translate = node["translate"].get()
            return _moved(translate, placing.space_matrix(node)) if in_world else translate
        case "scale" if in_world:
            return decompose(world, node)[0]
        case "rotation" if in_world:
            return euler_angles(_own_turn(node) @ _space_turn(node), placing.rotate_order(node))
    return node[_PLAIN[flag]].get()


def _own_turn(node: Node) -> np.ndarray:
    return rotation(node["rotateAxis"].get()) @ rotation(node["rotate"].get(), placing.rotate_order(node))


def _space_turn(node: Node) -> np.ndarray:
    return decompose(placing.space_matrix(node), node)[2]


def _edit(
    node: Node, flag: str, value: Any, *, in_world: bool, relative: bool, along_own: bool = False
) -> None:
    place = f"xform: the {flag} of {node}"
    if flag == "rotateOrder":
        node["rotateOrder"] = value
        return
    if flag == "matrix":
        matrix = Transform.matrix.checked(value, place)
        matrix = node["worldMatrix" if in_world else "matrix"].get() @ matrix if relative else matrix
        placing.set_local_matrix(node, placing.local_matrix_for(node, matrix) if in_world else matrix)
        return
    triple = finite_array(value, place, "3 numbers").astype(float)
    if triple.shape != (3,):
        raise refusal(place, value, "3 numbers")
    if flag == "pivots":
        for pivot in ("scalePivot", "rotatePivot"):
            _edit(node, pivot, triple, in_world=in_world, relative=relative)
    elif flag == "rotation" and in_world:
        space, turn = _space_turn(node), rotation(triple, placing.rotate_order(node))
        turn = _own_turn(node) @ space @ turn if relative else turn
        placing.set_changed(node, "rotate", placing.angles_for(node, turn @ space.T))
    elif flag in _PLAIN:
        now = node[_PLAIN[flag]].get()
        combined = triple * now if flag == "scale" else triple + now
        placing.set_changed(node, _PLAIN[flag], combined if relative else triple)
    else:
        if relative:
            step = triple @ _own_turn(node) if along_own and flag == "translation" else triple
            triple = step + _query(Selected(node), flag, in_world)
        _set_position(node, flag, triple, in_world)


def _set_position(node: Node, flag: str, position: np.ndarray, in_world: bool) -> None:
    if in_world:
        space = placing.space_matrix(node) if flag == "translation" else node["worldMatrix"].get()
        position = _moved(position, inverse(space, node))
    if flag == "translation":
        placing.set_changed(node, "translate", position)
        return
    origin = node["matrix"].get()[3, :3]
    placing.set_changed(node, flag, position)
    placing.shift_to(node, f"{flag}Translate", origin, _own_turn(node) if flag == "scalePivot" else None)
