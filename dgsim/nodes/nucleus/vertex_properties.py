"""Game-style properties from colour sets."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.painted import CHANNELS, color_channel
from dgsim.graph import Enum, Float, Node
from dgsim.nodes.maps.painted_name import PaintedName
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Declaration, Reader, Source, VertexMap
from dgsim.solver.guide_inputs import Limits
from dgsim.solver.inputs import Pin, Varying

_SECTION = "Vertex Properties"
_LEAST_INVERSE_MASS = 1e-3  # above 0; an 8-bit colour's least is 1/255


class ColorChannel(Declaration):
    """Declares `<stem>ColorSet` and `<stem>Channel`. What they give is held to the range of 0 to 1."""

    def __init__(self, stem: str, short: str, doc: str) -> None:
        self.stem = stem
        self.attributes = (
            PaintedName(f"{short}s", name=f"{stem}ColorSet", what="colour set", section=_SECTION, doc=doc),
            Enum(
                f"{short}c",
                name=f"{stem}Channel",
                labels=CHANNELS,
                section=_SECTION,
                doc=f"Which channel of {stem}ColorSet is read.",
            ),
        )

    def source(self, node: Node, value_of: Reader) -> Source | None:
        name = value_of(self.attributes[0])
        if not name:
            return None
        channel = value_of(self.attributes[1])

        def read(mesh: Mesh) -> VertexMap:
            return VertexMap(frozen_array(color_channel(mesh, name, channel).clip(0, 1), np.float64))

        return Source(self.attributes[0].name, (name, channel), read)


class ClothVertexProperties:
    _distance = sent_to(BODY_STATE, _SECTION, min=0, soft_max=1, unit="scene units")

    inverse_mass = ColorChannel(
        "inverseMass", "ivm", "The colour set that divides the cloth's mass. At 0 a vertex follows the input."
    )
    motion_constraints = ColorChannel(
        "motionConstraints",
        "mtc",
        "The colour set that scales motionConstraintsDistance. At 0 a vertex follows the input.",
    )
    motion_constraints_distance = Float(
        "mtcd", 0.1, doc="How far a vertex may stray from the input where its colour is 1.", **_distance
    )
    backstop_offset = ColorChannel(
        "backstopOffset",
        "bko",
        "The colour set that places each vertex's backstop: in front at 0, on it at 0.5 and behind at 1.",
    )
    backstop_offset_distance = Float(
        "bkod",
        0.1,
        doc="How far from the input the backstop's surface is at a colour of 0 or 1.",
        **_distance,
    )
    backstop_radius = ColorChannel(
        "backstopRadius",
        "bkr",
        "The colour set that scales backstopRadiusDistance. At 0 there is no backstop.",
    )
    backstop_radius_distance = Float(
        "bkrd", 0.1, doc="The radius of the sphere that a vertex stays out of, at a colour of 1.", **_distance
    )


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    maps = body.maps
    has_backstop = "backstopRadius" in maps or "backstopOffset" in maps
    if not (has_backstop or "motionConstraints" in maps):
        return

    def metres(stem: str) -> Varying:
        return body.mapped(stem, body.values[f"{stem}Distance"] * setting.space_scale)

    reach = metres("motionConstraints") if "motionConstraints" in maps else None
    radius = metres("backstopRadius") if has_backstop else 0.0
    offset: Varying = 0.0
    if "backstopOffset" in maps:
        distance = body.values["backstopOffsetDistance"] * setting.space_scale
        offset = frozen_array((2 * maps["backstopOffset"].values - 1) * distance, np.float64)
    if reach is not None or np.any(radius):
        yield Limits(reach=reach, backstop_radius=radius, backstop_offset=offset)


def mass_scale(cloth: BodyDescription) -> Varying:
    """A static vertex keeps the cloth's own mass, which it shares with its neighbours' faces."""
    if "inverseMass" not in cloth.maps:
        return 1.0
    inverse = cloth.maps["inverseMass"].values
    return frozen_array(np.where(inverse > 0, 1 / np.maximum(inverse, _LEAST_INVERSE_MASS), 1), np.float64)


def static_pins(cloth: BodyDescription) -> tuple[Pin, ...]:
    freedoms = [
        cloth.mapped(stem, cloth.values["motionConstraintsDistance"] if stem == "motionConstraints" else 1.0)
        for stem in ("inverseMass", "motionConstraints")
        if stem in cloth.maps
    ]
    static = np.flatnonzero(np.array(freedoms).min(0) == 0) if freedoms else ()
    return (Pin(frozen_array(static, np.int32)),) if len(static) else ()
