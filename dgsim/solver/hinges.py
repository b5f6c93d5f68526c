"""Where a cloth's hinges lie, and how much of its bending stiffness each carries.

Between triangles they are those of Grinspun et al. 2003. On quads those would depend on the diagonals: too
stiff on one bias if all lean one way, and a fifth too soft along the grain if they alternate. So there a
hinge measures the curvature of one grid line at one point, or a quad's twist, and together they give a
plate's energy in every direction.
"""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.adjacency import sides_of


@attrs.frozen
class Hinges:
    ids: np.ndarray  # [h, 4] an edge, then its wings
    angles: np.ndarray  # [h]
    weights: np.ndarray  # [h] stiffness per unit of bending modulus


def build_hinges(
    points: np.ndarray,
    triangles: np.ndarray,
    opposites: np.ndarray,
    faces: np.ndarray,
    meeting: tuple[np.ndarray, np.ndarray],
) -> Hinges:
    """`meeting` holds pairs of the triangles' sides.

    `opposites` [t, 3] is the point across the quad from each corner, or -1 if the face is no convex quad.
    """
    one, other = meeting
    sides, side_opposites = sides_of(triangles), sides_of(opposites)
    wings = np.roll(triangles, 1, axis=1).ravel()
    on_quads = (side_opposites[one, 0] >= 0) & (side_opposites[other, 0] >= 0)
    on_grid = on_quads & (faces[one // 3] != faces[other // 3])
    a, b = one[~on_grid], other[~on_grid]
    plain = _measured(points, np.column_stack([sides[a], wings[a], wings[b]]))
    # A quad's twist k makes the angle k l on its diagonal, and a plate of area A stores 2 k^2 A for it.
    weights = np.where(on_quads[~on_grid], 2 / plain.weights, plain.weights)

    a, b = one[on_grid], other[on_grid]
    is_reversed = (sides[a, 0] != sides[b, 0])[:, None]
    left, right = side_opposites[a], np.where(is_reversed, side_opposites[b, ::-1], side_opposites[b])
    # Each end of the edge is the middle of a grid line, whose ends lie across their quads from the other end.
    ids = np.stack([sides[a], sides[a, ::-1], left[:, ::-1], right[:, ::-1]], axis=2).reshape(-1, 4)
    lines = _merged(_measured(points, ids))
    return Hinges(
        np.concatenate([plain.ids, lines.ids]),
        np.concatenate([plain.angles, lines.angles]),
        np.concatenate([weights, lines.weights / 2]),
    )


def _measured(points: np.ndarray, ids: np.ndarray) -> Hinges:
    edge, left, right = points.take(ids[:, 1:].T, axis=0) - points.take(ids[:, 0], axis=0)
    normal, other_normal = np.cross(edge, left), np.cross(right, edge)
    length = np.sqrt(_dot(edge, edge))
    angles = np.arctan2(-length * _dot(normal, right), _dot(normal, other_normal))
    area = (np.sqrt(_dot(normal, normal)) + np.sqrt(_dot(other_normal, other_normal))) / 2
    return Hinges(ids, angles, length**2 / area)


def _merged(hinges: Hinges) -> Hinges:
    """The edges on either side of a grid line both measure its curvature, so one can stand for the two."""
    middle, _, left, right = hinges.ids.T.astype(np.int64)
    ends = np.minimum(left, right) << 32 | np.maximum(left, right)
    order = np.lexsort((ends, middle))
    firsts = np.flatnonzero(np.diff(middle[order], prepend=-1) | np.diff(ends[order], prepend=-1))
    kept = order[firsts]
    return Hinges(hinges.ids[kept], hinges.angles[kept], np.add.reduceat(hinges.weights[order], firsts))


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("hc,hc->h", a, b)
