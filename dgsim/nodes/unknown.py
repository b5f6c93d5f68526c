"""Stand-ins for nodes of a missing plug-in, or that only Maya has. They keep data and compute nothing."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from typing import Any

import attrs

from dgsim.base.errors import DgsimError
from dgsim.graph import Generic, Node, Plug, Shape, changes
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


class FromMaya(Kept):
    """A plug of a Maya scene that we lack. Any node may have some."""

    def checked(self, value: Any, place: object) -> Any:
        if isinstance(place, Plug):
            raise DgsimError(f"{place} is only kept from a Maya scene, and has no effect; leave it as it is.")
        return value


# A scene may hold a million, so the class has all that they share, and none goes through `__init__`.
for _field, _value in vars(FromMaya("kept")).items():
    setattr(FromMaya, _field, _value)


def _declared(name: str, plug_name: str, value: Any, is_hidden: bool) -> FromMaya:
    attribute = object.__new__(FromMaya)
    vars(attribute).update(name=name, short=name, plug_name=plug_name, default=value, hidden=is_hidden)
    return attribute


@functools.lru_cache(4096)
def _attribute_name(plug_name: str) -> str:
    if plug_name.isascii() and plug_name.isidentifier():
        return plug_name
    return re.sub(r"[^A-Za-z0-9_]+|^(?=\d|$)", "_", plug_name.removesuffix("]"))


def keep(node: Node, values: Mapping[str, Any]) -> dict[str, str]:
    """Add attributes for plugs of a Maya scene, all at once, and return the name that each plug gets."""
    table, own = dict(node._dynamic), node.schema.by_name
    names: dict[str, str] = {}
    is_hidden = not isinstance(node, StandIn)
    for plug_name, value in values.items():
        name = _attribute_name(plug_name)
        while name in table or name in own:
            name += f"_{len(names)}" if name.endswith("_") else "_"
        table[name] = _declared(name, plug_name, tuple(value) if type(value) is list else value, is_hidden)
        names[plug_name] = name
    with node.graph.edit():
        changes.declare(node, table)
    return names


def kept_value(node: Node, plug_name: str) -> Any:
    kept = (it for it in node.dynamic_attributes if isinstance(it, FromMaya) and it.plug_name == plug_name)
    return next((attribute.default for attribute in kept), None)


def missing_history(plug: Plug) -> str:
    """The node of Maya's that would make the mesh for this input, with its type; or nothing."""
    seen = set()
    while (source := plug.source) and source not in seen:
        seen.add(source)
        node = source.node
        if isinstance(source.attribute, FromMaya):
            if (path := kept_value(node, "fileName")) and getattr(node, "maya_type", "") == "reference":
                return f"the reference {path}"
            return f"{node}, a {getattr(node, 'maya_type', '') or node.type_name}"
        if isinstance(plug.attribute, Kept) or not (
            inputs := {"inMesh", "inputGeometry"} & node.schema.by_name.keys()
        ):
            break
        plug = node[min(inputs)]
    return ""


@attrs.frozen(eq=False)
class Original:
    """What a file says of a node beyond the attributes that its stand-in has."""

    type_name: str
    plugin: str
    values: dict[str, Any]
    keyable: dict[str, bool]


class StandIn(Node):
    original: Original | None = None
    maya_type: str = ""  # where it comes from a Maya scene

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
