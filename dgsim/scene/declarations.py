"""Dynamic attributes as plain data, which is how `addAttr` and scene files describe them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs

from dgsim import graph
from dgsim.base.errors import DgsimError, FlagError, suggestion
from dgsim.graph import Attribute, Compound
from dgsim.nodes.mesh_data import MeshData

# By Maya's name for the type, but for the last two.
_KINDS: dict[str, type[Attribute]] = {
    **dict.fromkeys(["double", "float", "doubleLinear", "doubleAngle"], graph.Float),
    **dict.fromkeys(["long", "short", "byte"], graph.Int),
    **dict.fromkeys(["compound", "double2", "double3", "float2", "float3", "long2", "long3"], Compound),
    **dict.fromkeys(["matrix", "fltMatrix"], graph.Matrix),
    **dict.fromkeys(["doubleArray", "floatArray"], graph.FloatArray),
    "bool": graph.Bool,
    "enum": graph.Enum,
    "time": graph.Time,
    "message": graph.Message,
    "string": graph.String,
    "Int32Array": graph.IntArray,
    "vectorArray": graph.VectorArray,
    "mesh": MeshData,
    "generic": graph.Generic,
    "filePath": graph.FilePath,
}
_NOT_DESCRIBED = ("default", "children", "affected_by", "sampled", "affects", "applies_if")


def _fields(kind: type[Attribute]) -> list[str]:
    """A setter is code, which no file may hold."""
    return [field.name for field in attrs.fields(kind) if field.init and field.name != "setter"]


def enum_labels(text: str) -> dict[str, int]:
    """`"low:high=5:top"` numbers its labels 0, 5 and 6."""
    labels, number = {}, 0
    for item in filter(None, text.split(":")):
        label, _, given = item.partition("=")
        try:
            number = int(given) if given else number
        except ValueError:
            raise FlagError(f"addAttr: '{item}' is no enum label; write 'low:high=5'.") from None
        labels[label], number = number, number + 1
    return labels


def describe(attribute: Attribute) -> dict[str, Any]:
    """What `declare` needs to make the same attribute again."""
    kind = Compound if isinstance(attribute, Compound) else type(attribute)
    type_name = "filePath" if kind is graph.FilePath else attribute.type
    if _KINDS.get(type_name) is not kind:
        raise DgsimError(
            f"The added attribute {attribute.name} cannot be saved; declare its kind in a node type."
        )
    fields = {name: getattr(attribute, name) for name in _fields(kind) if name not in _NOT_DESCRIBED}
    if kind is Compound:
        fields["children"] = [describe(child) for child in attribute.children]
    elif kind is not MeshData:
        fields["default"] = attribute.default
    return fields | {"type": type_name}


def declare(description: Mapping[str, Any], owner: object) -> Attribute:
    """A new attribute from a "type" and the keywords of that kind of attribute."""
    fields = dict(description)
    type_name, place = fields["type"], f"{owner}.{fields['name']}"
    if type_name not in _KINDS:
        hint = suggestion(type_name, _KINDS) or f" Use one of {', '.join(_KINDS)}."
        raise DgsimError(f"{place}: there is no attribute type '{type_name}'.{hint}")
    kind = _KINDS[type_name]
    if unfit := [
        name for name in fields if name not in _fields(kind) or (name, kind) == ("default", Compound)
    ]:
        raise DgsimError(f"{place}: a {type_name} attribute has no {unfit[0]}; leave that out.")
    if kind is graph.Enum and not fields.get("labels"):
        raise DgsimError(f"{place}: an enum needs labels; give them as in enumName='low:high'.")
    if kind is Compound:
        fields["children"] = [declare(child, owner) for child in fields.get("children", ())]
    if kind is graph.FilePath:
        fields["type"] = ""
    return kind(**fields)
