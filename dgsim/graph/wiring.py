"""The rules for making and breaking connections."""

from __future__ import annotations

import contextlib
from collections.abc import Collection
from typing import TYPE_CHECKING

from dgsim.base.errors import DgsimError, warn
from dgsim.graph import changes
from dgsim.graph.flow import beyond_cycles, find_path

if TYPE_CHECKING:
    from dgsim.graph.plug import Plug

_LONGEST_PATH_SHOWN = 16


def connect(source: Plug, destination: Plug, *, force: bool) -> None:
    _check_ends(source, destination)
    if destination.source is source:
        warn(f"{source} is already connected to {destination}.")
    else:
        _vacate(destination, force)
        link_acyclic(source, destination)


def connect_many(sources: list[Plug], destinations: list[Plug]) -> set[int]:
    """Force the connections between live plugs of one graph, with one search for cycles.

    Returns the places of those that were not made. They are refused, or lie on or beyond a cycle; `connect`
    tells which.
    """
    left, fitting = set(), set()
    for place, (source, destination) in enumerate(zip(sources, destinations, strict=True)):
        try:
            kinds = source.attribute, source.is_array, destination.attribute, destination.is_array
            if kinds not in fitting:
                _check_ends(source, destination)
                fitting.add(kinds)
            _vacate(destination, True)
        except DgsimError:
            left.add(place)
        else:
            changes.link(destination, source)
    if doubtful := beyond_cycles(destinations):
        beyond = {place for place, it in enumerate(destinations) if not doubtful.isdisjoint(it.walk())} - left
        for place in sorted(beyond):
            changes.link(destinations[place], None)
        left |= beyond
    return left


def _vacate(destination: Plug, force: bool) -> None:
    parts, around = destination.walk(), destination.parent
    for plug in parts:
        if plug._locked:
            plug.check_unlocked()
    while around:
        if around._locked:
            destination.check_unlocked()
        if source := around._source:
            raise DgsimError(f"{destination} is part of {around}, which {source} drives; disconnect that.")
        around = around.parent
    for plug in parts:
        if plug._source:
            if not force:
                raise DgsimError(f"{plug} is already connected to {plug.source}; use force to replace that.")
            changes.link(plug, None)


def _check_ends(source: Plug, destination: Plug) -> None:
    for plug in (source, destination):
        plug.check_alive()
        if not plug.attribute.connectable:
            raise DgsimError(f"{plug} is not connectable; set it instead.")
        if plug.is_array and not plug.attribute.per_instance:
            raise DgsimError(f"{plug} is an array; connect one element, as in {plug}[0].")
    if source.node.graph is not destination.node.graph:
        raise DgsimError(f"{source} and {destination} are in different scenes; connect plugs of one scene.")
    if not source.attribute.output:
        raise DgsimError(f"{source} is only an input; connect from an output.")
    if not destination.attribute.input:
        raise DgsimError(f"{destination} is only an output; connect to an input.")
    is_dormant = source.attribute.is_dormant or destination.attribute.is_dormant
    if not (is_dormant or destination.attribute.accepts(source.attribute)):
        raise DgsimError(
            f"{source} ({source.attribute.type}) cannot drive {destination} ({destination.attribute.type}): "
            "the types are incompatible; connect plugs of one kind."
        )


def link_acyclic(source: Plug, destination: Plug) -> None:
    """Link first and check after, since a compound's children may close a cycle only together."""
    changes.link(destination, source)
    for driver, leaf in changes.leaf_pairs(source, destination):
        if path := find_path(leaf, driver):
            cycle = [driver, *path]
            half = _LONGEST_PATH_SHOWN // 2
            if len(cycle) > _LONGEST_PATH_SHOWN:
                steps = [*cycle[:half], f"({len(cycle) - 2 * half} more)", *cycle[-half:]]
            else:
                steps = [*cycle]
            raise DgsimError(
                f"{destination} cannot depend on {source}, for that would make a cycle: "
                f"{' -> '.join(map(str, steps))}. Break one of those connections first."
            )


def disconnect(destination: Plug) -> None:
    destination.check_alive()
    if destination.source is None or not destination.attribute.connectable:
        raise DgsimError(f"{destination} has no incoming connection; give the destination of one.")
    for plug in destination.walk():
        plug.check_unlocked()
    unlink_keeping_values([destination])


def unlink_keeping_values(destinations: Collection[Plug]) -> None:
    kept = []
    for destination in destinations:
        if destination.source and not destination.source.node.leaves_values:
            continue
        for plug in destination.walk():
            if plug.attribute.storable and not plug.children:
                # A source that fails must still be possible to remove. The plug then has its older value.
                with contextlib.suppress(DgsimError):
                    kept.append((plug, plug.get()))
    for destination in destinations:
        changes.link(destination, None)
    for plug, value in kept:
        changes.store(plug, value)
