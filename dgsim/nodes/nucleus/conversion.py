"""From the nodes' descriptions to the solver's inputs in SI. Each section of attributes converts its own."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.nodes.nucleus import (
    air,
    attraction,
    events,
    fields,
    forces,
    lifecycle,
    pyro,
    simulation_data,
)
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Units, Values
from dgsim.nodes.nucleus.surface import surface
from dgsim.solver.inputs import (
    QUALITIES,
    Body,
    Ground,
    Pin,
    Vector,
    World,
)

_SECTIONS = (air, attraction, events, fields, forces, lifecycle, pyro, simulation_data)


def metres(points: np.ndarray, space_scale: float) -> np.ndarray:
    """Frozen float64."""
    scaled = np.multiply(points, space_scale, dtype=np.float64, order="C")
    scaled.flags.writeable = False
    return scaled


def body(description: BodyDescription, setting: Setting, points: np.ndarray) -> Body:
    """`points` are those that the solver takes, in metres."""
    kind = description.kind
    shared = (effect for section in _SECTIONS for effect in section.body_effects(description, setting))
    return Body(
        name=setting.name,
        points=points,
        topology=(setting.reduction or setting.start.mesh).topology,
        material=kind.material(description, setting) if kind else None,
        surface=surface(description, setting),
        pins=all_pins(description),
        quality=kind.quality(description) if kind else None,
        effects=forces.merged([*(kind.own_effects(description, setting) if kind else ()), *shared]),
    )


def all_pins(body: BodyDescription) -> tuple[Pin, ...]:
    return body.pins + body.kind.own_pins(body) if body.kind else ()


def world(values: Values, space_scale: float, frame_rate: float, name: str) -> World:
    placement = values["placement"] if values["useTransform"] else np.eye(4)
    units = Units(space_scale=space_scale, frame_rate=frame_rate, run_seed=values["runSeed"])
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
        ground=ground(values, placement, space_scale, name) if values["usePlane"] else None,
        quality=QUALITIES[values["solverQuality"]],
        least_substeps=least,
        most_substeps=most or None,
        error_limit=values["errorLimit"] or None,
        contact_iterations=values["maxCollisionIterations"],
        contact_softness=values["collisionSoftness"],
        layer_range=values["collisionLayerRange"],
        effects=(*air.world_effects(values, placement, space_scale), *forces.world_effects(values, units)),
    )


def ground(values: Values, placement: np.ndarray, space_scale: float, name: str) -> Ground:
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
