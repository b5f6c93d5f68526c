"""Where a cloth's hinges lie, and how much of its bending stiffness each carries.

Between triangles they are those of Grinspun et al. 2003. On quads those would depend on the diagonals: too
stiff on one bias if all lean one way, and a fifth too soft along the grain if they alternate. So there a
hinge measures the curvature of one grid line at one point, or a quad's twist, and together they give a
plate's energy in every direction.
"""

from __future__ import annotations

from collections.abc import Callable

import attrs
import numpy as np

from dgsim.geometry.adjacency import sides_of
from dgsim.geometry.vectors import cross, dot

# Radians. A renderer may split a quad either way, so one that is creased along a diagonal has no one shape.
_QUAD_FOLD = 0.9


@attrs.frozen
class Hinges:
    ids: np.ndarray  # [h, 4] an edge, then its wings
    angles: np.ndarray  # [h]
    weights: np.ndarray  # [h] stiffness per unit of bending modulus
    limits: np.ndarray  # [h] the furthest that each folds
    grid_lines: int  # so many of the last each measure a grid line at their first point


def build_hinges(
    points: np.ndarray,
    triangles: np.ndarray,
    areas: np.ndarray,
    opposites: np.ndarray,
    meeting: tuple[np.ndarray, np.ndarray],
    lengths_of: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Hinges:
    """`meeting` holds pairs of the triangles' sides. `lengths_of` measures edges, if `points` do not.

    `opposites` [t, 3] is the point across the quad from each corner, or -1 if the face is no convex quad.
    Each half of such a quad has half of its area.
    """
    one, other = meeting
    sides, side_opposites = sides_of(triangles), sides_of(opposites)
    edges, left, right = sides.take(one, 0), side_opposites.take(one, 0), side_opposites.take(other, 0)
    along = points.take(edges[:, 1], 0) - points.take(edges[:, 0], 0)
    squares = lengths_of(edges) ** 2 if lengths_of else np.einsum("hc,hc->h", along, along)
    weights = squares / (areas[one // 3] + areas[other // 3])
    on_quads = (left[:, 0] >= 0) & (right[:, 0] >= 0)
    is_diagonal = on_quads & (left[:, 0] == edges[:, 1])
    # A quad's twist k makes the angle k l on its diagonal, and a plate of area A stores 2 k^2 A for it.
    weights[is_diagonal] = 2 / weights[is_diagonal]

    on_grid = on_quads & ~is_diagonal
    wings = np.roll(triangles, 1, axis=1).ravel()
    plain = np.column_stack([edges, wings[one], wings[other]]).compress(~on_grid, 0)
    right = np.where((edges[:, 0] != triangles.ravel()[other])[:, None], right[:, ::-1], right)
    # Each end of an edge is the middle of a grid line, whose ends lie across their quads from its other end.
    lines = np.stack([edges, edges[:, ::-1], left[:, ::-1], right[:, ::-1]], axis=2).compress(on_grid, 0)
    lines, line_weights = _merged(lines.reshape(-1, 4), np.repeat(weights[on_grid] / 2, 2))
    ids = np.concatenate([plain, lines])
    limits = np.append(np.where(is_diagonal, _QUAD_FOLD, np.inf)[~on_grid], np.full(len(lines), np.inf))
    weights = np.concatenate([weights[~on_grid], line_weights])
    return Hinges(ids, hinge_angles(points, ids), weights, limits, len(lines))


def _merged(ids: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The edges on either side of a grid line both measure its curvature, so one can stand for the two."""
    middle, _, left, right = ids.T.astype(np.int64, copy=False)
    low, high = np.minimum(left, right), np.maximum(left, right)
    keys = middle << 32 | low
    order = np.lexsort((high, keys))
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1) | np.diff(high[order], prepend=-1))
    return ids.take(order[firsts], 0), np.add.reduceat(weights[order], firsts)


def hinge_spans(points: np.ndarray, ids: np.ndarray, is_diagonal: np.ndarray) -> np.ndarray:
    """[h] in metres: the angle that a curvature of 1 makes at each hinge, or a twist of 1 at a diagonal."""
    start, *others = points[ids.T]
    edge, left, right = others - start
    lengths = np.linalg.norm(edge, axis=1)
    heights = sum(np.linalg.norm(np.cross(edge, wing), axis=1) for wing in (left, right)) / lengths
    return np.where(is_diagonal, lengths, heights / 2)


def hinge_angles(points: np.ndarray, ids: np.ndarray) -> np.ndarray:
    start, *others = (points.take(column, 0) for column in ids.T)
    edge, left, right = (np.subtract(other, start, out=other).T for other in others)
    normal = cross(edge, left)
    return np.arctan2(-np.sqrt(dot(edge, edge)) * dot(normal, right), dot(normal, cross(right, edge)))
