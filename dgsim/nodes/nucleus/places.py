"""Places on a nucleus's bodies, and what the user calls them."""

from __future__ import annotations

from typing import NamedTuple

from dgsim.graph import Node, Shape

ACTIVE, PASSIVE = "inputActive", "inputPassive"


class Slot(NamedTuple):
    """Where a body is connected to its nucleus."""

    array: str
    element: int

    def body_name(self, nucleus: Node) -> str:
        plug = nucleus[self.array][self.element]
        return str(plug.source.node if plug.source else plug)

    def object_name(self, nucleus: Node) -> str:
        """The transform of the body's mesh, or the body where that would stand for several meshes."""
        link = nucleus[self.array][self.element].source
        source = link.node["inputMesh"].source if link and "inputMesh" in link.node else None
        transform = source.node.parent if source else None
        shapes = [child for child in transform.children if isinstance(child, Shape)] if transform else []
        # A compute may ask this, and so no plug is read: an output shape is told by its connection.
        outputs = [shape for shape in shapes if link and _feeds(link.node, shape)]
        return str(transform) if len(shapes) == 1 + len(outputs) else self.body_name(nucleus)


def _feeds(body: Node, shape: Node) -> bool:
    return any(plug.source and plug.source.node is body for plug in shape.incoming())


class Place(NamedTuple):
    """Some vertices of one body's input mesh, in rising order."""

    slot: Slot
    vertices: tuple[int, ...]

    def components(self, nucleus: Node) -> list[str]:
        return list(map(f"{self.slot.object_name(nucleus)}.vtx[{{}}]".format, self.vertices))
