"""When an attribute applies, for its `applies_if`. Editors grey it out otherwise; no compute reads this."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import attrs

from dgsim.base.errors import DgsimError, suggestion

if TYPE_CHECKING:
    from dgsim.graph.attribute import Attribute
    from dgsim.graph.node import Node


@attrs.frozen
class Condition:
    """A test of another attribute of the same node."""

    switch: str  # that attribute's name
    test: Literal["on", "off", "among", "connected", "unconnected"]
    labels: tuple[str, ...] = ()

    def holds(self, node: Node) -> bool:
        """It computes nothing: a keyed or driven switch passes, since it may do so at some time."""
        plug = node[self.switch]
        is_connected = any(part.source for part in (*plug.lineage(), *plug.walk()))
        if self.test in ("connected", "unconnected"):
            return is_connected == (self.test == "connected")
        if is_connected:
            return True
        if self.test == "among":
            return plug.stored_value in [plug.attribute.checked(label, plug) for label in self.labels]
        return bool(plug.stored_value) == (self.test == "on")

    def text(self, known: Mapping[str, Attribute]) -> str:
        """Such as "usePlane is on". `known` holds the node type's attributes by name."""
        switch = known[self.switch]
        state: str = " or ".join(self.labels) or self.test
        if self.test in ("on", "off") and switch.type not in ("bool", "enum"):
            state = "not 0" if self.test == "on" else "0"
        return f"{switch.name} is {state}"

    def check(self, known: Mapping[str, Attribute], place: str) -> None:
        if self.switch not in known:
            hint = suggestion(self.switch, known) or " Declare it."
            raise DgsimError(f"{place} applies by '{self.switch}', which is no attribute.{hint}")
        switch = known[self.switch]
        if self.test in ("on", "off", "among") and (switch.family != "number" or switch.root.array):
            raise DgsimError(f"{place} applies by the value of {switch.name}; name a single number.")
        for label in self.labels:
            switch.checked(label, f"{switch.name}, by which {place} applies,")


def is_on(switch: str) -> Condition:
    """A switch is on, or a number or an enum is not 0."""
    return Condition(switch, "on")


def is_off(switch: str) -> Condition:
    return Condition(switch, "off")


def is_among(enum: str, *labels: str) -> Condition:
    return Condition(enum, "among", labels)


def is_connected(name: str) -> Condition:
    return Condition(name, "connected")


def is_unconnected(name: str) -> Condition:
    return Condition(name, "unconnected")


def as_conditions(given: Condition | Iterable[Condition]) -> tuple[Condition, ...]:
    found: tuple[Any, ...] = tuple(given) if isinstance(given, Iterable) else (given,)
    if not all(isinstance(condition, Condition) for condition in found):
        raise DgsimError(f"applies_if cannot be {given!r}; give a condition such as is_on('usePlane').")
    return found
