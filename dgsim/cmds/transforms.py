"""The `xform` command."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds import placing
from dgsim.cmds.components import given_or_selected
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.members import expanded, merged
from dgsim.cmds.point_edits import shift_points
from dgsim.graph import Node, Selected, Shape
from dgsim.graph.attribute import refusal
from dgsim.graph.dag import inverse
from dgsim.graph.values import finite_array
from dgsim.nodes.locator import Locator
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
    bbi="boundingBox",
    boundingBoxInvisible="boundingBox",
    wd="worldSpaceDistance",
    eu="euler",
    p="preserve",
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
    worldSpaceDistance: bool = False,
    euler: bool = False,
    preserve: bool = False,
) -> list[float] | str | None:
    """Set or query transforms, or the positions of components. Moving a pivot leaves the object still.

    With `relative`, scale multiplies and the other values add. With `preserve`, a new rotateOrder or
    rotateAxis leaves the object still.
    """
    if (worldSpace and objectSpace) or (absolute and relative):
        raise FlagError("xform: give only one of worldSpace and objectSpace, and of absolute and relative.")
    items = expanded(given_or_selected(objects, "xform"))
    values = {
        **{"matrix": matrix, "rotateOrder": rotateOrder, "pivots": pivots, "scalePivot": scalePivot},
        **{"rotatePivot": rotatePivot, "scale": scale, "shear": shear, "rotateAxis": rotateAxis},
        **{"rotation": rotation, "translation": translation},
    }
    if query:
        flag = one_flag("xform", **values, boundingBox=boundingBox)
        if flag == "rotateOrder":
            return placing.rotate_order(transform_of(items[0]))
        if flag == "boundingBox" and all(item.vertices for item in items):
            points = np.vstack([positions(item, in_world=worldSpace) for item in items])
            return [*points.min(0).tolist(), *points.max(0).tolist()]
        return np.concatenate(
            [query_transform(item, flag, worldSpace) for item in items], axis=None, dtype=float
        ).tolist()
    if boundingBox:
        raise FlagError("xform: boundingBox cannot be set; give query=True.")
    for item in vertex_items(items):
        for flag in [
            *(flag for flag, value in values.items() if value is not None),
            *["pivots"] * centerPivots,
        ]:
            if flag not in ("scale", "rotation", "translation"):
                raise DgsimError(f"xform: components of {item.node} have no {flag}; give the object.")
            triple = triple_of(values[flag], f"xform: the {flag} of {item.node}")
            edit_vertices(item, flag, triple, in_world=worldSpace, relative=relative)
    for node in (transform_of(item) for item in items if item.vertices is None):
        if centerPivots:
            centre = _bounds(node, inverse(node["worldMatrix"].get(), node)).mean(0)
            edit_transform(node, "pivots", centre, in_world=False, relative=False)
        for flag, value in values.items():
            if value is None:
                continue
            turn = placing.own_turn(node) if preserve and flag in ("rotateOrder", "rotateAxis") else None
            in_world = worldSpace and not (euler and relative and flag == "rotation")
            edit_transform(node, flag, value, in_world=in_world, relative=relative, along_own=objectSpace)
            if turn is not None:
                placing.set_changed(node, "rotate", placing.angles_for(node, turn))
    return None


def transform_of(item: Selected, command_name: str = "xform") -> Node:
    if item.vertices is not None:
        raise DgsimError(f"xform: vertices of {item.node} can only be queried for their translation.")
    node = item.node.parent if isinstance(item.node, Shape) else item.node
    if not isinstance(node, Transform):
        raise DgsimError(
            f"{command_name}: {item.node} ({item.node.type_name}) cannot be placed; give a transform."
        )
    return node


def moved(points: Any, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:3, :3] + matrix[3, :3]


def triple_of(value: Any, place: str) -> np.ndarray:
    triple = finite_array(value, place, "3 numbers").astype(float)
    if triple.shape != (3,):
        raise refusal(place, value, "3 numbers")
    return triple


def world_points_below(node: Node, only_visible: bool = False) -> np.ndarray:
    """[n, 3] of meshes and locators."""
    found = [np.empty((0, 3))]
    for shape in node.walk():
        if not isinstance(shape, MeshShape | Locator) or (only_visible and not shape.is_visible):
            continue
        if isinstance(shape, Locator):
            found.append(moved(np.array([shape["localPosition"].get()]), shape["worldMatrix"].get()))
        elif shape is node or not shape["intermediateObject"].get():
            found.append(shape["worldMesh"].get().points)
    return np.vstack(found)


def _bounds(node: Node, from_world: np.ndarray) -> np.ndarray:
    """[2, 3]: the lowest and the highest corner of the meshes below a node."""
    points = world_points_below(node)
    points = moved(points if len(points) else node["worldMatrix"].get()[3:, :3], from_world)
    return np.array([points.min(0), points.max(0)])


def positions(item: Selected, *, in_world: bool) -> np.ndarray:
    return (
        item.node["worldMesh" if in_world else "outMesh"]
        .get()
        .points[list(item.vertices or ())]
        .astype(float)
    )


def vertex_items(items: list[Selected]) -> list[Selected]:
    """One for each mesh, so that no vertex moves twice."""
    return merged(Selected(item.node, item.vertices) for item in items if item.vertices)


def edit_vertices(
    item: Selected, flag: str, values: np.ndarray, *, in_world: bool, relative: bool, pivot: Any = None
) -> None:
    """A translation leaves an axis that is NaN. `pivot` is in the world, and by default the object's own."""
    world = item.node["worldMatrix"].get()
    before = positions(item, in_world=in_world)
    if flag == "translation":
        shifts = np.nan_to_num(values - (0 * before if relative else before))
    else:
        if pivot is None:
            pivot = query_transform(
                Selected(item.node), "scalePivot" if flag == "scale" else "rotatePivot", True
            )
        arms = before - (pivot if in_world else moved(pivot, inverse(world, item.node)))
        shifts = arms @ (np.diag(values) if flag == "scale" else rotation(values)) - arms
    shift_points(item, shifts @ inverse(world, item.node)[:3, :3] if in_world else shifts)


