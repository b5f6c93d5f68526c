"""Making attach, stitch and sew nodes for the constrain command."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.bodies import deformable_of, nucleus_of
from dgsim.cmds.constraint_wiring import Chosen, find_side, join_nucleus
from dgsim.cmds.current import scene
from dgsim.cmds.flags import set_all
from dgsim.cmds.resolve import Geometry, find_body, find_geometry
from dgsim.graph import Node, Plug
from dgsim.nodes.constraints.stitch import SIDES
from dgsim.nodes.nucleus import Deformable, Nucleus


def make_attach(a: Any, b: Any, name: str | None, attributes: dict[str, Any]) -> Node:
    held, target = _two_sides("attach", a, b)
    cloth, node = deformable_of(held.geometry), scene().create("attach", name)
    cloth["nucleusId"].connect(node["body"])
    _store(held, node, "vertices", "vertexGroups")
    if "attachments" in cloth:
        node["outHold"].connect(cloth["attachments"].next_element())
    if not target.is_whole:
        _store(target, node, "targetVertices", "targetGroups")
    target_surface(target.geometry, cloth).connect(node["targetMesh"])
    return _finish(node, [cloth], attributes)


def target_surface(target: Geometry, held: Node) -> Plug:
    """A body on the held one's nucleus is named by its input, since its output waits for that nucleus."""
    own = nucleus_of(held) if isinstance(held, Deformable) else None
    is_elsewhere = own and target.body is not None and nucleus_of(target.body) is not own
    return (target.visible_shape if is_elsewhere else target.input_shape)["worldMesh"].single


def make_seam(kind: str, a: Any, b: Any, name: str | None, attributes: dict[str, Any]) -> Node:
    sides = _two_sides(kind, a, b)
    bodies, node = [find_body(side.geometry.input_shape) for side in sides], scene().create(kind, name)
    if not any(isinstance(body, Deformable) for body in bodies):
        raise DgsimError(f"constrain: neither side of the {kind} is cloth; call nCloth on one first.")
    for stem, side, body in zip(SIDES, sides, bodies, strict=True):
        body["nucleusId"].connect(node[f"{stem}Body"])
        _store(side, node, f"{stem}Vertices", f"{stem}Groups")
    return _finish(node, bodies, attributes)


def _two_sides(kind: str, a: Any, b: Any) -> list[Chosen]:
    sides = [[chosen] for chosen in _selected()] if a is None and b is None else [find_side(a), find_side(b)]
    if len(sides) != 2 or not all(sides):
        wanted = (
            "the cloth's vertices and then the target" if kind == "attach" else "the vertices of each side"
        )
        raise DgsimError(f"constrain: '{kind}' needs two sides; give or select {wanted}.")
    for side in sides:
        if len(side) > 1:
            raise DgsimError(
                f"constrain: one side names both {side[0].geometry.transform} and "
                f"{side[1].geometry.transform}; make a separate {kind} for each."
            )
    return [side[0] for side in sides]


def _selected() -> list[Chosen]:
    found: dict[Node, Chosen] = {}
    for item in scene().selection:
        if not isinstance(item.node, Nucleus):
            geometry = find_geometry(item.node)
            chosen = found.setdefault(geometry.input_shape, Chosen(geometry))
            chosen.is_whole |= item.vertices is None
            chosen.listed += item.vertices or ()
    return list(found.values())


def _store(side: Chosen, node: Node, vertices: str, groups: str) -> None:
    node[vertices] = np.asarray(side.vertices)
    for index, group in enumerate(dict.fromkeys(side.groups)):
        node[groups][index] = group


def _finish(node: Node, bodies: list[Node], attributes: dict[str, Any]) -> Node:
    nucleus = join_nucleus(node, bodies)
    node["breakDistance"] = node["breakDistance"].get() / nucleus["spaceScale"].get()
    node["breaking"] = any(node.attribute(name).section == "Breaking" for name in attributes)
    set_all(node, attributes)
    return node
