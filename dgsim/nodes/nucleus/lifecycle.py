"""When and how a body starts, and how it gets across a jump. docs/starting.md explains it."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Float, Float3, Int, VectorArray
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.solver.members import Entrance, Teleport

_LARGEST = 1e30


class BodyLifecycle:
    _jumps = sent_to(BODY_STATE, "Teleport")
    teleport = Bool(
        "tlp",
        doc="Key it on for the frame at which the body arrives from a jump. Cloth then keeps its shape and "
        "velocity, and a collider sweeps through nothing on the way.",
        **_jumps,
    )
    teleport_distance = Float(
        "tlpd",
        0,
        min=0,
        soft_max=10,
        unit="scene units",
        doc="A move of more than this in one frame counts as a teleport. At 0, none does.",
        **_jumps,
    )


class ClothLifecycle:
    _start = sent_to(BODY_STATE, "Start", keyable=False)
    active = Bool(
        "actv", True, doc="While off, the cloth follows its input and is a collider to others.", **_start
    )
    initial_velocity = Float3(
        "ivl",
        unit="scene units/s",
        doc="Is added to the cloth's velocity whenever it starts or is switched on, in world space.",
        **sent_to(BODY_STATE, "Start"),
    )
    start_positions = VectorArray(
        "spns",
        unit="scene units",
        doc="Where each vertex starts, in world space. Empty means at the input. The rest shape stays.",
        **_start,
    )
    start_velocities = VectorArray(
        "sves", unit="scene units/s", doc="How each vertex moves at the start, in world space.", **_start
    )
    start_proxy_positions = VectorArray(
        "sppn",
        unit="scene units",
        hidden=True,
        doc="The same start for the points of a proxy. It counts only while it gives startPositions, from "
        "which the proxy's start is otherwise worked out.",
        **_start,
    )
    start_proxy_velocities = VectorArray(
        "spvl", unit="scene units/s", hidden=True, doc="Likewise for startVelocities.", **_start
    )
    start_sub_steps = Int(
        "stss",
        min=0,
        max=4096,
        soft_max=200,
        doc="The fewest substeps in the cloth's first frame, fading by 2 % a frame. An initial state keeps "
        "its count here, since with fewer the cloth would sag and bounce.",
        **_start,
    )


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    if body.values["teleport"]:
        yield Teleport(0.0)
    elif distance := body.values["teleportDistance"]:
        yield Teleport(distance * setting.space_scale)


def is_solved(body: BodyDescription) -> bool:
    values = body.values
    return body.is_deformable and values["isDynamic"] and values["active"] and not body.links["cachedMotion"]


def given_mesh(body: BodyDescription) -> Mesh:
    """Where a body is while it is not solved."""
    cached = body.links["cachedMotion"]
    return cached.mesh if cached else body.mesh


def start_mesh(cloth: BodyDescription, name: object) -> Mesh:
    """The input, or the initial state if there is one."""
    positions = _for_each_vertex(cloth, "startPositions", name)
    return cloth.mesh if positions is None else cloth.mesh.with_points(positions)


def first_entrance(cloth: BodyDescription, setting: Setting) -> Entrance:
    """At the body's own start."""
    positions, velocities = (
        _for_each_vertex(cloth, name, setting.name) for name in ("startPositions", "startVelocities")
    )
    return attrs.evolve(
        entrance(cloth, setting, positions, velocities), substeps=cloth.values["startSubSteps"]
    )


def entrance(
    cloth: BodyDescription, setting: Setting, positions: np.ndarray | None, velocities: np.ndarray | None
) -> Entrance:
    """The arrays are in the scene's units."""
    scale, added = setting.space_scale, cloth.values["initialVelocity"]
    if max(map(abs, added)) > _LARGEST:
        raise DgsimError(f"{setting.name}.initialVelocity is too large for 32 bits; give a smaller one.")
    points = cloth.mesh.points if positions is None else positions
    if cloth.kind and (own := cloth.kind.own_velocities(cloth, points, setting.name)) is not None:
        velocities = own if velocities is None else velocities + own
    x, y, z = (part * scale for part in added)
    return Entrance(
        None if positions is None else frozen_array(positions.astype(np.float64) * scale, np.float64),
        (x, y, z) if velocities is None else frozen_array((velocities + added) * scale, np.float64),
    )


def _for_each_vertex(cloth: BodyDescription, attribute: str, name: object) -> np.ndarray | None:
    values, count = cloth.values[attribute], len(cloth.mesh.points)
    if len(values) not in (0, count):
        raise DgsimError(
            f"{name}.{attribute} has {len(values)} rows, but the mesh has {count} vertices; "
            "set the initial state again, or remove it with clearInitialState."
        )
    if np.abs(values).max(initial=0) > _LARGEST:
        raise DgsimError(f"{name}.{attribute} has values too large for 32 bits; give smaller ones.")
    return values if len(values) else None
