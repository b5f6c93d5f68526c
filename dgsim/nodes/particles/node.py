"""The shape that holds a particle system."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.particles import AGE, NO_PARTICLES, VELOCITY, particle_mesh
from dgsim.graph import (
    Bool,
    Context,
    Enum,
    Float,
    Float3,
    FloatArray,
    Int,
    Plug,
    String,
    VectorArray,
    is_among,
    is_on,
)
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.descriptions import links_behind, sent_to, values_behind
from dgsim.nodes.nucleus.events import BodyEvents
from dgsim.nodes.nucleus.forces import ForceLink
from dgsim.nodes.nucleus.links import BODY_STATE, BodyLink, ResultLink
from dgsim.nodes.particles.conversion import description, first_motion
from dgsim.nodes.particles.emitter import EmitterLink


class NParticle(BodyEvents, MeshShape, type_name="nParticle"):
    """Balls of one size that a nucleus moves, such as sand. They slide, and do not spin."""

    default_name = "nParticleShape"

    start_frame = Float(
        "stf",
        1,
        unit="frames",
        section="Start",
        doc="The frame at which the system comes in. It follows nucleus.startFrame until it is disconnected.",
    )
    emitters = EmitterLink("emts", array=True, doc="From the output of each emitter.")
    forces = ForceLink("frcs", array=True, doc="From the outForce of each field.")
    current_state = BodyLink(
        "cust", affected_by=[start_frame, emitters, forces], doc="The settings now, for the nucleus."
    )
    start_state = BodyLink(
        "stst", affected_by=[start_frame], sampled=[current_state], doc="The same at the start frame."
    )
    next_state = ResultLink("nxst", output=False, doc="The result, from an element of nucleus.outputObjects.")

    _particles = sent_to(BODY_STATE, "Particles")
    is_dynamic = Bool("isd", True, doc="While off, it shows only its startPositions.", **_particles)
    radius = Float(
        "rdi", 0.2, min=1e-6, max=1e6, soft_max=1, unit="scene units", doc="Of each particle.", **_particles
    )
    point_mass = Float(
        "pmss",
        1,
        min=1e-9,
        max=1e4,
        soft_max=1,
        unit="kg",
        doc="Of each particle. It does not follow the radius.",
        **_particles,
    )
    max_count = Int(
        "mxc",
        -1,
        min=-1,
        soft_max=100_000,
        doc="Emitters wait while so many live; -1 is no limit.",
        **_particles,
    )

    _life = sent_to(BODY_STATE, "Lifespan")
    lifespan_mode = Enum(
        "lfm",
        labels=("Live forever", "Constant", "Random range"),
        doc="Whether particles die: all at the age lifespan, or evenly over a range about it.",
        **_life,
    )
    lifespan = Float(
        "lfsp",
        1,
        min=0,
        soft_max=10,
        unit="s",
        applies_if=is_among("lifespanMode", "Constant", "Random range"),
        doc="The age at which a particle dies.",
        **_life,
    )
    lifespan_random = Float(
        "lfr",
        0,
        min=0,
        soft_max=10,
        unit="s",
        applies_if=is_among("lifespanMode", "Random range"),
        doc="The width of the range.",
        **_life,
    )

    _collisions = sent_to(BODY_STATE, "Collisions")
    collide = Bool("cold", True, doc="Whether they meet the ground, bodies and other systems.", **_collisions)
    self_collide = Bool("scld", doc="Whether they meet each other, and so pile up.", **_collisions)
    friction = Float(
        "fron",
        0.1,
        min=0,
        max=1e3,
        soft_max=2,
        doc="Coulomb's coefficient, averaged with that of what they touch. More makes steeper heaps.",
        **_collisions,
    )
    bounce = Float(
        "boce",
        0,
        min=0,
        max=1,
        doc="The share of their speed that they keep in an impact, averaged with that of what they hit.",
        **_collisions,
    )
    stickiness = Float(
        "stck",
        0,
        min=0,
        max=10,
        soft_max=2,
        doc="Holds them to what they touch, whose own is added. 1 bears twice a particle's weight.",
        **_collisions,
    )

    _groups = sent_to(BODY_STATE, "Collision Filters", keyable=False)
    collision_group = String(
        "cgrp", doc="The groups that it belongs to: names separated by spaces or commas.", **_groups
    )
    filter_collision_groups = Bool(
        "fcg",
        doc="Meet only bodies and systems that are in one of acceptedGroups. Each must accept the other.",
        **sent_to(BODY_STATE, "Collision Filters"),
    )
    accepted_groups = String(
        "agrp",
        applies_if=is_on("filterCollisionGroups"),
        doc="The groups that it meets while filterCollisionGroups is on, separated by spaces or commas. "
        "Empty is all.",
        **_groups,
    )

    _air = sent_to(BODY_STATE, "Air")
    drag = Float(
        "drg", 0.01, min=0, max=1e3, soft_max=1, doc="The air's drag coefficient is 47 times this.", **_air
    )
    ignore_solver_gravity = Bool("igsg", doc="The nucleus's gravity leaves them alone.", **_air)
    ignore_solver_wind = Bool("igsw", doc="The nucleus's wind leaves them alone. Still air does not.", **_air)
    dynamics_weight = Float(
        "dw", 1, min=0, max=1, doc="Scales every field on them. Gravity and wind stay as they are.", **_air
    )

    _start = sent_to(BODY_STATE, "Start", keyable=False)
    start_positions = VectorArray(
        "spns", unit="scene units", doc="The particles that it starts with, in world space.", **_start
    )
    start_velocities = VectorArray(
        "sves", unit="scene units/s", doc="How each of those moves. Empty means at rest.", **_start
    )
    initial_velocity = Float3("ivl", unit="scene units/s", doc="Is added to all of those.", **_start)

    world_space_input = Bool(
        "wsi", True, input=False, storable=False, hidden=True, doc="Particles are always in world space."
    )
    in_mesh = MeshData(
        "i",
        affected_by=[is_dynamic],
        sampled=[next_state, start_state],
        doc="The particles: points with ids, widths, velocities and ages.",
    )
    _report: dict[str, Any] = {"affected_by": [in_mesh], "section": "Report"}  # noqa: RUF012
    count = Int("cnt", doc="How many particles live.", **_report)
    velocity = VectorArray("vel", unit="scene units/s", doc="Of each particle, in world space.", **_report)
    age = FloatArray("ag", unit="s", doc="Of each particle.", **_report)
    particle_id = FloatArray("id", doc="A number that each keeps for life, counted from 0.", **_report)

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "currentState":
                values, links = values_behind(plug, context), links_behind(plug, context)
                return description(self, values, links, self._place(context.at(values["startFrame"])))
            case "startState":
                return context.at(context[self.start_frame])[self.current_state]
            case "inMesh":
                return (context[self.is_dynamic] and context[self.next_state]) or self._unsolved(context)
            case "outMesh" | "worldMesh":
                return context[self.in_mesh]
            case "count":
                return len(context[self.in_mesh].points)
            case "velocity" | "age" as name:
                values = context[self.in_mesh].topology.attributes[VELOCITY if name == "velocity" else AGE]
                return plug.attribute.checked(values, plug)
            case "particleId":
                return plug.attribute.checked(context[self.in_mesh].topology.ids, plug)
        return super().compute(plug, context)

    def _place(self, at_start: Context) -> np.ndarray:
        """Near the particles, since the solver measures from there."""
        if len(positions := at_start[self.start_positions]):
            return positions[len(positions) // 2].clip(-1e9, 1e9)
        emitters = filter(None, at_start[self.emitters].values())
        return next((emitter.values["placement"][3, :3] for emitter in emitters), np.zeros(3))

    def _unsolved(self, context: Context) -> Mesh:
        values = context[self.start_state].links["particles"]
        positions, velocities = (rows[: _most(values["maxCount"])] for rows in first_motion(values, self))
        if not (count := len(positions)):
            return NO_PARTICLES
        return particle_mesh(positions, np.arange(count), 2 * values["radius"], velocities, np.zeros(count))


def _most(max_count: int) -> int | None:
    return None if max_count < 0 else max_count
