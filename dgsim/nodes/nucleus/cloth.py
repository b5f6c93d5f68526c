"""The cloth body."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from dgsim.geometry.proxy import Proxy
from dgsim.graph import Bool, Context, Enum, Float, Plug, is_on
from dgsim.nodes.nucleus import guides, material, pressure, rest_shape, tearing, vertex_properties
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.bookkeeping import ClothBookkeeping
from dgsim.nodes.nucleus.deformable import Deformable
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.guides import ClothGuides
from dgsim.nodes.nucleus.links import FabricLink
from dgsim.nodes.nucleus.material import ClothMaterial
from dgsim.nodes.nucleus.plasticity import Plasticity
from dgsim.nodes.nucleus.pressure import ClothPressure
from dgsim.nodes.nucleus.pyro import SurfacePyro
from dgsim.nodes.nucleus.resolution import PROXY_ATTRIBUTES, SimulationResolution, surface_proxy
from dgsim.nodes.nucleus.surface import BALL_SIZINGS, with_balls
from dgsim.nodes.nucleus.tearing import ClothTearing
from dgsim.nodes.nucleus.vertex_properties import ClothVertexProperties
from dgsim.solver.inputs import Material, Pin, Surface


class NCloth(
    ClothBookkeeping,
    SurfacePyro,
    ClothVertexProperties,
    ClothTearing,
    Plasticity,
    ClothPressure,
    ClothGuides,
    ClothMaterial,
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

    _balls = sent_to(NBase.current_state, "Ball Self-Collision")
    ball_self_collide = Bool(
        "bsc",
        doc="The cloth meets itself with a ball at each vertex, whatever selfCollisionFlag is. It may cross.",
        **_balls,
    )
    ball_size_calculation = Enum(
        "bscl",
        "Average",
        labels=tuple(BALL_SIZINGS),
        applies_if=is_on("ballSelfCollide"),
        doc="Which length of the edges at a vertex ballSize is a share of. Manual makes it a length itself.",
        **_balls,
    )
    ball_size = Float(
        "bsz",
        0.49,
        min=0,
        soft_max=1,
        applies_if=is_on("ballSelfCollide"),
        doc="A ball's radius: a share of the edges' length, or in scene units if the calculation is Manual.",
        **_balls,
    )
    ball_stiffness = Float(
        "bstf",
        1,
        min=0,
        max=1,
        applies_if=is_on("ballSelfCollide"),
        doc="1 is a firm ball, less is a springy one, and 0 is none.",
        **_balls,
    )
    ball_damping = Float(
        "bdmp",
        0.5,
        min=0,
        soft_max=1,
        applies_if=is_on("ballSelfCollide"),
        doc="The damping ratio of a springy ball: at 1 it does not rebound.",
        **_balls,
    )

    def describe(self, plug: Plug, context: Context) -> BodyDescription:
        return attrs.evolve(super().describe(plug, context), fabric=context[self.fabric])

    @classmethod
    def proxy(cls, start: BodyDescription, name: str) -> Proxy | None:
        return surface_proxy(start, name)

    @classmethod
    def material(cls, body: BodyDescription, setting: Setting) -> Material:
        return material.material(body, setting)

    @classmethod
    def own_surface(cls, usual: Surface, body: BodyDescription, setting: Setting) -> Surface:
        return with_balls(usual, body.values, setting.space_scale)

    @classmethod
    def own_pins(cls, body: BodyDescription) -> tuple[Pin, ...]:
        return vertex_properties.static_pins(body) + guides.locked_pins(body)

    @classmethod
    def own_effects(cls, body: BodyDescription, setting: Setting) -> Iterator[object]:
        for section in (material, rest_shape, guides, pressure, tearing, vertex_properties):
            yield from section.body_effects(body, setting)
