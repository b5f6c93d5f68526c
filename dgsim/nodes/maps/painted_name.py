"""An attribute that names something on a mesh, so that the editor and the checks can look it up."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import attrs

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.painted import Painted, painted_names
from dgsim.graph import Plug, String
from dgsim.nodes.mesh_data import MeshData

MeshReader = Callable[[Plug], Mesh | None]


@attrs.define(eq=False, repr=False, slots=False)
class PaintedName(String):
    what: Painted = attrs.field(default="vertex group", kw_only=True)
    # The node's plug that holds the mesh, or else is connected to the bodies that have it.
    on: str = attrs.field(default="inputMesh", kw_only=True)


def mesh_inputs(plug: Plug) -> list[Plug]:
    """Of the meshes on which the name in this plug is looked up."""
    assert isinstance(plug.attribute, PaintedName)
    link = plug.node[plug.attribute.on]
    if isinstance(link.attribute, MeshData):
        return [link] if link.source else []
    ends = [link.source] if link.source else link.destinations
    return list(dict.fromkeys(end.node["inputMesh"] for end in ends if "inputMesh" in end.node))


def names_on(mesh_input: Plug, what: Painted, read: MeshReader) -> set[str] | None:
    """None if the mesh cannot be read. A custom proxy's groups count as the input's."""
    if (mesh := read(mesh_input)) is None:
        return None
    body = mesh_input.node
    proxy = read(body["customMesh"]) if what == "vertex group" and "customMesh" in body else None
    return {*painted_names(mesh, what), *(painted_names(proxy, what) if proxy else ())}


def why_missing(plug: Plug, name: str, inputs: Iterable[Plug], read: MeshReader) -> str:
    """Empty if all these meshes have what the plug names."""
    assert isinstance(plug.attribute, PaintedName)
    what = plug.attribute.what
    for mesh_input in inputs if name else ():
        if (names := names_on(mesh_input, what, read)) is not None and name not in names:
            shape = (mesh_input.source or mesh_input).node
            return f"{plug.node} names the {what} '{name}', which {shape.parent or shape} lacks."
    return ""
