"""A body's events, and the attributes by which another node waits for them. docs/events.md explains them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.graph import Attribute, Bool, Context, Enum, Float, Node, Plug, is_on
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE, Link, Section
from dgsim.nodes.nucleus.places import ACTIVE, PASSIVE, Slot
from dgsim.solver.events import EVENT_KINDS, EventKind, Events, ReportsContact, Trigger
from dgsim.solver.inputs import Identity

_SECTION = "Events"


class EventLink(Link):
    """An `EventSource`."""


@attrs.frozen
class EventSource:
    body: Node  # for its name and its place on a nucleus; its plugs are not to be read
    reports_contact: bool


class BodyEvents(Section):
    contact_events = Bool(
        "cnev",
        doc="Reports the body's impacts on other bodies and the ground as events. It does not change the "
        "motion. Tears and breaks are always reported.",
        **sent_to(BODY_STATE, _SECTION),
    )
    contact_event_speed = Float(
        "cnes",
        0.2,
        min=0,
        soft_max=5,
        unit="m/s",
        applies_if=is_on("contactEvents"),
        doc="A contact is an event only if its two sides close faster than this, so resting and sliding are "
        "none.",
        **sent_to(BODY_STATE, _SECTION),
    )
    out_events = EventLink(
        "oevt", affected_by=[contact_events], doc="For the triggerBody of a node that waits for its events."
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute.name == "outEvents":
            return EventSource(self, context["contactEvents"])
        return super().compute(plug, context)


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    if body.values["contactEvents"]:
        yield ReportsContact(body.values["contactEventSpeed"])


def trigger_attributes(output: Attribute) -> tuple[Enum, EventLink]:
    """`triggerEvent` and `triggerBody`, for a node whose `output` describes it to a nucleus."""
    event = Enum(
        "trev",
        labels=("none", *EVENT_KINDS),
        doc="The kind of event that releases a burst where it happened, in the frame after it.",
        **sent_to(output, "Trigger"),
    )
    body = EventLink(
        "trbo",
        affects=[output],
        section="Trigger",
        doc="From the outEvents of the body whose events count. With no connection, any body's do.",
    )
    return event, body


def trigger_of(values: Mapping[str, Any], links: Mapping[str, Any], name: object) -> Trigger | None:
    """From the `values_behind` and the `links_behind` of that output, on the node with this name.

    Call it while converting for the solver, since it looks up where the body is connected.
    """
    if not values["triggerEvent"]:
        return None
    kind, source = EVENT_KINDS[values["triggerEvent"] - 1], links["triggerBody"]
    if source is None:
        return Trigger(kind)
    if kind == "contact" and not source.reports_contact:
        raise DgsimError(
            f"{name}.triggerEvent is contact, but {source.body}.contactEvents is off; turn that on."
        )
    for plug in source.body["currentState"].destinations:
        if plug.attribute.name in (ACTIVE, PASSIVE) and plug.index is not None:
            return Trigger(kind, Slot(plug.attribute.name, plug.index))
    raise DgsimError(f"{name}.triggerBody is {source.body}, which is on no nucleus; give one that is.")


@attrs.frozen(eq=False)
class Event:
    """All that happened of one kind to the same bodies, on the way to one frame."""

    frame: float
    kind: EventKind
    bodies: tuple[str, ...]  # a contact with only one is with the ground
    places: np.ndarray  # float32 [n, 3], in world space and scene units
    speeds: np.ndarray | None  # float32 [n] in m/s, at which a contact's two sides closed


def in_scene(found: Iterable[Events], nucleus: Node, frame: float, space_scale: float) -> tuple[Event, ...]:
    groups: dict[tuple[EventKind, tuple[Identity, ...]], list[Events]] = {}
    for events in found:
        groups.setdefault((events.kind, events.bodies), []).append(events)
    shown = []
    for (kind, bodies), group in groups.items():
        places = np.concatenate([own.places for own in group]) / space_scale
        speeds = [own.speeds for own in group if own.speeds is not None]
        names = tuple(Slot(*body).body_name(nucleus) for body in bodies)
        joined = np.concatenate(speeds, dtype=np.float32) if speeds else None
        shown.append(Event(frame, kind, names, places.astype(np.float32), joined))
    return tuple(shown)
