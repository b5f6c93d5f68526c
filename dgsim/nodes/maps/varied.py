"""Numbers that vary over a surface, and the attributes that hand them on.

A texture's output is a `Textured`: an ordinary number to any ordinary plug, which also carries the whole
pattern to the plugs that can use it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.uv_samples import missing_uvs, uv_samples
from dgsim.graph import Attribute, Compound, Context, Float, Plug

_DIGITS = 12  # beyond these is only the arithmetic's noise, which would turn a hard pin of 1 into a soft one


class Spots:
    """Places at which to read a texture. Each may know the middles of the faces around it."""

    def __init__(
        self, uvs: np.ndarray, owners: np.ndarray | None = None, middles: np.ndarray | None = None
    ) -> None:
        self.uvs = uvs  # [m, 2]
        self.owners = np.empty(0, np.intp) if owners is None else owners  # [k] the spot beside each middle
        self.middles = np.empty((0, 2)) if middles is None else middles  # [k, 2]

    def read(self, number: float) -> np.ndarray:
        """[m] an input's value at each spot."""
        if isinstance(number, Textured):
            return number.pattern(self)
        return np.full(len(self.uvs), number)

    def read_color(self, color: Sequence[float]) -> np.ndarray:
        """[m, 3]."""
        return np.stack([self.read(part) for part in color], 1)


class Varied(float):
    """A number that a map input reads at each vertex."""

    replaces = False  # the base value, instead of multiplying it

    def at_vertices(self, mesh: Mesh) -> np.ndarray:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)


class Textured(Varied):
    """Varies with the UVs."""

    pattern: Callable[[Spots], np.ndarray]

    def __new__(cls, number: float, pattern: Callable[[Spots], np.ndarray]) -> Self:
        textured = super().__new__(cls, number)
        textured.pattern = pattern
        return textured

    def at_vertices(self, mesh: Mesh) -> np.ndarray:
        if fault := missing_uvs(mesh.topology):
            raise DgsimError(f"{fault}; give every face UVs, or use a per-vertex map or a vertex group.")
        samples = uv_samples(mesh.topology)
        with np.errstate(all="ignore"):  # whoever takes the values checks that they are finite
            values = self.pattern(Spots(samples.uvs, samples.of_corner, samples.face_middles))
            return samples.at_vertices(values, len(mesh.points)).round(_DIGITS)


class Texturable(Float):
    """A float that keeps a texture's pattern."""

    usual_type = "float"

    def checked(self, value: Any, place: object) -> Any:
        number = super().checked(value, place)
        return value if isinstance(value, Varied) else number

    def received(self, value: Any, place: object) -> Any:
        number = super().received(value, place)
        return value if isinstance(value, Varied) else number


class MapOutput(Texturable):
    """Connects only to a `MapInput`, since anywhere else it would silently be one number."""

    usual_type = family = "vertexMap"


class MapInput(Texturable):
    def accepts(self, source: Attribute) -> bool:
        return isinstance(source, MapOutput) or super().accepts(source)


def color(
    name: str, short: str, default: Sequence[float] = (0, 0, 0), *, doc: str, **options: Any
) -> Compound:
    """Three texturable numbers, named by adding R, G and B."""
    children = [
        Texturable(short + part.lower(), value, name=name + part, doc=f"The {part} part of {name}.")
        for part, value in zip("RGB", default, strict=True)
    ]
    for child in children:
        child.section = options.get("section", "")
    return Compound(short, name=name, type="float3", children=children, doc=doc, **options)


def pair(
    name: str, short: str, parts: dict[str, str], default: float = 0.0, *, doc: str, **options: Any
) -> Compound:
    """Two texturable numbers, along u and v. `parts` gives the short name of each long one."""
    section = options.get("section", "")
    children = [
        Texturable(own_short, default, name=own, section=section, doc=f"The part of {name} along {axis}.")
        for axis, (own, own_short) in zip("uv", parts.items(), strict=True)
    ]
    return Compound(short, name=name, type="float2", children=children, doc=doc, **options)


def inputs_of(plug: Plug, context: Context) -> dict[str, Any]:
    """By name, all that an output is computed from. An array is a list."""
    node = plug.node
    return {
        attribute.name: _live(node[attribute.name], context[attribute])
        for attribute in node.schema.pulled[plug.attribute]
    }


def _live(plug: Plug, value: Any) -> Any:
    """A plug keeps its last value when it is disconnected, but must not keep the pattern."""
    if plug.is_array:
        return [_live(plug[index], part) for index, part in value.items()]
    if plug.children:
        return tuple(map(_live, plug.children, value))
    return float(value) if isinstance(value, Varied) and plug.is_set else value
