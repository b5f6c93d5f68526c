"""Which parts of strands contact leaves alone: neighbours along a strand, and roots set in a surface."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim.geometry.binding import has_area
from dgsim.geometry.curve_groups import curve_of_points
from dgsim.geometry.footing import Ground
from dgsim.geometry.grouping import places_along
from dgsim.geometry.mesh import Topology
from dgsim.gpu.contact import ROOT_BITS
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.rod_inputs import Rod
from dgsim.solver.tie_inputs import Ties

_SLANT = 2.0  # the length of strand that a root takes to come out, over its depth
_DEEPEST = 0.1  # of its strand's length; or its first segment, if that is longer


def held_vertices(inputs: Inputs) -> dict[int, list[np.ndarray]]:
    """By the index of each body of strands, the vertices of its pins and ties."""
    held = {
        index: [pin.vertices for pin in body.pins if np.any(pin.strength)]
        for index, body in enumerate(inputs.bodies)
        if isinstance(body.material, Rod)
    }
    index_of = {identity: index for index, identity in enumerate(inputs.identities)}
    for owner, affected in enumerate((*inputs.bodies, inputs.world) if held else ()):
        for tie in (affected.effect(Ties) or Ties(())).ties:
            for side in (tie.first, tie.second) if tie.pairing != "none" else ():
                index = index_of.get(side.body, -1) if isinstance(side.body, tuple) else -1
                held.get(owner if side.body is None else index, []).append(side.vertices)
    return held


def strand_rows(layout: Layout, bodies: Sequence[Body], held: dict[int, list[np.ndarray]]) -> np.ndarray:
    """`dgsim.gpu.contact.Contact.strands`. Roots are judged by where things are at the start."""
    rows = np.zeros((layout.count + 1, 4), np.float32)
    for index, vertices in held.items():
        part, topology = layout.part_of(index), bodies[index].topology
        points = part.shape.points[part.shape.of_input]
        strand, along, loops = _measured(points, topology)
        is_held, homes = np.zeros(len(points), bool), np.zeros(len(points), int)
        is_held[np.concatenate([np.zeros(0, int), *vertices])] = True
        radii = np.broadcast_to(bodies[index].surface.thickness, len(points))
        firsts = topology.curve_starts[~topology.cyclic]
        lasts = firsts + topology.curve_counts[~topology.cyclic] - 1
        ends, others = np.append(firsts, lasts), np.append(lasts, firsts)
        ends, others = ends[is_held[ends]], others[is_held[ends]]
        for number, home in enumerate(layout.parts):
            if len(ends) and len(home.shape.triangles):
                buried = _buried(points, along, radii, ends, others, home, bodies[home.index])
                homes[buried] |= 1 << number % ROOT_BITS
        columns = np.column_stack([strand + part.first + 1, along, loops[strand], homes])
        rows[part.rows] = columns[part.shape.source]
    return rows


def _measured(points: np.ndarray, topology: Topology) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each point's strand and its distance along that; and each strand's length if it is a loop, else 0."""
    strand = curve_of_points(topology)
    first, second = topology.segments.T
    onwards = np.bincount(first, np.linalg.norm(points[second] - points[first], axis=1), len(points))
    along = np.cumsum(onwards) - onwards
    return (
        strand,
        along - along[topology.curve_starts][strand],
        np.bincount(strand, onwards) * topology.cyclic,
    )


def _buried(
    points: np.ndarray,
    along: np.ndarray,
    radii: np.ndarray,
    ends: np.ndarray,
    others: np.ndarray,
    home: Part,
    body: Body,
) -> np.ndarray:
    """The points from each of the `ends` that starts on or in `home`, as far as it takes to come out."""
    shape = home.shape
    triangles = shape.triangles[has_area(shape.points, shape.triangles)]
    thickness, inwards = shape.values(body.surface.thickness), np.sign(others - ends)
    deepest = np.maximum(
        _DEEPEST * np.abs(along[others] - along[ends]), np.abs(along[ends + inwards] - along[ends])
    )
    margins = (deepest + radii[ends] + thickness.max())[:, None]
    is_near = (
        (points[ends] > shape.points.min(0) - margins) & (points[ends] < shape.points.max(0) + margins)
    ).all(1)
    if not (len(triangles) and is_near.any()):
        return np.zeros(0, int)
    ends, others, inwards, deepest = (values[is_near] for values in (ends, others, inwards, deepest))
    ground = Ground(shape.points[triangles])

    def heights_and_gaps(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        feet = ground.feet(points[ids], ground.nearest(points[ids]))
        is_behind = (feet.offsets * ground.normals[feet.triangles]).sum(1) < -0.5 * feet.distances
        gaps = radii[ids] + thickness[triangles[feet.triangles]].mean(1)
        return np.where(is_behind, -feet.distances, feet.distances), gaps

    heights, gaps = heights_and_gaps(ends)
    reaches = _SLANT * (gaps - heights)
    # Rising along the whole body, so that one search finds the first point beyond each reach.
    run = np.cumsum(np.abs(np.diff(along, prepend=0)))
    beyond = np.searchsorted(run, run[ends] + inwards * reaches, "right") - (inwards < 0)
    beyond = np.clip(beyond, np.minimum(ends, others), np.maximum(ends, others))
    is_rooted = (heights < gaps) & (-heights < np.maximum(deepest, gaps))
    # What lies behind an open surface is in it only if its strand comes out in front.
    if 2 * len(shape.edges) != 3 * len(shape.triangles) and (is_deep := is_rooted & (heights < -gaps)).any():
        is_rooted[is_deep] = heights_and_gaps(beyond[is_deep])[0] > 0
    counts = np.maximum(np.abs(beyond - ends), 1) * is_rooted
    _, steps = places_along(counts)
    return ends.repeat(counts) + inwards.repeat(counts) * steps
