"""Letting a body that comes in too close to another part from it slowly.

Contact does that by itself only for bodies that are too close at their starts. Elsewhere it would fling the
cloth off, so the cloth is made thinner there, and grows back. A thick collider gives way first, even at
the start: contact parts only the pairs that began too close, and sliding cloth would meet the rest as walls.
A body's zones count as such a collider.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection

import attrs
import numpy as np
from scipy.spatial import cKDTree

from dgsim.base.content import frozen_array
from dgsim.geometry.footing import Ground
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.rules import meeting_rules

GROWTH = 0.05  # m/s
_SAMPLES = 9  # along an edge
_THINNEST = 0.1  # of the thickness
_HARMLESS = 0.25  # of the gap; cloth that merely rests on something overlaps it by less
_THICK = 0.25 * GROWTH  # m, which takes long enough to grow for cloth to slide meanwhile


@attrs.frozen(eq=False)
class _Placed:
    part: Part
    points: np.ndarray
    thickness: np.ndarray
    outer_zone: np.ndarray | None = None  # of a solved body

    @property
    def is_thick_collider(self) -> bool:
        has_faces = len(self.part.shape.triangles) > 0
        if self.outer_zone is not None:
            return True
        return not self.part.structure and has_faces and bool(self.thickness.max() >= _THICK)


def overlaps(
    layout: Layout, inputs: Inputs, positions: np.ndarray, new: Collection[int] = ()
) -> dict[int, np.ndarray]:
    """By a body's index, [n] the thickness that its input's points give up as the `new` bodies come in.

    With no `new` ones this is the start, at which only thick colliders count.
    """
    bodies = inputs.bodies
    placed = [_placed(part, bodies[part.index], positions) for part in layout.parts]
    pairs = [
        (own, other)
        for own, other in itertools.permutations(placed, 2)
        if own.part.structure
        and ({own.part.index, other.part.index} & set(new) if new else other.is_thick_collider)
    ]
    if not pairs:
        return {}
    meets = meeting_rules(bodies, inputs.world.layer_range).flags
    depths = {own: np.zeros(len(own.points)) for own in placed}
    for own, other in pairs:
        if meets[own.part.index, other.part.index]:
            for one, given in zip((own, other), _given_up(own, other), strict=True):
                depths[one] = np.maximum(depths[one], given)
    return {own.part.index: found[own.part.shape.of_input] for own, found in depths.items() if found.any()}


def _placed(part: Part, body: Body, positions: np.ndarray) -> _Placed:
    points = positions[part.rows] if part.structure else body.points[part.shape.source]
    thickness, zones = part.shape.values(body.surface.thickness), part.structure and body.surface.zones
    return _Placed(part, points, thickness, thickness + part.shape.values(zones.margin) if zones else None)


def _given_up(solved: _Placed, other: _Placed) -> tuple[np.ndarray, np.ndarray]:
    """At the points of each. A solved body gives up only what a thick collider cannot."""
    if other.outer_zone is not None:
        other = attrs.evolve(other, thickness=other.outer_zone)
    triangles, theirs = other.part.shape.triangles, np.zeros(len(other.points))
    if len(triangles):
        own, nearest = _depths_in_faces(solved, other)
    else:
        own = _depths_in_strands(solved, other)
    if other.is_thick_collider:
        np.maximum.at(theirs, triangles[nearest], own[:, None])
        own = own - other.thickness[triangles[nearest]].mean(1)
        if len(solved.part.shape.triangles):  # which may be far larger than the collider's
            theirs = np.maximum(theirs, _depths_in_faces(other, solved)[0])
        np.maximum.at(theirs, triangles, theirs[triangles].max(1, keepdims=True))  # with room to slide
    np.maximum.at(own, solved.part.origins, own.copy())  # the lips of a tear share their vertex
    return own, theirs


def _depths_in_faces(body: _Placed, other: _Placed) -> tuple[np.ndarray, np.ndarray]:
    """Also the triangle within whose gap each point is, or else 0."""
    points, own, faces = body.points, body.thickness, other.part.shape.triangles
    corners, theirs = other.points[faces], other.thickness[faces].mean(1)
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


def _depths_in_strands(body: _Placed, other: _Placed) -> np.ndarray:
    """Judged at places along the edges of both. Each edge gives its depth to both of its ends."""
    mine, theirs, edges = _sampled(body), _sampled(other), body.part.shape.edges
    reach = body.thickness.max() + other.thickness.max()
    distances, nearest = cKDTree(theirs[:, :3]).query(mine[:, :3], distance_upper_bound=reach)
    gaps = mine[:, 3] + theirs[:, 3].take(nearest, mode="clip")
    within = np.where(distances < (1 - _HARMLESS) * gaps, gaps - distances, 0)
    depths = np.zeros(len(body.points))
    np.maximum.at(depths, edges, within.reshape(len(edges), _SAMPLES).max(1, keepdims=True))
    return depths


def _sampled(body: _Placed) -> np.ndarray:
    """Rows of a place and the thickness there."""
    ends = np.column_stack([body.points, body.thickness])[body.part.shape.edges]
    return np.linspace(ends[:, 0], ends[:, 1], _SAMPLES, axis=1).reshape(-1, 4)


def regrown(depths: np.ndarray, body: Body, duration: float) -> np.ndarray:
    """What is still given up after that time.

    As in Maya, a collider that pushes nothing out leaves cloth where it began.
    """
    grows = body.material or body.surface.crossover_push or body.surface.push_out
    return np.maximum(depths - GROWTH * duration, 0) if grows else depths


def thinned(body: Body, depths: np.ndarray) -> Body:
    thickness = body.surface.thickness
    least = _THINNEST * thickness if body.material else 0.0
    left = frozen_array(np.maximum(thickness - depths, least), np.float64)
    zones = body.surface.zones
    if zones and body.material:
        margin = zones.margin - np.minimum(depths - (thickness - left), np.maximum(zones.margin, 0))
        zones = attrs.evolve(zones, margin=frozen_array(margin, np.float64))
    return attrs.evolve(body, surface=attrs.evolve(body.surface, thickness=left, zones=zones))
