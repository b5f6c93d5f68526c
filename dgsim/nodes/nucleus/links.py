"""Attributes that carry one simulation node's output to another, and connect only to their own kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dgsim.base.errors import DgsimError
from dgsim.graph import Attribute, Generic

# The base of a section that computes. Its node's other members are then known to the type checker.
if TYPE_CHECKING:
    from dgsim.graph import Node as Section
else:
    Section = object


class Link(Generic):
    """Holds None while nothing is connected."""

    def checked(self, value: Any, place: object) -> None:
        if value is not None:
            raise DgsimError(f"{place} takes its value from another node; connect it instead.")

    def received(self, value: Any, place: object) -> Any:
        return value

    def accepts(self, source: Attribute) -> bool:
        return type(source) is type(self)


class BodyLink(Link):
    """A `BodyDescription`, or None for a body that has no mesh."""


class ResultLink(Link):
    """A `Mesh` in world space, or None for a body that is not being simulated."""


class FabricLink(Link):
    """A fabric's values."""


class PinLink(Link):
    """A `PinChoice`."""


class ConstraintLink(Link):
    """A `ConstraintDescription`."""


# A section of attributes is a plain class that its node inherits. It names the node's output by one of these.
BODY_STATE = Generic("cust", name="currentState")
ENVIRONMENT = Generic("env", name="environment")


def own(name: str) -> Attribute:
    """Stands for any other attribute of a section's node, in `affected_by` and `sampled`."""
    return Generic(name, name=name)


def overridable(output: Attribute) -> Any:
    """An output that Maya lets a connection replace. Declare it with its `name`."""
    output.input = True
    return output
