"""From a command's arguments to nodes, plugs, vertices, shapes and paths. Objects do as well as names."""

from __future__ import annotations

import fnmatch
import functools
import os
import re
import reprlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, FlagError, MissingNameError
from dgsim.cmds.current import scene
from dgsim.cmds.shapes import unfixed
from dgsim.geometry.components import NOUNS, count_of, vertices_of
from dgsim.geometry.mesh import Mesh, VertexGroup
from dgsim.geometry.painted import find_group
from dgsim.graph import Node, Plug, Selected, Shape
from dgsim.graph.attribute import plain
from dgsim.graph.values import finite_array
from dgsim.nodes.fixes import BlendShape, Filter
from dgsim.nodes.mesh import MeshShape

_NUMBERED = re.compile(r"([^.]+)\.(vtx|cv|vrts|pnts|pt|e|f)\[(?:[*:]|(\d{1,18})(?::(\d{1,18}))?)\]")
_GROUP = re.compile(r"([^.]+)\.group\[(.+)\]")
_OTHER_COMPONENT = re.compile(r"[^.]+\.(?:e|f|map|vtxFace)\[.*")
_RUN = re.compile(r"(.+)\[(\d{1,9}):(\d{1,9})\]")


def flattened(arguments: Iterable[Any]) -> list[Any]:
    """The items of arguments that may be lists. None, which commands return for nothing, adds nothing."""
    found = []
    for argument in arguments:
        if isinstance(argument, list | tuple):
            found += flattened(argument)
        elif argument is not None:
            found.append(argument)
    return found


def find_node(name: Any) -> Node:
    if isinstance(name, list | tuple) and len(name) == 1:
        name = name[0]
    if isinstance(name, Node):
        name.check_alive()
        return name
    if not isinstance(name, str):
        raise FlagError(f"{reprlib.repr(name)} is not a node's name; give one name.")
    return scene().node(name)


def matching_nodes(pattern: str) -> list[Node]:
    """The nodes that a name or a path matches, in which `*` and `?` are wildcards."""
    if "*" not in pattern and "?" not in pattern:
        return scene().find(pattern)
    parts = pattern.split("|")[::-1]

    def matches(node: Node) -> bool:
        names = node.path.split("|")[::-1]
        return len(parts) <= len(names) and all(map(fnmatch.fnmatchcase, names, parts))

    return list(filter(matches, scene().nodes))


def find_nodes(names: Sequence[Any], *, or_selection: str = "") -> list[Node]:
    """Each node once. With no names or only None, the command called `or_selection` acts on what is selected.

    An empty list is no such case: `delete(ls("typo*"))` must not delete the selection.
    """
    given = flattened(names)
    if or_selection and all(name is None for name in names):
        given = [item.node for item in scene().selection if item.vertices is None]
    if or_selection and not given:
        raise DgsimError(f"{or_selection}: no object is named or selected; name one.")
    found: list[Node] = []
    for name in given:
        is_pattern = isinstance(name, str) and ("*" in name or "?" in name)
        found += (matching_nodes(name) if is_pattern else None) or [find_node(name)]
    return list(dict.fromkeys(found))


def is_plug_name(name: Any) -> bool:
    return isinstance(name, Plug) or (isinstance(name, str) and "." in name)


def find_plug(name: Any) -> Plug:
    """`node.attribute`. A transform stands for its shapes too."""
    if isinstance(name, Plug):
        name.check_alive()
        return name
    if not is_plug_name(name):
        raise MissingNameError(f"{reprlib.repr(name)} is not a plug's name; write it as 'node.attribute'.")
    node_name, path = name.split(".", 1)
    return plug_of(find_node(node_name), path)


def plug_of(node: Node, path: str) -> Plug:
    attribute = re.split(r"[.\[]", path)[0]
    if attribute in node:
        return node[path]
    if isinstance(node, BlendShape) and path in (aliases := node.target_indices()):
        return node["weight"][aliases[path]]
    shapes = shapes_of(node)
    return next((shape for shape in shapes if attribute in shape), node)[path]


def find_plugs(name: Any) -> list[Plug]:
    """One plug, or the elements of a run such as `curve.keyTimeValue[0:3]`."""
    run = _RUN.fullmatch(name) if isinstance(name, str) else None
    if not run:
        return [find_plug(name)]
    array, indices = find_plug(run[1]), range(int(run[2]), int(run[3]) + 1)
    if not 0 < len(indices) <= 1_000_000:
        raise DgsimError(f"{name}: give a rising range of a million elements at most.")
    return [array[index] for index in indices]


def find_targets(names: Sequence[Any], command_name: str) -> list[Node | Plug]:
    """Nodes and plugs in the order given, or with no names the selected nodes."""
    found: list[Node | Plug] = []
    for name in flattened(names):
        found += find_plugs(name) if is_plug_name(name) else find_nodes([name])
    return found or [*find_nodes(names, or_selection=command_name)]


def find_type_names(types: Any) -> set[str]:
    """The node types given to a `type` flag."""
    names = flattened([types])
    if not all(isinstance(name, str) for name in names):
        raise FlagError(f"{reprlib.repr(types)} is not a node type; give a type's name or a list of them.")
    return set(names)


