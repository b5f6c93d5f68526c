"""Vertices of a cloth that follow its input mesh."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.painted import find_group
from dgsim.graph import Bool, Context, Float, IntArray, Node, Plug
from dgsim.nodes.maps.painted_name import PaintedName
from dgsim.nodes.nucleus.descriptions import BodyDescription, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE, PinLink
from dgsim.nodes.nucleus.maps import Declaration, Maps, Reader, Source, VertexMap
from dgsim.solver.inputs import Pin


@attrs.frozen(eq=False)
class PinChoice:
    """A pin node's settings, before they meet a mesh."""

    vertices: np.ndarray
    groups: tuple[str, ...]
    strength: float

    def pins(self, mesh: Mesh, owner: Node, cloth: Node) -> Iterator[Pin]:
        count = len(mesh.points)
        if len(outside := self.vertices[(self.vertices < 0) | (self.vertices >= count)]):
            raise DgsimError(
                f"{owner}.vertices holds {outside[0]}, but {cloth} has only the "
                f"vertices 0 to {count - 1}; set it to vertices that the mesh has."
            )
        if len(self.vertices):
            yield Pin(self.vertices, self.strength)
        for name in filter(None, self.groups):
            try:
                group = find_group(mesh, name)
            except DgsimError as error:
                raise type(error)(f"{owner}.vertexGroups, on {cloth}: {error}") from None
            if len(group.vertices):
                yield _weighted(group.vertices, self.strength * group.weights)


class PinNode(Node, type_name="pin"):
    """Holds some of a cloth's vertices to where its input mesh has them."""

    is_history = True

    active = Bool("act", True, keyable=True, section="Pin", doc="Off lets go, as a strength of 0 does.")
    vertices = IntArray("vts", section="Pin", doc="The indices of the held vertices.")
    vertex_groups = PaintedName(
        "vgs",
        on="outPin",
        array=True,
        section="Pin",
        doc="Groups that are held too. Their weights scale strength.",
    )
    strength = Float(
        "str",
        1,
        min=0,
        max=1,
        keyable=True,
        section="Pin",
        doc="1 holds the vertices exactly, less holds them softly, and 0 lets them go.",
    )
    out_pin = PinLink(
        "opn",
        affected_by=[active, vertices, vertex_groups, strength],
        doc="The pin, for an element of nCloth.pins.",
    )

    def compute(self, plug: Plug, context: Context) -> PinChoice:
        strength = context[self.strength] if context[self.active] else 0.0
        return PinChoice(context[self.vertices], tuple(context[self.vertex_groups].values()), strength)


class _GroupName(Declaration):
    def __init__(self, stem: str, short: str, **options: Any) -> None:
        self.stem, self.attributes = stem, [PaintedName(short, name=stem, **options)]

    def source(self, node: Node, value_of: Reader) -> Source | None:
        name = value_of(self.attributes[0])
        if not name:
            return None
        return Source(self.stem, (name,), lambda mesh: VertexMap(find_group(mesh, name).dense()))


class ClothPinning:
    pin_strength = Float(
        "pnst",
        1,
        min=0,
        max=1,
        doc="How firmly pinStrengthMap and pinGroup hold: 1 exactly, less softly. With neither, nothing is.",
        **sent_to(BODY_STATE, "Pinning"),
    )
    pin_strength_maps = Maps("pinStrength", ("pnmp", "pnpv", "pnmt"), of=pin_strength)
    pin_group_name = _GroupName(
        "pinGroup", "pngr", section="Pinning", doc="A vertex group to hold. Its weights scale pinStrength."
    )


def painted_pins(cloth: BodyDescription) -> Iterator[Pin]:
    if "pinStrength" in cloth.maps or "pinGroup" in cloth.maps:
        strengths = np.asarray(cloth.mapped("pinStrength", cloth.values["pinStrength"]))
        if "pinGroup" in cloth.maps:
            strengths = strengths * cloth.maps["pinGroup"].values
        if len(held := np.flatnonzero(strengths)):
            yield _weighted(held, strengths[held])


def _weighted(vertices: np.ndarray, strengths: np.ndarray) -> Pin:
    return Pin(frozen_array(vertices, np.int32), frozen_array(strengths, np.float64))
