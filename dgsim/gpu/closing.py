"""The plane across which a pair closes in one substep."""

import warp as wp

from dgsim.gpu.closest import (
    SMALL,
    direction_and_length,
    edge_edge_weights,
    nearest_on_lines,
    pair_normal,
    point_face_weights,
    separation,
    weighted,
)
from dgsim.gpu.launch.arrays import xyz

APART = wp.constant(1e10)  # m, of a pair that other pairs stand for
RIM = wp.constant(1e-4)  # of an element: within it, rounding decides what is inside
_PARALLEL = wp.constant(1e-4)  # a squared sine


@wp.func
def closing(x: wp.mat44, s: wp.mat44, edges: bool) -> tuple[wp.vec4, wp.vec3, float]:
    """The pair's weights, the plane's normal, and how far apart the pair is along that before it moves."""
    cross, volume = pair_normal(x, edges)
    square, size = direction_and_length(cross)
    square, height = square * wp.sign(volume), wp.abs(volume) / size
    if edges:
        along = nearest_on_lines(x)
        sine = size * size / (wp.length_sq(xyz(x[1] - x[0])) * wp.length_sq(xyz(x[3] - x[2])) + SMALL)
        is_inside = wp.min(along) > RIM and wp.max(along) < 1.0 - RIM and sine > _PARALLEL
        crossing = wp.vec4(1.0 - along[0], along[0], along[1] - 1.0, -along[1])
        if not is_inside:
            return crossing, square, APART
        # Edges that slide off each other's ends do not meet, though their lines would.
        last = edge_edge_weights(x + s)
        beyond, finally_apart = direction_and_length(weighted(x + s, last))
        is_wider = finally_apart > 1.001 * (height + wp.dot(square, weighted(s, crossing)))
        if is_wider and wp.dot(beyond, square) > 0.0 and separation(x, beyond, True) > 0.0:
            return last, beyond, wp.dot(weighted(x, last), beyond)
        return crossing, square, height
    weights, over = point_face_weights(x)
    moved = weighted(s, weights)
    direction, distance = direction_and_length(weighted(x, weights))
    # Either plane parts the two. The wider one stops a sliding point from tripping over the next face's edge.
    if size > 1e-14 and (over or height + wp.dot(square, moved) > distance + wp.dot(direction, moved)):
        return weights, square, height
    return weights, direction, distance