def shapes_of(node: Node) -> list[Node]:
    """A transform's shapes, with the intermediate ones last."""
    shapes = [child for child in node.children if isinstance(child, Shape)]
    return sorted(shapes, key=lambda shape: shape["intermediateObject"].get())


@attrs.frozen
class Geometry:
    """The nodes of one object. Only simulated output makes the two shapes differ."""

    input_shape: Node  # what is modelled and animated, and what a body reads
    visible_shape: Node
    body: Node | None = None

    @property
    def transform(self) -> Node:
        return self.visible_shape.parent or self.visible_shape

    @property
    def point_count(self) -> int:
        return len(self.input_shape["inMesh"].get().points)

    @property
    def mesh(self) -> Mesh:
        """The input now, with all its groups."""
        return self.input_shape["worldMesh"].get()

    def group(self, name: str) -> VertexGroup:
        mesh, body = self.mesh, self.body
        if body and "customGroups" in body and name in (groups := body["customGroups"].get() or {}):
            return groups[name]
        try:
            return find_group(mesh, name)
        except DgsimError as error:
            raise type(error)(f"{self.transform}: {error}") from None


def is_body(node: Node) -> bool:
    return "inputMesh" in node and "currentState" in node


def find_geometry(name: Any) -> Geometry:
    """The object that its transform, either of its shapes, its body or the body's transform names."""
    node = find_node(name)
    if not isinstance(node, MeshShape) and not is_body(node):
        node = _only_shape(node)
    body = node if is_body(node) else _body_of(node)
    if body is None:
        return Geometry(node, node)
    source = body["inputMesh"].source
    outputs = _output_shapes(body)
    if source and isinstance(source.node, MeshShape):
        return Geometry(source.node, node if node in outputs else [*outputs, source.node][0], body)
    if node is body:
        raise DgsimError(f"{body}.inputMesh has no mesh shape; connect a shape's worldMesh to it.")
    return Geometry(node, node, body)


def find_body(name: Any) -> Node:
    geometry = find_geometry(name)
    if geometry.body is None:
        raise DgsimError(f"{geometry.transform} is not simulated; make it a body first, as with nCloth.")
    return geometry.body


def _only_shape(node: Node) -> Node:
    shapes = [shape for shape in shapes_of(node) if isinstance(shape, MeshShape) or is_body(shape)]
    if not shapes:
        raise DgsimError(f"{node} ({node.type_name}) has no mesh; give a mesh, its transform or its body.")
    if len(shapes) > 1 and not shapes[1]["intermediateObject"].get():
        raise DgsimError(f"{node} has several shapes; name one, such as {shapes[0]}.")
    return shapes[0]


def _body_of(shape: Node) -> Node | None:
    source = unfixed(shape).source
    if source and is_body(source.node):
        return source.node
    inputs = (plug for plug in shape["worldMesh"].destinations if plug.attribute.name == "inputMesh")
    readers = [plug.node for plug in inputs if is_body(plug.node)]
    return max(readers, key=lambda body: len(_output_shapes(body)), default=None)


def _output_shapes(body: Node) -> list[Node]:
    plugs = body["outputMesh"].destinations if "outputMesh" in body else []
    return _shapes_beyond(plugs)


def _shapes_beyond(plugs: list[Plug]) -> list[Node]:
    """Those that these inputs belong to, or lead to through fixes."""
    found: list[Node] = []
    for plug in plugs:
        if isinstance(plug.node, MeshShape):
            found.append(plug.node)
        elif isinstance(plug.node, Filter) and plug.attribute is Filter.input_geometry:
            found += _shapes_beyond(plug.node["outputGeometry"].destinations)
    return found


def shape_fixed_by(node: Node) -> Node:
    if shapes := _shapes_beyond(node["outputGeometry"].destinations):
        return shapes[0]
    raise DgsimError(f"{node} acts on no shape; connect its outputGeometry to a shape's inMesh.")


def is_component(name: Any) -> bool:
    return isinstance(name, str) and any(it.fullmatch(name) for it in (_NUMBERED, _GROUP, _OTHER_COMPONENT))


def _component_owner(name: str) -> tuple[Node, Geometry, int]:
    node = find_node(name)
    geometry = find_geometry(node)
    return node if isinstance(node, MeshShape) else geometry.visible_shape, geometry, geometry.point_count


def find_component(name: str, owner_of: Callable[[str], Any] = _component_owner) -> Selected:
    """The shape and the vertices of `mesh.vtx[3]`, `mesh.vtx[3:7]` (7 included), `mesh.vtx[*]` or
    `mesh.group[hem]`; or the edges of `mesh.e[3]` or the faces of `mesh.f[3]`."""
    parts = _NUMBERED.fullmatch(name) or _GROUP.fullmatch(name)
    if not parts:
        raise DgsimError(f"{name}: only vertices, edges and faces can be named, as in 'mesh.vtx[3:7]'.")
    shape, geometry, count = owner_of(parts[1])
    if parts.re is _GROUP:
        return Selected(shape, tuple(geometry.group(parts[2]).vertices.tolist()))
    kind = parts[2] if parts[2] in NOUNS else "vtx"
    count = count if kind == "vtx" else count_of(geometry.input_shape["inMesh"].get(), kind)
    first, last = (int(parts[3]), int(parts[4] or parts[3])) if parts[3] else (0, count - 1)
    if not first <= last < count:
        raise MissingNameError(f"{name}: the mesh has {count} {NOUNS[kind]}; give a rising range below that.")
    if kind == "vtx":
        return Selected(shape, tuple(range(first, last + 1)))
    return components_of(shape, geometry, kind, np.arange(first, last + 1))


