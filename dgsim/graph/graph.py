"""A scene's nodes, time, settings, undo history and callbacks."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import attrs

from dgsim.base.errors import DgsimError, MissingNameError, suggestion, warn
from dgsim.graph import changes, wiring
from dgsim.graph.dag import DagNode
from dgsim.graph.evaluation import Evaluator, Scratch
from dgsim.graph.flow import push_dirty
from dgsim.graph.history import History
from dgsim.graph.meter import Meter
from dgsim.graph.names import Names
from dgsim.graph.node import Node, in_order
from dgsim.graph.numbers import Time, finite_number
from dgsim.graph.plug import Plug
from dgsim.graph.schema import node_type
from dgsim.graph.settings import Settings

EventKind = Literal[
    "dirty", "set", "connection", "flags", "node", "attributes", "time", "settings", "selection"
]


@attrs.frozen
class Event:
    """What changed. The first four kinds are about a plug, the next two about a node, the rest about none."""

    kind: EventKind
    subject: Plug | Node | None = None


@attrs.frozen
class Selected:
    """A node, or some of its vertices. Edges and faces also stand for their vertices."""

    node: Node
    vertices: tuple[int, ...] | None = None
    kind: str = "vtx"  # or "e" or "f"
    elements: tuple[int, ...] = ()  # the edges or the faces

    @classmethod
    def of(cls, node: Node, kind: str, indices: Iterable[int], vertices: Iterable[int]) -> Selected:
        return cls(node, tuple(vertices), kind, () if kind == "vtx" else tuple(indices))

    @property
    def indices(self) -> tuple[int, ...]:
        return self.elements or self.vertices or ()


class _Clock(Node):
    """Holds the scene's time in a plug, from which dirtiness spreads as from any other."""

    time = Time("time", 1.0)


class _Edit:
    """Not a generator, which costs as much as a small edit does."""

    __slots__ = ("_before", "_graph")

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def __enter__(self) -> None:
        graph = self._graph
        if graph._computing:
            raise DgsimError("A compute cannot edit the scene; return the value instead.")
        self._before = len(graph._history.open_changes), graph.time, len(graph._events)
        graph._edit_depth += 1

    def __exit__(self, failure: object, *_: object) -> None:
        graph = self._graph
        try:
            if failure:
                graph._roll_back(*self._before)
        finally:
            graph._edit_depth -= 1
            if not graph._edit_depth:
                graph._history.commit()
                graph._run_callbacks()


