"""The plane across which a pair closes in one substep."""

import warp as wp

from dgsim.gpu.closest import (
    SMALL,
    direction_and_length,
    nearest_on_lines,
    pair_normal,
    point_face_weights,
    weighted,
)
from dgsim.gpu.launch.arrays import xyz

APART = wp.constant(1e10)  # m, of a pair that other pairs stand for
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
        is_inside = wp.min(along) > 0.0 and wp.max(along) < 1.0 and sine > _PARALLEL
        crossing = wp.vec4(1.0 - along[0], along[0], along[1] - 1.0, -along[1])
        return crossing, square, wp.where(is_inside, height, APART)
    weights, over = point_face_weights(x)
    moved = weighted(s, weights)
    direction, distance = direction_and_length(weighted(x, weights))
    # Either plane parts the two. The wider one stops a sliding point from tripping over the next face's edge.
    if size > 1e-14 and (over or height + wp.dot(square, moved) > distance + wp.dot(direction, moved)):
        return weights, square, height
    return weights, direction, distance
