"""A map from values that are painted on the mesh itself."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.painted import CHANNELS, attribute_channel, color_channel, find_group
from dgsim.graph import Context, Enum, Float, Node, Plug
from dgsim.nodes.maps.painted_name import PaintedName
from dgsim.nodes.maps.varied import MapOutput, Varied

SOURCES = ("vertexGroup", "pointAttribute", "colorSet")


class Remapped(Varied):
    """As a plain number, it is the white value."""

    replaces = True
    black: float
    weights: Callable[[Mesh], np.ndarray]
    group: str  # if that is what the weights are

    def __new__(cls, black: float, white: float, weights: Callable[[Mesh], np.ndarray], group: str) -> Self:
        remapped = super().__new__(cls, white)
        remapped.black, remapped.weights, remapped.group = black, weights, group
        return remapped

    def at_vertices(self, mesh: Mesh) -> np.ndarray:
        weights = self.weights(mesh)
        with np.errstate(all="ignore"):  # whoever takes the values checks that they are finite
            return (1 - weights) * self.black + weights * float(self)


def _group_weights(name: str, mesh: Mesh) -> np.ndarray:
    return find_group(mesh, name).dense()


class DeformableMap(Node, type_name="deformableMap"):
    """Turns a vertex group, a point attribute or a colour channel into values that replace an attribute's.

    It may drive any number of map inputs. Each body reads the name on its own mesh.
    """

    is_history = True

    value = MapOutput("val", affected_by=[], doc="For a body's map input, such as nCloth.bendMap.")

    _source: dict[str, Any] = {"affects": [value], "section": "Source"}  # noqa: RUF012
    vertex_group = PaintedName(
        "vg", on="value", doc="The group whose weights are read. Give one of these three.", **_source
    )
    point_attribute = PaintedName(
        "pa", what="point attribute", on="value", doc="The point attribute that is read.", **_source
    )
    color_set = PaintedName(
        "cs", what="colour set", on="value", doc="The colour set that is read.", **_source
    )
    channel = Enum("ch", labels=CHANNELS, doc="Which part of the colour set or the attribute.", **_source)

    _remap: dict[str, Any] = {"affects": [value], "section": "Remap", "keyable": True}  # noqa: RUF012
    black = Float("blk", 0, doc="The value at a weight of 0, in the units of the attribute.", **_remap)
    white = Float("wht", 1, doc="The value at a weight of 1. Below black, it reverses the map.", **_remap)

    def compute(self, plug: Plug, context: Context) -> Remapped:
        group, attribute, color_set = names = [context[source] for source in SOURCES]
        if sum(map(bool, names)) != 1:
            raise DgsimError(f"{self} needs one source; set exactly one of {', '.join(SOURCES)}.")
        weights = partial(_group_weights, group)
        if not group:
            read = attribute_channel if attribute else color_channel
            weights = partial(read, name=attribute or color_set, channel=context[self.channel])
        return Remapped(context[self.black], context[self.white], weights, group)
