"""Adding and taking away nodes and components, as the selection and sets both do."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from dgsim.cmds.components import components_of
from dgsim.cmds.resolve import find_geometry
from dgsim.graph import Node, Selected
from dgsim.nodes.object_set import ObjectSet

Operation = Callable[[set[int], set[int]], set[int]]


def combined(first: Iterable[Selected], second: Iterable[Selected], operation: Operation) -> list[Selected]:
    """One item for each node and kind of component, in the order in which they first come."""
    before, other = _members(first), _members(second)
    after = {key: operation(before.get(key, set()), other.get(key, set())) for key in before | other}
    return [_item(node, kind, indices) for (node, kind), indices in after.items() if indices]


def merged(items: Iterable[Selected]) -> list[Selected]:
    return combined(items, (), set.union)


def expanded(items: Iterable[Selected]) -> list[Selected]:
    """With each set's members in its place."""
    found, seen, pending = [], set(), list(items)[::-1]
    while pending:
        item = pending.pop()
        if not isinstance(item.node, ObjectSet):
            found.append(item)
        elif item.node not in seen:
            seen.add(item.node)
            pending += item.node.members[::-1]
    return found


def _members(items: Iterable[Selected]) -> dict[tuple[Node, str], set[int]]:
    """A whole node has its own entry with one member, so the same set algebra serves."""
    members: dict[tuple[Node, str], set[int]] = {}
    for item in items:
        is_whole = item.vertices is None
        members.setdefault((item.node, "" if is_whole else item.kind), set()).update(
            [0] if is_whole else item.indices
        )
    return members


def _item(node: Node, kind: str, indices: set[int]) -> Selected:
    if kind in ("e", "f"):
        return components_of(node, find_geometry(node), kind, list(indices))
    return Selected(node, tuple(sorted(indices)) if kind else None)
