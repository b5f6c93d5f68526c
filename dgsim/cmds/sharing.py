"""Several meshes under one body's settings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from dgsim.base.errors import DgsimError, warn
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.map_plugs import maps_of
from dgsim.cmds.resolve import find_body, find_geometry, find_nodes
from dgsim.cmds.shapes import delete_if_unused
from dgsim.graph import Compound, Node, Plug, String
from dgsim.graph.dag import DagNode
from dgsim.graph.numbers import Number, Time
from dgsim.nodes.nucleus.links import FabricLink

_OWN = ("startFrame", "startSubSteps", "playFromCache", "localSpaceOutput")  # these belong to one mesh's run


@command(rm="remove")
def shareSettings(*objects: Any, remove: bool = False) -> list[str]:
    """Make meshes follow the settings of the first, which is a body, and return their bodies.

    Those that are no bodies yet become the same kind. Each setting is a connection, so breaking one makes an
    exception. A map or a pinGroup names a vertex group on each mesh's own; painted values, pins, forces and
    constraints are not shared. With `remove`, these bodies keep their values and follow no longer.
    """
    nodes = find_nodes(objects, or_selection="shareSettings")
    if remove:
        return [_set_free(find_body(node)) for node in nodes]
    if len(nodes) < 2:
        raise DgsimError("shareSettings: give or select a body, and then the meshes that are to follow it.")
    leader = find_body(nodes[0])
    return [_follow(leader, _body_like(leader, node)) for node in nodes[1:]]


def _body_like(leader: Node, node: Node) -> Node:
    from dgsim import cmds  # each kind of body has its own command

    geometry, graph = find_geometry(node), scene()
    if geometry.body is None:
        nuclei = [end.node for end in leader["currentState"].destinations]
        return graph.node(getattr(cmds, leader.type_name)([geometry.input_shape, *nuclei[:1]]))
    if geometry.body is leader or type(geometry.body) is not type(leader):
        raise DgsimError(
            f"shareSettings: {geometry.body} cannot follow {leader}; give another {leader.type_name}, or a "
            "mesh that is no body."
        )
    return geometry.body


def _settings(body: Node) -> Iterator[Plug]:
    for attribute in body.schema.roots:
        is_setting = isinstance(attribute, Number | String | Compound) and not isinstance(attribute, Time)
        is_usable = attribute.input and attribute.output and attribute.connectable and not attribute.inert
        is_own = attribute.array or attribute.name in _OWN or attribute.name in DagNode.schema.by_name
        if (
            (is_setting or isinstance(attribute, FabricLink))
            and is_usable
            and not (is_own or attribute.hidden)
        ):
            yield body[attribute.name]


def _follow(leader: Node, body: Node) -> str:
    painted = {
        plug for it in maps_of(body).values() if len(it.per_vertex.get()) for plug in (it.kind, it.texture)
    }
    for plug in _settings(body):
        source, old = leader[plug.attribute.name], plug.source
        if plug not in painted and old is not source:
            source.connect(plug, force=True)
            delete_if_unused(old)
    try:
        body["currentState"].get()
    except DgsimError as error:
        warn(str(error))
    return str(body)


def _set_free(body: Node) -> str:
    links = {it.texture for it in maps_of(body).values()}
    for plug in _settings(body):
        if (source := plug.source) and type(source.node) is type(body):
            plug.disconnect()
            if plug in links or isinstance(plug.attribute, FabricLink):
                while source and type(source.node) is type(body):
                    source = source.source
                if source:
                    source.connect(plug)
    return str(body)
