"""Putting a fix into a shape's history, and taking it out again."""

from __future__ import annotations

from dgsim.cmds.current import scene
from dgsim.cmds.resolve import Geometry, is_body
from dgsim.cmds.shapes import hand_over, unfixed
from dgsim.graph import Node, Plug
from dgsim.nodes.fixes import Filter, Take, filters_before


def fixes_of(geometry: Geometry) -> list[Filter]:
    """In the order in which they act: those before its solver, and then those after."""
    shapes = dict.fromkeys([geometry.input_shape, geometry.visible_shape])
    return [node for shape in shapes for node in filters_before(shape["inMesh"])]


def take_of(geometry: Geometry) -> Take | None:
    return next((node for node in fixes_of(geometry) if isinstance(node, Take)), None)


def insert_filter(shape: Node, type_name: str, name: str | None, *, is_first: bool = False) -> Node:
    """The last of a shape's fixes or the first. A take stays last, so that none touches its frames."""
    chain, node = filters_before(shape["inMesh"]), scene().create(type_name, name)
    end = chain[-1]["inputGeometry"] if chain and isinstance(chain[-1], Take) else shape["inMesh"]
    end = unfixed(shape) if is_first else end
    _space_of(shape).connect(node["worldSpaceInput"])
    hand_over(end, node["inputGeometry"])
    node["outputGeometry"].connect(end, force=True)
    shape["worldMatrix"].connect(node["geomMatrix"])
    return node


def _space_of(shape: Node) -> Plug:
    source = unfixed(shape).source
    return source.node["worldSpaceOutput"] if source and is_body(source.node) else shape["worldSpaceInput"]


def bypass(node: Node) -> None:
    """What read a fix reads its input instead."""
    for end in node["outputGeometry"].destinations:
        hand_over(node["inputGeometry"], end)
    for end in node["worldSpaceOutput"].destinations if isinstance(node, Take) else ():
        hand_over(node["worldSpaceInput"], end)
