"""Stand-ins for the nodes of a scene whose plug-in is not loaded. They keep data and compute nothing."""

from __future__ import annotations

import re
from typing import Any

import attrs

from dgsim.base.errors import DgsimError
from dgsim.graph import Generic, Node, Plug, Shape
from dgsim.nodes.transform import Transform


@attrs.define(eq=False, repr=False, slots=False)
class Kept(Generic):
    """A plug of the missing type, which holds its connections and shows its value as the file has it."""

    is_dormant = True

    plug_name: str = attrs.field(default="", kw_only=True)  # such as `inputs[2].weight`

    def checked(self, value: Any, place: object) -> Any:
        if isinstance(place, Plug):
            raise DgsimError(f"{place} belongs to a missing plug-in; load that and open the scene again.")
        return value


@attrs.frozen(eq=False)
class Original:
    """What a file says of a node beyond the attributes that its stand-in has."""

    type_name: str
    plugin: str
    values: dict[str, Any]
    keyable: dict[str, bool]


class StandIn(Node):
    original: Original | None = None

    def has_own(self, plug_name: str) -> bool:
        """Whether this is a plug that the stand-in's type declares, or that a user added."""
        root = re.split(r"[.\[]", plug_name)[0]
        return root in self and not isinstance(self.attribute(root), Kept)

    def saved_plug(self, plug_name: str) -> Plug:
        """The plug for a name in the file, which is added on first use."""
        if self.original is None or self.has_own(plug_name):
            return self[plug_name]
        name = re.sub(r"\W+", "_", plug_name.removesuffix("]"))
        while name in self and getattr(self.attribute(name), "plug_name", None) != plug_name:
            name += "_"
        if name not in self:
            self.add_attribute(
                Kept(name, self.original.values.get(plug_name), name=name, plug_name=plug_name)
            )
        return self[name]


class Unknown(StandIn, type_name="unknown"):
    """Keeps the values and connections of a node whose plug-in is missing, so that saving loses nothing."""


class UnknownDag(StandIn, Shape, type_name="unknownDag"):
    """Keeps the values and connections of a shape whose plug-in is missing."""


class UnknownTransform(StandIn, Transform, type_name="unknownTransform"):
    """Keeps the values, connections and children of a transform whose plug-in is missing."""
