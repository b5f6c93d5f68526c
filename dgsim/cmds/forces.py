"""Commands that put forces on cloth."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, MissingNameError, suggestion
from dgsim.cmds.bodies import deformable_of, nucleus_of
from dgsim.cmds.components import find_items, listed_vertices
from dgsim.cmds.current import scene
from dgsim.cmds.flags import attribute_flags, command, set_all
from dgsim.cmds.resolve import Geometry, find_geometry, find_node, find_nodes, flattened
from dgsim.graph import Node
from dgsim.graph.schema import NODE_TYPES
from dgsim.nodes.forces.base import Force
from dgsim.nodes.forces.flow import FlowField
from dgsim.nodes.nucleus import Nucleus
from dgsim.nodes.nucleus.forces import new_seed
from dgsim.nodes.particles import NParticle

Target = tuple[Geometry, np.ndarray | None]


@command(n="name")
def force(
    type: Any, body: Any = None, vertices: Any = None, name: str | None = None, **attributes: Any
) -> str:
    """Put a force such as "syWind" on a cloth, or on each of a list, and return the force's node.

    `vertices` are indices, a mask, components or vertex groups; without them it acts on the whole body.
    Components may also stand for the body, and with no body this acts on the selection. Give an existing
    force's name as `type` to put that one on another body. A flowField may be put on a whole nucleus.
    `attributes` are set on the node.
    """
    kinds = _kinds_meant(type)
    own_flags = [flag for kind in kinds for flag in kind.creation_flags]
    attributes = attribute_flags("force", attributes, *kinds, others=own_flags)
    nuclei = [item.node for item in find_items([body]) if isinstance(item.node, Nucleus)]
    if nuclei and (vertices is not None or len(flattened([body])) > 1):
        raise DgsimError(
            f"force: {nuclei[0]} stands for all its bodies; give it alone, and with no vertices."
        )
    targets = [] if nuclei else find_force_targets(body, vertices, "force")
    node = _new_or_named(type, name, nuclei[0] if nuclei else nucleus_of(forced_body(targets[0][0])))
    if nuclei:
        if not isinstance(node, FlowField):
            raise DgsimError(f"force: only a flowField acts on all of {nuclei[0]}; name the cloths instead.")
        _connect(node, nuclei[0])
    flags = {flag: attributes.pop(flag) for flag in node.creation_flags if flag in attributes}
    for geometry, chosen in targets:
        connect_force(node, geometry, chosen, **flags)
    set_all(node, attributes)
    return str(node)


@command()
def resetSimulation(*nuclei: Any) -> None:
    """Draw a new run seed for these nuclei, or for all. Only forces whose seed is 0 then change."""
    for node in find_nodes(nuclei) or [node for node in scene().nodes if isinstance(node, Nucleus)]:
        if not isinstance(node, Nucleus):
            raise DgsimError(f"resetSimulation: {node} is no nucleus; give one, or nothing for all.")
        node["chosenRunSeed"] = new_seed()


def find_force_targets(bodies: Any, vertices: Any, command_name: str) -> list[Target]:
    """Each object once, with its vertices in the order given, or None for all."""
    items = find_items([bodies]) if flattened([bodies]) else scene().selection
    found: dict[Node, Target] = {}
    for item in items:
        if bodies is None and isinstance(item.node, Force | Nucleus):
            continue
        geometry = find_geometry(item.node)
        earlier = found.get(geometry.input_shape, (geometry, np.zeros(0, np.int32)))[1]
        is_whole = item.vertices is None or earlier is None
        chosen = None if is_whole else np.array([*earlier, *item.vertices], np.int32)  # type: ignore[misc]
        found[geometry.input_shape] = geometry, chosen
    if not found:
        raise DgsimError(f"{command_name}: no cloth is named or selected; name one.")
    if vertices is None:
        return list(found.values())
    return [(geometry, listed_vertices(vertices, geometry)) for geometry, _ in found.values()]


def elements_on(node: Node, cloth: Node) -> list[int]:
    """Those of a force's outForce that act on this cloth."""
    outputs = node["outForce"]
    return [i for i in outputs.indices if any(end.node is cloth for end in outputs[i].destinations)]


def forced_body(geometry: Geometry) -> Node:
    return shape if isinstance(shape := geometry.visible_shape, NParticle) else deformable_of(geometry)


def connect_force(node: Force, geometry: Geometry, vertices: np.ndarray | None, **flags: Any) -> None:
    cloth = forced_body(geometry)
    element = _connect(node, cloth)
    if isinstance(cloth, NParticle):
        if vertices is not None or not node.moves_particles:
            raise DgsimError(f"{node} cannot act on {cloth}; use a field or a flowField, with no vertices.")
        return
    node.aim(element, cloth, cloth["inputMesh"].get(cloth["startFrame"].get()), vertices, **flags)


def _connect(node: Force, owner: Node) -> int:
    if elements_on(node, owner):
        raise DgsimError(f"{node} acts on {owner} already; edit it, or make another force.")
    # An element that a deleted body left its vertices in is not used again.
    element = max([-1, *node["outForce"].indices, *node["vertices"].indices]) + 1
    node["outForce"][element].connect(owner["forces"].next_element())
    return element


def _force_types() -> dict[str, type[Force]]:
    return {key: kind for key, kind in NODE_TYPES.items() if issubclass(kind, Force) and not kind.abstract}


def _kinds_meant(given: Any) -> list[type[Force]]:
    """The type of the force that is named, or if there is none, every type."""
    types = _force_types()
    nodes = [given] if isinstance(given, Node) else scene().find(str(given))
    meant = [types[name] for name in (str(given), *(node.type_name for node in nodes)) if name in types]
    return meant[:1] or list(types.values())


def _new_or_named(given: Any, name: str | None, nucleus: Node | None) -> Force:
    kinds = _force_types()
    node: Node
    if isinstance(given, str) and given in kinds:
        node, settings = scene().create(given, name), scene().settings
        assert isinstance(node, Force)
        metres = (
            nucleus["spaceScale"].get(nucleus["startFrame"].get()) if nucleus else settings.metres_per_unit
        )
        node.suit_scene(metres, settings.frame_rate)
    elif isinstance(given, str) and not scene().find(given):
        hint = suggestion(given, kinds) or f" There are: {', '.join(sorted(kinds))}."
        raise MissingNameError(f"force: there is no type of force '{given}'.{hint}")
    else:
        node = find_node(given)
    if not isinstance(node, Force):
        raise DgsimError(f"force: {node} is no force; give one, or a type: {', '.join(sorted(kinds))}.")
    return node
