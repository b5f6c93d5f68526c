"""The cloth body."""

from __future__ import annotations

import attrs

from dgsim.graph import Bool, Context, Enum, Float, Plug, is_off, is_on
from dgsim.nodes.nucleus.air import ClothAir
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.bookkeeping import ClothBookkeeping
from dgsim.nodes.nucleus.descriptions import BodyDescription, sent_to
from dgsim.nodes.nucleus.forces import ClothForces
from dgsim.nodes.nucleus.guides import ClothGuides
from dgsim.nodes.nucleus.lifecycle import ClothLifecycle
from dgsim.nodes.nucleus.links import FabricLink, PinLink
from dgsim.nodes.nucleus.material import ClothMaterial
from dgsim.nodes.nucleus.pin import ClothPinning, painted_pins
from dgsim.nodes.nucleus.pressure import ClothPressure
from dgsim.nodes.nucleus.surface import BALL_SIZINGS
from dgsim.nodes.nucleus.vertex_properties import ClothVertexProperties


class NCloth(
    ClothBookkeeping,
    ClothLifecycle,
    ClothVertexProperties,
    ClothPinning,
    ClothForces,
    ClothPressure,
    ClothAir,
    ClothGuides,
    ClothMaterial,
    NBase,
    type_name="nCloth",
):
    """A mesh that moves as cloth. It rests in the shape that its input has at the start frame."""

    default_name = "nClothShape"

    fabric = FabricLink(
        "fab",
        affects=[NBase.current_state],
        doc="From a fabric node, which replaces pointMass and the four resistances by real units.",
    )
    pins = PinLink("pns", array=True, affects=[NBase.current_state], doc="From each pin node.")

    deformable_interaction = Bool(
        "dfi",
        True,
        doc="Whether it meets other cloth, which must have this on too. Colliders are met either way.",
        **sent_to(NBase.current_state, "Collision Filters"),
    )
    self_collide_width_scale = Float(
        "scws",
        1,
        type="float",
        min=0,
        soft_max=5,
        applies_if=[is_on("selfCollide"), is_off("ballSelfCollide")],
        doc="Scales the thickness that the cloth keeps from itself.",
        **sent_to(NBase.current_state, "Collisions"),
    )

    _untangling = sent_to(NBase.current_state, "Untangling")
    self_trapped_check = Bool(
        "stpc",
        doc="Contact lets go where the cloth has crossed itself, so that it can come free.",
        **_untangling,
    )
    self_crossover_push = Float(
        "scpu",
        0,
        type="float",
        min=0,
        soft_max=1,
        doc="How quickly the cloth is drawn out of itself where it has crossed.",
        **_untangling,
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
        body = super().describe(plug, context)
        pins = [*painted_pins(body)]
        for index, choice in context[self.pins].items():
            if choice and (source := self["pins"][index].source):
                pins += choice.pins(body.mesh, source.node, self)
        return attrs.evolve(body, is_cloth=True, fabric=context[self.fabric], pins=tuple(pins))
