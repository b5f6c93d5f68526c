"""The vertex groups, point attributes and colour sets that an attribute may name."""

from __future__ import annotations

from collections.abc import Iterable

from dgsim.cmds.resolve import is_body
from dgsim.geometry.painted import Painted, painted_names
from dgsim.graph import Plug
from dgsim.nodes.maps.painted_name import PaintedName
from dgsim.nodes.mesh_data import MeshData
from dgsim_ui.session import Session


def mesh_inputs(plug: Plug) -> list[Plug]:
    """Of the meshes on which the name in this plug is looked up."""
    assert isinstance(plug.attribute, PaintedName)
    link = plug.node[plug.attribute.on]
    if isinstance(link.attribute, MeshData):
        return [link]
    ends = [link.source] if link.source else link.destinations
    return [end.node["inputMesh"] for end in ends if is_body(end.node)]


def names_on(session: Session, mesh_input: Plug, what: Painted) -> set[str] | None:
    """None if the mesh cannot be read. A custom proxy's groups count as the input's."""
    mesh, body = session.read_nearest(mesh_input).value, mesh_input.node
    if mesh is None:
        return None
    names = set(painted_names(mesh, what))
    if what == "vertex group" and "customMesh" in body and (proxy := session.read(body["customMesh"]).value):
        names.update(painted_names(proxy, what))
    return names


def shared_names(session: Session, inputs: Iterable[Plug], what: Painted) -> list[str]:
    found = [names for plug in inputs if (names := names_on(session, plug, what)) is not None]
    return sorted(set.intersection(*found)) if found else []


def why_missing(session: Session, plug: Plug, inputs: Iterable[Plug] | None = None) -> str:
    """`inputs` narrows the meshes that are asked."""
    assert isinstance(plug.attribute, PaintedName)
    name, what = session.read(plug).value, plug.attribute.what
    for mesh_input in (inputs or mesh_inputs(plug)) if name else ():
        if (names := names_on(session, mesh_input, what)) is not None and name not in names:
            shape = (mesh_input.source or mesh_input).node
            return f"{plug.node} names the {what} '{name}', which {shape.parent or shape} lacks."
    return ""
