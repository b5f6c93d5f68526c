"""The commands for sets of nodes and components."""

from __future__ import annotations

import functools
from typing import Any

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.components import find_items, given_or_selected
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.members import Operation, combined, expanded, merged
from dgsim.cmds.resolve import find_node, shapes_of
from dgsim.cmds.selection import names_of
from dgsim.graph import Selected
from dgsim.nodes.object_set import ObjectSet

_USUAL_SHADING = "initialShadingGroup"
_ALGEBRA: dict[str, Operation] = {
    "union": set.union,
    "intersection": set.intersection,
    "subtract": set.difference,
}


@command(
    edits=True, q="query", e="edit", n="name", em="empty", t="text", r="renderable", cp="copy",
    nss="noSurfaceShader", v="vertices", eg="edges", fc="facets", add="addElement", fe="forceElement",
    rm="remove", cl="clear", im="isMember", ii="isIntersecting", un="union", int="intersection",
    sub="subtract", s="size", no="nodesOnly", nw="noWarnings", **{"in": "addElement", "include":
    "addElement"},
)  # fmt: skip
def sets(
    *objects: Any,
    query: bool = False,
    edit: bool = False,
    name: str | None = None,
    empty: bool = False,
    text: Any = None,
    renderable: bool = False,
    noSurfaceShader: bool = False,
    copy: Any = None,
    vertices: bool = False,
    edges: bool = False,
    facets: bool = False,
    addElement: Any = None,
    forceElement: Any = None,
    remove: Any = None,
    clear: Any = None,
    isMember: Any = None,
    isIntersecting: Any = None,
    union: Any = None,
    intersection: Any = None,
    subtract: Any = None,
    size: bool = False,
    nodesOnly: bool = False,
    noWarnings: bool = False,
) -> Any:
    """Make a set of the nodes and components that are named or selected, and return it.

    `query` lists a set's members, or None. `addElement`, `forceElement`, `remove`, `clear` and `isMember`
    name the set to act on. `union`, `intersection` and `subtract` list the members that result from two sets.
    A `renderable` set stands for a shading group, but shades nothing.
    """
    if query:
        return _answer(_set(list(objects)), size=size, nodes_only=nodesOnly, text=text, renderable=renderable)
    actions = {"addElement": addElement, "forceElement": forceElement, "remove": remove, "clear": clear}
    actions |= {"isMember": isMember, "isIntersecting": isIntersecting}
    actions |= {"union": union, "intersection": intersection, "subtract": subtract}
    if any(actions.values()):
        action = one_flag("sets", **actions)
        return _act(action, actions[action], objects)
    if edit:
        if text is None:
            raise FlagError(f"sets: edit needs something to do; give text or one of {', '.join(actions)}.")
        _set(list(objects))["annotation"] = text
        return None
    items = _set(copy).members if copy else [] if empty else _named_or_selected(objects)
    kinds = [kind for kind, is_on in {"vtx": vertices, "e": edges, "f": facets}.items() if is_on]
    if kinds and (others := [item for item in items if item.vertices is None or item.kind not in kinds]):
        raise DgsimError(
            f"sets: {names_of(others[0])[0]} is not of the kind that is asked for; leave it out."
        )
    node = _set(scene().create("objectSet", name))
    node.set_members(merged(items))
    for attribute, value in {"annotation": text, "renderOnlySet": renderable or noSurfaceShader}.items():
        if value:
            node[attribute] = value
    return str(node)


@command(edits=False, o="object", ets="extendToShape", **{"as": "allSets"})
def listSets(*, object: Any = None, allSets: bool = False, extendToShape: bool = False) -> list[str] | None:
    """All sets, or those that hold an `object` or any part of it; None if there are none."""
    found = _all_sets()
    if one_flag("listSets", object=object, allSets=allSets) == "object":
        items = find_items([object])
        items += [Selected(shape) for item in items for shape in shapes_of(item.node) if extendToShape]
        wholes = {item.node for item in items if item.vertices is None}
        found = [
            node
            for node in found
            if wholes.intersection(member.node for member in node.members)
            or combined(node.members, items, set.intersection)
        ]
    return list(map(str, found)) or None


def _all_sets() -> list[ObjectSet]:
    return [node for node in scene().nodes if isinstance(node, ObjectSet)]


def _set(name: Any) -> ObjectSet:
    node = find_node(name)
    if not isinstance(node, ObjectSet):
        raise DgsimError(f"sets: {node} ({node.type_name}) is no set; give one of ls(type='objectSet').")
    return node


def _named_or_selected(objects: tuple[Any, ...]) -> list[Selected]:
    return find_items(objects) if objects else list(scene().selection)


def _names(items: list[Selected]) -> list[str] | None:
    return [name for item in items for name in names_of(item)] or None


def _answer(node: ObjectSet, *, size: bool, nodes_only: bool, text: Any, renderable: bool) -> Any:
    if text or renderable:
        return node["annotation" if text else "renderOnlySet"].get()
    if size:
        return sum(len(item.indices) or 1 for item in node.members)
    return _names(merged(Selected(item.node) for item in node.members) if nodes_only else node.members)


def _act(action: str, name: Any, objects: tuple[Any, ...]) -> Any:
    if name == _USUAL_SHADING and not scene().find(name):  # every scene of Maya's has it
        scene().create("objectSet", f":{name}")["renderOnlySet"] = True
    if action == "forceElement" and getattr(find_node(name), "maya_type", "") == "shadingEngine":
        return warn(f"sets: {name} is kept as its Maya scene had it, and shades nothing; its members stay.")
    node = _set(name)
    if action == "clear":
        return node.set_members([])
    if action in _ALGEBRA:
        operands = [expanded([item]) for item in given_or_selected(objects, "sets")] + [
            expanded([Selected(node)])
        ]
        return _names(functools.reduce(lambda a, b: combined(a, b, _ALGEBRA[action]), operands))
    items = _named_or_selected(objects)
    if action == "isMember":
        return bool(items) and not combined(items, node.members, set.difference)
    if action == "isIntersecting":
        return bool(combined(expanded(items), node.members, set.intersection))
    if action == "remove":
        return node.set_members(combined(node.members, items, set.difference))
    if Selected(node) in items:
        raise DgsimError(f"sets: {node} cannot be a member of itself; leave it out.")
    if action == "forceElement" and node["renderOnlySet"].get():
        for other in _all_sets():
            if other is not node and other["renderOnlySet"].get():
                other.set_members(combined(other.members, items, set.difference))
    return node.set_members(combined(node.members, items, set.union))
