"""A particle system as a body of its nucleus, and its conversion to SI."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.graph import Node
from dgsim.nodes.nucleus.aiming import filter_of
from dgsim.nodes.nucleus.conversion import metres
from dgsim.nodes.nucleus.deformable import Deformable
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Values
from dgsim.solver.grains.inputs import MOST_GRAINS, Grains
from dgsim.solver.inputs import Pin

COEFFICIENT_PER_DRAG = 47.0  # so that Maya's 0.01 is the 0.47 of a ball
_FOREVER, _CONSTANT, _RANGE = range(3)
_LARGEST = 1e9
_SHARED = (
    "isDynamic",
    "startFrame",
    "dynamicsWeight",
    "ignoreSolverGravity",
    "ignoreSolverWind",
    "collisionGroup",
)
_APART = {"collide": False, "selfCollide": False, "drag": 0.0, "lift": 0.0}
_NO_FACES = Topology((), ())
_PINNED = (Pin(frozen_array([0], np.int32)),)


class ParticleKind(Deformable):
    """No node has this type. To a nucleus, a system is a body of one pinned point, near its particles."""

    @classmethod
    def material(cls, body: BodyDescription, setting: Setting) -> Grains:
        values, scale = body.links["particles"], setting.space_scale
        positions, velocities = first_motion(setting.start.links["particles"], setting.name)
        return Grains(
            radius=values["radius"] * scale,
            mass=values["pointMass"],
            friction=values["friction"],
            bounce=values["bounce"],
            stickiness=values["stickiness"],
            event_speed=values["contactEventSpeed"] if values["contactEvents"] else math.inf,
            air_drag=COEFFICIENT_PER_DRAG * values["drag"],
            collide=values["collide"],
            self_collide=values["selfCollide"],
            accepts=filter_of(values, "acceptedGroups"),
            lifespan=math.inf if values["lifespanMode"] == _FOREVER else values["lifespan"],
            lifespan_range=values["lifespanRandom"] if values["lifespanMode"] == _RANGE else 0.0,
            most=None if values["maxCount"] < 0 else values["maxCount"],
            first_positions=metres(positions, scale),
            first_velocities=metres(velocities, scale),
        )

    @classmethod
    def own_effects(cls, body: BodyDescription, setting: Setting) -> Iterator[object]:
        emitters = body.links["emitters"].items()
        return (emitter.converted(key, setting.space_scale) for key, emitter in emitters if emitter)


def first_motion(values: Values, name: object) -> tuple[np.ndarray, np.ndarray]:
    """[n, 3] positions and velocities, in the scene's units."""
    positions, velocities = values["startPositions"], values["startVelocities"]
    if len(velocities) not in (0, len(positions)):
        raise DgsimError(
            f"{name}.startVelocities has {len(velocities)} rows, but startPositions has {len(positions)}; "
            "give one for each, or none."
        )
    if len(positions) > MOST_GRAINS:
        raise DgsimError(f"{name}.startPositions has over {MOST_GRAINS:,} rows; give fewer.")
    velocities = (velocities if len(velocities) else np.zeros_like(positions)) + values["initialVelocity"]
    for attribute, rows in (("startPositions", positions), ("startVelocities", velocities)):
        if np.abs(rows).max(initial=0) > _LARGEST:
            raise DgsimError(f"{name}.{attribute} has values above {_LARGEST:g}; give smaller ones.")
    return positions, velocities


def description(node: Node, values: Values, links: Values, place: np.ndarray) -> BodyDescription:
    for force in filter(None, links["forces"].values()):
        if not force.node.moves_particles or force.vertices is not None:
            raise DgsimError(
                f"{force.node} cannot act on {node}; disconnect it, and use a field or a flowField with no "
                "vertices."
            )
    usual = _defaults()
    return BodyDescription(
        mesh=Mesh(np.reshape(place, (1, 3)), _NO_FACES),
        values={**usual, **_APART, **{name: values[name] for name in _SHARED}},
        kind=ParticleKind,
        pins=_PINNED,
        links={**usual, **links, "particles": values},
    )


@functools.cache
def _defaults() -> Values:
    return {
        attribute.name: {} if attribute.array else attribute.default for attribute in Deformable.schema.roots
    }
