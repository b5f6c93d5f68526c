"""What the simulation nodes tell a nucleus about one instant, in the scene's units. It is immutable."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import attrs

from dgsim.geometry.mesh import Mesh
from dgsim.graph import Attribute, Context, Plug
from dgsim.solver.inputs import Pin

Values = Mapping[str, Any]  # by the attributes' long names


@attrs.frozen(eq=False, kw_only=True)
class BodyDescription:
    mesh: Mesh  # in world space
    values: Values
    is_cloth: bool = False
    fabric: Values | None = None
    pins: tuple[Pin, ...] = ()


def sent_to(output: Attribute, section: str, **options: Any) -> dict[str, Any]:
    """The options of a keyable attribute whose value goes into the description that `output` gives."""
    return {"affects": [output], "section": section, "keyable": True, **options}


def values_behind(output: Plug, context: Context) -> Values:
    """Every plain value that affects `output`, so that declaring an attribute is enough to send it."""
    inputs = output.node.schema.pulled[output.attribute]
    return MappingProxyType({part.name: context[part] for part in inputs if part.type != "generic"})
