"""Walks along the dependencies between plugs. None of them recurses.

Plugs are made on first use. One that was never made has its default, no connection and no cached value,
so no walk needs to visit it.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dgsim.graph.plug import Plug


class State(enum.Enum):
    CLEAN = enum.auto()
    # Out of date, and so is everything downstream: a push may stop here.
    DIRTY = enum.auto()
    # Out of date, but something downstream may be clean, having sampled it: a push must go on.
    WATCHED = enum.auto()


CLEAN, DIRTY, WATCHED = State


def upstream(plug: Plug, *, with_sampled: bool = True) -> list[Plug]:
    """The plugs from which this one's value is directly made."""
    if plug._driver:
        return [plug._driver]
    if not plug.attribute.computed or plug.is_array:
        return plug._parts()
    if plug.attribute.parent and plug.parent:
        return [plug.parent]
    schema, plugs = plug.node.schema, plug.node._plugs
    inputs = (schema.inputs if with_sampled else schema.pulled)[plug.attribute]
    return [plugs[attribute] for attribute in inputs if attribute in plugs]


def downstream(plug: Plug) -> list[Plug]:
    """The plugs whose values are directly made from this one."""
    found = list(plug._driven) if plug._driven else []
    computed = plug.attribute.computed
    if computed:
        found += plug.children
    if plug.parent is None:
        plugs = plug.node._plugs
        for attribute in plug.node.schema.outputs.get(plug.attribute, ()):
            if output := plugs.get(attribute):
                found += output._parts() if output.is_array else (output,)
    elif not computed or plug.parent.is_array:
        found.append(plug.parent)
    return found


def push_dirty(starts: Iterable[Plug]) -> list[Plug]:
    """Dirty these plugs and all that depend on them. Returns those that this changed."""
    dirtied, pending = [], list(starts)
    while pending:
        plug = pending.pop()
        if plug._state is not DIRTY:
            plug._state, plug._value = DIRTY, None
            dirtied.append(plug)
            pending += downstream(plug)
    return dirtied


def watch(starts: Iterable[Plug]) -> None:
    """Make sure that the next edit at or above these plugs is pushed through them."""
    pending = list(starts)
    while pending:
        plug = pending.pop()
        if plug._state is DIRTY:
            plug._state = WATCHED
            pending += upstream(plug)


def dependents(starts: Iterable[Plug]) -> set[Plug]:
    """These plugs and all that depend on them."""
    return set(_search(dict.fromkeys(starts), downstream))


def beyond_cycles(starts: list[Plug]) -> set[Plug]:
    """Of these plugs, their parts and their dependents, those that are on a cycle or depend on one."""
    # Whole attributes are far fewer than their parts, and parts make a cycle only where the wholes do.
    wholes = _unsorted(map(_outermost, starts), _downstream_wholes)
    doubtful = (plug for plug in starts if _outermost(plug) in wholes) if wholes else ()
    return _unsorted((part for plug in doubtful for part in plug.walk()), downstream)


def _outermost(plug: Plug) -> Plug:
    while plug.parent:
        plug = plug.parent
    return plug


def _downstream_wholes(whole: Plug) -> list[Plug]:
    """As `downstream`, between outermost plugs."""
    found: list[Plug] = []
    parts = [whole]
    for part in parts:
        parts += part._elements.values() if isinstance(part._elements, dict) else part.children
        if part._destinations:
            found += map(_outermost, part._destinations)
    plugs = whole.node._plugs
    for attribute in whole.node.schema.outputs.get(whole.attribute, ()):
        if attribute in plugs:
            found.append(plugs[attribute])
    return found


def _unsorted(starts: Iterable[Plug], neighbours: Callable[[Plug], list[Plug]]) -> set[Plug]:
    """What a topological sort leaves over."""
    feeds = dict.fromkeys(starts, 0)  # how many plugs each still waits for
    found, below = list(feeds), {}
    for plug in found:
        below[plug] = ends = neighbours(plug)
        for dependent in ends:
            if (count := feeds.get(dependent)) is None:
                found.append(dependent)
            feeds[dependent] = (count or 0) + 1
    free = [plug for plug, count in feeds.items() if not count]
    for plug in free:
        for dependent in below[plug]:
            feeds[dependent] = count = feeds[dependent] - 1
            if not count:
                free.append(dependent)
    return {plug for plug, count in feeds.items() if count} if len(free) < len(feeds) else set()


def find_path(start: Plug, end: Plug) -> list[Plug] | None:
    """The plugs along which `start` reaches `end`, if it does.

    Both ends are searched in turn until one runs out, so joining two chains costs only the shorter.
    """
    reached_from: dict[Plug, Plug | None] = {start: None}
    leads_to: dict[Plug, Plug | None] = {end: None}
    searches = zip(_search(reached_from, downstream), _search(leads_to, _wired_upstream), strict=False)
    for below, above in searches:
        for meeting in (below, above):
            if meeting in reached_from and meeting in leads_to:
                return _trail(reached_from, meeting)[::-1] + _trail(leads_to, meeting)[1:]
    return None


def _wired_upstream(plug: Plug) -> list[Plug]:
    """Elements that have no plugs yet have no connections either."""
    return [] if isinstance(plug._elements, list) else upstream(plug)


def _search(seen: dict[Plug, Plug | None], neighbours: Callable[[Plug], list[Plug]]) -> Iterator[Plug]:
    pending = list(seen)
    while pending:
        plug = pending.pop()
        yield plug
        for neighbour in neighbours(plug):
            if neighbour not in seen:
                seen[neighbour] = plug
                pending.append(neighbour)


def _trail(links: dict[Plug, Plug | None], start: Plug) -> list[Plug]:
    trail = [start]
    while following := links[trail[-1]]:
        trail.append(following)
    return trail
