"""Supplying a mesh from a file, in place of one that a scene cannot make."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.base.wording import some
from dgsim.cmds.current import scene
from dgsim.cmds.exchange import importGeometry
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import file_path, find_geometry
from dgsim.cmds.shapes import animator_of, hand_over
from dgsim.graph import FloatArray, Node
from dgsim.graph.dag import inverse
from dgsim.nodes.matrices import transformed
from dgsim.scene.maya.review import saved_vertex_count


@command()
def replaceMesh(mesh: Any, path: Any, object: str | None = None, **reading: Any) -> str:
    """Give a mesh the polygons of one `object` in a file, and return its shape.

    Its bodies, maps and constraints stay. The file holds it in world space. An animated object moves as it
    does there. A still one is taken to be where the mesh is at the first frame, and follows the mesh's
    transform. Other flags are importGeometry's.
    """
    graph, shape = scene(), find_geometry(mesh).input_shape
    before, selection = set(graph.nodes), graph.selection
    is_group = file_path(path).suffix.lower() == ".obj"  # which is read as one mesh
    names = importGeometry(path, meshes=None if is_group else object, **reading)
    if len(names) != 1:
        raise DgsimError(f"{path}: {len(names)} objects could replace {mesh}; name one of {some(names, 20)}.")
    given, start = find_geometry(names[0]).input_shape, graph.settings.min_time
    is_animated = animator_of(given) is not None
    if is_group and object:
        _keep_group(given, object, file_path(path))
    found = given["inMesh"].get(start)
    _check_fit(shape, len(found.points), path)
    if shape["inMesh"].source:
        shape["inMesh"].disconnect()
    shape["worldSpaceInput"] = is_animated
    if is_animated:
        hand_over(given["inMesh"], shape["inMesh"])
    else:
        matrix = inverse(shape["worldMatrix"].get(start), shape)
        shape["inMesh"] = found.with_points(transformed(found.points, matrix, shape))
    graph.delete([node for node in graph.nodes if node.in_hierarchy and node not in before])
    graph.selection = selection
    return str(shape)


def _keep_group(shape: Node, name: str, path: Path) -> None:
    """Cut an OBJ's mesh down to one of its objects or groups."""
    topology = shape["inMesh"].get().topology
    if name not in topology.groups:
        if topology.groups and name != path.stem:
            raise DgsimError(
                f"{path}: it has no object '{name}'; pick from {some(list(topology.groups), 40)}."
            )
        return
    is_inside = topology.groups[name].dense()[topology.indices] > 0
    others = np.flatnonzero(~np.logical_and.reduceat(is_inside, topology.face_starts))
    cut = scene().create("deleteComponent")
    cut["faceRuns"] = others.repeat(2)
    hand_over(shape["inMesh"], cut["inputGeometry"])
    cut["outputGeometry"].connect(shape["inMesh"], force=True)


def _check_fit(shape: Node, count: int, path: Any) -> None:
    """Another vertex count is allowed only where nothing goes by the vertices' numbers."""
    for body in [end.node for end in shape["worldMesh"].destinations if end.attribute.name == "inputMesh"]:
        expected = saved_vertex_count(body) or len(shape["inMesh"].get().points)
        numbered = _numbered(body)
        if expected in (0, count):
            continue
        if numbered:
            raise DgsimError(
                f"{path}: the object has {count:,} vertices, but {some(numbered)} of {shape} go by "
                f"the numbers of {expected:,}; export the mesh with its own vertices, in their order."
            )
        warn(f"{path}: the object has {count:,} vertices, where {shape} had {expected:,}.")


def _numbered(body: Node) -> list[str]:
    """The per-vertex maps and the components of a body."""
    arrays = [plug for plug in body.touched_plugs() if isinstance(plug.attribute, FloatArray) and plug.is_set]
    found = [str(plug) for plug in arrays if plug.name.endswith("PerVertex") and len(plug.stored_value)]
    parts = [end.node for end in body["nucleusId"].destinations if "componentIndices" in end.node]
    pins = [plug.source.node for plug in body.incoming() if plug.source and plug.attribute.name == "pins"]
    return found + [str(it) for it in parts if it["componentIndices"].indices] + list(map(str, pins))
