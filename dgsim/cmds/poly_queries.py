"""Commands that count and measure meshes, and turn components of one kind into another."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.components import components_of, find_items, given_or_selected
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.members import expanded, merged
from dgsim.cmds.resolve import find_geometry, flattened
from dgsim.cmds.selection import names_of
from dgsim.cmds.transforms import positions, world_points_below
from dgsim.geometry.components import converted, count_of
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangles_of
from dgsim.graph import Node, Selected
from dgsim.nodes.locator import Locator
from dgsim.nodes.mesh import MeshShape

_COUNTED = {"vertex": "vtx", "edge": "e", "face": "f"}
_MASKS = {28: "vtx", 31: "vtx", 32: "e", 34: "f", 9: "curves", 12: "mesh", 22: "locator"}


@command(
    edits=False, v="vertex", e="edge", f="face", t="triangle", uv="uvcoord", s="shell", a="area",
    wa="worldArea", b="boundingBox", vc="vertexComponent", ec="edgeComponent", fc="faceComponent",
    bc="boundingBoxComponent", ae="accurateEvaluation",
)  # fmt: skip
def polyEvaluate(
    *objects: Any,
    vertex: bool = False,
    edge: bool = False,
    face: bool = False,
    triangle: bool = False,
    uvcoord: bool = False,
    shell: bool = False,
    area: bool = False,
    worldArea: bool = False,
    boundingBox: bool = False,
    vertexComponent: bool = False,
    edgeComponent: bool = False,
    faceComponent: bool = False,
    boundingBoxComponent: bool = False,
    accurateEvaluation: bool = False,
) -> Any:
    """One total over the meshes, or a dictionary of several. A box is `((xmin, xmax), ...)` in the world.

    The flags that end in Component are about the components that are named or selected.
    """
    counts = {"vertex": vertex, "edge": edge, "face": face, "triangle": triangle, "uvcoord": uvcoord}
    counts |= {"shell": shell, "vertexComponent": vertexComponent, "edgeComponent": edgeComponent}
    counts |= {"faceComponent": faceComponent}
    flags = counts | {"area": area, "worldArea": worldArea}
    flags |= {"boundingBox": boundingBox, "boundingBoxComponent": boundingBoxComponent}
    items = merged(expanded(given_or_selected(objects, "polyEvaluate")))
    shapes = list(dict.fromkeys(shape for item in items for shape in _meshes(item.node)))
    if not shapes:
        raise DgsimError("polyEvaluate: no mesh is named or selected; name one.")
    asked = [flag for flag, is_on in flags.items() if is_on] or list(counts)
    answers = {flag: _evaluated(flag, shapes, items) for flag in asked}
    return answers if len(asked) > 1 else answers[asked[0]]


def _meshes(node: Node) -> list[Node]:
    below = [it for it in node.walk() if isinstance(it, MeshShape)]
    return [it for it in below if it is node or not it["intermediateObject"].get()]


def _evaluated(flag: str, shapes: list[Node], items: list[Selected]) -> Any:
    parts = [item for item in items if item.vertices]
    if flag.startswith("boundingBox"):
        sources = parts if flag.endswith("Component") else list(map(Selected, shapes))
        return tuple(map(tuple, _box(sources).T.tolist()))
    if flag.endswith("Component"):
        return sum(
            len(item.indices) for item in parts if item.kind == _COUNTED[flag.removesuffix("Component")]
        )
    return sum(
        _measured(flag, shape["worldMesh" if flag == "worldArea" else "outMesh"].get()) for shape in shapes
    )


def _measured(flag: str, mesh: Mesh) -> float:
    topology = mesh.topology
    if flag in _COUNTED:
        return count_of(mesh, _COUNTED[flag])
    if flag == "triangle":
        return int((topology.counts - 2).sum())
    if flag == "uvcoord":
        return 0 if topology.uvs is None else len(topology.uvs)
    if flag == "shell":
        from dgsim.geometry.adjacency import islands  # loads scipy

        return len(np.unique(islands(len(mesh.points), topology.lines)))
    if not len(topology.counts):
        return 0.0

    a, b, c = mesh.points.astype(float)[triangles_of(mesh)].transpose(1, 0, 2)
    return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2)


def _box(items: list[Selected], *, only_visible: bool = False) -> np.ndarray:
    """[2, 3] in the world."""
    found = [
        positions(item, in_world=True) if item.vertices else world_points_below(item.node, only_visible)
        for item in items
    ]
    points = np.vstack([np.empty((0, 3)), *found])
    return np.array([points.min(0), points.max(0)]) if len(points) else np.zeros((2, 3))


@command(edits=False, ii="ignoreInvisible", ce="calculateExactly")
def exactWorldBoundingBox(
    *objects: Any, ignoreInvisible: bool = False, calculateExactly: bool = False
) -> list[float]:
    """`[xmin, ymin, zmin, xmax, ymax, zmax]` of objects and components. It is always exact."""
    items = expanded(given_or_selected(objects, "exactWorldBoundingBox"))
    return _box(items, only_visible=ignoreInvisible).ravel().tolist()


@command(edits=False)
def objectCenter(*objects: Any, gl: bool = True) -> list[float]:
    """The middle of `exactWorldBoundingBox`."""
    if not gl:
        raise FlagError("objectCenter: it gives only the centre in the world; leave out gl.")
    return (
        _box(expanded(given_or_selected(objects, "objectCenter")), only_visible=False).mean(axis=0).tolist()
    )


@command(edits=False, w="world", l="local")
def pointPosition(*objects: Any, world: bool = False, local: bool = False) -> list[float]:
    """Where one vertex or locator is in the world, or with `local` in its object."""
    if world and local:
        raise FlagError("pointPosition: give only one of world and local.")
    items = given_or_selected(objects, "pointPosition")
    if len(items) == 1 and len(items[0].vertices or ()) == 1:
        return positions(items[0], in_world=not local)[0].tolist()
    locators = [it for item in items for it in (item.node, *item.node.children) if isinstance(it, Locator)]
    if len(items) != 1 or not locators:
        raise DgsimError(
            f"pointPosition: {names_of(items[0])[0]} is not one point; give one, as 'mesh.vtx[3]'."
        )
    return list(locators[0]["localPosition"].get()) if local else world_points_below(locators[0])[0].tolist()


@command(
    edits=False, fv="fromVertex", fe="fromEdge", ff="fromFace", tv="toVertex", te="toEdge", tf="toFace",
    bo="border", **{"in": "internal"},
)  # fmt: skip
def polyListComponentConversion(
    *objects: Any,
    fromVertex: bool = False,
    fromEdge: bool = False,
    fromFace: bool = False,
    toVertex: bool = False,
    toEdge: bool = False,
    toFace: bool = False,
    border: bool = False,
    internal: bool = False,
) -> list[str]:
    """The vertices, edges or faces that touch some components, or all those of a mesh.

    `internal` keeps those that touch nothing else, and `border` those that do.
    """
    name = "polyListComponentConversion"
    to = _COUNTED[one_flag(name, toVertex=toVertex, toEdge=toEdge, toFace=toFace).removeprefix("to").lower()]
    if border and internal:
        raise FlagError(f"{name}: give only one of border and internal.")
    sources = [kind for kind, is_on in {"vtx": fromVertex, "e": fromEdge, "f": fromFace}.items() if is_on]
    found = []
    for item in merged(expanded(find_items(objects) if objects else scene().selection)):
        is_wanted = item.vertices is None or not sources or item.kind in sources
        for shape in _meshes(item.node) if is_wanted else ():
            geometry = find_geometry(shape)
            mesh = geometry.mesh
            kind = item.kind if item.vertices else "f" if border or internal else to
            indices = np.array(item.indices) if item.vertices else np.arange(count_of(mesh, kind))
            indices = converted(mesh, kind, indices, to, internal=internal, border=border)
            found.append(components_of(shape, geometry, to, indices))
    return [text for item in merged(found) for text in names_of(item)]


@command(edits=False, sm="selectionMask", ex="expand", fp="fullPath")
def filterExpand(
    *objects: Any, selectionMask: Any = None, expand: bool = True, fullPath: bool = False
) -> list[str] | None:
    """Those of the objects or the selection that are of some kinds, one by one; None if none is.

    `selectionMask` is 31 for vertices, 32 for edges, 34 for faces, 12 for meshes, 9 for curves, 28 for their
    points or 22 for locators, or a list of those.
    """
    masks = flattened([selectionMask])
    if not masks or not all(isinstance(mask, int) and mask in _MASKS for mask in masks):
        known = ", ".join(map(str, _MASKS))
        raise FlagError(f"filterExpand: 'selectionMask' cannot be {selectionMask!r}; give some of {known}.")
    kinds, found = {_MASKS[int(mask)] for mask in masks}, []
    for item in merged(find_items(objects) if objects else scene().selection):
        if item.vertices is None:
            shapes = [it for it in item.node.walk() if it.type_name in kinds]
            found += [Selected(it.parent or it) for it in shapes if not it["intermediateObject"].get()]
        elif item.kind in kinds:
            found.append(item)
    return [text for item in merged(found) for text in names_of(item, long=fullPath, flatten=expand)] or None
