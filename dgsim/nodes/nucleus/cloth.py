"""The cloth body."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from dgsim.geometry.proxy import Proxy
from dgsim.graph import Context, Plug, is_off
from dgsim.nodes.nucleus import guides, material, pressure, rest_shape, tearing, vertex_properties
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.bookkeeping import ClothBookkeeping
from dgsim.nodes.nucleus.deformable import Deformable
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting
from dgsim.nodes.nucleus.guides import ClothGuides
from dgsim.nodes.nucleus.links import FabricLink
from dgsim.nodes.nucleus.material import ClothMaterial
from dgsim.nodes.nucleus.plasticity import Plasticity
from dgsim.nodes.nucleus.pressure import ClothPressure
from dgsim.nodes.nucleus.pyro import SurfacePyro
from dgsim.nodes.nucleus.redeclaring import applying_if
from dgsim.nodes.nucleus.repulsion import OwnZones, Repelled
from dgsim.nodes.nucleus.resolution import PROXY_ATTRIBUTES, SimulationResolution, surface_proxy
from dgsim.nodes.nucleus.tearing import ClothTearing
from dgsim.nodes.nucleus.vertex_properties import ClothVertexProperties
from dgsim.solver.inputs import Material, Pin


class NCloth(
    ClothBookkeeping,
    SurfacePyro,
    ClothVertexProperties,
    ClothTearing,
    Plasticity,
    ClothPressure,
    ClothGuides,
    ClothMaterial,
    OwnZones,
    Repelled,
    SimulationResolution,
    Deformable,
    type_name="nCloth",
):
    """A mesh that moves as cloth. It rests in the shape that its input has at the start frame."""

    default_name = "nClothShape"
    proxy_attributes = PROXY_ATTRIBUTES

    fabric = FabricLink(
        "fab",
        affects=[NBase.current_state],
        doc="From a fabric node, which replaces pointMass and the four resistances by real units.",
    )

    push_out = applying_if(NBase.push_out, is_off("useZones"))
    push_out_radius = applying_if(NBase.push_out_radius, is_off("useZones"))

    def describe(self, plug: Plug, context: Context) -> BodyDescription:
        return attrs.evolve(super().describe(plug, context), fabric=context[self.fabric])

    @classmethod
    def proxy(cls, start: BodyDescription, name: str) -> Proxy | None:
        return surface_proxy(start, name)

    @classmethod
    def material(cls, body: BodyDescription, setting: Setting) -> Material:
        return material.material(body, setting)

    @classmethod
    def own_pins(cls, body: BodyDescription) -> tuple[Pin, ...]:
        return vertex_properties.static_pins(body) + guides.locked_pins(body)

    @classmethod
    def own_effects(cls, body: BodyDescription, setting: Setting) -> Iterator[object]:
        for section in (material, rest_shape, guides, pressure, tearing, vertex_properties):
            yield from section.body_effects(body, setting)
