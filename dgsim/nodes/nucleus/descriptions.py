"""What the simulation nodes tell a nucleus about one instant, in the scene's units. It is immutable."""

from __future__ import annotations

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import attrs

from dgsim.geometry.mesh import Mesh
from dgsim.graph import Attribute, Context, Plug
from dgsim.nodes.nucleus.maps import VertexMap
from dgsim.solver.inputs import Pin, Varying

if TYPE_CHECKING:
    from dgsim.geometry.proxy import Proxy
    from dgsim.geometry.reduce import Reduction
    from dgsim.nodes.nucleus.deformable import Deformable

Values = Mapping[str, Any]  # by the attributes' long names
_LARGEST = 1e15  # its square fits in 32 bits


@attrs.frozen
class Surroundings:
    """What a body's reduced mesh must respect, besides the body."""

    obstacles: tuple[Mesh, ...] = ()  # the other bodies at the start
    apart: tuple[int, ...] = ()  # vertices that a seam may part from others in the same place


@attrs.frozen(eq=False, kw_only=True)
class BodyDescription:
    mesh: Mesh  # in world space
    values: Values
    kind: type[Deformable] | None = None  # None for a collider
    fabric: Values | None = None
    pins: tuple[Pin, ...] = ()
    maps: Mapping[str, VertexMap] = attrs.Factory(dict)  # by their stems
    links: Values = attrs.Factory(dict)  # what arrives at the other generic inputs, such as restShapeMesh
    surroundings: Surroundings = Surroundings()  # given only for making a proxy

    @property
    def is_deformable(self) -> bool:
        return self.kind is not None

    def mapped(self, stem: str, base: float) -> Varying:
        """`base` with a map's effect on it."""
        found = self.maps.get(stem)
        return base if found is None else found.applied_to(base)


@attrs.frozen(eq=False, kw_only=True)
class Units:
    """What holds for a whole run of a nucleus."""

    space_scale: float
    frame_rate: float
    run_seed: int = 1


@attrs.frozen(eq=False, kw_only=True)
class Setting(Units):
    """What a body's conversion needs, besides its description now."""

    name: str
    start: BodyDescription  # at the body's own start
    reduction: Reduction | None = None  # of a collider
    proxy: Proxy | None = None  # of a body that is solved
    visible: Mesh | None = None  # at the start, where `start` is the proxy's


def sent_to(output: Attribute, section: str, **options: Any) -> dict[str, Any]:
    """The options of a keyable attribute whose value goes into the description that `output` gives."""
    return {"affects": [output], "section": section, "keyable": True, **options}


def values_behind(output: Plug, context: Context) -> Values:
    """Every plain value that affects `output`, so that declaring an attribute is enough to send it."""
    inputs = output.node.schema.pulled[output.attribute]
    return MappingProxyType({part.name: _capped(context[part]) for part in inputs if part.type != "generic"})


def _capped(value: Any) -> Any:
    """A larger number says no more, as a limit or as a force, and would overflow in the solver."""
    if type(value) is float:
        return value if -_LARGEST <= value <= _LARGEST else math.copysign(_LARGEST, value)
    return tuple(map(_capped, value)) if type(value) is tuple and len(value) == 3 else value


def links_behind(output: Plug, context: Context) -> Values:
    """The same for generic values."""
    inputs = output.node.schema.pulled[output.attribute]
    links = (part for part in inputs if part.type == "generic" and part.name != "mapSources")
    return MappingProxyType({part.name: context[part] for part in links})
