"""What a body, pin, constraint or map refers to and does not find. Most then do nothing, in silence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dgsim.cmds.resolve import is_body
from dgsim.graph import Node, Plug
from dgsim.nodes.constraints.attach import Attach
from dgsim.nodes.constraints.stitch import SIDES, Stitch
from dgsim.nodes.maps.deformable_map import SOURCES, DeformableMap
from dgsim.nodes.maya_constraints.constraint import DynamicConstraint
from dgsim.nodes.nucleus.pin import PinNode
from dgsim_ui.lists.entries import Entry, linked
from dgsim_ui.painted_names import lack_of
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
                yield from self._lacking([node["pinGroup"]])
        elif isinstance(node, PinNode) and owner:
            yield from self._lacking(node["vertexGroups"], owner)
        elif isinstance(node, Attach):
            yield from self._side(node, "body", "vertices", "vertexGroups")
            if not node["targetMesh"].source:
                yield f"{node} has no target; connect a mesh to its targetMesh."
            else:
                yield from self._lacking(node["targetGroups"])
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
            yield from self._lacking(node[groups])
        elif not (len(node[vertices].stored_value) or node[vertices].source):
            yield f"{node} holds nothing; give it {vertices} or {groups}."

    def _lacking(self, plugs: Iterable[Plug], body: Node | None = None) -> Iterator[str]:
        """What several bodies share is asked about this one alone."""
        inputs = [body["inputMesh"]] if body else None
        return filter(None, (lack_of(self._session, plug, inputs) for plug in plugs))

    def _map(self, node: Node, body: Node, per_vertex: Plug) -> Iterator[str]:
        mesh = self._session.read_nearest(body["inputMesh"]).value
        if mesh is None:
            return
        if node is body and (count := len(per_vertex.stored_value)) != len(mesh.points):
            yield f"{per_vertex} has {count} values, but the mesh has {len(mesh.points)} vertices."
        if isinstance(node, DeformableMap):
            yield from self._lacking((node[source] for source in SOURCES), body)
