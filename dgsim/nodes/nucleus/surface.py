"""The conversion of a body's contact attributes to SI. docs/contact.md lists it."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.nodes.nucleus.aiming import filter_of, kinds_in, names_in
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Values
from dgsim.solver.inputs import Balls, BallSizing, Elements, SelfElements, Surface, Varying, Zones

ELEMENTS: dict[int, Elements] = {1: "vertex", 2: "edge", 3: "face"}
ELEMENT_LABELS = {name.title(): value for value, name in ELEMENTS.items()}
SELF_ELEMENTS: dict[int, SelfElements] = {1: "vertex", 2: "vertex-edge", 3: "vertex-face", 4: "full"}
BALL_SIZINGS: dict[str, BallSizing] = {
    "Manual": "manual",
    "Average": "average",
    "Min": "shortest",
    "Max": "longest",
    "Average Min Max": "middle",
}

ZONE_DAMPING = 0.2  # the damping ratio with no choke
ZONE_DAMPING_PER_CHOKE = 2.0
SLOWING_STRENGTH = 0.75  # the most that a ball has at a ballDamping of 0


def surface(body: BodyDescription, setting: Setting) -> Surface:
    values, space_scale = body.values, setting.space_scale

    def mapped(stem: str, base: str = "", scale: float = 1.0) -> Varying:
        value = body.mapped(stem, values[base or stem])
        if not isinstance(value, np.ndarray):
            return value * scale
        if setting.reduction:
            value = value[setting.reduction.kept]
        return frozen_array(value if scale == 1 else value * scale, np.float64)

    # Where friction is painted away, static friction must not go on holding.
    scales_friction = "friction" in body.maps and not body.maps["friction"].replaces
    common = Surface(
        thickness=mapped("thickness", scale=space_scale),
        friction=mapped("friction"),
        static_friction=mapped("friction", "staticFriction") if scales_friction else values["staticFriction"],
        bounce=mapped("bounce"),
        stickiness=mapped("stickiness"),
        adhesion=mapped("adhesion"),
        strength=mapped("collideStrength"),
        collide=values["collide"],
        elements=ELEMENTS[values["collisionFlag"]],
        layer=values["collisionLayer"],
        groups=names_in(values["collisionGroup"]),
        accepts=filter_of(values, "acceptedGroups"),
        accepted_kinds=kinds_in(values.get("kinds", ""), setting.name),
        self_collide=False,
        trapped_check=values["trappedCheck"],
        crossover_push=values["crossoverPush"],
        push_out=values["pushOut"],
        push_out_radius=values["pushOutRadius"] * space_scale,
    )
    if body.kind:
        return body.kind.own_surface(_of_deformable(common, values, space_scale), body, setting)
    whole = _of_collider(common, values, space_scale)
    if setting.reduction is None:
        return whole
    return attrs.evolve(
        whole, thickness=frozen_array(whole.thickness + setting.reduction.margins * space_scale, np.float64)
    )


def _of_deformable(common: Surface, values: Values, space_scale: float) -> Surface:
    if values.get("useZones"):  # the ground and colliders go on meeting its thickness
        margin = _difference(values["outerZone"] * space_scale, common.thickness)
        common = _with_zones(common, values, space_scale, Zones(margin=margin))
    return attrs.evolve(
        common,
        zone_elements=ELEMENTS[values.get("zoneCollisionFlag", 1)],
        balls=_balls(values, space_scale) if values.get("ballSelfCollide") else None,
        interacts=values["deformableInteraction"],
        meets_particles=values["particleInteraction"],
        accepted_deformables=filter_of(values, "deformableGroup"),
        accepted_particles=filter_of(values, "particleGroup"),
        self_collide=values["selfCollide"],
        self_elements=SELF_ELEMENTS[values["selfCollisionFlag"]],
        self_width=values["selfCollideWidthScale"],
        self_trapped_check=values["selfTrappedCheck"],
        self_crossover_push=values["selfCrossoverPush"],
    )


def _balls(values: Values, space_scale: float) -> Balls:
    """At a ballDamping of a half a firm ball stops a vertex dead. Below, it gives; above, it bounces."""
    sizing, liveliness = list(BALL_SIZINGS.values())[values["ballSizeCalculation"]], values["ballDamping"]
    return Balls(
        sizing=sizing,
        size=values["ballSize"] * (space_scale if sizing == "manual" else 1),
        stiffness=min(values["ballStiffness"], SLOWING_STRENGTH + 2 * liveliness * (1 - SLOWING_STRENGTH)),
        damping=1 - liveliness,
        bounce=max(2 * liveliness - 1, 0),
    )


def _of_collider(common: Surface, values: Values, space_scale: float) -> Surface:
    if not values["useZones"]:
        return common
    outer = values["outerZone"] * space_scale
    zones = Zones(core_margin=_difference(common.thickness, outer))
    whole = attrs.evolve(common, elements="face", thickness=outer, strength=1.0)
    return _with_zones(whole, values, space_scale, zones)


def _with_zones(usual: Surface, values: Values, space_scale: float, zones: Zones) -> Surface:
    return attrs.evolve(
        usual,
        zones=attrs.evolve(zones, damping=ZONE_DAMPING + ZONE_DAMPING_PER_CHOKE * values["choke"]),
        push_out=1.0,
        push_out_radius=values["innerZone"] * space_scale,
    )


def _difference(a: Varying, b: Varying) -> Varying:
    return frozen_array(found, np.float64) if isinstance(found := a - b, np.ndarray) else found
