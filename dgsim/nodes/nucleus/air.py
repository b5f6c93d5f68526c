"""Wind, drag and lift."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.graph import Bool, Float, Float3, is_on
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Values, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE, ENVIRONMENT
from dgsim.nodes.nucleus.maps import Maps
from dgsim.nodes.nucleus.scaling import air_share
from dgsim.solver.air_inputs import Aerodynamics, AirPush, OwnMotion, OwnWind, Wind, WindShadow
from dgsim.solver.inputs import Varying, Vector

COEFFICIENT_PER_VALUE = 24.0  # so that Maya's 0.05 is the 1.2 of a flat plate
GUSTS_PER_NOISE = 0.5  # of the wind's speed


class BodyAir:
    conserve = Float(
        "con",
        1,
        min=0,
        max=1,
        doc="The share of its velocity that a cloth takes from one frame into the next.",
        **sent_to(BODY_STATE, "Air", keyable=False),
    )
    local_force = Float3(
        "lfcr",
        type="float3",
        child_shorts=("lfcx", "lfcy", "lfcz"),
        unit="m/s^2",
        doc="Accelerates this cloth alone, along the world's axes. It adds to gravity.",
        **sent_to(BODY_STATE, "Air"),
    )
    local_wind = Float3(
        "lwnr",
        type="float3",
        child_shorts=("lwnx", "lwny", "lwnz"),
        unit="m/s",
        doc="Blows on this cloth alone, along the world's axes. It adds to the nucleus's wind.",
        **sent_to(BODY_STATE, "Air"),
    )

    _wake = sent_to(BODY_STATE, "Wake", type="float", min=0)
    wind_shadow_distance = Float(
        "wsds",
        0,
        unit="scene units",
        doc="How far downwind the body shelters cloth from the nucleus's wind. 0 casts no shadow.",
        **_wake,
    )
    wind_shadow_diffusion = Float(
        "wsdi",
        0,
        soft_max=1,
        applies_if=is_on("windShadowDistance"),
        doc="Lets wind into the shadow from its sides: 0 gives a sharp edge, and 1 blurs it by 45 degrees.",
        **_wake,
    )
    air_push_distance = Float(
        "apds",
        0,
        unit="scene units",
        doc="How far from its surface the body's motion carries air along, which blows on other cloth.",
        **_wake,
    )
    air_push_vorticity = Float(
        "apvy",
        0,
        soft_max=2,
        applies_if=is_on("airPushDistance"),
        doc="Makes the pushed air circle the body: outwards in front, back at the sides and inwards behind.",
        **_wake,
    )


class ClothAir:
    _air = sent_to(BODY_STATE, "Air", type="float", min=0)
    drag = Float(
        "drg",
        0.05,
        soft_max=2,
        doc="The air's force along its flow past the cloth. The drag coefficient is 24 times this, or less "
        "on cloth that is over 2 m across and has no fabric.",
        **_air,
    )
    lift = Float(
        "lft",
        0.05,
        soft_max=2,
        doc="The air's force across its flow. When it equals drag, the two together push along the normal.",
        **_air,
    )
    tangential_drag = Float(
        "tdrg",
        0,
        soft_max=1,
        doc="The drag on cloth that is edge-on: at 0 it slices through the air, and at 1 all ways are alike.",
        **_air,
    )
    drag_maps = Maps("drag", ("drmp", "drpv", "drmt"), of=drag, default=1.0)
    lift_maps = Maps("lift", ("lfmp", "lfpv", "lfmt"), of=lift, default=1.0)
    tangential_drag_maps = Maps("tangentialDrag", ("tdmp", "tdpv", "tdmt"), of=tangential_drag, default=1.0)

    ignore_solver_gravity = Bool(
        "igsg", doc="The nucleus's gravity leaves this cloth alone.", **sent_to(BODY_STATE, "Air")
    )
    ignore_solver_wind = Bool(
        "igsw",
        doc="The nucleus's wind leaves this cloth alone. Still air, localWind and pushed air do not.",
        **sent_to(BODY_STATE, "Air"),
    )
    wind_self_shadow = Bool(
        "wssh",
        applies_if=is_on("windShadowDistance"),
        doc="The cloth's own wind shadow falls on itself too. It needs a windShadowDistance.",
        **sent_to(BODY_STATE, "Wake"),
    )


class SolverAir:
    _air = sent_to(ENVIRONMENT, "Gravity and Wind")
    air_density = Float(
        "ady", 1, type="float", min=0, unit="kg/m^3", doc="Scales all drag and lift; 0 is a vacuum.", **_air
    )
    wind_speed = Float(
        "wisp", 0, type="float", unit="m/s", doc="The air's speed. It acts through drag and lift.", **_air
    )
    wind_direction = Float3(
        "widi",
        (1, 0, 0),
        type="float3",
        child_shorts=("widx", "widy", "widz"),
        doc="Which way the wind blows. Its length does not matter.",
        **_air,
    )
    wind_noise = Float(
        "wnoi",
        0,
        type="float",
        min=0,
        soft_max=2,
        doc="Adds gusts that travel with the wind. At 1 they have about half its speed.",
        **_air,
    )


def scaled_map(body: BodyDescription, stem: str, base: float, factor: float, least: float = 0.0) -> Varying:
    """`base` under its map, times `factor`."""
    values = np.maximum(body.mapped(stem, base), least) * factor
    return frozen_array(values, float) if values.ndim else float(values)


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values, metres = body.values, setting.space_scale
    if values["windShadowDistance"]:
        yield WindShadow(
            distance=values["windShadowDistance"] * metres,
            diffusion=values["windShadowDiffusion"],
            on_itself=body.is_deformable and values["windSelfShadow"],
        )
    if values["airPushDistance"]:
        yield AirPush(distance=values["airPushDistance"] * metres, vorticity=values["airPushVorticity"])
    if not body.is_deformable:
        return
    coefficient = COEFFICIENT_PER_VALUE * air_share(body, setting)
    air = Aerodynamics(
        drag=scaled_map(body, "drag", values["drag"], coefficient),
        lift=scaled_map(body, "lift", values["lift"], coefficient),
        tangential=scaled_map(body, "tangentialDrag", values["tangentialDrag"], 1.0),
    )
    if np.any(air.drag) or np.any(air.lift):
        yield air
    wind = OwnWind(velocity=_vector(values["localWind"]), ignores_world=values["ignoreSolverWind"])
    if wind != OwnWind():
        yield wind
    motion = OwnMotion(
        acceleration=_vector(values["localForce"]),
        ignores_gravity=values["ignoreSolverGravity"],
        conserve=values["conserve"],
    )
    if motion != OwnMotion():
        yield motion


def world_effects(values: Values, placement: np.ndarray, space_scale: float) -> Iterator[object]:
    direction = values["windDirection"] @ placement[:3, :3]
    velocity = _vector(direction * (values["windSpeed"] / (math.hypot(*direction) or 1)))
    if any(velocity):
        yield Wind(velocity=velocity, gusts=GUSTS_PER_NOISE * values["windNoise"])


def _vector(parts: Sequence[float]) -> Vector:
    # Adding zero turns -0.0 into 0.0, which would otherwise have another content key.
    x, y, z = (float(part) + 0.0 for part in parts)
    return x, y, z
