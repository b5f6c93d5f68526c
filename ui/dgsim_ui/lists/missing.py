"""What a body, pin, constraint or map refers to and does not find. Most then do nothing, in silence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dgsim.cmds.resolve import is_body
from dgsim.geometry.painted import group_names
from dgsim.graph import Node, Plug
from dgsim.nodes.constraints.attach import Attach
from dgsim.nodes.constraints.stitch import SIDES, Stitch
from dgsim.nodes.maps.deformable_map import DeformableMap
from dgsim.nodes.maya_constraints.constraint import DynamicConstraint
from dgsim.nodes.nucleus.pin import PinNode
from dgsim_ui.lists.entries import Entry, linked
from dgsim_ui.session import Session


def what_is_missing(session: Session, entry: Entry) -> str:
    return " ".join(_Search(session).gaps(entry))


class _Search:
    def __init__(self, session: Session) -> None:
        self._session = session

    def gaps(self, entry: Entry) -> Iterator[str]:
        node, owner = entry.node, entry.owner
        if node is None:
            return
        if entry.map:
            yield from self._map(node, entry.map.body, entry.map.per_vertex)
        elif is_body(node):
            if not node["inputMesh"].source:
                yield f"{node} has no mesh; connect one to its inputMesh."
            elif "pinGroup" in node:
                yield from self._groups(node, [self._session.read(node["pinGroup"]).value], node["inputMesh"])
        elif isinstance(node, PinNode) and owner:
            yield from self._groups(node, self._names(node["vertexGroups"]), owner["inputMesh"])
        elif isinstance(node, Attach):
            yield from self._side(node, "body", "vertices", "vertexGroups")
            if not node["targetMesh"].source:
                yield f"{node} has no target; connect a mesh to its targetMesh."
            else:
                yield from self._groups(node, self._names(node["targetGroups"]), node["targetMesh"])
        elif isinstance(node, Stitch):
            for side in SIDES:
                yield from self._side(node, f"{side}Body", f"{side}Vertices", f"{side}Groups")
        elif isinstance(node, DynamicConstraint):
            components = [component for _, component in linked(node["componentIds"])]
            if not components:
                yield f"{node} has no component; delete it and make it again."
            for component in components:
                if not component["objectId"].source:
                    yield f"{node} has lost the body of {component}; connect one to its objectId."

    def _names(self, array: Plug) -> Iterable[str]:
        return (self._session.read(array).value or {}).values()

    def _side(self, node: Node, body: str, vertices: str, groups: str) -> Iterator[str]:
        source, names = node[body].source, list(filter(None, self._names(node[groups])))
        if not (source and is_body(source.node)):
            yield f"{node} has lost a body; connect one's nucleusId to {node[body]}."
        elif names:
            yield from self._groups(node, names, source.node["inputMesh"])
        elif not (len(node[vertices].stored_value) or node[vertices].source):
            yield f"{node} holds nothing; give it {vertices} or {groups}."

    def _groups(self, node: Node, names: Iterable[str], mesh_input: Plug) -> Iterator[str]:
        names = list(filter(None, names))
        mesh = self._session.read_nearest(mesh_input).value if names else None
        for name in names:
            if mesh is not None and name not in group_names(mesh):
                yield f"{node} names the vertex group '{name}', which {_owner(mesh_input)} lacks."

    def _map(self, node: Node, body: Node, per_vertex: Plug) -> Iterator[str]:
        mesh = self._session.read_nearest(body["inputMesh"]).value
        if mesh is None:
            return
        if node is body and (count := len(per_vertex.stored_value)) != len(mesh.points):
            yield f"{per_vertex} has {count} values, but the mesh has {len(mesh.points)} vertices."
        if isinstance(node, DeformableMap):
            yield from self._groups(node, [node["vertexGroup"].stored_value], body["inputMesh"])
            for attribute, what, known in (
                ("pointAttribute", "point attribute", mesh.topology.attributes),
                ("colorSet", "colour set", mesh.topology.color_sets),
            ):
                if (name := node[attribute].stored_value) and name not in known:
                    yield f"{node} names the {what} '{name}', which {_owner(body['inputMesh'])} lacks."


def _owner(mesh_input: Plug) -> Node:
    node = (mesh_input.source or mesh_input).node
    return node.parent or node
