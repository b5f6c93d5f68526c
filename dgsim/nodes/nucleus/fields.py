"""Force fields around a body. docs/fields.md explains them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.graph import Enum, Float, is_on
from dgsim.nodes.nucleus import falloff
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps
from dgsim.solver.field_inputs import FieldWeight, PointField, Sides, SurfaceField
from dgsim.solver.inputs import Varying

ACCELERATION = 9.8  # m/s^2 at a magnitude of 1, which then just bears the cloth's weight
_SIDES: dict[int, Sides] = {1: "along normal", 2: "front", 3: "both"}
_THICKNESS_RELATIVE = 1
_LONGEST_REACH = 1e9  # m, which is as good as endless, and whose square fits in 32 bits
_SECTION = "Force Fields"


class BodyFields:
    _choice, _number = sent_to(BODY_STATE, _SECTION), sent_to(BODY_STATE, _SECTION, type="float")
    force_field = Enum(
        "ffd",
        labels=("Off", "AlongNormal", "Single Sided", "Double Sided"),
        doc="Makes the surface push other cloth: along its normals on both sides, away from its front, or "
        "away from both sides.",
        **_choice,
    )
    _magnitude: dict[str, Any] = _number | {
        "min": -falloff.STRONGEST,
        "max": falloff.STRONGEST,
        "soft_min": -10,
        "soft_max": 10,
    }
    field_magnitude = Float(
        "fma",
        1,
        applies_if=is_on("forceField"),
        doc="The strength of forceField: 1 is as strong as Earth's gravity, and a negative value pulls.",
        **_magnitude,
    )
    field_magnitude_maps = Maps("fieldMagnitude", ("fmmp", "fmpv", "fmmt"), of=field_magnitude, default=0.0)
    field_distance = Float(
        "fdi",
        1,
        min=0,
        unit="scene units",
        applies_if=is_on("forceField"),
        doc="How far from the surface forceField reaches.",
        **_number,
    )
    field_scale = falloff.falloff_ramp(
        "fieldScale",
        "fsc",
        applies_if=is_on("forceField"),
        doc="Scales fieldMagnitude, from the surface out to fieldDistance.",
        section=_SECTION,
        affects=[BODY_STATE],
    )

    point_force_field = Enum(
        "pff",
        labels=("Off", "ThicknessRelative", "Worldspace"),
        doc="Makes each vertex push cloth away, within pointFieldDistance thicknesses or scene units.",
        **_choice,
    )
    point_field_magnitude = Float(
        "pfma",
        1,
        applies_if=is_on("pointForceField"),
        doc="The strength of pointForceField on other cloth, which the vertices within reach share: 1 is as "
        "strong as Earth's gravity, and a negative value pulls.",
        **_magnitude,
    )
    self_attract = Float(
        "sfat",
        0,
        applies_if=is_on("pointForceField"),
        doc="The pull of pointForceField on the cloth's own vertices. A negative value pushes them apart.",
        **_magnitude,
    )
    point_field_distance = Float(
        "pfdi",
        2,
        min=0,
        applies_if=is_on("pointForceField"),
        doc="How far pointForceField reaches, in thicknesses or scene units.",
        **_number,
    )
    point_field_dropoff = falloff.falloff_ramp(
        "pointFieldDropoff",
        "pfdo",
        applies_if=is_on("pointForceField"),
        doc="Scales pointForceField, from a vertex out to pointFieldDistance.",
        section=_SECTION,
        affects=[BODY_STATE],
    )

    dynamics_weight = Float(
        "dw",
        1,
        min=0,
        max=1,
        doc="Scales every force field on this cloth. Gravity and wind stay as they are.",
        **sent_to(BODY_STATE, _SECTION, keyable=False),
    )


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values = body.values
    if body.is_deformable and values["dynamicsWeight"] != 1:
        yield FieldWeight(values["dynamicsWeight"])
    if values["forceField"] and values["fieldDistance"]:
        magnitude = body.mapped("fieldMagnitude", values["fieldMagnitude"])
        if np.any(magnitude):
            yield SurfaceField(
                sides=_SIDES[values["forceField"]],
                strength=_for_solver(ACCELERATION * magnitude, setting),
                reach=min(values["fieldDistance"] * setting.space_scale, _LONGEST_REACH),
                falloff=falloff.sampled(values["fieldScale"]),
            )
    pull = values["selfAttract"] if body.is_deformable else 0.0
    if values["pointForceField"] and values["pointFieldDistance"] and (values["pointFieldMagnitude"] or pull):
        is_relative = values["pointForceField"] == _THICKNESS_RELATIVE
        unit = body.mapped("thickness", values["thickness"]) if is_relative else 1.0
        distance = min(values["pointFieldDistance"] * setting.space_scale, _LONGEST_REACH)
        yield PointField(
            strength=ACCELERATION * values["pointFieldMagnitude"],
            own_strength=-ACCELERATION * pull,
            reach=_for_solver(distance * unit, setting),
            falloff=falloff.sampled(values["pointFieldDropoff"]),
        )


def _for_solver(values: Varying, setting: Setting) -> Varying:
    """A reduced collider has only some of its vertices."""
    if not isinstance(values, np.ndarray):
        return values
    return frozen_array(values[setting.reduction.kept] if setting.reduction else values, np.float64)