def query_transform(item: Selected, flag: str, in_world: bool) -> Any:
    if item.vertices is not None and flag == "translation":
        return positions(item, in_world=in_world)
    node = transform_of(item)
    world = node["worldMatrix"].get()
    match flag:
        case "matrix":
            return world if in_world else node["matrix"].get()
        case "boundingBox":
            return _bounds(node, np.eye(4) if in_world else inverse(placing.space_matrix(node), node))
        case "pivots":
            return [query_transform(item, pivot, in_world) for pivot in ("rotatePivot", "scalePivot")]
        case "rotatePivot" | "scalePivot":
            return moved(node[flag].get(), world) if in_world else node[flag].get()
        case "translation":
            translate = node["translate"].get()
            return moved(translate, placing.space_matrix(node)) if in_world else translate
        case "scale" if in_world:
            return decompose(world, node)[0]
        case "rotation" if in_world:
            return euler_angles(placing.own_turn(node) @ placing.space_turn(node), placing.rotate_order(node))
    return node[_PLAIN[flag]].get()


def edit_transform(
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
    triple = triple_of(value, place)
    if flag == "pivots":
        for pivot in ("scalePivot", "rotatePivot"):
            edit_transform(node, pivot, triple, in_world=in_world, relative=relative)
    elif flag == "rotation" and in_world:
        space, turn = placing.space_turn(node), rotation(triple, placing.rotate_order(node))
        turn = placing.own_turn(node) @ space @ turn if relative else turn
        placing.set_changed(node, "rotate", placing.angles_for(node, turn @ space.T))
    elif flag in _PLAIN:
        now = node[_PLAIN[flag]].get()
        combined = triple * now if flag == "scale" else triple + now
        placing.set_changed(node, _PLAIN[flag], combined if relative else triple)
    else:
        if relative:
            step = triple @ placing.own_turn(node) if along_own and flag == "translation" else triple
            triple = step + query_transform(Selected(node), flag, in_world)
        _set_position(node, flag, triple, in_world)


def _set_position(node: Node, flag: str, position: np.ndarray, in_world: bool) -> None:
    if in_world:
        space = placing.space_matrix(node) if flag == "translation" else node["worldMatrix"].get()
        position = moved(position, inverse(space, node))
    if flag == "translation":
        placing.set_changed(node, "translate", position)
        return
    origin = node["matrix"].get()[3, :3]
    placing.set_changed(node, flag, position)
    placing.shift_to(
        node, f"{flag}Translate", origin, placing.own_turn(node) if flag == "scalePivot" else None
    )
