"""Commands that put nodes into a group, and take them out."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.hierarchy import reparent, topmost
from dgsim.cmds.resolve import find_node, find_nodes, shapes_of
from dgsim.cmds.transforms import xform
from dgsim.graph import Node, Selected, Shape


@command(n="name", em="empty", p="parent", w="world", r="relative", a="absolute")
def group(
    *objects: Any,
    name: str | None = None,
    empty: bool = False,
    parent: Any = None,
    world: bool = False,
    relative: bool = False,
    absolute: bool = False,
) -> str:
    """Put nodes under a new transform, with its pivots at their centre, and return that.

    It goes under `parent`, at the top with `world`, or else under the lowest parent that they share.
    They stay where they are, unless `relative` keeps their local values instead.
    """
    _check_choice("group", parent, world, relative, absolute)
    nodes = [] if empty else topmost(find_nodes(objects, or_selection="group"))
    above = find_node(parent) if parent else None if world else _shared_parent(nodes)
    made = scene().create("transform", name or ("null#" if empty else "group#"), above)
    wanted = name if name and not name.endswith("#") else None
    for node in nodes:
        reparent(node, made, keep_place=not relative)
    if wanted:  # a member may have had the name
        made.rename(scene().qualified(wanted))
    if nodes:
        xform(made, centerPivots=True)
    scene().selection = [Selected(made)]
    return str(made)


@command(p="parent", w="world", r="relative", a="absolute")
def ungroup(
    *objects: Any, parent: Any = None, world: bool = False, relative: bool = False, absolute: bool = False
) -> list[str]:
    """Delete groups, and return their children, which go to the group's parent, `parent` or the `world`."""
    _check_choice("ungroup", parent, world, relative, absolute)
    freed: list[Node] = []
    for node in find_nodes(objects, or_selection="ungroup"):
        children = [child for child in node.children if not isinstance(child, Shape)]
        if not children:
            raise DgsimError(f"ungroup: {node} has no transform below it; give a group.")
        above = find_node(parent) if parent else None if world else node.parent
        for child in children:
            reparent(child, above, keep_place=not relative)
        if not shapes_of(node):
            scene().delete([node])
        freed += children
    freed = [node for node in dict.fromkeys(freed) if node.exists]
    scene().selection = map(Selected, freed)
    return list(map(str, freed))


def _check_choice(command_name: str, parent: Any, world: bool, relative: bool, absolute: bool) -> None:
    if relative and absolute:
        raise FlagError(f"{command_name}: give only one of relative and absolute.")
    if parent and world:
        raise FlagError(f"{command_name}: give only one of parent and world.")


def _shared_parent(nodes: list[Node]) -> Node | None:
    lineages = [node.lineage()[1:] for node in nodes] or [[]]
    return next((above for above in lineages[0] if all(above in others for others in lineages)), None)
