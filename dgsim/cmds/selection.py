"""Commands that list and select nodes and components."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from dgsim.base.errors import FlagError, MissingNameError
from dgsim.cmds.components import find_items, is_component
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.members import combined, expanded
from dgsim.cmds.resolve import find_plug, find_type_names, flattened, is_plug_name, matching_nodes, shapes_of
from dgsim.graph import Node, Plug, Selected


@command(r="replace", d="deselect", tgl="toggle", cl="clear", hi="hierarchy", ne="noExpand")
def select(
    *objects: Any,
    replace: bool = False,
    add: bool = False,
    deselect: bool = False,
    toggle: bool = False,
    clear: bool = False,
    all: bool = False,
    hierarchy: bool = False,
    noExpand: bool = False,
) -> None:
    """Change the selection of nodes and components. A set stands for its members, unless `noExpand`."""
    graph = scene()
    if replace + add + deselect + toggle > 1:
        raise FlagError("select: give only one of replace, add, deselect and toggle.")
    clear = clear or (deselect and not (objects or all or hierarchy))
    items = [] if clear else find_items(objects) if noExpand else expanded(find_items(objects))
    if all:
        items = [Selected(node) for node in graph.nodes if not node.parent and not node.singleton]
    if hierarchy:
        items = items or list(graph.selection)
        items += [Selected(below) for item in items for below in item.node.walk()[1:]]
    elif not (objects or clear or all):
        raise FlagError("select: name what to select, or give clear=True.")
    before = graph.selection if (add or deselect or toggle) and not clear else ()
    operation = set.difference if deselect else set.symmetric_difference if toggle else set.union
    graph.selection = combined(before, items, operation)


@command(
    edits=False,
    sl="selection",
    typ="type",
    et="exactType",
    ext="excludeType",
    tr="transforms",
    s="shapes",
    dag="dagObjects",
    lf="leaf",
    ni="noIntermediate",
    io="intermediateObjects",
    v="visible",
    o="objectsOnly",
    fl="flatten",
    l="long",
    sn="shortNames",
    st="showType",
    hd="head",
    tl="tail",
    os="selection",
    orderedSelection="selection",
    g="geometry",
    r="recursive",
    iv="invisible",
    ap="allPaths",
    set="sets",
)
def ls(
    *patterns: Any,
    selection: bool = False,
    type: Any = None,
    exactType: Any = None,
    excludeType: Any = None,
    transforms: bool = False,
    shapes: bool = False,
    assemblies: bool = False,
    geometry: bool = False,
    sets: bool = False,
    recursive: bool = False,
    allPaths: bool = False,
    dagObjects: bool = False,
    leaf: bool = False,
    noIntermediate: bool = False,
    intermediateObjects: bool = False,
    visible: bool = False,
    invisible: bool = False,
    objectsOnly: bool = False,
    flatten: bool = False,
    long: bool = False,
    shortNames: bool = False,
    showType: bool = False,
    head: float | None = None,
    tail: float | None = None,
) -> list[str]:
    """The nodes, plugs and components that match names with `*` and `?` in them, or all nodes.

    With `recursive`, a name matches in every namespace. There are no instances, so a node has one path.
    """
    if recursive:
        patterns = (*patterns, *(f"*:{it}" for it in flattened(patterns) if isinstance(it, str)))
    items = _candidates(patterns, selection)
    if dagObjects:
        items = [Selected(below) for item in items for below in item.node.walk() if below.in_hierarchy]
    elif objectsOnly:
        items = [Selected(item.node) for item in items]
    kinds = find_type_names([type, "transform" if transforms else None, "shape" if shapes else None])
    kinds |= find_type_names([["mesh", "locator"] if geometry else None, "objectSet" if sets else None])
    exact, excluded = find_type_names(exactType), find_type_names(excludeType)

    def passes(node: Node) -> bool:
        is_wanted = node.type_name in exact or kinds.intersection(node.type_names())
        is_assembly = assemblies and node.in_hierarchy and not node.parent
        if (kinds or exact or assemblies) and not (is_wanted or is_assembly):
            return False
        if noIntermediate or intermediateObjects:
            is_intermediate = node.in_hierarchy and node["intermediateObject"].get()
            if is_intermediate != bool(intermediateObjects):
                return False
        if (leaf and node.children) or (visible and not getattr(node, "is_visible", False)):
            return False
        if invisible and getattr(node, "is_visible", True):
            return False
        return not excluded.intersection(node.type_names())

    rows = [
        [name, item.node.type_name] if showType else [name]
        for item in dict.fromkeys(items)
        if passes(item.node)
        for name in names_of(item, long=long and not shortNames, flatten=flatten)
    ]
    rows = rows if head is None else rows[: int(head)]
    return flattened(rows if tail is None else rows[max(len(rows) - int(tail), 0) :])


def _candidates(patterns: tuple[Any, ...], only_selected: bool) -> list[Selected | Plug]:
    graph = scene()
    if not patterns:
        return list(graph.selection if only_selected else map(Selected, graph.nodes))
    found: list[Selected | Plug] = []
    for pattern in flattened(patterns):
        with contextlib.suppress(MissingNameError):
            if is_plug_name(pattern) and not is_component(pattern):
                found.append(find_plug(pattern))
            elif isinstance(pattern, str) and not is_component(pattern):
                found += map(Selected, matching_nodes(pattern))
            else:
                found += find_items([pattern])
    return [item for item in found if not only_selected or item in graph.selection]


def names_of(item: Selected | Plug, *, long: bool = False, flatten: bool = False) -> list[str]:
    """As `ls` writes it: components, which are in rising order, go in runs."""
    node = item.node
    if isinstance(item, Plug):
        return [f"{node.path if long else node}.{item.name}"]
    if item.vertices is None:
        return [node.path if long else str(node)]
    if not item.vertices:
        return []
    # Components go by the transform's name wherever that leads back to the same shape.
    if node.parent and [s for s in shapes_of(node.parent) if not s["intermediateObject"].get()] == [node]:
        node = node.parent
    stem, indices = f"{node.path if long else node}.{item.kind}", np.array(item.indices)
    if flatten:
        return list(map(f"{stem}[{{}}]".format, item.indices))
    breaks = np.diff(indices) != 1
    runs = zip(indices[np.append(True, breaks)], indices[np.append(breaks, True)], strict=True)
    return [f"{stem}[{first}:{last}]" if last > first else f"{stem}[{first}]" for first, last in runs]
