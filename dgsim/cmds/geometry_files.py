"""What the `file` command does with geometry files."""

from __future__ import annotations

import os
import re
from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.exchange import exportGeometry, importGeometry
from dgsim.cmds.file_names import export_name, named_transform
from dgsim.cmds.resolve import find_geometry
from dgsim.cmds.shapes import animator_of, shape_name
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node
from dgsim.graph.dag import DagNode
from dgsim.nodes.mesh import MeshShape

# Maya's names for its translators, in lower case, with the extension that each adds to a name with none.
GEOMETRY_TYPES = {"obj": ".obj", "objexport": ".obj", "alembic": ".abc", "fbx": ".fbx", "fbx export": ".fbx"}
GEOMETRY_TYPES |= {"usd import": ".usd", "usd export": ".usd", "stlimport": ".stl", "stlexport": ".stl"}
_NAMELESS = "Mesh"  # as Maya calls the faces of an OBJ that are in no group


def is_geometry_file(path: Path) -> bool:
    from dgsim.formats.extensions import GEOMETRY_EXTENSIONS

    return path.suffix.lower() in GEOMETRY_EXTENSIONS


def import_objects(source: Path, namespace: str, options: str) -> list[Node]:
    """Returns the new nodes. As in Maya, the selection stays."""
    graph = scene()
    before, selection = set(graph.nodes), graph.selection
    names = importGeometry(source)
    if source.suffix.lower() == ".obj" and len(names) == 1 and not re.search(r"\bmo\s*=\s*0", options):
        _split(find_geometry(names[0]).input_shape)
    nodes = [node for node in graph.nodes if node not in before]
    for node in nodes if (space := namespace.strip(":")) else ():
        if isinstance(node, MeshShape) and node.parent:
            node.rename(shape_name(node.parent.name))
        else:
            node.rename(f"{space}:{export_name(node).replace('#', '_')}")
    graph.selection = selection
    return nodes


def _split(shape: Node) -> None:
    """Put an OBJ's objects in place of its one mesh."""
    mesh = shape["inMesh"].get()
    if animator_of(shape) or mesh.is_curves or not (parts := _objects_of(mesh)):
        return
    scene().delete([shape.parent or shape])
    for name, part in parts.items():
        transform = named_transform(name, None, "mesh")
        scene().create("mesh", shape_name(transform.name), transform)["inMesh"] = part


def _objects_of(mesh: Mesh) -> dict[str, Mesh]:
    """By the finest groups that share no vertex with the rest. Others, such as a body's parts, are none."""
    topology, parts = mesh.topology, {}
    is_free = np.ones(len(topology.counts), bool)
    for name, group in sorted(topology.groups.items(), key=lambda pair: len(pair[1].vertices)):
        corners = group.dense()[topology.indices] > 0
        faces = np.logical_or.reduceat(corners, topology.face_starts)
        is_apart = np.array_equal(faces, np.logical_and.reduceat(corners, topology.face_starts))
        if is_apart and faces.any() and is_free[faces].all():
            parts[name], is_free = faces, is_free & ~faces
    parts = {name: parts[name] for name in topology.groups if name in parts}
    if is_free.any():
        parts[_NAMELESS] = is_free | parts.get(_NAMELESS, False)
    return {name: mesh if faces.all() else mesh.with_faces(faces) for name, faces in parts.items()}


def export_objects(target: Path, *, is_selection: bool) -> None:
    """The selection with all below it, or the whole scene, as it is now."""
    graph = scene()
    chosen = [item.node for item in graph.selection] if is_selection else graph.nodes
    shapes = [
        node
        for top in chosen
        if isinstance(top, DagNode)
        for node in top.walk()
        if isinstance(node, MeshShape) and not node["intermediateObject"].get()
    ]
    if not shapes:
        lack = "none is selected; select some" if is_selection else "the scene has none; make some"
        raise DgsimError(f"{target}: it would hold meshes or curves, but {lack} first.")
    exportGeometry(shapes, target, graph.time, graph.time)


def export_target(path: Path, usual_extension: str, *, force: bool) -> Path:
    if not path.name:
        raise FlagError(f"file: {path} names no file; give one to export to.")
    target = path if path.suffix else path.with_suffix(usual_extension)
    if os.path.exists(target) and not force:
        raise DgsimError(f"{target} exists; give force=True to replace it.")
    return target