def components_of(shape: Node, geometry: Geometry, kind: str, indices: Any) -> Selected:
    present, vertices = vertices_of(geometry.input_shape["inMesh"].get(), kind, np.asarray(indices, int))
    return Selected.of(shape, kind, present.tolist(), vertices.tolist())


def find_items(names: Iterable[Any]) -> list[Selected]:
    """Nodes and components, in the order given."""
    found: list[Selected] = []
    owner_of = functools.cache(_component_owner)  # a box of vertices is thousands of runs on one mesh
    for name in flattened(names):
        if isinstance(name, Selected):
            found.append(name)
        elif is_component(name):
            found.append(find_component(name, owner_of))
        else:
            found += map(Selected, find_nodes([name]))
    return found


def given_or_selected(objects: Sequence[Any], command_name: str) -> list[Selected]:
    if items := find_items(objects) if objects else list(scene().selection):
        return items
    raise DgsimError(f"{command_name}: no object is named or selected; name one.")


def split_groups(vertices: Any, geometry: Geometry) -> tuple[list[str], Any]:
    """The groups among some vertices, given by name or as components, and the rest."""
    if not _is_text(vertices):
        return [], vertices
    groups, rest = [], []
    for name in map(str, flattened([vertices])):
        if parts := _GROUP.fullmatch(name):
            _own_vertices(name, geometry)
            groups.append(parts[2])
        elif is_component(name):
            rest.append(name)
        else:
            geometry.group(name)
            groups.append(name)
    return list(dict.fromkeys(groups)), rest


def _is_text(vertices: Any) -> bool:
    first = vertices[0] if isinstance(vertices, list | tuple) and vertices else vertices
    return isinstance(first, str)


def _own_vertices(name: str, geometry: Geometry) -> np.ndarray:
    if not is_component(name):
        return geometry.group(name).vertices
    item = find_component(name)
    if item.node not in (geometry.input_shape, geometry.visible_shape):
        raise DgsimError(f"Those vertices are on {item.node}; give vertices of {geometry.transform}.")
    return np.array(item.vertices, np.int32)


def find_vertices(vertices: Any, geometry: Geometry) -> np.ndarray:
    """Distinct int32 indices in rising order, from indices, a boolean mask, components or groups' names."""
    return np.unique(listed_vertices(vertices, geometry))


def listed_vertices(vertices: Any, geometry: Geometry) -> np.ndarray:
    owner, count = geometry.transform, geometry.point_count
    if _is_text(vertices):
        vertices = np.concatenate([_own_vertices(str(name), geometry) for name in flattened([vertices])])
    try:
        values = list(vertices) if isinstance(vertices, set | frozenset) else plain(vertices)
        indices = np.asarray(values).reshape(-1)
    except (TypeError, ValueError):
        indices = np.array([None])
    if indices.dtype == bool and len(indices) == count:
        indices = np.flatnonzero(indices)
    if indices.dtype.kind not in "iuf":
        raise DgsimError(f"{owner}: give vertices as indices, as a mask of {count} or as '{owner}.vtx[3:7]'.")
    valid = (indices >= 0) & (indices < count) & (indices == np.floor(indices))
    if not valid.all():
        raise DgsimError(f"{owner} has no vertex {indices[valid.argmin()]}; give 0 to {count - 1}.")
    return indices.astype(np.int32)


def find_values(values: Any, vertices: Any, geometry: Geometry, before: np.ndarray, place: str) -> np.ndarray:
    """`before` with one value, or one for each, written at `vertices`; with None, at every vertex."""
    given = finite_array(values, place, "a number or a flat list of numbers")
    indices = np.arange(len(before)) if vertices is None else listed_vertices(vertices, geometry)
    if given.shape not in ((), indices.shape):
        got = f"{len(given)} values" if given.ndim == 1 else f"an array of shape {list(given.shape)}"
        raise DgsimError(f"{place} cannot take {got} for {len(indices)} vertices; give one for each.")
    after = before.copy()
    after[indices] = given
    return after


def selected_vertices(geometry: Geometry, command_name: str) -> np.ndarray:
    shapes = geometry.input_shape, geometry.visible_shape
    chosen = [item.vertices for item in scene().selection if item.vertices and item.node in shapes]
    if not chosen:
        raise DgsimError(
            f"{command_name}: no vertices of {geometry.transform} are given or selected; give some."
        )
    return np.concatenate(chosen)


def file_path(path: Any) -> Path:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise FlagError(f"{path!r} is not a file name; give a path as text.")
    return Path(os.path.expanduser(text))
