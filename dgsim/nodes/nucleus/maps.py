"""Values that vary over a body: one declaration gives Maya's three attributes."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Attribute, Context, Enum, Float, FloatArray, Node

MAP_TYPES = ("None", "Per-vertex", "Texture")


@attrs.frozen(eq=False)
class VertexMap:
    values: np.ndarray  # [n] frozen
    replaces: bool = False  # the base value, instead of multiplying it


@attrs.frozen(eq=False)
class Maps:
    """Declares `<stem>Map`, `<stem>PerVertex` and `<stem>MapType` for the attribute `of`."""

    stem: str
    shorts: tuple[str, str, str]
    of: Attribute
    default: float = 1.0  # of `<stem>Map`

    def __set_name__(self, owner: type, _name: str) -> None:
        options: dict[str, Any] = {"affects": self.of.affects, "section": "Maps"}
        scaled, (texture, values, kind) = self.of.name, self.shorts
        for attribute in (
            Float(
                texture,
                self.default,
                name=f"{self.stem}Map",
                type="float",
                doc=f"A texture that scales {scaled}.",
                **options,
            ),
            FloatArray(
                values, name=f"{self.stem}PerVertex", doc=f"Scales {scaled} at each vertex.", **options
            ),
            Enum(
                kind,
                "Texture",
                name=f"{self.stem}MapType",
                labels=MAP_TYPES,
                doc=f"Which map scales {scaled}.",
                **options,
            ),
        ):
            setattr(owner, attribute.name, attribute)

    def read(self, node: Node, context: Context, mesh: Mesh) -> VertexMap | None:
        values = context[f"{self.stem}PerVertex"]
        if context[f"{self.stem}MapType"] != 1 or not len(values):
            return None
        if len(values) != len(mesh.points):
            raise DgsimError(
                f"{node}.{self.stem}PerVertex has {len(values)} values; give {len(mesh.points)}."
            )
        return VertexMap(values)


def read_maps(node: Node, context: Context, mesh: Mesh) -> dict[str, VertexMap]:
    """By their stems, the maps that are in use."""
    declared = [
        value for base in type(node).__mro__ for value in vars(base).values() if isinstance(value, Maps)
    ]
    return {maps.stem: found for maps in declared if (found := maps.read(node, context, mesh))}
