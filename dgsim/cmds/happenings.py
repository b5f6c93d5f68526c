"""Commands that read events, and make a node wait for them."""

from __future__ import annotations

import math
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_body, find_geometry, find_node, shapes_of
from dgsim.graph import Node
from dgsim.nodes.nucleus import Nucleus
from dgsim.nodes.nucleus.events import Event
from dgsim.nodes.nucleus.simulation import steps_between
from dgsim.solver.events import EVENT_KINDS


@command(edits=False, k="kind", st="start", et="end")
def events(
    body: Any = None, kind: str | None = None, start: float | None = None, end: float | None = None
) -> list[Event]:
    """The contacts, tears and breaks from the nucleus's start up to now, or from frame `start` to `end`.

    Each has a `frame`, a `kind`, `bodies`, `places` and, for a contact, `speeds`. Contacts are reported only
    for bodies whose contactEvents is on. A nucleus stands for all its bodies, and no body for all nuclei.
    """
    if kind is not None:
        _check_kind("events", kind)
    if start is not None and end is not None and end < start:
        raise FlagError(f"events: 'end' is {end:g}, before 'start', which is {start:g}; swap them.")
    nuclei, chosen = _asked(body)
    if kind == "contact" and chosen and not (chosen["contactEvents"].get() or chosen["contactEvents"].source):
        raise DgsimError(f"events: {chosen}.contactEvents is off, so it reports no contact; turn that on.")
    found: list[Event] = []
    for nucleus in nuclei:
        origin = nucleus["startFrame"].get()
        first = math.ceil(steps_between(origin, origin if start is None else start))
        last = math.floor(steps_between(origin, scene().time if end is None else end))
        for step in range(max(first, 1), last + 1):
            found += nucleus["events"].get(origin + step)
    wanted = (own for own in found if kind in (None, own.kind) and (not chosen or str(chosen) in own.bodies))
    return sorted(wanted, key=lambda own: own.frame)


@command(k="kind", b="body")
def trigger(source: Any, kind: str | None = None, body: Any = None) -> None:
    """Make an emitter release a burst wherever `body`, or any body, has a "contact", "tear" or "break".

    For contacts it turns on the body's contactEvents. With no kind, the emitter waits for nothing again.
    """
    named = find_node(source)
    node = next((own for own in (named, *shapes_of(named)) if "triggerEvent" in own), None)
    if node is None:
        raise DgsimError(f"trigger: {named} ({named.type_name}) releases nothing; give an emitter.")
    if kind is not None or body is not None:
        _check_kind("trigger", kind)
    node["triggerEvent"] = kind or "none"
    if node["triggerBody"].source:
        node["triggerBody"].disconnect()
    if body is not None:
        watched = _reporter(body)
        watched["outEvents"].connect(node["triggerBody"])
        if kind == "contact" and not watched["contactEvents"].source:
            watched["contactEvents"] = True


def _reporter(name: Any) -> Node:
    """A body, or a particle system."""
    shape = find_geometry(name).input_shape
    return shape if "outEvents" in shape else find_body(name)


def _check_kind(command_name: str, kind: str | None) -> None:
    if kind not in EVENT_KINDS:
        raise FlagError(f"{command_name}: 'kind' cannot be {kind!r}; give one of {', '.join(EVENT_KINDS)}.")


def _asked(name: Any) -> tuple[list[Node], Node | None]:
    """The nuclei, and the body if one is named."""
    if name is None:
        return [node for node in scene().nodes if isinstance(node, Nucleus)], None
    if isinstance(node := find_node(name), Nucleus):
        return [node], None
    body = _reporter(node)
    return [plug.node for plug in body["currentState"].destinations if isinstance(plug.node, Nucleus)], body
