"""The nodes that a page edits: reading their plugs as one, and editing them together."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import attrs
import numpy as np

from dgsim.graph import DagNode, Node, Plug
from dgsim.nodes.anim_curve import driving_curve
from dgsim_ui.attributes.wording import Naming
from dgsim_ui.session import Session

Status = Literal["", "keyed", "keyed now", "connected", "locked"]


@attrs.frozen
class Shown:
    """All that a control shows of its plug."""

    value: Any = None  # the first node's; None while there is none to show
    status: Status = ""
    is_editable: bool = False
    is_mixed: bool = False  # the nodes differ
    is_pending: bool = False
    error: str = ""


@attrs.define
class Subject:
    """Rows know their plugs only by name, so that a page serves one node after another."""

    session: Session
    go_to: Callable[[Node], None]
    nodes: list[Node] = attrs.Factory(list)  # of one type; the first is the one on show
    naming: Naming = "nice"

    @property
    def node(self) -> Node:
        return self.nodes[0]

    def plug(self, name: str) -> Plug:
        return self.node[name]

    def plugs(self, name: str) -> list[Plug]:
        """On each node that has it: an added attribute may be missing, or of another kind."""
        first = self.plug(name)
        root = first.attribute.root
        kind = [(part.name, part.type, part.array) for part in root.walk()]
        return [first] + [
            node[name]
            for node in self.nodes[1:]
            if root.name in node
            and [(part.name, part.type, part.array) for part in node.attribute(root.name).walk()] == kind
        ]

    def shown(self, name: str) -> Shown:
        first, *others = self.plugs(name)
        reading = self.session.read(first)
        is_mixed = reading.has_value and any(
            not np.array_equal(self.session.read(other).value, reading.value) for other in others
        )
        value = reading.value if reading.has_value else None
        return Shown(value, self.status(first), first.settable, is_mixed, reading.is_pending, reading.error)

    def status(self, plug: Plug) -> Status:
        if plug.locked:
            return "locked"
        if curve := driving_curve(plug):
            keys = getattr(self.session.read(curve["curve"]).value, "keys", ())
            return "keyed now" if any(key.time == self.session.graph.time for key in keys) else "keyed"
        return "connected" if source_of(plug) or plug.attribute in plug.node.schema.time_followers else ""

    def failure(self) -> str:
        """Why one of the node's own outputs cannot be computed, if one cannot."""
        node = self.node
        outputs = (it for it in node.schema.roots if it.computed and it not in DagNode.schema.roots)
        plugs = (node[it.name].single for it in outputs if not it.hidden)
        parts = (part for plug in plugs for part in (plug if plug.is_array else [plug]))
        return next(filter(None, (self.session.read(part).error for part in parts)), "")

    def set(self, name: str, value: Any) -> None:
        """On all the nodes or on none. A function is given each one's present value."""
        with self.session.step():
            for plug in self.plugs(name):
                if not callable(value):
                    self.session.run("setAttr", plug, value)
                elif (reading := self.session.read(plug)).has_value:
                    self.session.run("setAttr", plug, value(reading.value))

    def run_on(self, plugs: list[Plug], command: str, **flags: Any) -> None:
        with self.session.step():
            for plug in plugs:
                self.session.run(command, plug, **flags)

    def reset(self, plugs: list[Plug]) -> None:
        with self.session.step():
            for plug in plugs:
                self._reset(plug)

    def _reset(self, plug: Plug) -> None:
        if plug.is_array:
            self.run_on([element for element in plug if is_changed(element)], "removeMultiInstance")
        elif plug.children:
            self.reset(list(plug.children))
        elif is_changed(plug):
            self.session.run("setAttr", plug, plug.attribute.default)

    def disconnect(self, plugs: list[Plug]) -> None:
        with self.session.step():
            for end in dict.fromkeys(end for plug in plugs for end in connected_ends(plug)):
                curve = driving_curve(end)
                self.session.run("disconnectAttr", end.source, end)
                if curve and not curve.outgoing():
                    self.session.run("delete", curve)


def source_of(plug: Plug) -> Plug | None:
    """What drives it, or the compound around it."""
    return next((part.source for part in plug.lineage() if part.source), None)


def connected_ends(plug: Plug) -> list[Plug]:
    """The plugs in it and around it that have a source."""
    return [part for part in (*plug.lineage()[1:], *plug.walk()) if part.source]


def follows_time(plug: Plug) -> bool:
    """Whether its value may differ from one frame to the next."""
    attribute = plug.attribute
    return attribute.computed or bool(connected_ends(plug)) or attribute in plug.node.schema.time_followers


def is_changed(plug: Plug) -> bool:
    """Whether it holds a value of its own that is not the default. A mesh has no default to go back to."""
    return any(
        part.is_set
        and part.attribute.family not in ("mesh", "generic", "pointFrames")
        and (part.attribute.root.array or not np.array_equal(part.stored_value, part.attribute.default))
        for part in plug.walk()
    )
