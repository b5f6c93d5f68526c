"""Letting a body that comes in too close to another part from it slowly.

Contact does that by itself only for bodies that are too close at their starts. Elsewhere it would fling the
cloth off, so the cloth is made thinner there, and grows back. A thick collider is made thinner too, even at
the start: contact parts only the pairs that began too close, and sliding cloth would meet the rest as walls.
"""

from __future__ import annotations

from collections.abc import Collection

import attrs
import numpy as np
from scipy.spatial import cKDTree

from dgsim.base.content import frozen_array
from dgsim.geometry.footing import Ground
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout
from dgsim.solver.rules import meeting_rules

GROWTH = 0.05  # m/s
_SAMPLES = 9  # along an edge
_THINNEST = 0.1  # of the thickness
_HARMLESS = 0.25  # of the gap; cloth that merely rests on something overlaps it by less
_THICK = 0.25 * GROWTH  # m, which takes long enough to grow for cloth to slide meanwhile


def overlaps(
    layout: Layout, inputs: Inputs, positions: np.ndarray, new: Collection[int]
) -> dict[int, np.ndarray]:
    """By a solved body's index, [n] how far its input's points are within a gap that a `new` body makes."""
    bodies, found = inputs.bodies, {}
    meets = meeting_rules(bodies, inputs.world.layer_range).flags
    for part, _ in layout.solved:
        points, depths = positions[part.rows], np.zeros(len(part.shape.points))
        own = part.shape.values(bodies[part.index].surface.thickness)
        for other in layout.parts:
            if (
                other is part
                or not meets[part.index, other.index]
                or not {part.index, other.index} & set(new)
            ):
                continue
            body, triangles = bodies[other.index], other.shape.triangles
            places = positions[other.rows] if other.structure else body.points[other.shape.source]
            theirs = other.shape.values(body.surface.thickness)
            if len(triangles):
                within = _depths(points, own, places[triangles], theirs[triangles].mean(1))[0]
            else:
                within = _depths_in_strands(points, own, part.shape.edges, places, theirs, other.shape.edges)
            depths = np.maximum(depths, within)
        if depths.any():
            np.maximum.at(depths, part.origins, depths.copy())  # the lips of a tear share their vertex
            found[part.index] = depths[part.shape.of_input]
    return found


def start_overlaps(layout: Layout, inputs: Inputs, positions: np.ndarray) -> dict[int, np.ndarray]:
    """As `overlaps`, for thick colliders. A solved body gives up only what the collider cannot."""
    bodies = inputs.bodies
    found: dict[int, np.ndarray] = {}
    colliders = (own for own in layout.parts if not own.structure and len(own.shape.triangles))
    thick = [own for own in colliders if np.max(bodies[own.index].surface.thickness) >= _THICK]
    if not thick:
        return found
    meets = meeting_rules(bodies, inputs.world.layer_range).flags
    for part in thick:
        body, triangles = bodies[part.index], part.shape.triangles
        places, own = body.points[part.shape.source], part.shape.values(body.surface.thickness)
        depths = np.zeros(len(places))
        gaps = own[triangles].mean(1)
        for other in (other for other, _ in layout.solved if meets[part.index, other.index]):
            points, faces = positions[other.rows], other.shape.triangles
            theirs = other.shape.values(bodies[other.index].surface.thickness)
            within, nearest = _depths(points, theirs, places[triangles], gaps)
            np.maximum.at(depths, triangles[nearest], within[:, None])
            if (left := (within - gaps[nearest])[other.shape.of_input]).max() > 0:
                found[other.index] = np.maximum(left, found.get(other.index, 0))
            if len(faces):  # which may be far larger than the collider's
                depths = np.maximum(depths, _depths(places, own, points[faces], theirs[faces].mean(1))[0])
        if depths.any():
            np.maximum.at(depths, triangles, depths[triangles].max(1, keepdims=True))  # with room to slide
            found[part.index] = depths[part.shape.of_input]
    return found


def _depths(
    points: np.ndarray, own: np.ndarray, corners: np.ndarray, theirs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Also the triangle within whose gap each point is, or else 0."""
    depths, reach = np.zeros(len(points)), own.max() + theirs.max(initial=0)
    triangles = np.zeros(len(points), int)
    has_area = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any(1)
    corners, theirs = corners[has_area], theirs[has_area]
    low, high = corners.min((0, 1), initial=np.inf), corners.max((0, 1), initial=-np.inf)
    near = np.flatnonzero(((points > low - reach) & (points < high + reach)).all(1))
    if len(near):
        ground = Ground(corners)
        feet = ground.feet(points[near], ground.nearest(points[near]))
        gaps = own[near] + theirs[feet.triangles]
        depths[near] = (gaps - feet.distances) * (feet.distances < (1 - _HARMLESS) * gaps)
        triangles[near] = np.flatnonzero(has_area)[feet.triangles]
    return depths, triangles


def _depths_in_strands(
    points: np.ndarray,
    own: np.ndarray,
    edges: np.ndarray,
    places: np.ndarray,
    radii: np.ndarray,
    segments: np.ndarray,
) -> np.ndarray:
    """Judged at places along the edges of both. Each edge gives its depth to both of its ends."""
    mine, theirs = (
        _sampled(np.column_stack([points, own]), edges),
        _sampled(np.column_stack([places, radii]), segments),
    )
    distances, nearest = cKDTree(theirs[:, :3]).query(
        mine[:, :3], distance_upper_bound=own.max() + radii.max()
    )
    gaps = mine[:, 3] + theirs[:, 3].take(nearest, mode="clip")
    within = np.where(distances < (1 - _HARMLESS) * gaps, gaps - distances, 0)
    depths = np.zeros(len(points))
    np.maximum.at(depths, edges, within.reshape(len(edges), _SAMPLES).max(1, keepdims=True))
    return depths


def _sampled(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.linspace(values[edges[:, 0]], values[edges[:, 1]], _SAMPLES, axis=1).reshape(
        -1, values.shape[1]
    )


def growth_of(body: Body) -> float:
    """In m/s. As in Maya, a collider that pushes nothing out leaves cloth where it began."""
    return GROWTH if body.material or body.surface.crossover_push or body.surface.push_out else 0.0


def thinned(body: Body, depths: np.ndarray) -> Body:
    thickness = body.surface.thickness
    least = _THINNEST * thickness if body.material else 0.0
    left = frozen_array(np.maximum(thickness - depths, least), np.float64)
    return attrs.evolve(body, surface=attrs.evolve(body.surface, thickness=left))
