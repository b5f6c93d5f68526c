"""Commands that put a deformer on a mesh, before its solver or after it."""

from __future__ import annotations

import numbers
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.bodies import geometries_of, names_of
from dgsim.cmds.chains import insert_filter
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.resolve import Geometry, find_geometry, find_node, find_nodes, flattened, shape_fixed_by
from dgsim.cmds.shapes import delete_if_unused
from dgsim.graph import Node
from dgsim.graph.flow import find_path
from dgsim.nodes.fixes import BlendShape, TakeGroup
from dgsim.nodes.fixes.blend_shape import ORIGINS, item_index
from dgsim.nodes.nucleus.rigid import NRigid

_USUAL_DISTANCE = 0.002  # m


@command(
    n="name", w="weight", t="target", o="origin", en="envelope", foc="frontOfChain", bf="before", af="after",
    ib="inBetween", tc="topologyCheck", sf="sculptFrame", e="edit", q="query", rm="remove", g="geometry",
    wc="weightCount", at="automatic", sd="suppressDialog",
)  # fmt: skip
def blendShape(
    *objects: Any,
    name: str | None = None,
    weight: Any = None,
    target: Any = None,
    origin: str | None = None,
    envelope: Any = None,
    frontOfChain: bool = False,
    before: bool = False,
    after: bool = False,
    inBetween: bool = False,
    topologyCheck: bool = True,
    sculptFrame: float | None = None,
    edit: bool = False,
    query: bool = False,
    remove: bool = False,
    geometry: bool = False,
    weightCount: bool = False,
    automatic: bool = False,
    suppressDialog: bool = False,
) -> Any:
    """Blend the last mesh towards the others, which have its vertices, and return `[node]`.

    On a simulated mesh it acts after the solver, or with `before` or `frontOfChain` on its input. `weight` is
    (index, value), or a list of those. With `sculptFrame`, a target adds only how it differs from the mesh at
    that frame. `edit` adds, or with `remove` takes away, a `target` (base, index, mesh, weight). Its
    place is `automatic` unless one is given, and there is no dialog to suppress.
    """
    if origin is not None and origin not in ORIGINS:
        raise FlagError(f"blendShape: 'origin' cannot be '{origin}'; give 'world' or 'local'.")
    if query:
        asked = {"weight": weight, "target": target, "envelope": envelope, "geometry": geometry}
        return _answer(_existing(objects), one_flag("blendShape", **asked, weightCount=weightCount))
    if after and (before or frontOfChain):
        raise FlagError("blendShape: it cannot be both before the solver and after it; give one.")
    if edit:
        node = _existing(objects)
        targets = [(at, find_geometry(mesh), share) for _, at, mesh, share in _rows(target, "target", 4)]
    else:
        *meshes, base = find_nodes(objects, or_selection="blendShape")
        own, found = find_geometry(base), list(map(find_geometry, meshes))
        is_before = before or frontOfChain or (base is own.input_shape and not after)
        shape = own.input_shape if is_before else own.visible_shape
        node = insert_filter(shape, "blendShape", name, is_first=frontOfChain)  # type: ignore[assignment]
        # A solver's result and a take are where the shot puts them, and so is what is made from those.
        if shape is not own.input_shape or any(is_take(it.visible_shape) for it in found):
            node["origin"] = "world"
        targets = [
            (0, it, (at + 1) / len(found)) if inBetween else (at, it, 1.0) for at, it in enumerate(found)
        ]
    for attribute, value in {"origin": origin, "envelope": envelope}.items():
        if value is not None:
            node[attribute] = value
    for index, mesh, share in targets:
        if remove:
            _remove_target(node, index)
        else:
            _add_target(node, index, mesh, share, sculptFrame, checks_faces=topologyCheck)
    for index, value in _rows(weight, "weight", 2):
        if index not in node.groups.indices:
            raise DgsimError(
                f"blendShape: {node} has no target {index!r}; give one of {node.groups.indices}."
            )
        node["weight"][int(index)] = value
    return None if edit else [str(node)]


@command(i="iterations", n="name")
def smooth(mesh: Any = None, iterations: float = 5, name: str | None = None) -> Any:
    """Take fine wrinkles out of a mesh or curves, after any solver, and return the smooth node.

    Nothing shrinks, and nothing is simulated again. Paint its weights to choose where it acts. With no mesh,
    this acts on the selection. Several meshes give a list.
    """
    nodes = [insert_filter(own.visible_shape, "smooth", name) for own in geometries_of(mesh, "smooth")]
    for node in nodes:
        node["iterations"] = iterations
    return names_of(nodes)


