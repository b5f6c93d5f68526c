"""From a command's arguments to nodes, plugs, shapes and paths. Objects do as well as names."""

from __future__ import annotations

import fnmatch
import os
import re
import reprlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs

from dgsim.base.errors import DgsimError, FlagError, MissingNameError
from dgsim.cmds.current import scene
from dgsim.cmds.shapes import unfixed
from dgsim.geometry.mesh import Mesh, VertexGroup
from dgsim.geometry.painted import find_group
from dgsim.graph import Node, Plug, Shape
from dgsim.nodes.fixes import BlendShape, Filter
from dgsim.nodes.mesh import MeshShape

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


def file_path(path: Any) -> Path:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise FlagError(f"{path!r} is not a file name; give a path as text.")
    return Path(os.path.expanduser(text))
