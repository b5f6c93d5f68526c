"""The one conversion from the nodes' attributes to SI. docs/cloth.md lists it; change both together.

Maya gives nCloth's attributes no units. The factors are chosen so that its defaults make an ordinary shirt
cloth: 0.2 kg/m^2, 2,000 N/m in stretch, 100 N/m in shear and 2e-5 N m in bending.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import get_args

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.nodes.nucleus.descriptions import BodyDescription, Values
from dgsim.solver.inputs import Ground, Material, Quality, Surface, Vector, World

QUALITIES: tuple[Quality, ...] = get_args(Quality)

DENSITY_PER_POINT_MASS = 0.2  # kg/m^2
STRETCH_PER_RESISTANCE = 100.0  # N/m
COMPRESSION_PER_RESISTANCE = 2.0  # N/m
SHEAR_PER_RESISTANCE = 100.0  # N/m
SHEAR_OF_THE_WEAVE = 100.0  # N/m: Maya's cross links resist shear even where shearResistance is 0
BEND_PER_RESISTANCE = 2e-4  # N m
DAMPING_TIME = 0.01  # s
DRAG_SPEED = 4.8  # m/s: cloth of pointMass 1 then loses `drag` of its speed in 1/24 s, as Maya's particles do


def metres(points: np.ndarray, space_scale: float) -> np.ndarray:
    """Frozen float64."""
    scaled = np.multiply(points, space_scale, dtype=np.float64, order="C")
    scaled.flags.writeable = False
    return scaled


def surface(body: BodyDescription, space_scale: float) -> Surface:
    values = body.values
    return Surface(
        thickness=values["thickness"] * space_scale,
        friction=values["friction"],
        collide=values["collide"],
        self_collide=values["selfCollide"] and body.is_cloth,
    )


def material(cloth: BodyDescription) -> Material:
    values = cloth.values
    fabric = cloth.fabric or _equivalent_fabric(values)
    damping = DAMPING_TIME * (values["stretchDamp"] + values["damp"])
    return Material(
        density=fabric["density"],
        stretch_warp=fabric["stretchWarp"],
        stretch_weft=fabric["stretchWeft"],
        compression=fabric.get("compression"),
        shear=fabric["shear"],
        bend=fabric["bend"],
        stretch_limit=fabric["stretchLimit"],
        stretch_damping=damping,
        bend_damping=damping,
        drag=DRAG_SPEED * values["drag"],
    )


def _equivalent_fabric(values: Values) -> Values:
    stretch = STRETCH_PER_RESISTANCE * values["stretchResistance"]
    return {
        "density": DENSITY_PER_POINT_MASS * values["pointMass"],
        "stretchWarp": stretch,
        "stretchWeft": stretch,
        "compression": COMPRESSION_PER_RESISTANCE * values["compressionResistance"],
        "shear": SHEAR_OF_THE_WEAVE + SHEAR_PER_RESISTANCE * values["shearResistance"],
        "bend": BEND_PER_RESISTANCE * values["bendResistance"],
        "stretchLimit": 1.0,
    }


def world(values: Values, space_scale: float, frame_rate: float, name: str) -> World:
    placement = values["placement"] if values["useTransform"] else np.eye(4)
    return World(
        name=name,
        duration=values["timeScale"] / frame_rate,
        gravity=_with_length(values["gravityDirection"] @ placement[:3, :3], values["gravity"]),
        air_density=values["airDensity"],
        ground=_ground(values, placement, space_scale, name) if values["usePlane"] else None,
        quality=QUALITIES[values["solverQuality"]],
        least_substeps=values["subSteps"],
    )


def _ground(values: Values, placement: np.ndarray, space_scale: float, name: str) -> Ground:
    axes = placement[:3, :3]
    # The cofactors turn a normal as the inverse transpose does, and exist for any scale.
    cofactors = np.cross(axes[[1, 2, 0]], axes[[2, 0, 1]])
    normal = _with_length(values["planeNormal"] @ cofactors, math.copysign(1, axes[0] @ cofactors[0]))
    if not any(normal):
        raise DgsimError(f"{name}.planeNormal has no length; give it a direction, such as (0, 1, 0).")
    origin = values["planeOrigin"] @ axes + placement[3, :3]
    return Ground(origin=_scaled(origin, space_scale), normal=normal, friction=values["planeFriction"])


def _with_length(direction: Sequence[float], length: float) -> Vector:
    """A zero direction stays zero."""
    return _scaled(direction, length / (math.hypot(*direction) or 1))


def _scaled(vector: Sequence[float], factor: float) -> Vector:
    # Adding zero turns -0.0 into 0.0, which would otherwise have another content key.
    x, y, z = (float(part) * factor + 0.0 for part in vector)
    return x, y, z
