"""Which of a node's plugs the Node Editor shows, and which it offers."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from dgsim.graph import Node, Plug
from dgsim.nodes.transform import Transform

_MOST_UNWIRED_OUTPUTS = 3


def own_outputs(node: Node) -> list[Plug]:
    """What its type computes, beyond the matrices that everything in the hierarchy has."""
    placing = Transform.schema.by_name if node.in_hierarchy else {}
    roots = (it for it in node.schema.roots if it.computed and it.connectable and not it.hidden)
    return [node[attribute.name] for attribute in roots if attribute.name not in placing]


def shown_plugs(node: Node, revealed: Collection[tuple[Plug, bool]]) -> tuple[list[Plug], list[Plug]]:
    """Inputs and outputs: the connected, and the `revealed`, each of which says whether it is an output."""
    inputs = node.incoming()
    outputs = [plug for plug, _ in node.outgoing()]
    if not outputs:
        outputs = [free_element(plug) for plug in own_outputs(node)[:_MOST_UNWIRED_OUTPUTS]]
    for plug, is_output in revealed:
        if plug.node is node and node.owns(plug.attribute):
            (outputs if is_output else inputs).append(plug)
    return list(dict.fromkeys(inputs)), list(dict.fromkeys(outputs))


def free_element(plug: Plug) -> Plug:
    """An array is wired by its elements."""
    return plug.next_element() if plug.single.is_array else plug.single


def offered_plugs(node: Node, *, outputs: bool, other_end: Plug | None = None) -> list[Plug]:
    """All that can be wired, or only those of a type to go with `other_end`. The likeliest come first."""

    def fits(plug: Plug) -> bool:
        attribute = plug.attribute
        if not (attribute.connectable and (attribute.output if outputs else attribute.input)):
            return False
        if other_end is None:
            return True
        source, end = (plug, other_end) if outputs else (other_end, plug)
        return source.attribute.is_dormant or end.attribute.accepts(source.attribute)

    def rank(plug: Plug) -> tuple[bool, ...]:
        attribute = plug.attribute
        is_other_kind = other_end is not None and type(attribute) is not type(other_end.attribute)
        return attribute.hidden, outputs and not attribute.computed, is_other_kind, bool(attribute.inert)

    return sorted(filter(fits, (plug for root in node.root_plugs() for plug in _ends(root))), key=rank)


def _ends(plug: Plug) -> Iterator[Plug]:
    if plug.is_array:
        for element in dict.fromkeys([free_element(plug), *list(plug)[:64]]):
            yield from _ends(element)
    else:
        yield plug
        for child in plug.children:
            yield from _ends(child)
