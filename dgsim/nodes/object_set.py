"""The node that holds a set of nodes and components."""

from __future__ import annotations

from collections.abc import Iterable

from dgsim.geometry.components import KINDS, vertices_of
from dgsim.graph import Bool, Compound, Enum, IntArray, Message, Node, Plug, Selected, String


class ObjectSet(Node, type_name="objectSet"):
    """Names some nodes and components together. `sets` edits it, and `select` takes its members."""

    default_name = "set"

    annotation = String("an", section="Set", doc="A note for whoever uses the set.")
    render_only_set = Bool(
        "ro",
        section="Set",
        doc="It stands for a shading group: `sets -forceElement` puts a member in only one.",
    )
    dag_set_members = Message("dsm", array=True, doc="The members that have a place in the hierarchy.")
    dn_set_members = Message("dnsm", array=True, doc="The other nodes that are members.")
    component_members = Compound(
        "cms",
        array=True,
        hidden=True,
        doc="The members that are parts of a mesh.",
        children=[
            Message("cmm", name="componentMesh", doc="The shape."),
            Enum("cmk", name="componentKind", labels=KINDS, doc="Vertices, edges or faces."),
            IntArray("cmi", name="componentIndices", doc="Their numbers."),
        ],
    )

    @property
    def members(self) -> list[Selected]:
        plugs = [*self["dagSetMembers"], *self["dnSetMembers"]]
        wholes = [Selected(plug.source.node) for plug in plugs if plug.source]
        return wholes + [item for item in map(_components, self["componentMembers"]) if item]

    def set_members(self, items: Iterable[Selected]) -> None:
        """Only what changes is connected or disconnected."""
        wanted = list(items)
        wholes = dict.fromkeys(item.node for item in wanted if item.vertices is None)
        with self.graph.edit():
            for name, in_hierarchy in (("dagSetMembers", True), ("dnSetMembers", False)):
                self._keep_only(self[name], [node for node in wholes if node.in_hierarchy == in_hierarchy])
            for element in self["componentMembers"]:
                if element["componentMesh"].source:
                    element["componentMesh"].disconnect()
                element.reset()
            for index, item in enumerate(item for item in wanted if item.vertices):
                element = self["componentMembers"][index]
                item.node["message"].connect(element["componentMesh"])
                element["componentKind"], element["componentIndices"] = item.kind, item.indices

    @staticmethod
    def _keep_only(array: Plug, nodes: list[Node]) -> None:
        had, wanted = {plug.source.node: plug for plug in array if plug.source}, set(nodes)
        for node, plug in had.items():
            if node not in wanted:
                plug.disconnect()
        first = max(array.indices, default=-1) + 1
        for index, node in enumerate((node for node in nodes if node not in had), first):
            node["message"].connect(array[index])


def _components(element: Plug) -> Selected | None:
    """Those that the mesh still has."""
    source, kind = element["componentMesh"].source, KINDS[element["componentKind"].get()]
    if not source or "inMesh" not in source.node:
        return None
    # At the start, a simulated mesh is whole and needs no solving.
    mesh = source.node["inMesh"].get(_start_of(source.node))
    indices, vertices = vertices_of(mesh, kind, element["componentIndices"].get())
    return Selected.of(source.node, kind, indices.tolist(), vertices.tolist()) if len(indices) else None


def _start_of(shape: Node) -> float | None:
    source = shape["inMesh"].source
    while source and "inputGeometry" in source.node:
        source = source.node["inputGeometry"].source
    return source.node["startFrame"].get() if source and "currentState" in source.node else None
