"""A field of velocities that carries bodies along."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.graph import Compound, Enum, Float, Float3, Int, String, VectorArray, is_among
from dgsim.graph.dag import inverse
from dgsim.nodes.forces.base import OUT_FORCE
from dgsim.nodes.forces.placed import PlacedForce
from dgsim.nodes.forces.quantities import (
    LARGEST,
    centre,
    number,
    pointing,
    seed_attribute,
    seed_of,
)
from dgsim.nodes.nucleus.aiming import KIND_NAMES, kinds_in, names_in
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Units, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.force_inputs import (
    Drag,
    Grid,
    Load,
    Noise,
    Swirl,
)

_UNIFORM, _VORTEX, _CURL_NOISE, _GRID = range(4)


class FlowField(PlacedForce, type_name="flowField"):
    """Carries bodies with a flow w: acceleration = strength dynamicsWeight (w - v).

    Connected to a nucleus, it reaches all the bodies there that groups and kinds admit.
    """

    moves_particles = True

    _flow = sent_to(OUT_FORCE, "Flow")
    flow_type = Enum(
        "ft",
        labels=("Uniform", "Vortex", "Curl Noise", "Grid"),
        doc="Along direction; anticlockwise about it, through the node's position; in eddies that have no "
        "source or sink; or as gridVelocities gives it.",
        **_flow,
    )
    strength = Float(
        "str",
        5,
        min=0,
        soft_max=50,
        unit="1/s",
        doc="How quickly a body takes on the flow's velocity.",
        **_flow,
    )
    speed = Float(
        "spd",
        1,
        unit="scene units/s",
        applies_if=is_among("flowType", "Uniform", "Vortex", "Curl Noise"),
        doc="Of a uniform flow, of a vortex at its core's edge, or the root mean square of noise. A grid "
        "ignores it. Commands start it at 1 m/s.",
        **_flow,
    )
    direction = Float3(
        "d",
        (1, 0, 0),
        applies_if=is_among("flowType", "Uniform", "Vortex"),
        doc="Of a uniform flow or a vortex's axis. It turns with the node.",
        **_flow,
    )
    size = Float(
        "siz",
        0.5,
        min=1e-4,
        unit="scene units",
        applies_if=is_among("flowType", "Vortex", "Curl Noise"),
        doc="The radius of a vortex's core, which turns as one piece, and beyond which speed falls as 1 / r; "
        "or the width of an eddy of noise. Commands start it at half a metre.",
        **_flow,
    )
    period = Float(
        "prd",
        24,
        min=0.01,
        unit="frames",
        applies_if=is_among("flowType", "Curl Noise"),
        doc="The time in which noise is renewed.",
        **_flow,
    )
    seed = seed_attribute("Flow")

    _grid = sent_to(OUT_FORCE, "Grid", keyable=False)
    grid_resolution = Compound(
        "grs",
        children=[
            Int(
                f"grs{axis.lower()}",
                1,
                name=f"gridResolution{axis}",
                min=1,
                section="Grid",
                doc=f"The nodes along {axis}.",
            )
            for axis in "XYZ"
        ],
        applies_if=is_among("flowType", "Grid"),
        doc="The nodes along each axis. They span the cube from -0.5 to 0.5 in the node's own space, and "
        "outside that the field does nothing.",
        **_grid,
    )
    grid_velocities = VectorArray(
        "gvs",
        unit="scene units/s",
        applies_if=is_among("flowType", "Grid"),
        doc="A row for each node, from an [x, y, z, 3] array reshaped to [-1, 3]. They turn with the node.",
        **_grid,
    )

    _aim = sent_to(OUT_FORCE, "Aim", keyable=False)
    groups = String(
        "grp", doc="It acts only on bodies whose collisionGroup has one of these names; empty is all.", **_aim
    )
    kinds = String("knd", doc=f"The kinds of body that it acts on, of {KIND_NAMES}; empty is all.", **_aim)

    def suit_scene(self, metres_per_unit: float, frame_rate: float) -> None:
        self["speed"], self["size"] = 1 / metres_per_unit, max(0.5 / metres_per_unit, 1e-4)

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        return cls.world_effects(force, setting)

    @classmethod
    def world_effects(cls, force: ForceDescription, units: Units) -> Iterator[object]:
        kinds, rate = kinds_in(force.values["kinds"], force.node), number(force, "strength", 1)
        if rate and (flow := _flow_of(force, units)):
            yield Load(
                key=force.key,
                vertices=force.vertices,
                groups=names_in(force.values["groups"]),
                kinds=kinds,
                is_field=True,
                drag=Drag(everywhere=rate),
                **flow,
            )


def _flow_of(force: ForceDescription, units: Units) -> dict[str, Any]:
    """The parts of a `Load`, or none for a grid that is still empty."""
    kind = force.values["flowType"]
    speed, size = number(force, "speed", units.space_scale), number(force, "size", units.space_scale)
    if kind == _UNIFORM:
        return {"vector": pointing(force, "direction", speed, turned=True)}
    if kind == _VORTEX:
        swirl = Swirl(axis=pointing(force, "direction", turned=True), strength=speed, core=size)
        return {"centre": centre(force, units), "swirl": swirl}
    if kind == _CURL_NOISE:
        period, seed = force.values["period"] / units.frame_rate, seed_of(force, units)
        return {"noise": Noise(kind="curl", amplitude=speed, cell=size, period=period, seed=seed)}
    return {"grid": _grid_of(force, units)} if len(force.values["gridVelocities"]) else {}


def _grid_of(force: ForceDescription, units: Units) -> Grid:
    rows, shape = force.values["gridVelocities"], force.values["gridResolution"]
    if len(rows) != math.prod(shape):
        raise DgsimError(
            f"{force.node}.gridVelocities has {len(rows)} rows, but gridResolution {shape} has "
            f"{math.prod(shape)} nodes; give a row for each."
        )
    if np.abs(rows).max() > LARGEST / units.space_scale:
        raise DgsimError(f"{force.node}.gridVelocities is too large to simulate; give smaller values.")
    placement = force.values["placement"]
    to_box = inverse(placement, force.node)[:, :3]
    axes = placement[:3, :3] / np.linalg.norm(placement[:3, :3], axis=1, keepdims=True)
    vectors = np.einsum("nj,jk->nk", rows, axes * units.space_scale).reshape(*shape, 3)
    return Grid(
        vectors=frozen_array(vectors, np.float32),
        to_box=frozen_array(np.vstack([to_box[:3] / units.space_scale, to_box[3] + 0.5]), np.float64),
    )
