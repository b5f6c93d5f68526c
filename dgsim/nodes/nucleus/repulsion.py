"""The attributes of zones and of balls. `surface` converts them."""

from __future__ import annotations

from dgsim.graph import Bool, Enum, Float, is_on
from dgsim.nodes.nucleus.descriptions import sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.surface import BALL_SIZINGS, ELEMENT_LABELS

_ZONES = sent_to(BODY_STATE, "Zones")
_BALLS = sent_to(BODY_STATE, "Ball Self-Collision")
_WITH_ZONES, _WITH_BALLS = is_on("useZones"), is_on("ballSelfCollide")


class OwnZones:
    use_zones = Bool(
        "uzn",
        doc="Repel the points of cloth, soft bodies and strands softly along the normals, instead of "
        "stopping their surface. They may cross, unless their zoneCollisionFlag is Face.",
        **_ZONES,
    )
    outer_zone = Float(
        "ozn",
        0.01,
        min=0,
        unit="scene units",
        applies_if=_WITH_ZONES,
        doc="How far in front of a face the repulsion starts.",
        **_ZONES,
    )
    inner_zone = Float(
        "izn",
        0.05,
        min=0,
        unit="scene units",
        applies_if=_WITH_ZONES,
        doc="How far behind a face a point is still brought back out.",
        **_ZONES,
    )
    choke = Float(
        "chk",
        0.3,
        min=0,
        max=1,
        applies_if=_WITH_ZONES,
        doc="Calms points in the zone: at 0 they spring back out.",
        **_ZONES,
    )


class Repelled:
    """By the zones of other bodies, and by its own balls."""

    zone_collision_flag = Enum(
        "zcfl",
        "Vertex",
        labels=ELEMENT_LABELS,
        doc="What it meets a body that has zones with, in place of collisionFlag. The zones repel its "
        "vertices. Its edges, and then its faces too, are stopped by the surface itself.",
        **_ZONES,
    )

    ball_self_collide = Bool(
        "bsc",
        applies_if=is_on("selfCollide"),
        doc="The body meets itself with a ball at each solved vertex, instead of its surface. It may cross.",
        **_BALLS,
    )
    ball_size_calculation = Enum(
        "bscl",
        "Average",
        labels=tuple(BALL_SIZINGS),
        applies_if=_WITH_BALLS,
        doc="Which length of the edges at a vertex ballSize is a share of. Manual makes it a length itself.",
        **_BALLS,
    )
    ball_size = Float(
        "bsz",
        0.49,
        min=0,
        soft_max=1,
        applies_if=_WITH_BALLS,
        doc="A ball's radius: a share of the edges' length, or in scene units if the calculation is Manual.",
        **_BALLS,
    )
    ball_stiffness = Float(
        "bstf",
        1,
        min=0,
        max=1,
        applies_if=_WITH_BALLS,
        doc="1 is a firm ball, less is a springy one, and 0 is none.",
        **_BALLS,
    )
    ball_damping = Float(
        "bdmp",
        0.5,
        min=0,
        max=1,
        applies_if=_WITH_BALLS,
        doc="How a vertex reacts to a ball: at 0 it is only slowed down, and at 1 it is thrown back.",
        **_BALLS,
    )
