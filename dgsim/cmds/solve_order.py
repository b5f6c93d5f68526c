"""The command that changes the order in which things are solved."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_body, find_node, find_nodes, shapes_of
from dgsim.graph import Node, Plug
from dgsim.nodes.nucleus import Nucleus

# Each ordered array, with those whose elements go by the same indices.
_NUCLEUS_LISTS = {
    "inputCurrent": ("inputStart",),
    "inputActive": ("inputActiveStart", "outputObjects"),
    "inputPassive": ("inputPassiveStart",),
    "forces": (),
}
_CLOTH_LISTS: dict[str, tuple[str, ...]] = {"forces": (), "pins": ()}


@command()
def solveOrder(owner: Any, members: Any) -> None:
    """Put a nucleus's constraints, cloths, colliders or forces, or a cloth's forces or pins, in this order.

    `members` are of one kind. They share out the places that they hold, and those not named stay put.
    """
    node = find_node(owner)
    node, lists = (node, _NUCLEUS_LISTS) if isinstance(node, Nucleus) else (find_body(node), _CLOTH_LISTS)
    wanted = find_nodes([members], or_selection="solveOrder")
    for name, companions in lists.items():
        places = _places(node[name], wanted) if name in node else None
        if places:
            for array in (name, *companions):
                _rearrange(node[array], dict(zip(places, sorted(places), strict=True)))
            return
    names = ", ".join(map(str, wanted))
    raise DgsimError(f"solveOrder: {node} has no list that holds {names}; give its members of one kind.")


def _places(array: Plug, members: list[Node]) -> list[int] | None:
    """None unless all are there. A transform stands for its shape."""
    held = {source.node: index for index in array.indices if (source := array[index].source)}
    found = [next((held[it] for it in (node, *shapes_of(node)) if it in held), None) for node in members]
    places = [index for index in found if index is not None]
    return list(dict.fromkeys(places)) if len(places) == len(found) else None


def _rearrange(array: Plug, moves: dict[int, int]) -> None:
    moved = [(array[old], array[new]) for old, new in moves.items() if old != new]
    links = [(old.source, new) for old, new in moved if old.source]
    links += [(new, end) for old, new in moved for end in old.destinations]
    for old, _ in moved:
        if old.source:
            old.disconnect()
    for source, end in links:
        source.connect(end, force=True)