@command(d="distance", n="name")
def pushOut(
    mesh: Any = None, obstacles: Any = None, distance: float | None = None, name: str | None = None
) -> str:
    """Move a mesh or curves out of `obstacles` and `distance` clear, after any solver. Returns the node.

    The obstacles are any meshes, such as the layer beneath; by default, all colliders. The distance defaults
    to 2 mm. With no arguments, the first selected mesh is pushed out of the others.
    """
    from dgsim.geometry.clearing import Obstacle  # loads scipy

    own, *others = geometries_of(mesh, "pushOut")
    if obstacles is not None:
        if others:
            raise DgsimError("pushOut: several meshes are named or selected; push out one at a time.")
        others = geometries_of(obstacles, "pushOut")
    colliders = (find_geometry(node) for node in scene().nodes if isinstance(node, NRigid))
    others = others or [it for it in colliders if it.input_shape is not own.input_shape]
    if not others:
        raise DgsimError("pushOut: there is no collider; give the meshes to push out of.")
    # The inputs at the start tell which side is which, and need no simulating.
    start = own.body["startFrame"].get() if own.body else None
    points = own.input_shape["worldMesh"].get(start).points.astype(float)
    node = insert_filter(own.visible_shape, "pushOut", name)
    node["distance"] = _USUAL_DISTANCE / scene().settings.metres_per_unit if distance is None else distance
    for index, other in enumerate(others):
        _check_independent("pushOut", node, own, other)
        obstacle = Obstacle.of(other.input_shape["worldMesh"].get(start))
        if obstacle is None:
            raise DgsimError(f"pushOut: {other.transform} has no faces; give a surface to push out of.")
        other.visible_shape["worldMesh"].connect(node["obstacle"][index]["obstacleMesh"])
        node["obstacle"][index]["reverse"] = not obstacle.faces(points)
    return str(node)


def is_take(shape: Node) -> bool:
    """Its object space is then the shot's world space, wherever its group has been put."""
    return any(isinstance(above, TakeGroup) for above in shape.lineage())


def _check_independent(command_name: str, node: Node, own: Geometry, other: Geometry) -> None:
    if other.input_shape is own.input_shape:
        raise DgsimError(f"{command_name}: {own.transform} cannot act on itself; give another mesh.")
    if find_path(node["outputGeometry"], other.visible_shape["worldMesh"][0]):
        raise DgsimError(
            f"{command_name}: {other.transform} depends on {own.transform}, so it cannot act on that too; "
            "give a mesh that does not, such as one from importTake."
        )


def _existing(objects: Any) -> BlendShape:
    node = find_node(flattened(objects) or find_nodes([], or_selection="blendShape"))
    if not isinstance(node, BlendShape):
        raise DgsimError(f"blendShape: {node} is no blendShape; give the node that this command returned.")
    return node


def _rows(given: Any, flag: str, width: int) -> list[Any]:
    """A flag that may be used several times."""
    items = flattened([given])
    rows = [items[first : first + width] for first in range(0, len(items), width)]
    for row in rows:
        index, value = (row[width // 2 - 1], row[-1]) if len(row) == width else (None, None)
        if not (isinstance(index, numbers.Integral) and int(index) >= 0 and isinstance(value, numbers.Real)):
            wanted = "(index, value)" if width == 2 else "(base, index, mesh, weight)"
            raise FlagError(f"blendShape: '{flag}' cannot be {given!r}; give {wanted}, or a list of those.")
    return rows


def _add_target(
    node: BlendShape, index: int, target: Geometry, share: float, frame: float | None, *, checks_faces: bool
) -> None:
    if not -5 <= share <= 5 or item_index(share) == item_index(0):
        raise FlagError(f"blendShape: a target cannot be at a weight of {share:g}; give 1, or less between.")
    base, shape, group = find_geometry(shape_fixed_by(node)), target.visible_shape, node.groups[index]
    _check_independent("blendShape", node, base, target)
    own, other = (it.input_shape["inMesh"].get() for it in (base, target))
    counts = [(len(it.points), len(it.topology.counts) * checks_faces) for it in (own, other)]
    if counts[0] != counts[1]:
        raise DgsimError(
            f"blendShape: {target.transform} has {len(other.points)} vertices and "
            f"{len(other.topology.counts)} faces, but {base.transform} has {len(own.points)} and "
            f"{len(own.topology.counts)}; give a target made from that mesh, with its vertices in order."
        )
    if index not in node.groups.indices:
        name, taken = target.transform.name.rpartition(":")[2], node.weight_plugs()
        group["targetName"] = f"{name}_{index}" if name in taken or name in node else name
        node["weight"][index] = 0
    item = group["inputTargetItem"][item_index(share)]
    _clear(item)
    shape["outMesh"].connect(item["inputGeomTarget"])
    if not is_take(shape):
        shape["worldMatrix"].connect(item["targetMatrix"])
    if frame is not None:
        item["sculptBase"] = node.world_points(frame)


def _remove_target(node: BlendShape, index: int) -> None:
    if index not in node.groups.indices:
        raise DgsimError(f"blendShape: {node} has no target {index}; give one of {node.groups.indices}.")
    _clear(node.groups[index])
    _clear(node["weight"][index])


def _clear(plug: Any) -> None:
    for part in plug.walk():
        if source := part.source:
            part.disconnect()
            delete_if_unused(source)
    plug.reset()


def _answer(node: BlendShape, question: str) -> Any:
    indices = node.target_indices()
    match question:
        case "weight":
            return [node["weight"][index].get() for index in indices.values()] or None
        case "target":
            return list(indices) or None
        case "geometry":
            return [str(shape_fixed_by(node))]
        case "weightCount":
            return len(indices)
    return node["envelope"].get()
