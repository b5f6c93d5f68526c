"""The one conversion from the nodes' attributes to SI. docs/cloth.md and docs/contact.md list it.

Maya gives nCloth's attributes no units. The factors are chosen so that its defaults make an ordinary shirt
cloth: 0.2 kg/m^2, 2,000 N/m in stretch, 100 N/m in shear and 2e-5 N m in bending.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import get_args

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.nodes.nucleus.descriptions import BodyDescription, Values
from dgsim.solver.inputs import (
    Balls,
    BallSizing,
    Elements,
    Ground,
    Material,
    Quality,
    SelfElements,
    Surface,
    Vector,
    World,
)

QUALITIES: tuple[Quality, ...] = get_args(Quality)
ELEMENTS: dict[int, Elements] = {1: "vertex", 2: "edge", 3: "face"}
SELF_ELEMENTS: dict[int, SelfElements] = {1: "vertex", 2: "vertex-edge", 3: "vertex-face", 4: "full"}
BALL_SIZINGS: dict[str, BallSizing] = {
    "Manual": "manual",
    "Average": "average",
    "Min": "shortest",
    "Max": "longest",
    "Average Min Max": "middle",
}

DENSITY_PER_POINT_MASS = 0.2  # kg/m^2
STRETCH_PER_RESISTANCE = 100.0  # N/m
COMPRESSION_PER_RESISTANCE = 2.0  # N/m
SHEAR_PER_RESISTANCE = 100.0  # N/m
SHEAR_OF_THE_WEAVE = 100.0  # N/m: Maya's cross links resist shear even where shearResistance is 0
BEND_PER_RESISTANCE = 2e-4  # N m
DAMPING_TIME = 0.01  # s
DRAG_SPEED = 4.8  # m/s: cloth of pointMass 1 then loses `drag` of its speed in 1/24 s, as Maya's particles do
ZONE_STRENGTH = 0.75
ZONE_DAMPING = 0.2  # the damping ratio with no choke
ZONE_DAMPING_PER_CHOKE = 2.0


def metres(points: np.ndarray, space_scale: float) -> np.ndarray:
    """Frozen float64."""
    scaled = np.multiply(points, space_scale, dtype=np.float64, order="C")
    scaled.flags.writeable = False
    return scaled


def surface(body: BodyDescription, space_scale: float, margins: np.ndarray | None = None) -> Surface:
    """`margins` add to the thickness at each point, in scene units."""
    values = body.values
    common = Surface(
        thickness=values["thickness"] * space_scale,
        friction=values["friction"],
        static_friction=values["staticFriction"],
        bounce=values["bounce"],
        stickiness=values["stickiness"],
        adhesion=values["adhesion"],
        strength=values["collideStrength"],
        collide=values["collide"],
        elements=ELEMENTS[values["collisionFlag"]],
        layer=values["collisionLayer"],
        groups=_names(values["collisionGroup"]),
        accepts=_names(values["acceptedGroups"]) if values["filterCollisionGroups"] else None,
        self_collide=False,
        trapped_check=values["trappedCheck"],
        crossover_push=values["crossoverPush"],
        push_out=values["pushOut"],
        push_out_radius=values["pushOutRadius"] * space_scale,
    )
    whole = (_of_cloth if body.is_cloth else _of_collider)(common, values, space_scale)
    if margins is None:
        return whole
    return attrs.evolve(whole, thickness=frozen_array(whole.thickness + margins * space_scale, np.float64))


def _of_cloth(common: Surface, values: Values, space_scale: float) -> Surface:
    return attrs.evolve(
        common,
        interacts=values["deformableInteraction"],
        self_collide=values["selfCollide"],
        self_elements=SELF_ELEMENTS[values["selfCollisionFlag"]],
        self_width=values["selfCollideWidthScale"],
        balls=_balls(values, space_scale) if values["ballSelfCollide"] else None,
        self_trapped_check=values["selfTrappedCheck"],
        self_crossover_push=values["selfCrossoverPush"],
    )


def _balls(values: Values, space_scale: float) -> Balls:
    sizing = list(BALL_SIZINGS.values())[values["ballSizeCalculation"]]
    return Balls(
        sizing=sizing,
        size=values["ballSize"] * (space_scale if sizing == "manual" else 1),
        stiffness=values["ballStiffness"],
        damping=values["ballDamping"],
    )


def _of_collider(common: Surface, values: Values, space_scale: float) -> Surface:
    if not values["useZones"]:
        return common
    return attrs.evolve(
        common,
        elements="face",
        one_sided=True,
        thickness=values["outerZone"] * space_scale,
        strength=ZONE_STRENGTH,
        damping=ZONE_DAMPING + ZONE_DAMPING_PER_CHOKE * values["choke"],
        push_out=1.0,
        push_out_radius=values["innerZone"] * space_scale,
    )


def _names(text: str) -> tuple[str, ...]:
    """Sorted, so that writing them in another order drops no frames."""
    return tuple(sorted(set(text.replace(",", " ").split())))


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
    least, most = values["subSteps"], values["maxSubSteps"]
    if 0 < most < least:
        raise DgsimError(
            f"{name}.maxSubSteps is {most}, below {name}.subSteps, which is {least}; raise it, lower "
            "subSteps, or set it to 0 to leave it to solverQuality."
        )
    return World(
        name=name,
        duration=values["timeScale"] / frame_rate,
        gravity=_with_length(values["gravityDirection"] @ placement[:3, :3], values["gravity"]),
        air_density=values["airDensity"],
        ground=_ground(values, placement, space_scale, name) if values["usePlane"] else None,
        quality=QUALITIES[values["solverQuality"]],
        least_substeps=least,
        most_substeps=most or None,
        error_limit=values["errorLimit"] or None,
        contact_iterations=values["maxCollisionIterations"],
        layer_range=values["collisionLayerRange"],
    )


def _ground(values: Values, placement: np.ndarray, space_scale: float, name: str) -> Ground:
    axes = placement[:3, :3]
    # The cofactors turn a normal as the inverse transpose does, and exist for any scale.
    cofactors = np.cross(axes[[1, 2, 0]], axes[[2, 0, 1]])
    normal = _with_length(values["planeNormal"] @ cofactors, math.copysign(1, axes[0] @ cofactors[0]))
    if not any(normal):
        raise DgsimError(f"{name}.planeNormal has no length; give it a direction, such as (0, 1, 0).")
    origin = values["planeOrigin"] @ axes + placement[3, :3]
    return Ground(
        origin=_scaled(origin, space_scale),
        normal=normal,
        friction=values["planeFriction"],
        bounce=values["planeBounce"],
        stickiness=values["planeStickiness"],
    )


def _with_length(direction: Sequence[float], length: float) -> Vector:
    """A zero direction stays zero."""
    return _scaled(direction, length / (math.hypot(*direction) or 1))


def _scaled(vector: Sequence[float], factor: float) -> Vector:
    # Adding zero turns -0.0 into 0.0, which would otherwise have another content key.
    x, y, z = (float(part) * factor + 0.0 for part in vector)
    return x, y, z
