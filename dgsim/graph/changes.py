"""The few elementary changes of which every edit is made. Each can be undone; none checks anything."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from dgsim.graph.attribute import Attribute
from dgsim.graph.flow import DIRTY

if TYPE_CHECKING:
    from dgsim.graph.node import Node
    from dgsim.graph.plug import Plug

UNSET: Final = object()

# A node's name, its parent and its rank among its siblings.
Place = tuple[str, "Node | None", int]
# The index of an array's element, and from there on the values of each child, or of the elements themselves.
Run = tuple[int, list[list[Any]]]


def store(plug: Plug, value: Any) -> None:
    plug.node.graph._history.apply(_store, plug, plug._stored, value)


def initialise(plug: Plug, value: Any) -> None:
    """Store on a node that this edit has made and nothing has read. Undoing takes the whole node away."""
    plug._stored = value


def initialise_flags(plug: Plug, locked: bool | None = None, keyable: bool | None = None) -> None:
    if locked is not None:
        plug._locked = locked
    for part in () if keyable is None else plug.walk():
        part._keyable = bool(keyable)


def initialise_run(array: Plug, first: int, columns: list[list[Any]]) -> None:
    """`initialise` many elements. Most keys of a large scene are never read, and so never get plugs."""
    if array._elements is None:
        array._elements = []
    if isinstance(array._elements, list):
        array._elements.append((first, columns))
        return
    for index, values in enumerate(zip(*columns, strict=True), first):
        element = array[index]
        for leaf, value in zip(element.children or (element,), values, strict=True):
            leaf._stored = value


def _store(plug: Plug, value: Any) -> None:
    plug._stored = value
    plug.node.graph._changed("set", plug, [plug])


def hold(plug: Plug, value: Any) -> None:
    """Override a connection at the scene's time only, until that time changes."""
    graph = plug.node.graph
    if value is not UNSET or plug in graph._held:
        graph._history.apply(_hold, plug, graph._held.get(plug, UNSET), value)


def _hold(plug: Plug, value: Any) -> None:
    graph = plug.node.graph
    if value is UNSET:
        graph._held.pop(plug, None)
    else:
        graph._held[plug] = value
    graph._changed("set", plug, [plug])


def set_flags(plug: Plug, locked: bool, keyable: bool) -> None:
    plug.node.graph._history.apply(_set_flags, plug, (plug._locked, plug._keyable), (locked, keyable))


def _set_flags(plug: Plug, flags: tuple[bool, bool]) -> None:
    plug._locked, plug._keyable = flags
    plug.node.graph._changed("flags", plug)


def leaf_pairs(source: Plug, destination: Plug) -> list[tuple[Plug, Plug]]:
    if source.attribute.is_dormant or destination.attribute.is_dormant:
        return []
    if not (source.children or destination.children):
        return [(source, destination)]
    found: list[tuple[Plug, Plug]] = []
    for pair in zip(source.children, destination.children, strict=True):
        found += leaf_pairs(*pair) if pair[0].children or pair[1].children else (pair,)
    return found


def link(destination: Plug, source: Plug | None) -> None:
    graph = destination.node.graph
    if graph._held:
        for plug in destination.walk():
            hold(plug, UNSET)
    graph._history.apply(_link, destination, destination._source, source)


def _link(destination: Plug, source: Plug | None) -> None:
    graph, old = destination.node.graph, destination._source
    # An element is in use even if no value reaches it, so its array's value changes with the connection.
    touched = []
    for plug in (old, source, destination):
        while plug and plug.parent:
            if plug.index is not None and not plug.attribute.computed:
                touched.append(plug.parent)
            plug = plug.parent
    if old and old._destinations:
        del old._destinations[destination]
        for _, leaf in leaf_pairs(old, destination):
            _drive(leaf, graph._clock if leaf.attribute in leaf.node.schema.time_followers else None)
            touched.append(leaf)
    destination._source = source
    if source:
        source._destinations = source._destinations or {}
        source._destinations[destination] = None
        for driver, leaf in leaf_pairs(source, destination):
            _drive(leaf, driver)
            touched.append(leaf)
    graph._changed("connection", destination, touched)


def _drive(plug: Plug, driver: Plug | None) -> None:
    if plug._driver and plug._driver._driven:
        del plug._driver._driven[plug]
    plug._driver = driver
    if driver:
        driver._driven = driver._driven or {}
        driver._driven[plug] = None


def place(node: Node, where: Place | None) -> None:
    """Add, rename or move a node, or with None remove it."""
    old = (node._name, node._parent, node._rank) if node._exists else None
    node.graph._history.apply(_place, node, old, where)


def _place(node: Node, where: Place | None) -> None:
    graph, existed = node.graph, node._exists
    if existed:
        graph._names.remove(node)
        del (node._parent._children if node._parent else graph._roots)[node]
    node._exists = where is not None
    if where:
        node._name, node._parent, node._rank = where
        graph._names.add(node)
        (node._parent._children if node._parent else graph._roots)[node] = None
    if existed != node._exists:
        for attribute in node.schema.time_followers:
            follower = node._root_plug(attribute)
            _drive(follower, graph._clock if where else None)
            follower._state = DIRTY
    if not where:
        _forget_values(node)
    graph._changed("node", node)


def _forget_values(node: Node) -> None:
    """Free what a removed node holds, for the undo history keeps the node itself."""
    for root in node._plugs.values():
        for plug in root.walk():
            plug._state, plug._value = DIRTY, None
            node.graph._settings_readers.discard(plug)
    node.release()


def dissolve(node: Node) -> None:
    """For good. Cycles are broken, since Python's search for them takes no heed of how large arrays are."""
    node.release()
    plugs = list(node._plugs.values())
    for plug in plugs:
        plugs += plug._elements.values() if isinstance(plug._elements, dict) else plug.children
        plug._stored, plug._value, plug._elements, plug.parent = UNSET, None, None, None
        plug._source = plug._destinations = plug._driver = plug._driven = None
    node._exists, node._plugs, node._children = False, {}, {}


def declare(node: Node, attributes: dict[str, Attribute]) -> None:
    """Replace the table of a node's dynamic attributes."""
    node.graph._history.apply(_declare, node, node._dynamic, attributes)


def _declare(node: Node, attributes: dict[str, Attribute]) -> None:
    node._dynamic = attributes
    node.graph._changed("attributes", node)


def lock(node: Node, locks: tuple[bool, bool]) -> None:
    node.graph._history.apply(_lock, node, node._locks, locks)


def _lock(node: Node, locks: tuple[bool, bool]) -> None:
    node._locks = locks
    node.graph._changed("attributes", node)