class Graph:
    """It is not safe to use one graph from several threads at once."""

    def __init__(self) -> None:
        self.meter = Meter()
        self._names = Names()
        self._roots: dict[Node, None] = {}
        self._ranks = itertools.count()
        self._history = History()
        self._forgotten_edit = object()
        self._revision = 0
        self._listed: tuple[int, list[Node]] = -1, []  # the nodes, and the revision that had them
        self._edit_depth = 0
        self._computing = 0
        self._settings = Settings()
        self._settings_readers: set[Plug] = set()
        self._selection: tuple[Selected, ...] = ()
        self._held: dict[Plug, Any] = {}
        self._callbacks: list[Callable[[Event], None]] = []
        self._events: dict[Event, None] = {}
        self._clock = _Clock(self)["time"]
        self._evaluator = Evaluator(self)

    @property
    def nodes(self) -> list[Node]:
        """Every node, each followed by those below it."""
        if self._listed[0] != self._revision:
            self._listed = self._revision, [node for root in in_order(self._roots) for node in root.walk()]
        return list(self._listed[1])

    def find(self, name: str) -> list[Node]:
        """The nodes that a name or a path matches."""
        return self._names.find(name)

    def node(self, name: str) -> Node:
        found = self._names.find(name)
        if not found:
            hint = suggestion(name, itertools.islice(self._names.all(), 2000)) or " ls lists the nodes."
            raise MissingNameError(f"No object matches the name '{name}'.{hint}")
        if len(found) > 1:
            paths = ", ".join(node.path for node in found[:4])
            raise MissingNameError(f"More than one object matches the name '{name}'; use a path: {paths}.")
        return found[0]

    def create(self, type_name: str, name: str | None = None, parent: Node | None = None) -> Node:
        kind = node_type(type_name)
        if kind.abstract:
            raise DgsimError(f"'{type_name}' is only a base of other node types; create one of those.")
        if kind.singleton and any(type(node) is kind for node in self._roots):
            raise DgsimError(f"A scene has one {type_name} node; use the one that it has.")
        node = kind(self)
        name = self.qualified(name or f"{kind.default_name or type_name}#")
        with self.edit():
            if isinstance(node, DagNode):
                node._move(name, parent)
            elif parent is None:
                changes.place(node, self._next_place(node, name, None))
            else:
                raise DgsimError(f"A {type_name} node has no place in the hierarchy; give it no parent.")
        return node

    def qualified(self, name: str) -> str:
        """A new name in the current namespace, unless it gives its own."""
        namespace = self._settings.namespace
        return f"{namespace}:{name}" if namespace and ":" not in name else name

    def _next_place(self, node: Node, name: str, parent: Node | None) -> changes.Place:
        return self._names.free_name(name, node, parent), parent, next(self._ranks)

    def delete(self, nodes: Iterable[Node]) -> None:
        """Remove nodes, all below them, and history that only they read. What they drove keeps its value."""
        with self.edit():
            doomed = self._with_dependents(nodes)
            plugs = [plug for node in doomed for plug in node.touched_plugs()]
            ends = [end for plug in plugs for end in plug._destinations or () if end.node not in doomed]
            wiring.unlink_keeping_values(ends)
            for plug in plugs:
                if plug.source:
                    changes.link(plug, None)
            for node in doomed:
                changes.place(node, None)

    def _with_dependents(self, nodes: Iterable[Node]) -> dict[Node, None]:
        doomed: dict[Node, None] = {}
        pending = list(nodes)
        for node in pending:
            node.check_alive()
            if node.singleton:
                raise DgsimError(f"{node} belongs to every scene and cannot be deleted; leave it out.")
        while pending:
            node = pending.pop()
            if node not in doomed:
                node.check_unlocked("be deleted")
                doomed[node] = None
                pending += node._children
                pending += [
                    source
                    for source in (plug.source.node for plug in node.incoming() if plug.source)
                    if source.is_history
                    and not source.locked
                    and all(end.node in doomed for _, end in source.outgoing())
                ]
        return doomed

    def close(self) -> None:
        """Free what the nodes hold. None of them can be used afterwards."""
        for node in (*self.nodes, self._clock.node):
            changes.dissolve(node)
        self._names, self._roots, self._listed, self._selection = Names(), {}, (-1, []), ()
        self._history, self._forgotten_edit = History(), object()
        self._evaluator, self.meter, self._held, self._settings_readers = Evaluator(self), Meter(), {}, set()

    def value(self, plug: Plug, time: float | None = None) -> Any:
        """A plug's value now, or in a scratch context at another time."""
        return (self._evaluator if time is None else self.at(time)).value(plug.single)

    def at(self, time: float, given: Mapping[Plug, Any] | None = None) -> Scratch:
        """A scratch context, whose `value(plug)` reads several plugs at one time and shares the work.

        `given` stands in for the values of plugs that change with time. Nothing that comes of it is left in
        the graph.
        """
        return Scratch(self, time, given)

    @property
    def time(self) -> float:
        """The current frame. Changing it computes nothing and is no undo step."""
        return self._clock.stored_value

    @time.setter
    def time(self, time: float) -> None:
        with self.edit():
            self._set_time(finite_number(time, "The time"))

    def _set_time(self, time: float) -> None:
        if time != self.time:
            self._clock._stored = time
            stale, self._held = [self._clock, *self._held], {}
            self._announce("time", None, stale)

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        with self.edit():
            if settings != self._settings:
                self._history.apply(Graph._set_settings, self, self._settings, settings)

    def _set_settings(self, settings: Settings) -> None:
        old, self._settings = self._settings, settings
        stale = [self._clock] if old.frame_rate != settings.frame_rate else []
        if stale or old.linear_unit != settings.linear_unit:
            stale += self._settings_readers
        self._changed("settings", None, stale)

    @property
    def selection(self) -> tuple[Selected, ...]:
        """Selecting can be undone, but changes no value and so leaves `revision` alone."""
        return tuple(item for item in self._selection if item.node.exists)

    @selection.setter
    def selection(self, items: Iterable[Selected]) -> None:
        with self.edit():
            if (selection := tuple(items)) != self._selection:
                self._history.apply(Graph._set_selection, self, self._selection, selection)

    def _set_selection(self, selection: tuple[Selected, ...]) -> None:
        self._selection = selection
        self._announce("selection", None)

    @property
    def revision(self) -> int:
        """A number that rises with every edit, undo and redo, and not with the time."""
        return self._revision

    def edit(self) -> contextlib.AbstractContextManager[None]:
        """Make the edits inside one undo step, or on an error none. Callbacks run once it has ended."""
        return _Edit(self)

    def _roll_back(self, kept: int, time: float, events: int) -> None:
        self._history.roll_back(kept)
        self._set_time(time)
        # Nothing has changed, but whoever caches values must still learn what is now dirty.
        self._events = {e: None for i, e in enumerate(self._events) if i < events or e.kind == "dirty"}

    def undo(self) -> bool:
        """Take back the last edit. Returns whether there was one."""
        return self._travel(self._history.undo)

    def redo(self) -> bool:
        return self._travel(self._history.redo)

    def _travel(self, step: Callable[[], bool]) -> bool:
        if self._edit_depth:
            raise DgsimError("Undo and redo cannot run inside an edit; end the edit first.")
        with self.edit():
            return step()

    @property
    def last_edit(self) -> object:
        """A token of the latest edit that stands, selections aside. Undoing back to it restores the token."""
        steps = reversed(self._history.done)
        edits = (step for step in steps if any(change[0] is not Graph._set_selection for change in step))
        return next(edits, self._forgotten_edit)

    def open_chunk(self) -> None:
        """Edits until the matching `close_chunk` become one undo step."""
        self._history.open_chunk()

    def close_chunk(self) -> None:
        self._history.close_chunk()

    def clear_history(self) -> None:
        self._forgotten_edit = self.last_edit
        self._history.chunks = [0] * len(self._history.chunks)
        self._history.done.clear()
        self._history.undone.clear()

    def subscribe(self, callback: Callable[[Event], None]) -> None:
        """Call `callback` after each edit, once for each thing that it changed or dirtied."""
        self._callbacks.append(callback)

    def unsubscribe(self, callback: Callable[[Event], None]) -> None:
        self._callbacks = [other for other in self._callbacks if other != callback]

    def _changed(
        self, kind: EventKind | None, subject: Plug | Node | None, stale: Iterable[Plug] = ()
    ) -> None:
        self._revision += 1
        self._announce(kind, subject, stale)

    def _announce(
        self, kind: EventKind | None, subject: Plug | Node | None, stale: Iterable[Plug] = ()
    ) -> None:
        dirtied = push_dirty(stale) if stale else ()
        if self._callbacks:
            if kind:
                self._events[Event(kind, subject)] = None
            self._events.update((Event("dirty", plug), None) for plug in dirtied if plug is not self._clock)

    def _run_callbacks(self) -> None:
        if not self._events:
            return
        events, self._events = self._events, {}
        for event in events:
            for callback in tuple(self._callbacks):
                try:
                    callback(event)
                except Exception as error:  # the edit stands, and the other callbacks must hear of it
                    warn(f"A callback failed on a '{event.kind}' event: {type(error).__name__}: {error}")
