"""Each point's values for contact."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim.geometry.adjacency import edges_of
from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.mesh import Topology
from dgsim.solver.hull import Hull
from dgsim.solver.inputs import Balls, Body, Varying, Zones
from dgsim.solver.layout import Layout
from dgsim.solver.shape import Shape

HOLD = 2 * 9.81  # m/s^2, at a stickiness or an adhesion of 1
_NO_ZONES = Zones(strength=1.0)


def surface_rows(layout: Layout, bodies: Sequence[Body]) -> dict[str, np.ndarray]:
    """The arrays of these names in `dgsim.gpu.points.Points`."""
    rows = np.zeros((3, layout.count + 1, 4), np.float32)
    for number, part in enumerate(layout.parts):
        surface, values = bodies[part.index].surface, part.shape.values
        thickness, friction, strength = map(values, (surface.thickness, surface.friction, surface.strength))
        own_thickness, own_strength, damping = thickness, 1.0, 1.0
        if part.structure and surface.self_collide:
            own_thickness = thickness * surface.self_width
            if balls := surface.balls:
                own_thickness, own_strength, damping = (
                    _radii(part.whole.shape, bodies[part.index].topology, balls)[part.origins],
                    balls.stiffness,
                    balls.damping,
                )
        # The ground stops a rigid body as a whole.
        is_grounded = surface.collide and not isinstance(part.structure, Hull)
        columns: tuple[tuple[Varying, ...], ...] = (
            (thickness, own_thickness, number, is_grounded * (strength > 0)),
            (
                friction,
                np.maximum(friction, values(surface.static_friction)),
                values(surface.bounce),
                strength,
            ),
            (HOLD * values(surface.adhesion), HOLD * values(surface.stickiness), damping, own_strength),
        )
        for array, four in zip(rows, columns, strict=True):
            for k, column in enumerate(four):
                array[part.rows, k] = column
    return dict(zip(("traits", "grip", "tack"), rows, strict=True))


def repulsion_rows(layout: Layout, bodies: Sequence[Body]) -> dict[str, np.ndarray]:
    """The arrays of these names in `dgsim.gpu.repulsion.Repulsion`."""
    widths = surface_rows(layout, bodies)["traits"]
    springs = np.zeros_like(widths)
    for part in layout.parts:
        surface, values = bodies[part.index].surface, part.shape.values
        zones, thickness = surface.zones or _NO_ZONES, values(surface.thickness)
        widths[part.rows, 0] = np.clip(thickness + values(zones.core_margin), 0, thickness)
        widths[part.rows, 3] = np.maximum(thickness + values(zones.margin), 0)
        springs[part.rows, :3] = zones.strength, zones.damping, surface.balls.bounce if surface.balls else 0
    return {"widths": widths, "springs": springs}


def _radii(shape: Shape, topology: Topology, balls: Balls) -> np.ndarray:
    count = len(shape.points)
    if balls.sizing == "manual":
        return np.full(count, balls.size)
    sides = edges_of(shape.of_input[np.concatenate([topology.sides, topology.segments])])
    ends = sides.ravel()
    lengths = lengths_of(shape.points, sides).repeat(2)
    average = np.bincount(ends, lengths, count) / np.maximum(np.bincount(ends, minlength=count), 1)
    shortest, longest = average.copy(), average.copy()
    np.minimum.at(shortest, ends, lengths)
    np.maximum.at(longest, ends, lengths)
    sizes = {"average": average, "shortest": shortest, "longest": longest, "middle": (shortest + longest) / 2}
    return balls.size * sizes[balls.sizing]
